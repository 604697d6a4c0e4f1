// Unused columns
// No known script reads them. Before you drop one, read the gaps in its `lineage impact`.
MATCH (f:Field)
WHERE f.valid_to IS NULL
  AND NOT EXISTS { (f)<-[r:DERIVED_FROM|SHAPED_BY|REFERENCES|SAME_AS]-() WHERE r.valid_to IS NULL }
RETURN f.qualified_name AS column, f.namespace AS namespace, f.business_meaning AS meaning
ORDER BY column LIMIT 1000
