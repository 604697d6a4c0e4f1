"""Ingesting a repository: read its files, settle its schema, and give the catalog what has changed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import blake2b
from pathlib import Path

from pydantic import ValidationError

from lineage_catalog.catalog.answers import IngestSummary, Problem
from lineage_catalog.catalog.catalog import Catalog, ingesting
from lineage_catalog.catalog.database import Progress
from lineage_catalog.catalog.entities import DEFAULT_NAMESPACE, Process, Rename
from lineage_catalog.catalog.errors import InvalidInputError, LineageError
from lineage_catalog.catalog.ids import digest
from lineage_catalog.catalog.ingestion import Ingestion
from lineage_catalog.catalog.times import parse_time
from lineage_catalog.catalog.writer import batches
from lineage_catalog.ingest.definitions import Renamed, table_definition
from lineage_catalog.ingest.files import sql_files
from lineage_catalog.ingest.git import without_credentials
from lineage_catalog.ingest.location import checked_out
from lineage_catalog.ingest.migrations import runs_before, with_new_names
from lineage_catalog.ingest.resolution import Resolution
from lineage_catalog.ingest.script import Memo, Script, Table, ref_table, table_ref
from lineage_catalog.ingest.sql import Options, detect_dialect, dialect_name
from lineage_catalog.ingest.sql.dialects import dialect_named
from lineage_catalog.ingest.sql.schema import TableDef
from lineage_catalog.ingest.text import decode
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
    options = Options(dialect and dialect_name(dialect), default_db, dict(variables or {}), engine_defaults=True)
    tell = progress or (lambda *_: None)
    with checked_out(location, ref, subdir) as checkout:
        files = sql_files(checkout.folder)
        if not files:
            raise LineageError(f"{without_credentials(str(location))} has no SQL files. Nothing was changed")
        scripts = [_read(file, checkout.folder, namespace or DEFAULT_NAMESPACE, options) for file in files]
    with ingesting(catalog, [source] if source else checkout.sources, time, tell) as ingestion, Workers() as workers:
        return _ingest(ingestion, scripts, workers, tell)


def _read(file: Path, folder: Path, namespace: str, options: Options) -> Script:
    path = file.relative_to(folder).as_posix().encode(errors="backslashreplace").decode()
    try:
        if file.exists() and not file.is_file():
            raise InvalidInputError("it is not a regular file")
        text = decode(file.read_bytes())
    except (OSError, InvalidInputError) as error:
        cause = f"the file can't be read: {error.strerror if isinstance(error, OSError) else error}"
        return Script(path, "", digest(cause), namespace, options, unreadable=cause)
    return Script(path, text, blake2b(text.encode(), digest_size=12).hexdigest(), namespace, options)


def _ingest(ingestion: Ingestion, scripts: Sequence[Script], workers: Workers, progress: Progress) -> IngestReport:
    def defined_elsewhere(tables: Collection[Table]) -> dict[Table, TableDef]:
        found = ingestion.defined_elsewhere([table_ref(table) for table in tables])
        return {ref_table(ref): table_definition(dataset) for ref, dataset in found.items()}

    before = {process_id: (known.name, _memo(known.memo)) for process_id, known in ingestion.known.items()}
    scripts = _with_dialects(scripts, [memo for _, memo in before.values()])
    resolution = Resolution(scripts, before, defined_elsewhere, workers, progress)
    resolution.settle()
    definitions, ids = resolution.definitions, resolution.process_ids
    ingestion.declare(definitions.datasets(), [renamed.rename for renamed in definitions.renames if not renamed.swap])

    later = _later_renames(definitions.renames, resolution.memos)
    unchanged = (path for path in ids if path not in resolution.analyses)
    resolution.analyse(
        [p for p in unchanged if resolution.memos[p].renamed != _digest(later[p]) or ingestion.outdated(ids[p])]
    )
    taken = set(ids.values())
    ingestion.remove([process_id for process_id in before if process_id not in taken])
    for paths in batches(list(resolution.analyses), _PROCESSES_AT_ONCE):
        processes: dict[str, tuple[Process, str]] = {}
        for path in paths:
            process_id = ids.get(path) or ingestion.new_process_id(path, taken)
            taken.add(process_id)
            memo = resolution.memos[path].model_copy(update={"renamed": _digest(later[path])})
            process = resolution.analyses.pop(path).process()
            process.doubted = [table_ref(table) for table in memo.doubted]
            process = with_new_names(process, later[path]) if later[path] else process
            processes[process_id] = process, memo.model_dump_json()
        ingestion.put(processes)
    opened, closed = ingestion.commit()

    memos = {script.path: resolution.memos[script.path] for script in scripts}
    problems = [problem.model_copy(update={"path": path}) for path, memo in memos.items() for problem in memo.problems]
    summary = IngestSummary(
        files=len(memos),
        files_with_lineage=sum(bool(memo.lineage) for memo in memos.values()),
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


def _with_dialects(scripts: Sequence[Script], memos: Sequence[Memo]) -> list[Script]:
    """A file that doesn't show its dialect takes the one that most of the others show."""
    if any(script.options.dialect for script in scripts):
        return list(scripts)
    known = {memo.content: memo.detected for memo in memos if memo.detected is not None}
    scripts = [
        replace(s, detected=known[s.content] if s.content in known else detect_dialect(s.text) or "") for s in scripts
    ]
    votes = Counter(script.detected for script in scripts if script.detected)
    usual = min(votes, key=lambda name: (-votes[name], name), default=None)
    # A bare name must mean one table, whatever dialect each file seems to have.
    own_db = (dialect_named(usual).default_db if usual else None) or "default"
    return [
        replace(s, options=replace(s.options, fallback_dialect=usual, default_db=s.options.default_db or own_db))
        for s in scripts
    ]


def _later_renames(renames: Sequence[Renamed], memos: Mapping[str, Memo]) -> dict[str, list[tuple[Rename, int | None]]]:
    """For each script that ran before a rename, and so uses the old name rightly, the renames to apply to it."""
    users = defaultdict(set)
    for path, memo in memos.items() if renames else ():
        for table in (*memo.tables, *memo.doubted):
            users[table_ref(table)].add(path)
    later: dict[str, list[tuple[Rename, int | None]]] = defaultdict(list)
    for rename, renamed_in, line, defined_in, swap in renames:
        for path in sorted(users[rename.old.whole]):
            if path == renamed_in or (not swap and (path == defined_in or runs_before(path, renamed_in))):
                later[path].append((rename, line if path == renamed_in else None))
                if rename.old.column is None:
                    users[rename.old._replace(dataset=rename.new)].add(path)
    return later


def _digest(renames: Sequence[tuple[Rename, int | None]]) -> str:
    return digest(*renames) if renames else ""
