"""The catalog, as programs use it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from lineage_catalog.catalog.bulk.methods import Bulk
from lineage_catalog.catalog.database import Progress
from lineage_catalog.catalog.errors import UnknownNameError
from lineage_catalog.catalog.governance.methods import Governance
from lineage_catalog.catalog.ingestion import Ingestion, last_time
from lineage_catalog.catalog.questions import Questions
from lineage_catalog.catalog.runs.folding import fold
from lineage_catalog.catalog.runs.methods import Runs, retire_jobs
from lineage_catalog.catalog.search.methods import Searching
from lineage_catalog.catalog.timeline import Timeline
from lineage_catalog.catalog.traces.methods import Traces
from lineage_catalog.catalog.writer import Writer


class Catalog(Questions, Governance, Runs, Searching, Bulk, Traces):
    """The lineage graph in the Neo4j at NEO4J_URI, or else in a local one that is started on first use.

    A name is `db.table`, `db.table.column`, a unique ending of either, or an id; `namespace` and `kind` settle the
    rest. `as_of` is ISO 8601 text or a datetime, UTC where it has no zone. `depth` counts lineage hops, and `limit`
    nodes. Failures are LineageErrors. Threads may share one Catalog.
    """

    def retire(self, source: str) -> int:
        """End all that a source says, and keep its history. Gives the number of edges closed."""
        with self._turn() as writer:
            if (closed := retire_jobs(self, writer, source)) is not None:
                return closed
            if last_time(writer, source) is None:
                sources = [row["source"] for row in writer.read("read/source_names")]
                raise UnknownNameError(f"no source is named {source!r}", sources)
            ingestion = Ingestion(writer, source, None)
            ingestion.remove(list(ingestion.known))
            return ingestion.commit()[1]


@contextmanager
def ingesting(catalog: Catalog, sources: Sequence[str], at: datetime | None, progress: Progress) -> Iterator[Ingestion]:
    """Take the turn to write, as the first of the names that is known, or else the first. Not a public function."""
    with catalog._turn(progress) as writer:
        known = (name for name in sources if last_time(writer, name))
        yield Ingestion(writer, next(known, sources[0]), at)
        _rejoin(writer)


@contextmanager
def replaying(catalog: Catalog, sources: Sequence[str], progress: Progress) -> Iterator[Timeline]:
    """Take the turn to write, for many ingestions of one source. Not a public function."""
    with catalog._turn(progress) as writer:
        timelines = [Timeline(writer, name) for name in sources]
        yield next((timeline for timeline in timelines if timeline.entries), timelines[0])
        _rejoin(writer)


def _rejoin(writer: Writer) -> None:
    """The scripts' names decide where runs' datasets belong. An ingestion that was given up must stay uncommitted."""
    if not writer.has_changes():
        fold(writer, review=True)


def busiest_name(catalog: Catalog, sources: Sequence[str]) -> str | None:
    """A column that much of a source's lineage comes from. Not a public function."""
    rows = catalog._read(None, lambda snapshot: snapshot.run("read/busiest", sources=sources))
    return rows[0]["name"] if rows else None
