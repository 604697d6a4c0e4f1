// The last step from format 1 to format 2.
CALL db.awaitIndexes();
MATCH (catalog:LineageCatalog) WHERE catalog.format < 2 SET catalog.format = 2;
MATCH (catalog:LineageCatalog) REMOVE catalog.scrubbed;
