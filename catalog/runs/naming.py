"""The names that jobs use and where each was placed, so that just the jobs whose names change are folded again."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from lineage_catalog.catalog.entities import FILE_NAMESPACE, Ref
from lineage_catalog.catalog.identity import Identity
from lineage_catalog.catalog.ids import dataset_scope, digest
from lineage_catalog.catalog.runs.aliases import Aliases
from lineage_catalog.catalog.runs.events import Server
from lineage_catalog.catalog.runs.inbox import Received
from lineage_catalog.catalog.runs.placing import Placement, Sighting, place, short_name
from lineage_catalog.catalog.times import LATEST, from_store
from lineage_catalog.catalog.writer import Writer

Row = dict[str, Any]


class Naming:
    def __init__(self, writer: Writer, fresh: Sequence[Received], aliases: Mapping[str, str], review: bool) -> None:
        """Places the names that may be affected by the fresh events, or with `review` all names."""
        self._writer = writer
        new = [row for one in fresh for row in _rows(one)]
        found = [row["name"] for row in writer.read("write/all_run_names")] if review else _related(writer, new)
        self._stored: dict[str, Row] = {row["key"]: row for row in found}
        self._rows = dict(self._stored)
        for row in new:
            old = self._rows.get(row["key"], row)
            first = min(old["first"], row["first"], key=from_store)
            self._rows[row["key"]] = {**old, "first": first, "was": _either(old.get("was"), row["was"])}
        self._sightings: dict[Ref, Sighting] = {}
        for row in self._rows.values():
            seen = Sighting(Server(row["system"], row["family"], row["warehouse"]), from_store(row["first"]), None)
            other = self._sightings.get(_reported(row), seen)
            was = _either(other.was, row.get("was"))
            self._sightings[_reported(row)] = min(seen, other._replace(was=None))._replace(
                first=min(seen.first, other.first), was=was
            )
        names = {name for ref, seen in self._sightings.items() for name in (ref.dataset, seen.was) if name}
        scripts = writer.read("write/script_names", shorts=list(set(map(short_name, names)))) if names else []
        folders = defaultdict(set)
        for row in self._rows.values():
            if row["namespace"] == FILE_NAMESPACE and "twin" in row:
                folders[_reported(row)].add(Ref(*row["twin"]))
        self.places = place(self._sightings, (Ref(*row) for row in scripts), Aliases(aliases), folders)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def first_seen(self, ref: Ref) -> datetime:
        return self._sightings[ref].first

    def places_of(self, job_id: str) -> dict[Ref, Placement]:
        rows = (row["name"] for row in self._writer.read("write/job_names", job=job_id))
        return {_reported(row): _placement(row) for row in rows} | self.places

    def save(self, identity: Identity) -> tuple[set[str], set[tuple[Ref, Ref]]]:
        """Gives the jobs that have a name whose meaning has changed, and the old and new place of what has moved."""
        marks = _rename_marks(identity)
        jobs, moves, changed = set(), set(), []
        for key, row in self._rows.items():
            ref, system, note = self.places[_reported(row)]
            row = {**row, "to_namespace": ref.namespace, "to_name": ref.dataset, "note": note}
            renames = marks[dataset_scope(ref.namespace), ref.dataset] | marks[identity.id_of(ref, LATEST), ""]
            row["basis"] = digest(*ref, system, note, *sorted(renames))
            old = self._stored.get(key)
            if old and old["basis"] != row["basis"]:
                jobs.add(row["job"])
                if _placement(old).ref != ref:
                    moves.add((_placement(old).ref, ref))
            if old != {name: value for name, value in row.items() if value is not None}:
                changed.append(row)
        self._writer.afterwards("write/save_run_names", changed)
        return jobs, moves


def _related(writer: Writer, rows: Sequence[Row]) -> list[Row]:
    """The stored names that end like these. A table and its folder are placed together."""
    found: list[Row] = []
    asked: set[str] = set()
    while shorts := {short_name(name) for row in rows for name in (row["name"], *row.get("twin", ())[1:])} - asked:
        asked |= shorts
        rows = [row["name"] for row in writer.read("write/run_names", shorts=list(shorts))]
        found += rows
    return found


def _rename_marks(identity: Identity) -> dict[tuple[str, str], set[str]]:
    """The renames of datasets by scope and name, and those of columns by their dataset's id and an empty name."""
    marks = defaultdict(set)
    for renaming in identity.renamings:
        for name in (renaming.old, renaming.new) if renaming.of_dataset else ("",):
            marks[renaming.scope, name].add(digest(renaming.step, renaming.entity_id, renaming.at))
    return marks


def _either(one: str | None, other: str | None) -> str | None:
    return min(filter(None, (one, other)), default=None)


def _rows(received: Received) -> Iterator[Row]:
    event = received.event

    def row(ref: Ref, was: Ref | None, twin: Sequence[str] = ()) -> Row:
        return {
            "key": digest(event.job_id, *ref, *twin),
            "job": event.job_id,
            "namespace": ref.namespace,
            "name": ref.dataset,
            "short_name": short_name(ref.dataset),
            **event.servers[ref.namespace]._asdict(),
            "first": received.time.isoformat(),
            "was": was and was.dataset,
            **({"twin": list(twin)} if twin else {}),
        }

    for ref, was in event.names():
        yield row(ref, was)
    for use in event.datasets:
        if use.path:
            yield row(use.ref, None, use.path[:2])
            yield row(use.path, None, use.ref[:2])


def _reported(row: Row) -> Ref:
    return Ref(row["namespace"], row["name"])


def _placement(row: Row) -> Placement:
    return Placement(Ref(row["to_namespace"], row["to_name"]), row["system"], row.get("note"))
