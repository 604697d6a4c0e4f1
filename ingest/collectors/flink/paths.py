"""Carrying a job's lineage on from the paths of its filesystem tables to the tables whose LOCATION they are."""

from collections.abc import Callable, Iterator

from lineage_catalog.catalog.entities import FILE_NAMESPACE, Lineage, Process, Ref
from lineage_catalog.ingest.collectors.flink.jobs import Job, Name, quoted, whole_name
from lineage_catalog.ingest.places import behind
from lineage_catalog.ingest.readers.parts import FILE, Sql
from lineage_catalog.ingest.sql import Options, analyse
from lineage_catalog.ingest.sql.result import DIRECT
from lineage_catalog.ingest.sql.schema import CreateTable, TableDef


def path_parts(job: Job, defined: Callable[[Name], TableDef | None]) -> Iterator[Sql]:
    """The analysis ties a path to its tables only where a statement names the path itself."""
    changes = analyse(job.sql, Options("flink", engine_defaults=True)).changes
    own = {whole_name(change.table): change for change in changes if isinstance(change, CreateTable)}
    for table, written in [(table, False) for table in job.reads] + [(table, True) for table in job.writes]:
        definition, line = (own[table].definition, own[table].line) if table in own else (defined(table), 1)
        for place in behind(definition):
            if definition and place.system == FILE:
                text = f"{_created(definition)}; DELETE FROM _path" if written else "SELECT 1 FROM _path"
                yield Sql(text, (line,), "flink", places={"_path": place})


def _created(definition: TableDef) -> str:
    """The path has the sink's columns, so that they can pair up with a table's by position."""
    stored = [column for column in definition.columns if column.stored]
    columns = ", ".join(f"{quoted(column.name.lower())} {column.data_type or 'STRING'}" for column in stored)
    keys = ", ".join(quoted(column.name.lower()) for column in stored if column.partition)
    return f"CREATE TABLE _path ({columns})" + f" PARTITIONED BY ({keys})" * bool(keys)


def partition_edges(process: Process, defined: Callable[[Ref], TableDef | None]) -> Iterator[Lineage]:
    """Partition columns are in the folders' names, so they pair up by name whatever the files' format."""

    def keys(ref: Ref) -> dict[str, str]:
        columns = definition.columns if (definition := defined(ref)) else ()
        return {column.name.lower(): column.name for column in columns if column.partition}

    known = {(edge.source, edge.target) for edge in process.lineage}
    for edge in process.lineage:
        if edge.kind == "DEPENDS_ON" and edge.source and edge.target and edge.source.namespace == FILE_NAMESPACE:
            theirs = keys(edge.target)
            for key in sorted(keys(edge.source).keys() & theirs.keys()):
                source, target = edge.source._replace(column=key), edge.target._replace(column=theirs[key])
                if (source, target) not in known:
                    yield Lineage(kind="DERIVED_FROM", source=source, target=target, transformation=DIRECT)
