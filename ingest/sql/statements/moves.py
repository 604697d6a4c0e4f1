"""The statements that move rows between tables, or between a table and a file, by their opening words."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from lineage_catalog.ingest.sql.relations import Derived
from lineage_catalog.ingest.sql.script import Handler
from lineage_catalog.ingest.sql.statements import changes, copies, exports, loads

MOVES: dict[str, Handler] = {
    **dict.fromkeys(("SELECT", "WITH", "FROM", "TABLE", "("), changes.query),
    **dict.fromkeys(("INSERT", "INS", "REPLACE", "UPSERT", "UPDATE", "UPD", "DELETE", "DEL", "MERGE"), changes.run),
    "LOAD": loads.load,
    "CREATE ROUTINE": loads.routine_load,
    "BULK": loads.bulk_insert,
    "IMPORT": loads.import_table,
    "COPY": copies.copy,
    "UNLOAD": exports.unload,
    "EXPORT": exports.export,
}
CHANGE_TREES: dict[type, Callable[[Any, Any], Derived]] = {exp.Merge: changes.set_aside}
