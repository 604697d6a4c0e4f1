"""The catalog's method for reading a trace."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from lineage_catalog.catalog.errors import UnknownNameError
from lineage_catalog.catalog.governance.listing import check_page
from lineage_catalog.catalog.snapshot import Snapshot
from lineage_catalog.catalog.store import Store, Time
from lineage_catalog.catalog.times import from_store, now
from lineage_catalog.catalog.traces.records import Journey, Trace, TraceStep

_MOST_STEPS = 1000


class Traces(Store):
    def trace(self, trace_id: str, *, limit: int = 20, as_of: Time = None) -> Trace:
        """The newest journeys of the Kafka messages that have a `trace.id`, as far as collected by the time."""
        check_page(limit, 0)

        def work(snapshot: Snapshot) -> Trace:
            rows = snapshot.run("traces/journeys", id=trace_id, now=now(), limit=limit + 1, steps=_MOST_STEPS + 1)
            if not rows:
                raise UnknownNameError(
                    f"no trace has the id {trace_id!r}: it was not collected, not in the --sample, or has expired"
                )
            journeys = [
                Journey(
                    origin_system=row["system"],
                    origin_table=row["table"],
                    origin_timestamp=row["started"],
                    expires_at=from_store(row["expires"]),
                    steps=_steps(row["steps"][:_MOST_STEPS]),
                )
                for row in rows[:limit]
            ]
            truncated = len(rows) > limit or any(len(row["steps"]) > _MOST_STEPS for row in rows)
            return Trace(trace_id=trace_id, as_of=snapshot.at, journeys=journeys, truncated=truncated)

        return self._read(as_of, work)


def _steps(rows: Sequence[Mapping[str, Any]]) -> list[TraceStep]:
    """A step that is known only by its stage is shown as the one message that was read with just those stages."""
    read_with = defaultdict(list)
    for row in rows:
        if row["stages"] and len(row["stages"]) == row["depth"]:
            read_with[tuple(row["stages"])].append(row["id"])
    stages: dict[str | None, tuple[str, ...]] = {None: ()}
    same: dict[str | None, str] = {}
    steps = []
    for row in rows:
        stages[row["id"]] = (*stages.get(row["parent"], ()), row["stage"])
        if row["topic"] is None and len(read := read_with[stages[row["id"]]]) == 1:
            same[row["id"]] = read[0]
        else:
            parent = same.get(row["parent"], row["parent"])
            values = {key: row[key] for key in TraceStep.model_fields}
            steps.append(TraceStep(**values | {"parent": parent, "timestamp": _time(row["timestamp"])}))
    return steps


def _time(milliseconds: int | None) -> datetime | None:
    """A producer may give any number, and Kafka gives -1 for none."""
    if milliseconds is None or not 0 <= milliseconds < 253_402_300_800_000:
        return None
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=milliseconds)
