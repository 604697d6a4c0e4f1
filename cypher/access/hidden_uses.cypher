// What is or ever was written from these fields. A statement that writes whole rows counts for each of their columns.
MATCH (field:Field)<-[r:DERIVED_FROM|SHAPED_BY]-(target) WHERE field.field_id IN $ids AND r.opened_by <= $seen
WITH DISTINCT field, target, r.role AS role, r.filter AS condition
RETURN field.field_id AS id, field.name AS name,
       CASE WHEN target:Field THEN [target.field_id]
            ELSE [target.dataset_id] + [(target)<-[:FIELD_OF]-(column) | column.field_id] END AS targets,
       role, condition
