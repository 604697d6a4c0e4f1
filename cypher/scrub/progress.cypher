MATCH (catalog:LineageCatalog) RETURN coalesce(catalog.scrubbed, 0) AS steps
