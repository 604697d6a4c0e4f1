"""OpenLineage events into the catalog."""

from collections.abc import Iterable, Sequence

from lineage_catalog.catalog.catalog import Catalog
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.catalog.runs.events import Event
from lineage_catalog.catalog.runs.inbox import check_time
from lineage_catalog.catalog.runs.methods import fold_waiting, receive
from lineage_catalog.catalog.runs.records import Intake
from lineage_catalog.ingest.openlineage.events import read_event


def ingest_events(catalog: Catalog, events: Iterable[object]) -> Intake:
    """Take OpenLineage run, job and dataset events, each a dict as JSON gives it. If one is bad, none is taken.

    Their order does not matter, nor does giving one again.
    """
    return take(catalog, read_events([events] if isinstance(events, dict) else events))


def take(catalog: Catalog, events: Sequence[Event]) -> Intake:
    new = receive(catalog, events)
    fold_waiting(catalog)
    return Intake(events=len(events), new=new, folded=True)


def read_events(given: Iterable[object]) -> list[Event]:
    events = []
    for number, raw in enumerate(given, 1):
        try:
            events.append(read_event(raw))
            check_time(events[-1].time)
        except InvalidInputError as error:
            raise InvalidInputError(f"event {number}: {error}. No event was taken") from None
    return events
