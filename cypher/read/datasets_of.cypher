MATCH (f:Field) WHERE f.field_id IN $ids RETURN DISTINCT f.dataset_id AS id
