"""The catalog's methods for search."""

from lineage_catalog.catalog.store import Store


class Searching(Store):
    pass
