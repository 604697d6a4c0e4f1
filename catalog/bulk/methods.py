"""The catalog's methods for import and export."""

from lineage_catalog.catalog.store import Store


class Bulk(Store):
    pass
