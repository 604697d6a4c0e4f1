"""The facets columnLineage and lineage, as edges."""

from collections.abc import Iterable, Iterator, Sequence

from lineage_catalog.catalog.entities import Lineage, Ref
from lineage_catalog.ingest.openlineage.names import Names
from lineage_catalog.ingest.openlineage.values import Value

_ROLES = {"JOIN": "join", "GROUP_BY": "group", "FILTER": "filter", "SORT": "sort"}
"""WINDOW and CONDITIONAL are indirect to OpenLineage too, but in scripts they are sources of the value."""


def column_lineage(facet: Value, output: Ref, names: Names) -> list[Lineage] | None:
    """None where it says nothing, and no edges where it is deleted."""
    if facet["_deleted"].flag():
        return []
    return _edges(facet, "inputFields", facet["dataset"], output, names) or None


def stated_lineage(facet: Value, output: Ref, names: Names) -> list[Lineage]:
    """Of a `lineage` facet, where an input may also be a job or a whole dataset."""
    return _edges(facet, "inputs", filter(_is_column, facet["inputs"]), output, names)


def is_dataset(entity: Value) -> bool:
    return _word(entity["type"]) != "JOB"


def _is_column(given: Value) -> bool:
    return is_dataset(given) and bool(given["field"])


def _edges(facet: Value, key: str, shaping: Iterable[Value], output: Ref, names: Names) -> list[Lineage]:
    edges: list[Lineage] = []
    for name, column in facet["fields"].members():
        target = names.column(output, name)
        for given in filter(_is_column, column[key]) if key == "inputs" else column[key]:
            source = names.column(names.dataset(given), given["field"])
            changes = list(given["transformations"])
            direct = [change for change in changes if not _role(change)]
            edges += _shaping(target, source, changes)
            if direct or not changes:
                edges.append(_derived(target, source, direct, column))
    for given in shaping:
        source = names.column(names.dataset(given), given["field"])
        edges += list(_shaping(output, source, list(given["transformations"]))) or [
            Lineage(kind="SHAPED_BY", target=output, source=source)
        ]
    return edges


def _word(value: Value) -> str:
    return (value.text() or "").upper()


def _role(change: Value) -> str | None:
    return _ROLES.get(_word(change["subtype"])) if _word(change["type"]) == "INDIRECT" else None


def _shaping(target: Ref, source: Ref, changes: Sequence[Value]) -> Iterator[Lineage]:
    for role in sorted(set(filter(None, map(_role, changes)))):
        yield Lineage(kind="SHAPED_BY", target=target, source=source, role=role)


def _derived(target: Ref, source: Ref, changes: Sequence[Value], column: Value) -> Lineage:
    """Older clients describe the column as a whole."""
    kinds = [_effect(change) for change in changes] or [(column["transformationType"].text() or "").lower()]
    kind = min(kinds, key=lambda one: (one in ("aggregation", "masked"), one == "identity", one))
    text = next(filter(None, (change["description"].text() for change in changes)), None)
    text = text or column["transformationDescription"].text()
    if kind == "identity":
        return Lineage(kind="DERIVED_FROM", target=target, source=source, transformation="direct mapping")
    steps = (kind,) if text and kind in ("aggregation", "masked") else ()
    return Lineage(kind="DERIVED_FROM", target=target, source=source, transformation=text or kind or None, steps=steps)


def _effect(change: Value) -> str:
    subtype = _word(change["subtype"]).lower()
    return "masked" if change["masking"].flag() and subtype != "aggregation" else subtype
