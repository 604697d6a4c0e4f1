// Starts each write. A writer that lost its lock finds another's token here. The SET makes a take-over wait for us.
MATCH (catalog:LineageCatalog) SET catalog.name = catalog.name
RETURN catalog.writer AS writer
