"""Event logs and the listener's spools into the catalog."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from pydantic import Field

from lineage_catalog.catalog.answers import Answer
from lineage_catalog.catalog.catalog import Catalog
from lineage_catalog.catalog.errors import InvalidInputError, UnknownNameError
from lineage_catalog.catalog.runs.events import Event
from lineage_catalog.catalog.runs.records import OperationRecord
from lineage_catalog.ingest.collectors.spark.eventlog import NoApplicationError, events_of
from lineage_catalog.ingest.collectors.spark.files import logs_in, records
from lineage_catalog.ingest.collectors.spark.reporting import TABLES, Json
from lineage_catalog.ingest.openlineage.intake import read_events, take


class Found:
    """What some files hold. If one of them can't be read, nothing is taken."""

    def __init__(self, paths: Iterable[Path], namespace: str = TABLES) -> None:
        self.spooled: list[Event] = []
        self.logged: list[Event] = []
        self.warnings: list[str] = []
        for path in paths:
            try:
                if not (logs := list(logs_in(path))):
                    self.warnings.append(f"{path} has no event log or spool")
                for files in logs:
                    self._read(files, namespace)
            except OSError as error:
                raise InvalidInputError(f"cannot read {error.filename or path}: {error.strerror}") from None

    def _read(self, files: list[Path], namespace: str) -> None:
        lines = records(files, self.warnings)
        if (first := next(lines, None)) is None:
            return
        is_log = "Event" in first
        given: list[Json]
        try:
            given = events_of(chain([first], lines), namespace) if is_log else [first, *lines]
        except NoApplicationError:
            raise InvalidInputError(f"{files[0]} lacks the start of its log: give the whole folder") from None
        except InvalidInputError:
            raise
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
            raise InvalidInputError(f"{files[0]} has an event that is not as Spark writes them ({error!r})") from None
        try:
            (self.logged if is_log else self.spooled).extend(read_events(given))
        except InvalidInputError as error:
            raise InvalidInputError(f"{files[0]}: {error}") from None


class Collected(Answer):
    runs: int
    known: int = Field(description="Runs in event logs that the catalog or a spool already had to their end.")
    new_events: int
    warnings: list[str]


def collect(catalog: Catalog, found: Found) -> Collected:
    """A log tells less than the listener, so it adds nothing to a run that has been reported to its end."""
    spooled = {event.run_id for event in found.spooled if event.status != "RUNNING"}
    logged = {event.run_id for event in found.logged if event.run_id}
    known = {run for run in logged if run in spooled or _has_ended(catalog, run)}
    events = found.spooled + [event for event in found.logged if event.run_id not in known]
    gaps = {f"{event.subject.name}: {gap}" for event in events if (gap := event.run_facets.get("lineage_gaps"))}
    return Collected(
        runs=len(logged | {event.run_id for event in found.spooled if event.run_id}),
        known=len(known),
        new_events=take(catalog, events).new,
        warnings=found.warnings + sorted(gaps),
    )


def _has_ended(catalog: Catalog, run_id: str) -> bool:
    try:
        run = catalog.show(run_id, kind="operation")
    except UnknownNameError:
        return False
    return isinstance(run, OperationRecord) and run.status != "RUNNING"
