"""The catalog's methods for runs and the events that report them."""

from lineage_catalog.catalog.store import Store


class Runs(Store):
    pass
