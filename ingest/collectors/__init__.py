"""Collectors read a running system, reshape what it says into entities, and give them to the catalog."""
