"""An impact answer as a report: what breaks if this changes?"""

import math
from collections import defaultdict
from collections.abc import Iterator

from lineage_catalog.api.render.text import count, place
from lineage_catalog.catalog.answers import Impact, Reader
from lineage_catalog.catalog.names import parent_name

_WIDTH = 100


def impact_lines(impact: Impact) -> Iterator[str]:
    if impact.tables or impact.columns:
        affected = count(len(impact.tables), "table")
        if impact.columns:
            affected = f"{count(len(impact.columns), 'column')} in {affected}"
        yield f"Changing {impact.root} affects {'at least ' if impact.truncated else ''}{affected}."
        yield ""
        yield "Affected, nearest first:"
        yield from _affected(impact)
    elif impact.truncated:
        yield f"What changing {impact.root} affects lies beyond the depth or the limit."
    else:
        yield f"Changing {impact.root} affects no known table or column."
    yield ""
    if impact.readers:
        yield f"Read by {count(len({(reader.source, reader.process) for reader in impact.readers}), 'script')}:"
        yield from _readers(impact.readers)
    else:
        yield "No known script reads it."
    if impact.owners:
        yield from ("", "Owners to tell:")
        yield from (f"  {one.owner}: {', '.join(one.datasets + one.processes)}" for one in impact.owners)
    if impact.undeclared:
        yield ""
        yield "Used by scripts, but missing from their table's definition:"
        yield from (f"  {name}" for name in impact.undeclared)


def _affected(impact: Impact) -> Iterator[str]:
    depths: dict[str, int] = {}
    namespaces: dict[str, set[str]] = defaultdict(set)
    for node in impact.nodes:
        if node.depth:
            depths.setdefault(node.dataset or node.name, node.depth)
            namespaces[node.dataset or node.name].add(node.namespace)
    columns: dict[str, list[str]] = {table: [] for table in impact.tables}
    for name in impact.columns:
        table = parent_name(name)
        columns.setdefault(table, []).append(name.removeprefix(f"{table}."))
    for table in sorted(columns, key=lambda table: (depths.get(table, math.inf), table)):
        elsewhere = namespaces[table] - {impact.nodes[0].namespace}
        yield f"  {table} ({', '.join(sorted(namespaces[table]))})" if elsewhere else f"  {table}"
        yield from (f"    {line}" for line in _wrap(columns[table]))


def _wrap(names: list[str]) -> Iterator[str]:
    """Comma-separated lines that never break inside a name."""
    line = ""
    for name in names:
        if line and len(line) + len(name) > _WIDTH:
            yield line + ","
            line = ""
        line += f", {name}" if line else name
    if line:
        yield line


def _readers(readers: list[Reader]) -> Iterator[str]:
    several_sources = len({reader.source for reader in readers}) > 1
    places = [place(reader.process, reader.line) for reader in readers]
    width = max(map(len, places))
    for where, reader in zip(places, readers, strict=True):
        line = f"  {where:<{width}}  {reader.use}"
        if reader.target:
            line += f" -> {reader.target}"
        if reader.stale:
            line += " [stale]"
        yield f"{line}  (in {reader.source})" if several_sources else line
