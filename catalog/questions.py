"""The catalog's methods that ask about lineage."""

from datetime import datetime
from typing import get_args

from lineage_catalog.catalog.answers import Impact, Kind, Route, Walk
from lineage_catalog.catalog.changes import Diff
from lineage_catalog.catalog.coverage import Coverage, coverage
from lineage_catalog.catalog.diff import diff
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.catalog.impact import impact
from lineage_catalog.catalog.lookup import find
from lineage_catalog.catalog.store import Store, Time
from lineage_catalog.catalog.times import parse_time
from lineage_catalog.catalog.walks import route, walk


class Questions(Store):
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
        check_walk(depth, kind, limit)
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
        check_walk(depth, kind, limit)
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
        check_walk(depth, kind, limit)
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
        check_walk(depth, kind, None)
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
        check_walk(None, kind, None)
        since = parse_time(start)
        return self._read(end, lambda s: diff(s, since, name, source, namespace, kind))

    def coverage(self, *, source: str | None = None, as_of: Time = None) -> Coverage:
        """What was not understood, with the fix for each, and the tables that nothing defines or writes."""
        return self._read(as_of, lambda s: coverage(s, source))


def check_walk(depth: int | None, kind: str | None, limit: int | None) -> None:
    if depth is not None and depth < 0:
        raise InvalidInputError(f"the depth must be 0 or more, not {depth}")
    if limit is not None and limit < 1:
        raise InvalidInputError(f"the limit must be 1 or more, not {limit}")
    if kind not in (None, *get_args(Kind)):
        raise InvalidInputError(f"the kind must be dataset or field, not {kind!r}")
