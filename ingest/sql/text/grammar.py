"""sqlglot's tokenizer and parser, set up for lineage."""

import logging
import re
import threading
from contextvars import ContextVar
from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType
from sqlglot.tokens import Tokenizer

from lineage_catalog.ingest.sql.dialects import Dialect
from lineage_catalog.ingest.sql.faults import StatementError
from lineage_catalog.ingest.sql.text.lexis import quoted
from lineage_catalog.ingest.sql.text.substitution import may_hold_placeholder, placeholder

_MASK = "\ue000"
_FULL_WIDTH = re.compile("[，；]")

_parsing = ContextVar("parsing", default=False)
logging.getLogger("sqlglot").addFilter(lambda _: not _parsing.get())  # Its warnings quote the script.


@cache
def _setup(dialect: Dialect) -> tuple[sqlglot.Dialect, type[Tokenizer]]:
    grammar = sqlglot.Dialect.get_or_raise(dialect.grammar)
    base = grammar.tokenizer_class
    settings = {
        "COMMANDS": set(),  # Or the rest of such a statement would be one string.
        "COMMENTS": [],  # The splitter has taken them out.
        "KEYWORDS": {word: kind for word, kind in base.KEYWORDS.items() if kind != TokenType.COMMAND},
        "STRING_ESCAPES": base.STRING_ESCAPES if dialect.backslash_escapes else list(dialect.string_quotes),
    }
    return grammar, type("Tokenizer", (base,), settings)


class Grammar(threading.local):
    """The tokenizer and the parser hold state while they work, so each thread gets its own."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        grammar, tokenizer = _setup(dialect)
        self._tokenizer = tokenizer(grammar)
        self._parser = grammar.parser()
        self.functions = self._parser.FUNCTIONS

    def tokenize(self, text: str) -> list[Token]:
        """A text variable that has no value comes out as a name, or as part of one."""
        masked = placeholder(self.dialect).sub(_mask, text) if may_hold_placeholder(text) else text
        try:
            tokens = self._tokenizer.tokenize(masked)
        except sqlglot.TokenError:
            raise StatementError("a string or a number in it is malformed") from None
        if masked != text:
            for token in tokens:
                if _MASK in token.text:
                    written = text[token.start : token.end + 1]
                    token.text = written if token.token_type == TokenType.VAR else written[1:-1]
        if not text.isascii() and (mark := _FULL_WIDTH.search(quoted(self.dialect).sub("", text))):
            raise StatementError(f"it has a full-width {mark[0]} outside quotes")
        return tokens

    def parse(self, tokens: list[Token], text: str, into: type[exp.Expr] | None = None) -> exp.Expr | None:
        state = _parsing.set(True)
        try:
            trees = self._parser.parse_into(into, tokens, text) if into else self._parser.parse(tokens, text)
        finally:
            _parsing.reset(state)
            self._parser.reset()
        if len(trees) > 1:
            raise StatementError("it holds several statements")
        return trees[0]


@cache
def grammar_of(dialect: Dialect) -> Grammar:
    return Grammar(dialect)


def _mask(match: re.Match[str]) -> str:
    written = match[0]
    if written.startswith(":'"):
        return "'" + _MASK * (len(written) - 2) + "'"
    return _MASK * len(written)
