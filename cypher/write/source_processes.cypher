MATCH (p:Process {source: $source})
RETURN elementId(p) AS element, p.process_id AS id, p.name AS name, toString(p.valid_to) AS end
ORDER BY p.valid_to
