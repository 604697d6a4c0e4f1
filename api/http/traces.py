"""The journeys of single Kafka messages."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from lineage_catalog.api.http.dependencies import AppCatalog
from lineage_catalog.api.http.inputs import AsOf
from lineage_catalog.api.http.problems import documented
from lineage_catalog.api.http.records import as_json
from lineage_catalog.catalog.governance.listing import MOST_ITEMS
from lineage_catalog.catalog.traces.records import Trace

router = APIRouter(prefix="/api", tags=["traces"], responses=documented(404, 422, 503, 504))


class _TraceQuestion(AsOf):
    limit: int = Field(default=20, ge=1, le=MOST_ITEMS, description="How many journeys to give.")


@router.get("/traces/{trace_id:path}", response_model=Trace)
def get_trace(
    catalog: AppCatalog,
    trace_id: Annotated[str, Path(description="A message's `trace.id` header.")],
    question: Annotated[_TraceQuestion, Query()],
) -> Response:
    """Where the messages with a trace id came from and went, newest first."""
    return as_json(catalog.trace(trace_id, limit=question.limit, as_of=question.as_of))
