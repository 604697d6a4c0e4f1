"""What one event reports, whichever system sent it. Its datasets are in their reporter's namespaces."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from lineage_catalog.catalog.entities import Lineage, Ref
from lineage_catalog.catalog.ids import digest

JOB = "job"
"""The kind of a process that events report."""
SOURCE_PREFIX = "openlineage:"

Status = Literal["RUNNING", "COMPLETE", "ABORT", "FAIL"]
Facets = dict[str, Any]
"""JSON values by name. None takes an earlier value back."""


class Server(NamedTuple):
    """What a reporter's namespace shows of its system."""

    system: str
    family: str
    warehouse: bool


class Job(NamedTuple):
    namespace: str
    name: str


class Use(BaseModel):
    """What an event says of one dataset."""

    ref: Ref
    read: bool = False
    written: bool = False
    facets: Facets = {}
    """Properties of a Dataset."""
    lineage: list[Lineage] | None = None
    """Its column lineage, if the event has any for it."""
    inputs: list[Ref] | None = None
    """The datasets that feed it, if the event says which of its inputs do."""
    renamed_from: Ref | None = None
    path: Ref | None = None
    """The folder that holds this table, as other events may name it."""

    def then(self, later: "Use") -> "Use":
        return Use(
            ref=self.ref,
            read=self.read or later.read,
            written=self.written or later.written,
            facets=self.facets | later.facets,
            lineage=self.lineage if later.lineage is None else later.lineage,
            inputs=self.inputs if later.inputs is None else later.inputs,
            renamed_from=later.renamed_from or self.renamed_from,
            path=later.path or self.path,
        )


class Event(BaseModel):
    """With no run it describes a job, and with no job one dataset."""

    time: datetime
    job: Job | None = None
    run_id: str | None = None
    status: Status = "RUNNING"
    job_facets: Facets = {}
    """`owner`, `description`, and further properties."""
    run_facets: Facets = {}
    """`actor`, `query`, `error`, `parent_run_id`, and further properties."""
    datasets: list[Use] = []
    servers: dict[str, Server] = {}
    retires: bool = False
    """All that was known of the job or dataset ends."""

    @property
    def subject(self) -> Job:
        return self.job or Job(*self.datasets[0].ref[:2])

    @property
    def job_id(self) -> str:
        """A job's process id. A dataset that events describe by itself is kept like a job with no process."""
        return digest(JOB if self.job else "described", *self.subject)

    @property
    def source(self) -> str:
        return SOURCE_PREFIX + self.subject.namespace

    @property
    def claimant(self) -> str:
        """The source of its claims. Each job has its own, so that folding one needs no other."""
        return f"{self.source}#{self.subject.name}"

    def names(self) -> Iterator[tuple[Ref, Ref | None]]:
        """Each dataset that it names, with the name that it had before."""
        for use in self.datasets:
            yield use.ref, use.renamed_from
            if use.renamed_from:
                yield use.renamed_from, None
