"""Collecting a database: read, reshape, load."""

import glob
from dataclasses import replace

from lineage_catalog.catalog.catalog import Catalog, ingesting
from lineage_catalog.catalog.database import Progress
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.collectors.database.address import Address
from lineage_catalog.ingest.collectors.database.connection import read
from lineage_catalog.ingest.collectors.database.inventory import Choices
from lineage_catalog.ingest.collectors.database.loading import Collection, load
from lineage_catalog.ingest.collectors.database.mysql import mysql_inventory, read_mysql
from lineage_catalog.ingest.collectors.database.postgres import postgres_inventory, read_postgres
from lineage_catalog.ingest.collectors.reaching import Patience, reaching


def collect_database(
    catalog: Catalog, address: Address, choices: Choices, patience: Patience, progress: Progress, short_names: bool
) -> Collection:
    is_mysql = address.system == "mysql"
    if not is_mysql and not address.database:
        raise InvalidInputError("PostgreSQL is read one database at a time: end the address with /NAME")
    if is_mysql and address.database and not choices.include:
        choices = replace(choices, include=[glob.escape(address.database)])
    source = choices.source or str(address)
    with reaching(catalog, source):
        rows = read(address, patience, lambda query: (read_mysql if is_mysql else read_postgres)(query, choices))
    inventory = mysql_inventory(rows, choices) if is_mysql else postgres_inventory(rows, choices, short_names)
    with ingesting(catalog, [source], None, progress) as ingestion:
        return load(catalog, ingestion, inventory, choices, progress)
