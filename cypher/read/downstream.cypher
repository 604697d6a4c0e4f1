// Keep the DISTINCT straight after the path, and don't use the path again: that lets Neo4j prune, so it visits each
// node once, nearest first, however many paths lead there.
MATCH path = (:<<label>> {<<key>>: $id})<-[:<<types>>*0..<<bound>>]-(n)
WHERE all(r IN relationships(path) WHERE HOLDS(r))
WITH DISTINCT n LIMIT $limit
RETURN coalesce(n.field_id, n.dataset_id) AS id, n.dataset_id AS dataset_id, n.namespace AS namespace,
       coalesce(n.qualified_name, n.name) AS name,
       [(n)<-[r:<<types>>]-(m) WHERE HOLDS(r) | HOP(r)] AS hops
