"""One run's events, merged. Clients send each part of what they know once, in whichever event suits them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lineage_catalog.catalog.entities import Ref
from lineage_catalog.catalog.runs.events import Facets, Use
from lineage_catalog.catalog.runs.inbox import Received


class Step(NamedTuple):
    """All that a run has said, up to one of its events."""

    received: Received
    uses: dict[Ref, Use]
    job_facets: Facets
    settles: bool
    """It replaces what was known. Other steps only add to that."""


def by_run(events: Iterable[Received]) -> dict[str, list[Received]]:
    runs = defaultdict(list)
    for one in events:
        runs[one.run].append(one)
    return runs


def ending(run: Sequence[Received]) -> Received | None:
    """A failure wins: after a failed CTAS, OpenLineage's Spark listener sends COMPLETE too."""
    ends = [one for one in reversed(run) if one.event.status != "RUNNING"]
    return min(ends, key=lambda one: one.event.status == "COMPLETE", default=None)


def run_facets(run: Iterable[Received]) -> Facets:
    return present({name: value for one in run for name, value in one.event.run_facets.items()})


def present(facets: Facets) -> Facets:
    return {name: value for name, value in sorted(facets.items()) if value is not None}


def steps(run: Sequence[Received]) -> Iterator[Step]:
    last = ending(run)
    renamed = {use.ref for one in run for use in one.event.datasets if use.renamed_from}
    uses: dict[Ref, Use] = {}
    facets: Facets = {}
    settled = False
    for one in run:
        uses = uses | {u.ref: uses[u.ref].then(u) if u.ref in uses else u for u in one.event.datasets}
        facets = facets | one.event.job_facets
        settles = one.event.run_id is None or (one is last and one.event.status == "COMPLETE")
        settled |= settles
        # Until a rename has happened, the new name is nobody's.
        yield Step(one, {} if renamed and not settled else uses, facets, settles)
