"""OpenLineage events, as the catalog's events."""
