"""The entities and their store."""
