"""One application's event log as OpenLineage events. Its settings and environment are never looked at."""

from collections.abc import Iterable

from lineage_catalog.ingest.collectors.spark.nesting import Nesting
from lineage_catalog.ingest.collectors.spark.physical import read_plan
from lineage_catalog.ingest.collectors.spark.reporting import Application, Json
from lineage_catalog.ingest.collectors.spark.writes import Execution


class NoApplicationError(Exception):
    """The log has writes, but not its start."""


def events_of(log: Iterable[Json], namespace: str) -> list[Json]:
    application, version, unended = None, "", "RUNNING"
    started: dict[int, Execution] = {}
    nesting, done = Nesting(), []
    for record in log:
        kind = record["Event"].rpartition(".")[2]
        if kind == "SparkListenerLogStart":
            version = record["Spark Version"]
        elif kind == "SparkListenerApplicationStart":
            known = (record["App ID"], record.get("App Attempt ID"), record["App Name"], record["User"])
            application = Application(*known, version, namespace)
        elif kind == "SparkListenerApplicationEnd":
            unended = "ABORT"
        elif kind == "SparkListenerSQLExecutionStart":
            number, root = record["executionId"], record.get("rootExecutionId")
            writes, scans = read_plan(record)
            started[number] = Execution(number, number if root is None else root, record["time"], writes, scans=scans)
        elif kind == "SparkListenerSQLExecutionEnd" and (execution := started.pop(record["executionId"], None)):
            execution.end, execution.error = record["time"], record.get("errorMessage") or None
            done += [one for one in nesting.ended(execution) if one.writes]
    for number in sorted(started, reverse=True):
        done += nesting.ended(started[number])
    done += nesting.rest()
    if application:
        return [event for execution in done for event in application.events(execution, unended)]
    if any(execution.writes for execution in done):
        raise NoApplicationError
    return []
