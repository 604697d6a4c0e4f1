"""Ingesting a repository: read its files, settle its schema, and give the catalog what has changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from lineage_catalog.catalog.answers import IngestSummary, Problem
from lineage_catalog.catalog.catalog import Catalog, ingesting
from lineage_catalog.catalog.database import Progress
from lineage_catalog.catalog.entities import Process
from lineage_catalog.catalog.errors import InvalidInputError, LineageError
from lineage_catalog.catalog.ingestion import Ingestion
from lineage_catalog.catalog.times import parse_time
from lineage_catalog.catalog.writer import batches
from lineage_catalog.ingest.git import without_credentials
from lineage_catalog.ingest.location import checked_out
from lineage_catalog.ingest.resolution import Resolution
from lineage_catalog.ingest.script import Memo
from lineage_catalog.ingest.scripts import Choices, Scripts, read_scripts, with_dialects
from lineage_catalog.ingest.trees import FolderTree
from lineage_catalog.ingest.workers import Workers

_PROCESSES_AT_ONCE = 200


@dataclass(frozen=True, slots=True)
class IngestReport:
    source: str
    at: datetime
    summary: IngestSummary
    problems: list[Problem]


def ingest_repository(
    catalog: Catalog,
    location: str | Path,
    *,
    source: str | None = None,
    dialect: str | None = None,
    variables: Mapping[str, str] | None = None,
    default_db: str | None = None,
    namespace: str | None = None,
    at: str | datetime | None = None,
    ref: str | None = None,
    subdir: str | None = None,
    progress: Progress | None = None,
) -> IngestReport:
    """Bring the catalog in step with a folder or git URL, as of `at` (default: now). It happens whole or not at all."""
    time = None if at is None else parse_time(at)
    if source is not None and not source.strip():
        raise InvalidInputError("the source's name is empty")
    choices = Choices(dialect, variables, default_db, namespace)
    tell = progress or (lambda *_: None)
    with checked_out(location, ref, subdir) as checkout:
        scripts = read_scripts(FolderTree(checkout.folder), choices)
    if not scripts:
        raise LineageError(f"{without_credentials(str(location))} has no SQL files or jobs. Nothing was changed")
    with ingesting(catalog, [source] if source else checkout.sources, time, tell) as ingestion, Workers() as workers:
        return ingest_scripts(ingestion, scripts, workers, tell)


def ingest_scripts(ingestion: Ingestion, scripts: Scripts, workers: Workers, progress: Progress) -> IngestReport:
    before = {process_id: (known.name, _memo(known.memo)) for process_id, known in ingestion.known.items()}
    ready = with_dialects(scripts, (memo for _, memo in before.values()))
    resolution = Resolution(ready, before, ingestion.defined_elsewhere, workers, progress)
    resolution.settle()
    ids = resolution.process_ids
    ingestion.declare(resolution.definitions.datasets(), resolution.renames(), scripts.config.layer_of)
    resolution.analyse([path for path in ids if path not in resolution.analyses and ingestion.outdated(ids[path])])

    taken = set(ids.values())
    ingestion.remove([process_id for process_id in before if process_id not in taken])
    for paths in batches(list(resolution.analyses), _PROCESSES_AT_ONCE):
        processes: dict[str, tuple[Process, str]] = {}
        for path in paths:
            process_id = ids.get(path) or ingestion.new_process_id(path, taken)
            taken.add(process_id)
            process, memo = resolution.take(path)
            processes[process_id] = process, memo.model_dump_json()
        ingestion.put(processes)
    opened, closed = ingestion.commit()

    problems = resolution.problems()
    summary = IngestSummary(
        files=len(scripts),
        files_with_lineage=sum(bool(memo.lineage) for memo in resolution.memos.values()),
        opened=opened,
        closed=closed,
        diagnostics=len(problems),
    )
    return IngestReport(ingestion.source, ingestion.at, summary, problems)


def _memo(stored: str) -> Memo:
    try:
        return Memo.model_validate_json(stored)
    except ValidationError:  # another release's: the script is analysed again
        return Memo(content="", settings="")
