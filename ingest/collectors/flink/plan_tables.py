"""The tables that a compiled plan reads and writes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lineage_catalog.ingest.collectors.flink.expressions import (
    Json,
    NotUnderstoodError,
    expression,
    field_names,
    type_text,
)
from lineage_catalog.ingest.collectors.flink.jobs import Job, Name, quoted, spelled, whole_name
from lineage_catalog.ingest.collectors.flink.options import allowed, listed

_PART = re.compile(r"`((?:[^`]|``)*)`")
_KEEP_COLUMNS = ("WatermarkPushDown", "SourceWatermark", "LimitPushDown")


class Scan(NamedTuple):
    columns: list[str]
    conditions: list[str]
    """Those that were pushed into the connector."""


class Tables:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._definitions: dict[Name, list[str]] = {}

    def name(self, table: Json) -> Name:
        """Defines it, the first time. Where a hint gives it another topic or path, that is a table of its own."""
        name = _identifier(table)
        definition = _definition(table.get("resolvedTable", {}))
        known = self._definitions.setdefault(name, [])
        new = definition not in known
        known += [definition] * new
        if number := known.index(definition):
            name = (name[0], name[1], f"{name[2]}#{number + 1}")
        if new and definition:
            self._job.add(f"CREATE TABLE {spelled(name)} {definition}")
        return name


def tables_in(node: Json, written: bool) -> Iterator[Json]:
    """However deep they lie, so that a node which is not understood still gives its tables."""
    for key, value in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        if isinstance(value, dict) and isinstance(value.get("table"), dict) and "identifier" in value["table"]:
            yield from [value["table"]] * ((key == "dynamicTableSink") == written)
        else:
            yield from tables_in(value, written)


def original_names(nodes: Json, written: bool) -> list[Name]:
    return sorted({_identifier(table) for table in tables_in(nodes, written)})


def scanned(source: Json, output: Json) -> Scan:
    """The table's columns that a source gives, after what was pushed into it."""
    declared, abilities = _columns(source["table"]), source.get("abilities", [])
    columns = [quoted(column["name"]) for column in declared if _kind(column) == "PHYSICAL"]
    if not declared:  # Of a temporary table, a plan has only the name.
        columns = list(map(quoted, field_names(output)))
        if any(len(path) > 1 for ability in abilities for path in ability.get("projectedFields", ())):
            raise NotUnderstoodError("the nested fields of a table whose columns it leaves out")
        return Scan(columns, [])
    conditions = []
    for ability in abilities:
        match ability["type"]:
            case "ProjectPushDown":
                columns = [columns[path[0]] for path in ability["projectedFields"]]
            case "ReadingMetadata":
                columns += [quoted(_metadata(declared, key)) for key in ability["metadataKeys"]]
            case "FilterPushDown":
                conditions += [expression(predicate, columns) for predicate in ability["predicates"]]
            case "PartitionPushDown":
                keys = source["table"]["resolvedTable"]["partitionKeys"]
                conditions += [f"flink.PRUNED({', '.join(map(quoted, keys))})"]
            case other if other not in _KEEP_COLUMNS:
                raise NotUnderstoodError(f"a source with {other}")
    return Scan(columns, conditions)


def filled(sink: Json) -> list[str]:
    """The columns that a sink takes, in the order of its input. Empty where the plan leaves them out."""
    declared = _columns(sink["table"])
    names = [column["name"] for column in declared if _kind(column) == "PHYSICAL"]
    for ability in sink.get("abilities", []):
        if ability["type"].startswith("RowLevel"):
            raise NotUnderstoodError(f"a sink with {ability['type']}")
        names += [_metadata(declared, key) for key in ability.get("metadataKeys", ()) if declared]
    return names


def _identifier(table: Json) -> Name:
    return whole_name([part.replace("``", "`") for part in _PART.findall(table["identifier"])])


def _columns(table: Json) -> list[Json]:
    return list(table.get("resolvedTable", {}).get("schema", {}).get("columns", []))


def _kind(column: Json) -> str:
    return str(column.get("kind", "PHYSICAL"))


def _metadata(columns: list[Json], key: str) -> str:
    by_key = {c.get("metadataKey") or c["name"]: c["name"] for c in columns if _kind(c) == "METADATA"}
    return str(by_key[key])


def _definition(table: Json) -> str:
    """Empty for a table that holds its own data, as Hive's do: its catalog defines it."""
    options = allowed(table.get("options") or {})
    if options.get("connector", "hive") == "hive" or "schema" not in table:
        return ""
    columns = ", ".join(map(_column, table["schema"]["columns"]))
    keys = ", ".join(map(quoted, table.get("partitionKeys", ())))
    return f"({columns}){f' PARTITIONED BY ({keys})' * bool(keys)} WITH ({listed(options)})"


def _column(column: Json) -> str:
    name = quoted(column["name"])
    if _kind(column) == "COMPUTED":
        return f"{name} AS {column['expression']['serializableString']}"
    metadata = " METADATA" + " VIRTUAL" * bool(column.get("isVirtual"))
    return f"{name} {type_text(column['dataType'])}{metadata * (_kind(column) == 'METADATA')}"
