"""Finds where a routine or a block ends, so that the semicolons inside it do not split it."""

import re

from lineage_catalog.ingest.sql.dialects import Dialect

_ROUTINE = re.compile(
    r"(?:create|alter|replace)\s+(?:or\s+(?:replace|alter)\s+)?(?:definer\s*=\s*\S+\s+)?(?:\w+\s+){0,2}?"
    r"(?<!table\s)(?<!view\s)(?:proc|procedure|function|trigger|package|event|task|macro|type\s+body)\s",
    re.IGNORECASE,
)
_BEGIN = r"begin\b(?!\s*(?:;|\Z|(?:tran|transaction|work|isolation|read|distributed|name)\b))"
_BLOCK = re.compile(
    rf"(?:\w+\s*:\s*|<<\w+>>\s*)?(?:{_BEGIN}|(declare|if|else|while|loop|repeat|for|case)\b)|execute\s+statement\s+set",
    re.IGNORECASE,
)
_BRACKETS = re.compile(
    rf"\b(?:(?P<open>{_BEGIN}|case\b)|end\s+(?:if|while|loop|repeat|for)\b|(?P<close>end\b(?:\s+case\b)?))",
    re.IGNORECASE,
)
_BATCH_BRACKETS = re.compile(rf"\b(?:(?P<open>{_BEGIN}|case\b)|(?P<close>end\b))", re.IGNORECASE)
_FLOW = ("if", "while", "loop", "repeat", "for")


class Block:
    """Follows the nesting of a compound statement from one semicolon to the next."""

    def __init__(self, brackets: re.Pattern[str] | None, awaits_begin: bool = False) -> None:
        self._brackets = brackets
        self._awaits_begin = awaits_begin
        self._depth = 0

    def ends_after(self, code: str) -> bool:
        """Takes the text since the last semicolon, less strings and comments."""
        if self._brackets is None:
            return False
        for match in self._brackets.finditer(code):
            self._depth += (match.lastgroup == "open") - (match.lastgroup == "close")
            self._awaits_begin &= match[0].lower() != "begin"
        return self._depth <= 0 and not self._awaits_begin


def block_at(text: str, start: int, dialect: Dialect, own_delimiter: bool) -> Block | None:
    """The block that starts here, if one does."""
    routine = _ROUTINE.match(text, start)
    block = None if routine else _BLOCK.match(text, start)
    if not routine and not block:
        return None
    word = (block[1] or "").lower() if block else ""
    if dialect.optional_semicolons and not routine:
        return Block(_BATCH_BRACKETS)
    if own_delimiter or dialect.batch_end:
        return Block(None)
    if word in _FLOW:
        opening = rf"(?:\A|\b(?:then|else|do|begin|loop)\b|:)\s*{word}\b"
        return Block(re.compile(rf"(?P<close>\bend\s+{word}\b)|(?P<open>{opening})", re.IGNORECASE))
    return Block(_BRACKETS, awaits_begin=word == "declare" and dialect.name == "snowflake")
