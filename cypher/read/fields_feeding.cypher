MATCH (near:Field)-[r:DERIVED_FROM|SAME_AS]->(far) WHERE near.field_id IN $ids AND HOLDS(r)
RETURN DISTINCT near.field_id AS near, far.field_id AS far, far.dataset_id AS dataset_id
