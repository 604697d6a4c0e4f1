// The id of the column that most of a source's edges come from, or else of such a table.
MATCH (p:Process {source: $source})
CALL (p) {
  MATCH ()-[r:DERIVED_FROM {process_id: p.process_id}]->(f) WHERE HOLDS(r) RETURN f.field_id AS id, true AS column
  UNION ALL MATCH (p)-[r:CONSUMES]->(d) WHERE HOLDS(r) RETURN d.dataset_id AS id, false AS column
}
RETURN id, column, count(*) AS edges ORDER BY column DESC, edges DESC, id LIMIT 1
