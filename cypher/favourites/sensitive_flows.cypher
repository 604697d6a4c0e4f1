// Sensitive flows
// Where tagged values go, past approved overrides too. `lineage flow` gives each column's sensitivity.
MATCH (tag:Tag {category: 'sensitivity'})<-[tagged:TAGGED]-(thing)
WHERE tag.value IN ['sensitive', 'highly-sensitive'] AND tagged.valid_to IS NULL AND thing.valid_to IS NULL
UNWIND CASE WHEN thing:Field THEN [thing] ELSE [(thing)<-[c:FIELD_OF WHERE c.valid_to IS NULL]-(f) | f] END AS start
WITH DISTINCT start LIMIT 300
MATCH path = (start)<-[:DERIVED_FROM|SAME_AS*0..30]-(n)
WHERE all(r IN relationships(path) WHERE r.valid_to IS NULL)
WITH DISTINCT n LIMIT 300
OPTIONAL MATCH (n)<-[r:DERIVED_FROM|SAME_AS]-(other) WHERE r.valid_to IS NULL
RETURN n, r, other LIMIT 1000
