MATCH (catalog:LineageCatalog) RETURN catalog.format AS format
