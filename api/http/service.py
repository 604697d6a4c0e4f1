"""Routes about the service itself."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from lineage_catalog.api.http.dependencies import AppCatalog
from lineage_catalog.api.http.problems import documented
from lineage_catalog.catalog.access.rights import Role
from lineage_catalog.catalog.store import rights_in

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


class Me(BaseModel):
    actor: str = Field(description="Who changes are recorded under.")
    role: Role
    cleared: bool = Field(description="Whether highly-sensitive items are shown whole.")
    token: bool = Field(description="Whether a token was sent. With none, an override names its approver.")


@router.get("/api/me")
async def me(catalog: AppCatalog) -> Me:
    """Who the server takes you for, and what you may do."""
    rights = rights_in(catalog)
    return Me(actor=rights.actor, role=rights.role or "approve", cleared=rights.cleared, token=bool(rights.role))


@router.get("/health", responses=documented(503))
def health(catalog: AppCatalog) -> Health:
    """Whether the service can answer from Neo4j."""
    catalog.ping()
    return Health(status="ok")
