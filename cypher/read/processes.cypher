MATCH (p:Process) WHERE p.process_id IN $ids
RETURN p.process_id AS id, p.name AS name, p.source AS source
