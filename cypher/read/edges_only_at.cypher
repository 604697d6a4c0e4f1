// The lineage edges that hold at $at but not at $other.
MATCH (a)-[r:DERIVED_FROM|SHAPED_BY|DEPENDS_ON]->(b) WHERE HOLDS(r)
WITH a, r, b, CASE WHEN r.closed_by > $seen THEN r.was_valid_to ELSE r.valid_to END AS until
WHERE (r.valid_from > $other OR until <= $other)
  AND ($id IS NULL OR $id IN [a.field_id, a.dataset_id, b.field_id, b.dataset_id])
RETURN type(r) AS type, toString(r.valid_from) AS start, toString(until) AS end,
       CASE WHEN r.closed_by <= $seen THEN r.closed_by END AS closed_by,
       [n IN [b, a] | [coalesce(n.field_id, n.dataset_id), n.dataset_id, n.namespace, coalesce(n.qualified_name, n.name)]]
         AS ends,
       r {.process_id, .line, .transformation, .steps, .filter, .role, .inferred, .commit, .author} AS properties
