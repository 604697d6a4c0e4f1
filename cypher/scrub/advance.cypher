MATCH (catalog:LineageCatalog) SET catalog.scrubbed = $steps
