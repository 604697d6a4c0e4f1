"""DECLARE and SET of variables, outside routines."""

import re

from sqlglot import exp

from lineage_catalog.ingest.sql.faults import UnsupportedError
from lineage_catalog.ingest.sql.query.scope import Scope
from lineage_catalog.ingest.sql.query.select_list import evaluate
from lineage_catalog.ingest.sql.schema import TableDef
from lineage_catalog.ingest.sql.script import Script
from lineage_catalog.ingest.sql.statements.column_definitions import column_list
from lineage_catalog.ingest.sql.statements.no_lineage import run_on
from lineage_catalog.ingest.sql.text.cursor import Cursor
from lineage_catalog.ingest.sql.text.statement import Statement
from lineage_catalog.ingest.sql.text.tokens import word
from lineage_catalog.ingest.sql.values import NOTHING, Value

_SET = re.compile(r"set\s+(?:var(?:iable)?\s+)?(@?\w+)\s*[-+*/:]?=", re.IGNORECASE)
_GIVES_VALUE = ("=", ":=", "DEFAULT")
_STATEMENT_WORDS = ("SELECT", "INSERT", "UPDATE", "DELETE", "SET", "DECLARE", "EXEC", "IF", "WHILE", "WITH", "CREATE")


def assigns_variable(script: Script, statement: Statement) -> bool:
    match = _SET.match(statement.text)
    return match is not None and (match[1][0] == "@" or match[1].lower() in script.variables)


def assign(script: Script, statement: Statement) -> None:
    cursor = Cursor(statement, 1)
    if cursor.peek(1) != "=":
        cursor.take_any(("VAR", "VARIABLE"))
    for item in cursor.items():
        if item.peek() != "@@":
            name = item.part().text.lower()
            if item.take_any(_GIVES_VALUE):
                script.variables.bind(name, _value(script, item))


def declare(script: Script, statement: Statement) -> None:
    if ";" in map(word, statement.tokens):
        raise UnsupportedError("a DECLARE ... BEGIN ... END block")
    cursor = Cursor(statement, 1)
    cursor.take("OR", "REPLACE")
    cursor.take("VARIABLE")
    untyped: list[str] = []  # In `DECLARE a, b INT DEFAULT 0`, all take the last one's value.
    for item in cursor.items():
        part = item.part()
        untyped.append(part.text.lower())
        item.take("AS")
        if item.take("TABLE"):
            definition = TableDef(tuple(column_list(script, item.group()).columns))
            script.tables.create_temporary(script.names.path([part]), statement.line, definition, keep=False)
            item.expect_end()
            untyped.clear()
        elif item:
            while item and item.peek() not in _GIVES_VALUE:
                if item.peek() in ("CURSOR", "HANDLER"):
                    raise UnsupportedError(f"DECLARE ... {item.peek()}")
                if item.peek() in _STATEMENT_WORDS:
                    raise run_on(script)
                item.skip()
            value = _value(script, item) if item.take_any(_GIVES_VALUE) else NOTHING
            while untyped:
                script.variables.bind(untyped.pop(), value)


def _value(script: Script, cursor: Cursor) -> Value:
    node = cursor.statement.parse(cursor.at, cursor.end, exp.Condition)
    return evaluate(node, Scope(script, cursor.statement), lambda: (cursor.at, cursor.end))[0]
