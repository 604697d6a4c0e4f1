// The last step from an empty database to format 1. Like all steps, it can be run again after an interruption.
CALL db.awaitIndexes();
MERGE (:LineageLock {name: 'writer'});
MERGE (catalog:LineageCatalog {name: 'catalog'}) ON CREATE SET catalog.format = 1, catalog.committed = 0;
