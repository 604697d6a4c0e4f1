"""One side of a comparison: what a repository defines, fills and reads, by name."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from lineage_catalog.catalog.dependents import Use
from lineage_catalog.catalog.entities import Dataset, Lineage, Process, Ref


class Edge(NamedTuple):
    process: str
    lineage: Lineage
    stale: bool = False

    def use(self) -> Use:
        e = self.lineage
        place = self.process, e.line, tuple(e.other_lines)
        return Use(e.kind, e.target, e.source, *place, role=e.role, excluded=e.excluded, stale=self.stale)


class Supply(NamedTuple):
    """Whether a table has a column."""

    sure: bool
    perhaps_from: frozenset[Ref] = frozenset()
    """The tables with unknown columns that could give it one."""


class Side:
    def __init__(
        self,
        edges: Iterable[Edge],
        written: Iterable[tuple[str, Ref]],
        defined: Mapping[Ref, Dataset],
        elsewhere: Mapping[Ref, Dataset],
        opaque: Collection[Ref],
    ) -> None:
        """`opaque` holds the tables that are filled by columns which are not known."""
        self.edges = list(edges)
        self.written = list(written)
        self.defined = dict(defined)
        self.definitions = {**elsewhere, **defined}
        self.into: dict[Ref, list[Edge]] = defaultdict(list)
        """By the table that they write."""
        self.stars: dict[Ref, list[Lineage]] = defaultdict(list)
        self.named: dict[Ref, set[str]] = defaultdict(set)
        updated = set()
        for edge in self.edges:
            lineage = edge.lineage
            if lineage.target:
                self.into[lineage.target.whole].append(edge)
                if lineage.kind == "Star":
                    self.stars[lineage.target].append(lineage)
                elif lineage.kind == "SHAPED_BY" and lineage.target.column:
                    updated.add((edge.process, lineage.target))
            if lineage.source and lineage.source.column:
                self.named[lineage.source.whole].add(lineage.source.column)
        self._declared = {table: {field.name for field in found.fields} for table, found in self.definitions.items()}
        # An UPDATE says nothing of which columns its table has.
        self.filled = {ref for process, ref in self.written if (process, ref) not in updated}
        self._loaded = {ref.whole for ref in self.filled}.union(self.stars)
        self._open = {ref.whole for _, ref in updated}.union(opaque)
        for _, ref in self.written:
            self.named[ref.whole].add(ref.column or "")
        for table in self.defined:
            self.named[table] |= self._declared[table]

    def provides(self, table: Ref) -> bool:
        """Whether the table is there because of this repository."""
        return table in self.defined or (table not in self.definitions and table in self._loaded)

    def is_complete(self, table: Ref) -> bool:
        return table in self.definitions and self.definitions[table].complete

    def supply(self, column: Ref, any_star: bool = False) -> Supply:
        """With `any_star`, a `*` counts even if it leaves the name out."""
        sure, perhaps = False, set()
        for table in self.starred(column.whole, None if any_star else column.column):
            sure |= column.column in self._declared.get(table, ())
            if not self.is_complete(table):
                sure |= table._replace(column=column.column) in self.filled
                if table in self._open or table not in self._loaded:
                    perhaps.add(table)
        return Supply(sure, frozenset(perhaps))

    def starred(self, table: Ref, column: str | None = None) -> Iterator[Ref]:
        """The table, and those whose columns become its own through unexpanded stars."""
        seen, waiting = {table}, [table]
        while waiting:
            yield (table := waiting.pop())
            for star in () if self.is_complete(table) else self.stars.get(table, ()):
                if star.source and star.source not in seen and column not in star.excluded:
                    seen.add(star.source)
                    waiting.append(star.source)


def edges_of(processes: Iterable[Process], earlier: Iterable[Edge] = ()) -> list[Edge]:
    """A dropped column that is still named bare in a join could be any table's, so `earlier` says whose it was."""
    known = {(edge.lineage.target, edge.lineage.source) for edge in earlier}
    return [
        Edge(process.name, lineage)
        for process in processes
        for lineage in process.lineage
        if not lineage.only_if_known or (lineage.target, lineage.source) in known
    ]


def written_by(processes: Iterable[Process]) -> list[tuple[str, Ref]]:
    return [(process.name, ref) for process in processes for ref in process.written]


def opaque_tables(processes: Iterable[Process]) -> set[Ref]:
    return {u.about.whole for p in processes for u in p.unknowns if u.code == "table-level" and u.side == "write"}
