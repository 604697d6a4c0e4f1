"""Puts the routes together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool

from lineage_catalog.api.http import bulk, coverage, diff, problems, runs, script, search, service, walks
from lineage_catalog.catalog import Catalog


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        return problems.with_media_type(super().openapi())


def create_app(catalog: Catalog | None = None) -> FastAPI:
    """The ASGI app. It reaches Neo4j only when a request needs it.

    With no catalog it makes one from the environment, and closes it on shutdown. One that is given is left open.
    """

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        if catalog is None:
            await run_in_threadpool(app.state.catalog.close)

    app = _App(
        title="lineage-catalog",
        summary="Column-level data lineage, with history.",
        version=version("lineage-catalog"),
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.catalog = Catalog() if catalog is None else catalog
    problems.handle_errors(app)
    for routes in (script, walks, diff, coverage, search, runs, bulk, service):
        app.include_router(routes.router)
    return app
