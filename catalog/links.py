"""SAME_AS edges. While a source uses a rename's new name under the id that it had before, the two ids are one thing.

That source may be ingested before or after the rename, and for an earlier or a later time, so this runs after every
ingestion that changes a claim on either id.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime

from lineage_catalog.catalog.claims import Claim, by_dataset, merge
from lineage_catalog.catalog.identity import Identity, Renaming
from lineage_catalog.catalog.ids import digest
from lineage_catalog.catalog.spans import Difference, Shape, Stored, Wanted, compare
from lineage_catalog.catalog.times import extend, segments
from lineage_catalog.catalog.writer import Writer


def links(writer: Writer, identity: Identity, changed: set[str], since: datetime) -> Difference:
    datasets = {
        renaming: ids
        for renaming, displaced in identity.displaced.items()
        if displaced != renaming.entity_id
        if not changed.isdisjoint(ids := (renaming.entity_id, displaced) if renaming.of_dataset else (renaming.scope,))
    }
    if not datasets:
        return Difference()
    history = by_dataset(writer.read("read/claim_history", ids=[key for ids in datasets.values() for key in ids]))
    wanted: dict[str, Wanted] = {}
    for renaming, ids in datasets.items():
        start, end = renaming.at, identity.until(renaming)
        for interval in segments(since, [(start, end), *((c.start, c.end) for key in ids for c in history[key])]):
            if not start <= interval[0] < end:
                continue
            claims = {key: [claim for claim in history[key] if claim.holds(interval[0])] for key in ids}
            for label, one, other in _pairs(renaming, identity.displaced[renaming], claims):
                for ends in (one, other), (other, one):
                    properties = {"rename": _key(renaming), "key": (key := digest(_key(renaming), *ends))}
                    want = wanted.setdefault(key, Wanted(Shape("SAME_AS", label, label), properties, [], *ends))
                    extend(want.intervals, interval)
    steps = {renaming.step for renaming in datasets}
    superseded = [renaming for renaming in identity.superseded if renaming.step in steps]
    rows = writer.read("write/links", renames=list(map(_key, (*datasets, *superseded))))
    return compare([Stored.read("SAME_AS", row) for row in rows], wanted, since)


def _key(renaming: Renaming) -> str:
    return digest(renaming.step, renaming.undo, renaming.at.isoformat())


def _pairs(renaming: Renaming, displaced: str, claims: Mapping[str, list[Claim]]) -> Iterator[tuple[str, str, str]]:
    renamed = renaming.entity_id
    if not renaming.of_dataset:
        if {renamed, displaced} <= {field_id for claim in claims[renaming.scope] for field_id in claim.columns}:
            yield "Field", renamed, displaced
    elif claims[renamed] and claims[displaced]:
        yield "Dataset", renamed, displaced
        one, other = ({f.name: key for key, f in merge(claims[end]).fields.items()} for end in (renamed, displaced))
        yield from (("Field", one[name], other[name]) for name in one if name in other)
