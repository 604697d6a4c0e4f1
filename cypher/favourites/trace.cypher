// A message's trace
WITH 'its-trace-id' AS id
MATCH (step:LineageNode {traceId: id})
OPTIONAL MATCH (step)-[r:DERIVED_FROM]->(before)
RETURN step, r, before LIMIT 1000
