"""Takes out of an answer what a reader who is not cleared may not see of highly-sensitive things."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Protocol

from lineage_catalog.catalog.answers import Walk
from lineage_catalog.catalog.changes import Diff
from lineage_catalog.catalog.governance.records import Page, Record
from lineage_catalog.catalog.governance.sensitivity import highly_sensitive
from lineage_catalog.catalog.snapshot import Snapshot

_TEXTS = ("business_meaning", "metric_definition", "description", "location")


class Worded(Protocol):
    transformation: str | None
    steps: list[str]
    filter: str | None


def is_withheld(key: str) -> bool:
    """Whether a property, or one of the `ext_properties`, is hidden with the thing that has it."""
    return key in _TEXTS or key.startswith("ext_properties")


def mask(snapshot: Snapshot, answer: object) -> None:
    """In place. An answer of any other type masks itself, by `snapshot.hidden`."""
    if isinstance(answer, Record):
        _mask_records([answer], snapshot.hidden)
    elif isinstance(answer, Page):
        _mask_records((item for item in answer.items if isinstance(item, Record)), snapshot.hidden)
    elif isinstance(answer, Walk):
        mask_edges(snapshot, [(edge.upstream, edge.downstream, edge) for edge in answer.edges])
    elif isinstance(answer, Diff):
        edges = [*answer.added, *answer.removed, *(edge for one in answer.changed for edge in (one.before, one.after))]
        hidden = snapshot.hidden | highly_sensitive(replace(snapshot, at=answer.start))
        mask_edges(replace(snapshot, hidden=hidden), [(edge.from_id, edge.to_id, edge) for edge in edges])


def _mask_records(records: Iterable[Record], hidden: frozenset[str]) -> None:
    for record in records:
        _mask_records(getattr(record, "fields", ()), hidden)
        if record.id in hidden:
            record.masked, record.ext_properties = True, {}
            for key in type(record).model_fields.keys() & _TEXTS:
                setattr(record, key, None)
            for change in record.changes:
                if is_withheld(change.what):
                    change.value = None


def mask_edges(snapshot: Snapshot, edges: Sequence[tuple[str, str, Worded]]) -> None:
    """Each edge comes after the ids of its upstream and downstream ends."""
    if not (edges and snapshot.hidden):
        return
    uses = HiddenUses(snapshot)
    for upstream, downstream, edge in edges:
        uses.mask(upstream, downstream, edge)


class HiddenUses:
    """Finds the texts that tell of a hidden column on edges between other columns, by the id of the edge's target."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._hidden = snapshot.hidden
        self._filters: set[tuple[str, str | None]] = set()
        self._names: dict[str, set[str]] = defaultdict(set)
        for field_id, name, target, filters in snapshot.run("access/hidden_uses", ids=list(snapshot.hidden)):
            self._names[target] |= {name, *(renaming.old for renaming in snapshot.identity.of(field_id))}
            self._filters.update((target, condition) for condition in filters)

    def mask(self, upstream: str, downstream: str, edge: Worded) -> bool:
        """Gives whether anything is withheld."""
        at_hidden = upstream in self._hidden or downstream in self._hidden
        if in_expression := at_hidden or self.in_expression(downstream, edge.transformation, *edge.steps):
            edge.transformation, edge.steps = None, []
        if in_filter := at_hidden or self.in_filter(downstream, edge.filter):
            edge.filter = None
        return in_expression or in_filter

    def in_filter(self, target: str, condition: str | None) -> bool:
        """The edges count as well as the words, as a filter may know a column by an alias."""
        return (target, condition) in self._filters or self.in_expression(target, condition)

    def in_expression(self, target: str, *texts: str | None) -> bool:
        if not (names := self._names.get(target)):
            return False
        # Only ASCII joins a word: a free text in Chinese has no spaces around a name.
        word = rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names)))})(?!\w)"
        return any(re.search(word, text, re.IGNORECASE | re.ASCII) for text in texts if text)
