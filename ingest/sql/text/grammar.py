"""sqlglot's tokenizer and parser, set up for lineage."""

import logging
import re
from contextvars import ContextVar
from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.tokens import Token, Tokenizer, TokenType

from lineage_catalog.ingest.sql.dialects import Dialect
from lineage_catalog.ingest.sql.faults import StatementError
from lineage_catalog.ingest.sql.text.lexis import quoted
from lineage_catalog.ingest.sql.text.substitution import placeholder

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
        "STRING_ESCAPES": [*dialect.string_quotes, *"\\"[: dialect.backslash_escapes]],
    }
    return grammar, type("Tokenizer", (base,), settings)


class Grammar:
    """Holds state while it works, so each analysis has its own."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        grammar, tokenizer = _setup(dialect)
        self._tokenizer = tokenizer(grammar)
        self._parser = grammar.parser()
        self.functions = self._parser.FUNCTIONS

    def tokenize(self, text: str) -> list[Token]:
        """A text variable that has no value comes out as a name, or as part of one."""
        masked = placeholder(self.dialect).sub(_mask, text)
        try:
            tokens = self._tokenizer.tokenize(masked)
        except sqlglot.TokenError:
            raise StatementError("a string or a number in it is malformed") from None
        if masked != text:
            for token in tokens:
                if _MASK in token.text:
                    written = text[token.start : token.end + 1]
                    token.text = written if token.token_type == TokenType.VAR else written[1:-1]
        if _FULL_WIDTH.search(text) and (mark := _FULL_WIDTH.search(quoted(self.dialect).sub("", text))):
            raise StatementError(f"it has a full-width {mark[0]} outside quotes")
        return tokens

    def parse(self, tokens: list[Token], text: str, into: type[exp.Expr] | None = None) -> exp.Expr | None:
        state = _parsing.set(True)
        try:
            trees = self._parser.parse_into(into, tokens, text) if into else self._parser.parse(tokens, text)
        finally:
            _parsing.reset(state)
        if len(trees) > 1:
            raise StatementError("it holds several statements")
        return trees[0]


def _mask(match: re.Match[str]) -> str:
    written = match[0]
    if written[0] == ":" and written[1] in "'\"":  # The quotes may be a string's own, as in ':'x.
        return " " + written[1] + _MASK * (len(written) - 3) + written[-1]
    return _MASK * len(written)
