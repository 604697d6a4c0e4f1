"""All that follows from a change of claims or renames, whichever source made it."""

from collections.abc import Mapping, Set
from datetime import datetime
from typing import Any

from lineage_catalog.catalog.identity import Identity
from lineage_catalog.catalog.inference import infer
from lineage_catalog.catalog.links import bridge, links
from lineage_catalog.catalog.projection import project
from lineage_catalog.catalog.spans import Difference
from lineage_catalog.catalog.writer import Writer


def settle(
    writer: Writer,
    identity: Identity,
    changed: set[str],
    since: datetime,
    starred: Set[str] = frozenset(),
    star_updates: Mapping[str, dict[str, Any]] | None = None,
    *,
    aligned: bool = False,
) -> Difference:
    """Bring the changed datasets' nodes up to date. Gives the edges through stars, which are yet to be written."""
    changed = changed | bridge(writer, identity, changed, since)
    inferred, edges = infer(writer, identity, changed | starred, star_updates or {}, since)
    project(writer, identity, sorted(changed | inferred), since, aligned=aligned)
    writer.apply(links(writer, identity, changed, since))
    return edges
