// The new revision makes a server that is running drop what it has worked out.
MATCH (catalog:LineageCatalog) SET catalog.scrubbed = $steps, catalog.revision = randomUUID()
