// The fields that a script reaches by a name which was given up: a column's, or its table's.
MATCH (g:Gap) WHERE g.dataset_id IN $ids AND g.code = 'old-name' AND HOLDS(g)
WITH DISTINCT g.dataset_id AS dataset_id, g.field_id AS field_id
MATCH (:Dataset {dataset_id: dataset_id})<-[c:FIELD_OF]-(f)
WHERE HOLDS(c) AND (field_id IS NULL OR f.field_id = field_id)
RETURN f.field_id AS id, dataset_id, f.name AS name, field_id IS NULL AS of_dataset
