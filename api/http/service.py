"""Routes about the service itself."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from lineage_catalog.api.http.dependencies import AppCatalog
from lineage_catalog.api.http.problems import documented

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/health", responses=documented(503))
def health(catalog: AppCatalog) -> Health:
    """Whether the service can answer from Neo4j."""
    catalog.ping()
    return Health(status="ok")


@router.get("/", include_in_schema=False)
async def home() -> RedirectResponse:
    return RedirectResponse("docs")
