// Keep the DISTINCT straight after the path, and don't use the path again: that lets Neo4j prune, so it visits each
// node once, nearest first, however many paths lead there.
MATCH path = (:<<label>> {<<key>>: $id})-[:<<types>>*0..<<bound>>]->(n)
WHERE all(r IN relationships(path) WHERE HOLDS(r))
WITH DISTINCT n LIMIT $limit
RETURN coalesce(n.field_id, n.dataset_id) AS id, n.dataset_id AS dataset_id, n.namespace AS namespace,
       coalesce(n.qualified_name, n.name) AS name,
       [(n)-[r:<<types>>]->(m) WHERE HOLDS(r) | [
         coalesce(m.field_id, m.dataset_id), type(r), r.process_id, r.line, r.transformation, r.steps, r.filter, r.role,
         r.inferred, r.stale_since <= $at, toString(r.valid_from),
         toString(CASE WHEN r.closed_by > $seen THEN r.was_valid_to ELSE r.valid_to END), r.commit, r.author,
         r.observed
       ]] AS hops
