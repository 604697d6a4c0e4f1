"""Which of the catalog's datasets an event's dataset is. A pure function of the aliases and of all names in use."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from lineage_catalog.catalog.entities import DEFAULT_NAMESPACE, FILE_NAMESPACE, TOPIC_NAMESPACE, Ref
from lineage_catalog.catalog.names import join_name, split_name
from lineage_catalog.catalog.runs.aliases import Aliases
from lineage_catalog.catalog.runs.events import Server

_HOME_SCHEMAS = ("public", "dbo", "main")
_NO_DATABASE = "default"


class Sighting(NamedTuple):
    server: Server
    first: datetime
    was: str | None
    """Its name before a rename."""


class Placement(NamedTuple):
    ref: Ref
    system: str
    note: str | None = None
    """What was assumed, where it is kept apart."""


def short_name(name: str) -> str:
    return split_name(name)[-1].lower()


def place(
    sightings: Mapping[Ref, Sighting],
    scripts: Iterable[Ref],
    aliases: Aliases,
    folders: Mapping[Ref, Collection[Ref]] | None = None,
) -> dict[Ref, Placement]:
    """`folders` has the tables that events have shown to be kept at a path."""
    named: dict[tuple[str, str], list[str]] = defaultdict(list)
    for ref in sorted(scripts):
        named[ref.namespace, short_name(ref.dataset)].append(ref.dataset)

    def within(namespace: str, ref: Ref) -> Ref | None:
        """The scripts' dataset of that name. A renamed one that they don't know yet stays where it was."""
        if name := _spelling(ref.dataset, named[namespace, short_name(ref.dataset)]):
            return Ref(namespace, name)
        if (was := sightings[ref].was) and (old := _spelling(was, named[namespace, short_name(was)])):
            return Ref(namespace, join_name(split_name(ref.dataset)[-len(split_name(old)) :]))
        return None

    places: dict[Ref, Placement] = {}
    takers: dict[Ref, list[Ref]] = defaultdict(list)
    for ref in sorted(sightings, key=lambda ref: (not sightings[ref].server.warehouse, sightings[ref].first, ref)):
        server = sightings[ref].server
        found = aliases.of_dataset(ref)
        if not found and (namespace := aliases.of_namespace(ref.namespace)):
            found = within(namespace, ref) or Ref(namespace, ref.dataset)
        if not found and server.system in (FILE_NAMESPACE, TOPIC_NAMESPACE):
            found = Ref(server.system, ref.dataset)
        own = (ref.namespace, f"{server.system}@{ref.namespace.partition('://')[2]}", server.system, server.family)
        found = found or next(filter(None, (within(n, ref) for n in own if n != DEFAULT_NAMESPACE)), None)
        if found:
            places[ref] = Placement(found, server.system)
            continue
        home = within(DEFAULT_NAMESPACE, ref) or Ref(DEFAULT_NAMESPACE, ref.dataset)
        places[ref] = _unless_taken(ref, home, server.system, takers)
    for path, tables in (folders or {}).items():
        is_free = not aliases.of_dataset(path) and not within(FILE_NAMESPACE, path)
        if is_free and len({places[table].ref for table in tables}) == 1:
            places[path] = places[min(tables)]
    return places


def _unless_taken(ref: Ref, home: Ref, system: str, takers: dict[Ref, list[Ref]]) -> Placement:
    for other in takers[home]:
        if ref.namespace != other.namespace and all("://" in one.namespace for one in (ref, other)):
            note = (
                f"{ref.dataset} of {ref.namespace} is kept in that namespace, "
                f"as {other.namespace} has a table of the same name"
            )
            return Placement(ref, system, note)
        catalogs = all(len(split_name(one.dataset)) > 2 for one in (ref, other))
        if catalogs and ref.dataset.lower() not in (other.dataset.lower(), home.dataset.lower()):
            return _unless_taken(ref, home._replace(dataset=ref.dataset), system, takers)
    takers[home].append(ref)
    return Placement(home, system)


def _spelling(name: str, known: Collection[str]) -> str | None:
    """How scripts write a name: just so, in another letter case, without its catalog, or with the only one it has."""
    if name in known:
        return name
    parts = split_name(name.lower())
    folded = {split_name(other.lower()): other for other in known}
    ways = [parts, parts[-2:]]
    if len(parts) == 1 or parts[-2] in _HOME_SCHEMAS:
        ways += [(_NO_DATABASE, parts[-1]), parts[-1:]]
    if found := next((folded[way] for way in ways if way in folded), None):
        return found
    longer = [other for way, other in folded.items() if len(parts) == 2 and way[-2:] == parts]
    return longer[0] if len(longer) == 1 else None
