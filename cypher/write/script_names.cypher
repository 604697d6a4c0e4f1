// What scripts, collectors and people have ever named. The sources in brackets and the empty one only copy claims.
MATCH (c:Claim) WHERE c.short_name IN $shorts AND c.job IS NULL AND NOT c.source IN ['', '(renamed)']
RETURN DISTINCT c.namespace AS namespace, c.name AS name
