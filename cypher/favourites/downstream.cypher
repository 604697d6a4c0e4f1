// Downstream of a column
WITH 'ods.orders.amount' AS name
MATCH (d:Dataset) WHERE name STARTS WITH d.name + '.'
MATCH (f:Field {qualified_name: name})-[:FIELD_OF]->(d)
MATCH path = (f)<-[:DERIVED_FROM|SAME_AS*0..30]-(n)
WHERE all(r IN relationships(path) WHERE r.valid_to IS NULL)
WITH DISTINCT n LIMIT 300
OPTIONAL MATCH (n)<-[r:DERIVED_FROM|SAME_AS]-(other) WHERE r.valid_to IS NULL
RETURN n, r, other LIMIT 1000
