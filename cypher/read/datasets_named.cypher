// The datasets that a name may be about: it ends in the dataset's own name, or in that and a column, or it is an id.
CALL () {
  MATCH (c:Claim) WHERE c.short_name IN $short_names RETURN c.dataset_id AS id
  UNION MATCH (d:Dataset {dataset_id: $id}) RETURN d.dataset_id AS id
  UNION MATCH (f:Field {field_id: $id}) RETURN f.dataset_id AS id
}
RETURN id
