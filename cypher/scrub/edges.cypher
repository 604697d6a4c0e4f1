// The formulas that may hold a constant, with the column that they make. What people declared is theirs to word.
MATCH (target:Field)-[r:DERIVED_FROM]->()
WITH target, r, coalesce(r.steps, []) + [r.transformation, r.filter] AS texts
WHERE any(text IN texts WHERE text <> 'direct mapping')
  AND NOT EXISTS { (:Process {process_id: r.process_id, source: $manual}) }
RETURN elementId(r) AS element, r {.transformation, .steps, .filter, .observed, column: target.name} AS properties
