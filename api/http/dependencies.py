"""What routes are given."""

from typing import Annotated

from fastapi import Depends, Request

from lineage_catalog.catalog import Catalog


async def _catalog(request: Request) -> Catalog:
    catalog: Catalog = request.app.state.catalog
    return catalog


AppCatalog = Annotated[Catalog, Depends(_catalog)]
