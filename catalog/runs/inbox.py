"""Events are stored as they come, without the writers' lock, and folded into the graph afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, NamedTuple, get_args

from lineage_catalog.catalog.database import Database, Transaction
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.catalog.ids import digest
from lineage_catalog.catalog.runs.events import Event, Status
from lineage_catalog.catalog.times import from_store, now, show_time
from lineage_catalog.catalog.writer import batches

SKEW = timedelta(minutes=5)
_AT_ONCE = 500


class Received(NamedTuple):
    key: str
    run: str
    """Its run's id. An event with no run is a run of its own."""
    time: datetime
    event: Event
    actor: str
    effective: bool
    """It changes what is known of its job. Only these are needed to fold a later event."""


def in_order(rows: Iterable[Mapping[str, Any]]) -> list[Received]:
    """In an order that does not depend on how they arrived."""
    events = [
        Received(r["key"], r["run"], from_store(r["time"]), Event.model_validate_json(r["body"]), r["actor"], r["kept"])
        for r in rows
    ]
    return sorted(events, key=lambda one: (one.time, one.run, get_args(Status).index(one.event.status), one.key))


def check_time(time: datetime) -> None:
    if time > now() + SKEW:
        raise InvalidInputError(f"{show_time(time)} is in the future (a time with no zone is UTC)")


def store(database: Database, events: Sequence[Event], actor: str, latest: datetime) -> int:
    """Gives the number that are new. An event from a clock that runs ahead counts from `latest`."""
    rows = {}
    for event in events:
        body = event.model_dump_json(exclude_defaults=True)
        key = digest(body)
        rows[key] = {
            "key": key,
            "job": event.job_id,
            "source": event.source,
            "run": event.run_id or key,
            "time": min(event.time, latest),
            "body": body,
        }

    def write(keys: Sequence[str], tx: Transaction) -> int:
        return int(tx.run("write/receive_events", rows=[rows[key] for key in keys], actor=actor)[0]["new"])

    # Sorted, so that two batches with the same events take their locks in one order.
    return sum(database.write(partial(write, keys)) for keys in batches(sorted(rows), _AT_ONCE))
