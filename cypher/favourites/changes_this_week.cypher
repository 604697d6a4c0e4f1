// Changes this week
WITH datetime() - duration('P7D') AS since
MATCH (target:Field)-[r:DERIVED_FROM]->(source:Field)
WHERE (r.valid_from >= since OR r.valid_to >= since) AND (r.valid_to IS NULL OR r.valid_to > r.valid_from)
MATCH (p:Process {process_id: r.process_id})
RETURN CASE WHEN r.valid_to IS NULL THEN 'added' ELSE 'removed' END AS change, coalesce(r.valid_to, r.valid_from) AS at,
       source.qualified_name AS source, target.qualified_name AS target, r.transformation AS via, p.name AS script
ORDER BY at DESC, target LIMIT 1000
