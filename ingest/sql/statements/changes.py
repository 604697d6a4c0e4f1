"""Sorts the statements that change rows: those that sqlglot parses whole, and those that are taken apart first."""

import re

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from lineage_catalog.ingest.sql.faults import UnsupportedError
from lineage_catalog.ingest.sql.query.ctes import enter
from lineage_catalog.ingest.sql.query.scope import Scope
from lineage_catalog.ingest.sql.relations import Derived
from lineage_catalog.ingest.sql.script import Script
from lineage_catalog.ingest.sql.statements import exports, loads, queries
from lineage_catalog.ingest.sql.statements.excerpts import assembled, at_query, column_list, made, rest, until
from lineage_catalog.ingest.sql.statements.insert import Placement
from lineage_catalog.ingest.sql.statements.merge import merge
from lineage_catalog.ingest.sql.statements.multi_insert import insert_all, is_insert_all, single_inserts
from lineage_catalog.ingest.sql.statements.writing import write
from lineage_catalog.ingest.sql.text.cursor import Cursor
from lineage_catalog.ingest.sql.text.statement import Statement
from lineage_catalog.ingest.sql.text.tokens import word

_MAY_MOVE = ("merge", "insert", "upsert", "output", "outfile", "dumpfile", "delete")
_INSERTS = frozenset({"INSERT", "INS", "REPLACE", "UPSERT"})
_CHANGES = _INSERTS | {"UPDATE", "UPD", "DELETE", "DEL", "MERGE"}
_VERBS = _CHANGES | {"SELECT", "SEL", "FROM", "VALUES", "TABLE"}
_AFTER_OUTPUT = frozenset({"INTO", "OUTPUT", "FROM", "WHERE", "SELECT", "VALUES", "DEFAULT VALUES", "EXEC", "EXECUTE"})
_NO_LINEAGE_TAILS = {
    "tsql": frozenset({"OPTION ("}),
    "oracle": frozenset({"LOG ERRORS"}),
    "teradata": frozenset({"LOGGING ERRORS", "LOGGING ALL"}),
}
_CURRENT_OF = re.compile(r"\bcurrent\s+of\b", re.IGNORECASE)
_SET_ASIDE = "change"


def query(script: Script, statement: Statement) -> None:
    """A statement that starts like a query. Most are just that, which their text shows at little cost."""
    text = statement.text.lower()
    if any(mark in text for mark in _MAY_MOVE):
        run(script, statement)
    else:
        queries.run(script, statement)


def run(script: Script, statement: Statement) -> None:
    if loads.inline_rows(script, statement):
        return
    start = _after_ctes(statement)
    cursor = Cursor(statement, start)
    verb = cursor.peek()
    if verb == "FROM" and (inserts := single_inserts(script, statement, start)):
        for insert in inserts:
            script.attempt(run, insert)
    elif verb in ("UPDATE", "UPD") and until(cursor, {"ELSE INSERT", "ELSE INS"}).end < cursor.end:
        run(script, assembled(statement, statement.tokens[: cursor.at]))
        run(script, assembled(statement, statement.tokens[cursor.at + 1 :]))
    elif not exports.from_query(script, statement, start):
        _change(script, _plain(statement, start) if verb in _CHANGES else statement, start)


def set_aside(node: exp.Merge, outer: Scope) -> Derived:
    """Runs a change that `_tree` kept from the parser."""
    statement = node.meta.get(_SET_ASIDE)
    if statement is None:
        raise UnsupportedError("a MERGE in this place")
    scope, cursor = Scope(outer.script, statement, enter(node, outer)), Cursor(statement)
    if cursor.peek() == "MERGE":
        return merge(scope)
    if is_insert_all(cursor):
        return insert_all(scope)
    statement, into = _output_in_place(_plain(statement, 0), 0)
    if into:
        raise UnsupportedError("OUTPUT INTO in a nested change")
    return Scope(outer.script, statement, scope).query(statement.parse())


def _change(script: Script, statement: Statement, start: int) -> None:
    statement, into = _output_in_place(statement, start)
    spans = _unparsed_spans(statement, start)
    if not spans and not into:
        queries.run(script, statement)
        return
    statement, tree = _tree(statement, spans)
    scope = Scope(script, statement)
    result = scope.query(tree)
    if into:
        line = into.line
        table = script.tables.find(script.names.path(into.name()))
        columns, opaque = Placement(table, scope, line).place(result, column_list(into, scope), [], [])
        write(script, table, line, columns, result.rows, opaque=opaque)
    elif not isinstance(tree, exp.DML):
        script.recorder.write(None, statement.line, result.columns, result.rows)


def _after_ctes(statement: Statement) -> int:
    """The index of the statement's own verb."""
    cursor = Cursor(statement)
    if cursor.peek() == "WITH":
        while until(cursor, _VERBS).end < cursor.end and cursor.peek(-1) in ("WITH", "RECURSIVE", ","):
            cursor.skip()
    return cursor.at if cursor else 0


def _plain(statement: Statement, start: int) -> Statement:
    """The same change in the words that sqlglot knows, without the clauses that have no bearing on lineage."""
    dialect, tokens = statement.dialect.name, statement.tokens
    cursor = Cursor(statement, start)
    verb, end = cursor.peek(), cursor.end
    if dialect in _NO_LINEAGE_TAILS and not is_insert_all(cursor):
        end = until(cursor, _NO_LINEAGE_TAILS[dialect]).end
    if verb not in _INSERTS and _CURRENT_OF.search(statement.text):
        cursor = Cursor(statement, start, end)
        if until(cursor, {"WHERE CURRENT"}).end < end and cursor.peek(2) == "OF":
            where = cursor.at
            until(cursor, {"RETURNING"})
            return _plain(assembled(statement, tokens[:where], rest(cursor)), start)
    head, body = tokens[: start + 1], tokens[start + 1 : end]
    if verb in _INSERTS and tokens[start].token_type is not TokenType.INSERT:
        return _plain(assembled(statement, tokens[:start], made("INSERT", tokens[start]), body), start)
    if verb in _INSERTS and dialect == "teradata" and (row := _bare_row(Cursor(statement, start + 1, end))):
        return assembled(statement, tokens[:row], made("VALUES", tokens[row]), tokens[row:end])
    if verb == "DELETE" and dialect == "tsql":  # DELETE FROM t FROM t JOIN u
        cursor = Cursor(statement, start + 1, end)
        if cursor.take("FROM") and until(cursor, {"FROM", "WHERE"}) and cursor.peek() == "FROM":
            return assembled(statement, head, body[1:])
    return statement if end == len(tokens) else assembled(statement, head, body)


def _bare_row(cursor: Cursor) -> int | None:
    """Where the values of Teradata's `INSERT INTO t (1, 'a')` start."""
    cursor.take("INTO")
    cursor.name()
    alone = cursor.peek() == "(" and cursor.statement.closers[cursor.at] + 1 == cursor.end
    return cursor.at if alone and not at_query(cursor) else None


def _output_in_place(statement: Statement, start: int) -> tuple[Statement, Cursor | None]:
    """Puts T-SQL's OUTPUT where sqlglot takes a RETURNING, and gives what follows its INTO."""
    cursor = Cursor(statement, start)
    if statement.dialect.name != "tsql" or (verb := cursor.peek()) not in _CHANGES:
        return statement, None
    before = statement.tokens[: until(cursor, {"OUTPUT"}).end]
    if not cursor.take("OUTPUT"):
        return statement, None
    until(cursor, _AFTER_OUTPUT)
    output, into = _with_action(statement.tokens[len(before) : cursor.at]), None
    if cursor.take("INTO"):
        into = until(cursor, _AFTER_OUTPUT)
    if cursor.take("OUTPUT"):  # A second one goes to the client.
        until(cursor, _AFTER_OUTPUT)
    parts = (output, rest(cursor)) if verb in _INSERTS else (rest(cursor), output)
    return assembled(statement, before, *parts), into


def _with_action(tokens: list[Token]) -> list[Token]:
    """Makes one name of `$action`."""
    joined: list[Token] = []
    for token in tokens:
        if joined and word(joined[-1]) == "$" and word(token) == "ACTION":
            token = Token(TokenType.VAR, "$action", token.line, token.col, joined.pop().start, token.end)
        joined.append(token)
    return joined


def _unparsed_spans(statement: Statement, start: int) -> list[tuple[int, int]]:
    """The changes that are not sqlglot's to parse: the statement's own, and those in brackets."""
    cursor, spans = Cursor(statement, start), list[tuple[int, int]]()
    own = cursor.peek() == "MERGE" or is_insert_all(cursor)
    nested = _CHANGES - {"REPLACE"} if statement.dialect.name == "tsql" else {"MERGE"}
    for opening, closing in sorted(statement.closers.items()):
        inside = Cursor(statement, opening + 1, closing)
        if (
            inside.peek() in nested
            and inside.peek(-2) in ("AS", "MATERIALIZED", "FROM")
            and inside.peek(1) != "("
            and not (own and opening > start)
            and not (spans and opening < spans[-1][1])
        ):
            spans.append((opening + 1, closing))
    return [*spans, (start, cursor.end)] if own else spans


def _tree(statement: Statement, spans: list[tuple[int, int]]) -> tuple[Statement, exp.Expr]:
    """Parses a statement with `SELECT NULL` for each span, then puts a node that holds the span in its place."""
    tokens, kept, aside, done = statement.tokens, list[Token](), {}, 0
    for start, end in spans:
        kept += tokens[done:start]
        aside[len(kept)] = assembled(statement, tokens[start:end])
        kept += made("SELECT NULL", tokens[start])
        done = end
    statement = assembled(statement, kept, tokens[done:])
    tree = statement.parse()
    for select in list(tree.find_all(exp.Select)):
        if (index := statement.keyword_of(select)) is not None and index in aside:
            node = exp.Merge(with_=select.args.get("with_"))
            node.meta[_SET_ASIDE] = aside[index]
            if select is tree:
                tree = node
            else:
                select.replace(node)
    return statement, tree
