"""Jobs from their files: compiled plans and SQL."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.collectors.flink.jobs import Job, whole_name
from lineage_catalog.ingest.collectors.flink.options import moved_by_hints, sql_to_keep
from lineage_catalog.ingest.collectors.flink.plans import job_of_plan
from lineage_catalog.ingest.sql import Options, analyse

PLAN, SQL = ".json", ".sql"
_PIPELINE_NAME = re.compile(
    r"\bSET\s+(?:'pipeline\.name'\s*=\s*'((?:[^']|'')+)'|pipeline\.name\s*=\s*([^;\n']+))", re.I
)
_COMMENTS = re.compile(r"('(?:[^']|'')*')|--[^\n]*|/\*.*?\*/", re.DOTALL)


def read_jobs(paths: Sequence[Path], *endings: str) -> list[Job]:
    """A folder gives its files that have one of the endings. A file with another is of the first kind."""
    jobs = []
    for path in paths:
        files = sorted(f for f in path.rglob("*") if f.suffix in endings and f.is_file()) if path.is_dir() else [path]
        if not files:
            raise InvalidInputError(f"{path} has no {' or '.join(endings)} files. Nothing was changed")
        for file in files:
            try:
                job = _read(file, file.suffix if file.suffix in endings else endings[0])
            except InvalidInputError as error:
                raise InvalidInputError(f"{file}: {error}. Nothing was changed") from None
            job.file = file.relative_to(path).as_posix() if path.is_dir() else file.name
            jobs.append(job)
    return jobs


def _read(file: Path, kind: str) -> Job:
    try:
        text = file.read_text(encoding="utf-8-sig")
        plan = json.loads(text) if kind == PLAN else None
    except OSError as error:
        raise InvalidInputError(f"it can't be read ({error.strerror})") from None
    except (ValueError, RecursionError):
        raise InvalidInputError(f"it is not {'whole JSON' if kind == PLAN else 'UTF-8 text'}") from None
    return job_of_plan(file.stem, plan) if kind == PLAN else job_of_sql(file.stem, text)


def job_of_sql(name: str, text: str) -> Job:
    if named := _PIPELINE_NAME.search(_COMMENTS.sub(r"\1", text)):
        name = (named[1] or named[2]).replace("''", "'").strip()
    job = Job(name=name, basis="sql", sql=sql_to_keep(text))
    writes = [write for write in analyse(job.sql, Options("flink", engine_defaults=True)).writes if write.table]
    job.writes = sorted({whole_name(write.table) for write in writes if write.table})
    job.reads = sorted({whole_name(table) for write in writes for table in write.reads})
    if moved_by_hints(text):
        job.doubts["options-hint"] = "a hint gives a table another topic or path, which is not followed: give the plan"
    return job
