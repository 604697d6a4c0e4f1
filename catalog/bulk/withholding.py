"""What an export leaves out of edges for a reader who is not cleared for highly-sensitive things."""

import re
from collections.abc import Sequence

from lineage_catalog.catalog.bulk.records import LineageRecord

_WORD = re.compile(r"\w+")


def withhold_lineage(edges: Sequence[LineageRecord], hidden: frozenset[str]) -> None:
    """Of one process. An expression may know a column by an alias, so the edges count as well as the words."""
    touching = [e for e in edges if any(end and end.id in hidden for end in (e.upstream, e.downstream))]
    if not touching:
        return
    ends = [end for edge in touching for end in (edge.upstream, edge.downstream) if end and end.id in hidden]
    names = {tuple(_WORD.findall(end.field.lower())) for end in ends if end.field}
    fed = {edge.downstream.id for edge in touching if edge.kind == "direct" and edge.downstream}
    filtered = any(e.kind in ("indirect", "references") and e.upstream and e.upstream.id in hidden for e in touching)

    def names_one(*texts: str | None) -> bool:
        words = set(_WORD.findall(" ".join(filter(None, texts)).lower()))
        return any(map(words.issuperset, names))

    for edge in touching:
        edge.transformation = edge.filter = edge.description = None
        edge.steps, edge.tags, edge.ext_properties, edge.masked = [], [], {}, True
    for edge in edges:
        if edge.filter and (filtered or names_one(edge.filter)):
            edge.filter, edge.masked = None, True
        if (edge.downstream and edge.downstream.id in fed) or names_one(edge.transformation, *edge.steps):
            edge.transformation, edge.steps, edge.masked = None, [], True
