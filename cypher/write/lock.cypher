// Run in a transaction that stays open. Neo4j holds the node's lock until it ends or its connection dies.
MATCH (lock:LineageLock) SET lock.held = true
