"""The catalog, as programs use it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Self, TypeVar, get_args

from lineage_catalog.catalog.answers import Impact, Kind, Route, Walk
from lineage_catalog.catalog.changes import Diff
from lineage_catalog.catalog.coverage import Coverage, coverage
from lineage_catalog.catalog.database import Database, Progress, Transaction
from lineage_catalog.catalog.diff import diff
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.catalog.format import open_format
from lineage_catalog.catalog.identity import Identity, Renaming
from lineage_catalog.catalog.impact import impact
from lineage_catalog.catalog.ingestion import Ingestion
from lineage_catalog.catalog.lookup import find
from lineage_catalog.catalog.settings import load_settings
from lineage_catalog.catalog.snapshot import NotSetUpError, Snapshot, read_state
from lineage_catalog.catalog.timeline import Timeline
from lineage_catalog.catalog.times import from_store, now, parse_time
from lineage_catalog.catalog.walks import route, walk
from lineage_catalog.catalog.writer import exclusive_writer

T = TypeVar("T")
Time = str | datetime | None


class Catalog:
    """The lineage graph in the Neo4j at NEO4J_URI, or else in a local one that is started on first use.

    A name is `db.table`, `db.table.column`, a unique ending of either, or an id; `namespace` and `kind` settle the
    rest. `as_of` is ISO 8601 text or a datetime, UTC where it has no zone. `depth` counts lineage hops, and `limit`
    nodes. Failures are LineageErrors. Threads may share one Catalog.
    """

    def __init__(self, progress: Progress | None = None) -> None:
        self._database = Database(load_settings(), progress)
        self._opened = False
        self._identity: tuple[str | None, Identity] = (None, Identity())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection. A local Neo4j stays up."""
        self._database.close()

    def ping(self) -> None:
        """Raise UnavailableError or FormatError unless the catalog can answer."""
        self._read(None, lambda _: None)

    def upstream(
        self,
        name: str,
        *,
        as_of: Time = None,
        depth: int | None = None,
        indirect: bool = False,
        namespace: str | None = None,
        kind: Kind | None = None,
        limit: int | None = None,
    ) -> Walk:
        """Where a table or column comes from. `indirect` adds the columns that decide which rows there are."""
        _check(depth, kind, limit)
        return self._read(as_of, lambda s: walk(s, find(s, name, namespace, kind), "upstream", depth, indirect, limit))

    def downstream(
        self,
        name: str,
        *,
        as_of: Time = None,
        depth: int | None = None,
        indirect: bool = False,
        namespace: str | None = None,
        kind: Kind | None = None,
        limit: int | None = None,
    ) -> Walk:
        """Where a table or column goes. `indirect` adds what it filters, joins, groups or sorts."""
        _check(depth, kind, limit)
        return self._read(
            as_of, lambda s: walk(s, find(s, name, namespace, kind), "downstream", depth, indirect, limit)
        )

    def impact(
        self,
        name: str,
        *,
        as_of: Time = None,
        depth: int | None = None,
        indirect: bool = True,
        namespace: str | None = None,
        kind: Kind | None = None,
        limit: int | None = None,
    ) -> Impact:
        """What breaks if a table or column changes."""
        _check(depth, kind, limit)
        return self._read(as_of, lambda s: impact(s, find(s, name, namespace, kind), depth, indirect, limit))

    def path(
        self,
        start: str,
        end: str,
        *,
        as_of: Time = None,
        depth: int | None = None,
        indirect: bool = False,
        namespace: str | None = None,
        kind: Kind | None = None,
    ) -> Route:
        """One shortest way by which data gets from `start` to `end`."""
        _check(depth, kind, None)
        return self._read(
            as_of, lambda s: route(s, find(s, start, namespace, kind), find(s, end, namespace, kind), depth, indirect)
        )

    def diff(
        self,
        start: str | datetime,
        end: str | datetime,
        *,
        name: str | None = None,
        source: str | None = None,
        namespace: str | None = None,
        kind: Kind | None = None,
    ) -> Diff:
        """What changed between two times: everywhere, or at one table or column, or in one source."""
        _check(None, kind, None)
        since = parse_time(start)
        return self._read(end, lambda s: diff(s, since, name, source, namespace, kind))

    def coverage(self, *, source: str | None = None, as_of: Time = None) -> Coverage:
        """What was not understood, with the fix for each, and the tables that nothing defines or writes."""
        return self._read(as_of, lambda s: coverage(s, source))

    def _read(self, as_of: Time, work: Callable[[Snapshot], T]) -> T:
        at = None if as_of is None else parse_time(as_of)

        def read(tx: Transaction) -> T:
            state = read_state(tx)
            renamed, identity = self._identity
            if renamed != state["renamed"]:
                identity = Identity(map(Renaming.read, tx.run("read/renames", seen=state["committed"])))
                self._identity = state["renamed"], identity
            # The machine that ingested last may have a clock that is ahead of ours.
            present = max(now(), from_store(state["latest"])) if state["latest"] else now()
            return work(Snapshot(tx, state["committed"], at or present, identity))

        if not self._opened:
            self._open()
        try:
            return self._database.read(read)
        except NotSetUpError:
            self._open()
            return self._database.read(read)

    def _open(self) -> None:
        open_format(self._database)
        self._opened = True


@contextmanager
def ingesting(catalog: Catalog, sources: Sequence[str], at: datetime | None, progress: Progress) -> Iterator[Ingestion]:
    """Take the turn to write, as the first of the names that is known, or else the first. Not a public function."""
    catalog.ping()
    with exclusive_writer(catalog._database, progress) as writer:
        known = (name for name in sources if writer.read("write/last_time", source=name)[0]["at"])
        yield Ingestion(writer, next(known, sources[0]), at)


@contextmanager
def replaying(catalog: Catalog, sources: Sequence[str], progress: Progress) -> Iterator[Timeline]:
    """Take the turn to write, for many ingestions of one source. Not a public function."""
    catalog.ping()
    with exclusive_writer(catalog._database, progress) as writer:
        timelines = [Timeline(writer, name) for name in sources]
        yield next((timeline for timeline in timelines if timeline.entries), timelines[0])


def busiest_name(catalog: Catalog, sources: Sequence[str]) -> str | None:
    """A column that much of a source's lineage comes from. Not a public function."""
    rows = catalog._read(None, lambda snapshot: snapshot.run("read/busiest", sources=sources))
    return rows[0]["name"] if rows else None


def _check(depth: int | None, kind: str | None, limit: int | None) -> None:
    if depth is not None and depth < 0:
        raise InvalidInputError(f"the depth must be 0 or more, not {depth}")
    if limit is not None and limit < 1:
        raise InvalidInputError(f"the limit must be 1 or more, not {limit}")
    if kind not in (None, *get_args(Kind)):
        raise InvalidInputError(f"the kind must be dataset or field, not {kind!r}")
