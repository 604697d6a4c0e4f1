// Only an origin has expiresAt, and its whole journey goes with it.
MATCH (origin:LineageNode) WHERE origin.expiresAt <= $now
WITH origin.key AS journey LIMIT $limit
CALL (journey) { MATCH (n:LineageNode) WHERE n.key STARTS WITH journey DETACH DELETE n }
RETURN count(*) AS journeys
