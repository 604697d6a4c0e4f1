// What is or ever was written from these fields. A statement that writes whole rows counts for each of their columns.
// `filters` are those of the edges beside one that says that the field filters.
MATCH (field:Field)<-[r:DERIVED_FROM|SHAPED_BY]-(target) WHERE field.field_id IN $ids AND r.opened_by <= $seen
UNWIND CASE WHEN target:Field THEN [target] ELSE [(target)<-[:FIELD_OF]-(column) | column] END AS column
RETURN DISTINCT field.field_id AS id, field.name AS name, column.field_id AS target,
       CASE WHEN r.role = 'filter' THEN [
         (column)-[d:DERIVED_FROM]->()
         WHERE d.process_id = r.process_id AND coalesce(d.valid_from < r.valid_to, true)
           AND coalesce(r.valid_from < d.valid_to, true)
         | d.filter
       ] ELSE [] END AS filters
