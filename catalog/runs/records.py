"""What the catalog says of runs."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from lineage_catalog.catalog.answers import Answer
from lineage_catalog.catalog.governance.records import Record
from lineage_catalog.catalog.runs.events import Status


class OperationRecord(Record):
    kind: Literal["operation"] = "operation"
    run_id: str
    process: str
    process_id: str
    source: str
    status: Status
    actor: str | None = Field(description="Who ran it, or else who reported it.")
    started_at: datetime = Field(description="The time of its earliest event.")
    ended_at: datetime | None
    query: str | None
    error: str | None
    parent_run_id: str | None
    description: str | None = None
    inputs: list[str]
    outputs: list[str]


class Intake(Answer):
    events: int
    new: int = Field(description="The others had been received before.")
    folded: bool = Field(description="False where they are stored, but wait for an ingestion to end before they show.")


class Alias(Answer):
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    actor: str
    valid_from: datetime
