// Upstream of a column, as of a date
WITH 'ads.daily_revenue.revenue' AS name, datetime('2026-03-01T00:00Z') AS at
MATCH (d:Dataset) WHERE name STARTS WITH d.name + '.'
MATCH (f:Field {qualified_name: name})-[:FIELD_OF]->(d)
MATCH path = (f)-[:DERIVED_FROM|SAME_AS*0..30]->(n)
WHERE all(r IN relationships(path) WHERE r.valid_from <= at AND (r.valid_to IS NULL OR r.valid_to > at))
WITH DISTINCT n, at LIMIT 300
OPTIONAL MATCH (n)-[r:DERIVED_FROM|SAME_AS]->(other) WHERE r.valid_from <= at AND (r.valid_to IS NULL OR r.valid_to > at)
RETURN n, r, other LIMIT 1000
