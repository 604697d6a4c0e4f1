"""Deleting all that only one source has stored, history included, as if it had never been ingested.

It is one ingestion. The source's claims and stars are cut to nothing, so that all that is worked out from claims is
worked out again without them. The deletions are its pending changes, which the next writer finishes after a crash.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from lineage_catalog.catalog.claims import INFERRED, by_dataset
from lineage_catalog.catalog.entities import MANUAL
from lineage_catalog.catalog.identity import MOVED, VACATED, Identity, Renaming, successor
from lineage_catalog.catalog.ids import dataset_scope
from lineage_catalog.catalog.ingestion import last_time, time_for
from lineage_catalog.catalog.links import link_key
from lineage_catalog.catalog.renames import RenameLog
from lineage_catalog.catalog.settling import settle
from lineage_catalog.catalog.spans import Stored
from lineage_catalog.catalog.times import FOREVER
from lineage_catalog.catalog.writer import Writer

_RECORDS = ("Revision", "Unread", "RunEvent", "Ingestion")
"""The labels, besides Claim, Process and Rename, whose nodes name their source."""
_PROCESSES_AT_ONCE = 50
_DATASETS_AT_ONCE = 200


class _Use(NamedTuple):
    """A claim's use of one name."""

    scope: str
    name: str
    entity_id: str
    start: datetime
    end: datetime


def purge_source(writer: Writer, source: str) -> int:
    """Gives the number of the source's edges that are deleted, open or closed."""
    at = time_for(MANUAL, None, last_time(writer, MANUAL))
    edges: dict[str, int] = {row["id"]: row["edges"] for row in writer.read("purge/owned", source=source)}
    ids = list(edges)
    spans = [Stored.read(row["name"], row) for row in writer.read("purge/spans", source=source, ids=ids)]
    writer.close((span, span.start) for span in spans)

    changed = {span.properties["dataset_id"] for span in spans if span.name == "Claim"}
    identity, renamed = _without_renames(writer, source, at)
    since = min((span.start for span in spans), default=at)
    writer.apply(settle(writer, identity, changed | renamed, since, aligned=True))

    runs = writer.read("purge/runs", ids=ids)
    writer.afterwards("write/drop_edges", [use for run in runs if run["shared"] for use in run["uses"]])
    writer.afterwards("purge/operations", [run["id"] for run in runs if not run["shared"]])
    writer.afterwards("purge/processes", ids, _PROCESSES_AT_ONCE)
    writer.afterwards("purge/datasets", [row["id"] for row in writer.read("purge/unclaimed_ids")], _DATASETS_AT_ONCE)
    for label in _RECORDS:
        records = writer.read("purge/records", {"name": label}, source=source)
        writer.afterwards("write/drop_nodes", [row["element"] for row in records])
    writer.commit(at, {"source": MANUAL, "opened": 0, "closed": 0})
    return sum(edges.values())


def _without_renames(writer: Writer, source: str, at: datetime) -> tuple[Identity, set[str]]:
    """Drop the source's renames. Gives the identity that is left, and the datasets whose names may have changed.

    A rename stays where another source has since stored something under an id that it gave. If all that is left of it
    is that the old name has a new id, it is taken back from now on, as if its statement had been reverted.
    """
    recorded = [Renaming.read(row) for row in writer.read("read/renames")]
    own = [renaming for renaming in recorded if renaming.source == source]
    others = [renaming for renaming in recorded if renaming.source != source]
    if not own:
        return Identity(recorded), set()
    uses, without = list(_uses(writer, Identity(recorded))), Identity(others)
    relied_on = {use.entity_id for use in uses if without.id_in(use.scope, use.name, use.start) != use.entity_id}
    relied_on.update(renaming.entity_id for renaming in others)
    kept = {
        renaming.entity_id for renaming in own if not relied_on.isdisjoint((renaming.entity_id, successor(renaming)))
    }
    moves = {renaming.step.removeprefix(MOVED) for renaming in own if renaming.entity_id in kept}
    kept.update(r.entity_id for r in own if r.step.startswith(VACATED) and r.step.removeprefix(VACATED) in moves)
    dropped = [renaming for renaming in own if renaming.entity_id not in kept]
    writer.afterwards("purge/renames", [(source, renaming.entity_id, link_key(renaming)) for renaming in dropped])

    log = RenameLog(identity := Identity(r for r in recorded if r not in dropped), source, at)
    log.added = list(_taken_back(identity, own, {use.entity_id for use in uses if use.end == FOREVER}, at))
    writer.open(log.records())
    return identity, {renaming.entity_id if renaming.of_dataset else renaming.scope for renaming in own}


def _taken_back(identity: Identity, own: Sequence[Renaming], in_use: set[str], at: datetime) -> Iterator[Renaming]:
    """Adds each to the identity."""
    for renaming in reversed(own):
        is_last = identity.of(renaming.entity_id)[-1:] == [renaming]
        if is_last and not renaming.undo and successor(renaming) in in_use and renaming.entity_id not in in_use:
            identity.add(undoing := replace(renaming, undo=True, old=renaming.new, new=renaming.old, at=at))
            yield undoing


def _uses(writer: Writer, identity: Identity) -> Iterator[_Use]:
    """Those on the datasets that any rename touches. The purged source's claims are gone by now."""
    for claims in by_dataset(writer.read("read/claim_history", ids=list(identity.datasets()))).values():
        for claim in (claim for claim in claims if claim.source != INFERRED):
            yield _Use(dataset_scope(claim.namespace), claim.name, claim.dataset_id, claim.start, claim.end)
            for field_id, name in claim.columns.items():
                yield _Use(claim.dataset_id, name, field_id, claim.start, claim.end)
