"""Analysing one script against the tables known so far. This is what worker processes run."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from lineage_catalog.catalog.answers import Problem
from lineage_catalog.catalog.edges import meaning
from lineage_catalog.catalog.entities import Process
from lineage_catalog.catalog.ids import digest
from lineage_catalog.ingest.entities import ProcessBuilder
from lineage_catalog.ingest.script import Memo, Script, Table
from lineage_catalog.ingest.sql import ANALYSER_VERSION, analyse
from lineage_catalog.ingest.sql.result import Diagnostic, ScriptLineage
from lineage_catalog.ingest.sql.schema import RenameTable, SchemaChange, TableDef, TableName

_READER_VERSION = 1
"""Raise it when the same analysis would give other entities."""


class Fault(NamedTuple):
    """The tables that a statement which wasn't understood seems to write, and all that it seems to name."""

    writes: set[Table]
    mentions: set[Table]


@dataclass(slots=True)
class Analysis:
    memo: Memo
    packed: bytes
    """The process, pickled: all of a large repository's are kept until its schema has settled."""
    tainted: list[Table]
    """What was written from temporary tables that statements which weren't understood may have filled."""
    faults: dict[str, Fault]

    def process(self) -> Process:
        process: Process = pickle.loads(self.packed)
        return process


def settings_digest(script: Script) -> str:
    options = replace(script.options, variables=dict(sorted(script.options.variables.items())))
    return digest(ANALYSER_VERSION, _READER_VERSION, script.namespace, options)


def definition_digest(definition: TableDef | str | None) -> str:
    return digest(definition)[:12] if definition else ""


class Surroundings(NamedTuple):
    """What a script may ask about: tables, and the text of the script that defines each routine."""

    tables: Mapping[Table, TableDef]
    routines: Mapping[Table, str]


class _RecordingSchema:
    def __init__(self, namespace: str, surroundings: Surroundings) -> None:
        self._namespace = namespace
        self._surroundings = surroundings
        self.asked: set[Table] = set()
        self.called: set[Table] = set()

    def table(self, name: TableName) -> TableDef | None:
        table = (self._namespace, *name)
        self.asked.add(table)
        return self._surroundings.tables.get(table)

    def routine(self, name: TableName) -> str | None:
        routine = (self._namespace, *name)
        self.called.add(routine)
        return self._surroundings.routines.get(routine)


def analyse_script(script: Script, surroundings: Surroundings) -> Analysis:
    def placed(name: TableName) -> Table:
        return (script.namespace, *name)

    def moved(change: SchemaChange) -> SchemaChange:
        if isinstance(change, RenameTable):
            change = replace(change, to=placed(change.to))
        return replace(change, table=placed(change.table))

    schema = _RecordingSchema(script.namespace, surroundings)
    if script.unreadable:
        fault = Diagnostic("error", "unreadable-file", 1, script.unreadable, statement=script.content)
        lineage = ScriptLineage("", diagnostics=[fault])
    else:
        lineage = analyse(script.text, script.options, schema)
    process = Process(name=script.path, kind="sql", path=script.path)
    ProcessBuilder(process, script.namespace, schema).add(lineage)
    errors = [found for found in lineage.diagnostics if found.severity == "error"]
    outputs = {write.table for write in lineage.writes if write.table}
    blind = {write.table for write in lineage.writes if write.table and write.tainted}
    edges = sorted({digest(meaning(edge), edge.target, edge.source) for edge in process.lineage})
    memo = Memo(
        content=script.content,
        settings=settings_digest(script),
        detected=script.detected,
        lookups=[(table, definition_digest(surroundings.tables.get(table))) for table in sorted(schema.asked)],
        calls=[(name, definition_digest(surroundings.routines.get(name))) for name in sorted(schema.called)],
        routines=sorted(map(placed, lineage.routines)),
        changes=[moved(change) for change in lineage.changes],
        problems=[
            Problem(path="", line=found.line, severity=found.severity, code=found.code, message=found.message)
            for found in lineage.diagnostics
        ],
        faults=[error.statement for error in errors],
        outputs=sorted(map(placed, outputs)),
        suspected=sorted({placed(name) for error in errors for name in error.writes}),
        tables=sorted(map(placed, outputs.union(lineage.inputs))),
        lineage=digest(*edges) if edges else "",
    )
    return Analysis(
        memo,
        pickle.dumps(process),
        sorted(map(placed, blind)),
        {error.statement: Fault(set(map(placed, error.writes)), set(map(placed, error.mentions))) for error in errors},
    )
