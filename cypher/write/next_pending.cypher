MATCH (p:Pending)
WITH p ORDER BY p.position LIMIT 1
WITH p, p.query AS query, p.rows AS rows
DELETE p
RETURN query, rows
