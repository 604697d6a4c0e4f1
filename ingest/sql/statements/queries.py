"""Statements that sqlglot parses whole: queries, SELECT INTO, INSERT, UPDATE and DELETE."""

from sqlglot import exp

from lineage_catalog.ingest.sql.faults import StatementError, UnsupportedError
from lineage_catalog.ingest.sql.naming import table_parts
from lineage_catalog.ingest.sql.query.expressions import variable_key
from lineage_catalog.ingest.sql.query.scope import Scope
from lineage_catalog.ingest.sql.script import Script
from lineage_catalog.ingest.sql.statements.create import Target, create_as
from lineage_catalog.ingest.sql.statements.table_options import TableOptions
from lineage_catalog.ingest.sql.text.statement import Statement
from lineage_catalog.ingest.sql.values import value_of


def run(script: Script, statement: Statement) -> None:
    tree = statement.parse()
    first = tree
    while isinstance(first, (exp.SetOperation, exp.Subquery)):
        first = first.this
    if isinstance(first, exp.Select) and not first.expressions and not first.args.get("from_"):
        raise StatementError("its SELECT has no columns")
    variables = _take_variables(script, first)
    result = Scope(script, statement).query(tree)
    into = first.args.get("into") if isinstance(first, exp.Select) else None
    if variables:
        for name, column in zip(variables, result.columns, strict=False):
            script.variables.bind(name, value_of(column))
    elif into:
        if script.dialect.name in ("mysql", "oracle") or not isinstance(into.this, exp.Table):
            raise UnsupportedError("SELECT INTO a file or a routine's variables")
        target = Target(script.names.path(table_parts(into.this)), statement.line, bool(into.args.get("temporary")))
        create_as(script, target, result, TableOptions())
    elif not isinstance(tree, exp.DML):
        script.recorder.write(None, statement.line, result.columns, result.rows)


def _take_variables(script: Script, select: exp.Expr) -> list[str]:
    """The variables that a SELECT assigns. `@x = a` becomes `a`."""
    if not isinstance(select, exp.Select):
        return []
    into = select.args.get("into")
    if into and isinstance(into.this, exp.Table) and isinstance(into.this.this, exp.Parameter):
        return [variable_key(into.this.this)]
    items = select.expressions
    if script.dialect.name == "tsql" and all(
        isinstance(i, exp.EQ) and isinstance(i.this, exp.Parameter) for i in items
    ):
        select.set("expressions", [item.expression for item in items])
        select.comments = None
        return [variable_key(item.this) for item in items]
    return []
