MATCH (c:Claim) WHERE HOLDS(c)
RETURN DISTINCT c.dataset_id AS id, c.name AS name
