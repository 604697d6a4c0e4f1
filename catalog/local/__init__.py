"""A Neo4j Community server of our own, for when none is configured."""
