"""The text of an expression as its author wrote it, whatever its layout: on one line, with keywords in upper case."""

from bisect import bisect_left
from operator import attrgetter

from sqlglot import ErrorLevel, exp
from sqlglot.tokens import TokenType

from lineage_catalog.ingest.sql.dialects import words
from lineage_catalog.ingest.sql.text.statement import Statement
from lineage_catalog.ingest.sql.text.tokens import CLOSERS, QUOTED, kinds

_OPERATOR_WORDS = words(
    "ALL AND ANY AS BETWEEN BY CASE DISTINCT DIV ELSE ESCAPE EXCEPT EXISTS FILTER FOR FROM GROUP HAVING ILIKE IN"
    " INTERSECT INTERVAL IS JOIN LIKE LIMIT NOT ON OR OVER REGEXP RLIKE SELECT SOME THEN UNION USING WHEN WHERE WITH"
    " XOR"
) | {"GROUP BY", "ORDER BY", "PARTITION BY", "SIMILAR TO"}
_KEYWORDS = _OPERATOR_WORDS | words(
    "ASC CROSS CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP DESC END FALSE FOLLOWING FULL IGNORE INNER LEFT NULL"
    " NULLS OUTER PRECEDING RANGE RESPECT RIGHT ROW ROWS SEPARATOR TRUE UNBOUNDED WITHIN"
)
_TIGHT_BEFORE = kinds("COMMA DOT DCOLON JOIN_MARKER") | CLOSERS
_TIGHT_AFTER = kinds("L_PAREN L_BRACKET L_BRACE DOT DCOLON COLON PARAMETER SESSION_PARAMETER")
_SIGNS = kinds("DASH PLUS")
_SUFFIXES = kinds("L_BRACKET COLON")
_DOUBLED = kinds("LT GT")
_OPERANDS = QUOTED | CLOSERS | kinds("NUMBER PLACEHOLDER")
_BEFORE_TYPE = kinds("ALIAS DCOLON")
_L_PAREN, _DOT, _VAR = TokenType.L_PAREN, TokenType.DOT, TokenType.VAR


def wording(statement: Statement, start: int, end: int) -> str:
    """The text of a run of tokens."""
    source, tokens = statement.text, statement.tokens
    fold_functions = statement.dialect.name != "clickhouse"  # Only there is a function's case part of its name.
    pieces: list[str] = []
    previous, previous_start = _L_PAREN, -1
    tight, after_operand, after_name = True, False, False
    for token in tokens[start:end]:
        if token.start == previous_start:  # sqlglot makes a cast of a literal such as 1L.
            continue
        kind, text = token.token_type, source[token.start : token.end + 1]
        name = operand = False
        if kind in _OPERANDS:
            operand = True
        elif text[0].isalpha() or kind is _VAR:
            upper = token.text.upper()
            if previous is _DOT or upper not in _KEYWORDS:
                name = operand = True
                if kind is not _VAR and previous in _BEFORE_TYPE:
                    text = upper
            else:
                text = upper
                name = operand = upper not in _OPERATOR_WORDS
        if kind is _L_PAREN and after_name:
            if fold_functions:
                pieces[-1] = pieces[-1].upper()
        elif not (
            tight
            or kind in _TIGHT_BEFORE
            or (after_operand and kind in _SUFFIXES)
            or (kind is previous and kind in _DOUBLED)
        ):
            pieces.append(" ")
        pieces.append(text)
        tight = kind in _TIGHT_AFTER or (kind in _SIGNS and not after_operand)
        previous, previous_start, after_operand, after_name = kind, token.start, operand, name
    return "".join(pieces).replace("\n", "\\n")


def generated_wording(statement: Statement, node: exp.Expr) -> str:
    """sqlglot's text for a node, for the few whose tokens can't be told."""
    text = node.sql(statement.dialect.grammar, comments=False, unsupported_level=ErrorLevel.IGNORE)
    return text.replace("\n", "\\n")


def call_wording(statement: Statement, call: exp.Expr) -> str:
    """The text of a function call."""
    start = call.meta.get("start")
    if start is not None:
        index = bisect_left(statement.tokens, start, key=attrgetter("start"))
        if index + 1 in statement.closers and statement.tokens[index].start == start:
            return wording(statement, index, statement.closers[index + 1] + 1)
    return generated_wording(statement, call)
