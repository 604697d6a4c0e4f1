"""Takes secrets out of text that has no syntax tree: commands, errors, settings, and code in any language."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from lineage_catalog.catalog.redaction.addresses import address_marks
from lineage_catalog.catalog.redaction.assignments import assignment_marks, inserted_marks
from lineage_catalog.catalog.redaction.calls import call_secrets
from lineage_catalog.catalog.redaction.commands import flag_marks, login_marks
from lineage_catalog.catalog.redaction.marks import MASK, Mark, masked
from lineage_catalog.catalog.redaction.words import is_secret

_KNOWN_BY_SHAPE = [
    re.compile(pattern)
    for pattern in (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>(?:[\w\s+/=\\:,]|-(?!-))++)",
        r"(?i:\bbearer(?![ \t]++[a-z]{1,15}\b)|authorization\W{1,6}(?:basic|token|apikey|digest))[ \t]++"
        r"(?P<secret>[\w.~+/=-]{6,}+)",
        r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]++\.[\w-]*+|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z\d]{12,}+|AIza[\w-]{30,}+"
        r"|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_)[\w-]{20,}+|dapi[\da-f]{32})",
    )
]
_MORE_THAN_WORDS = re.compile(r"[=@]|\s-|[\w-]{16}|://|(?i:bearer)", re.ASCII)
_SETTING = re.compile(r"""(?<![\w./-])(?P<name>[\w.-]++)=['"]?(?P<value>[^\s;&'"`]{4,}+)""", re.ASCII)
_NUMBER = re.compile(r"\d\w*")
_SHORTEST_TOLD = 5


def redact_text(text: str) -> str:
    """Return any text with `***` in place of its passwords and keys. The time is linear, and lines stay as they are.

    >>> redact_text("mysql -uroot -phunter2 -e 'select phone from member'")
    "mysql -uroot -p*** -e 'select phone from member'"
    """
    return masked(text, text_marks(text))


def redact_prose(text: str) -> str:
    """Return a comment or a description without the secrets that are plainly such, as in an address or a command.

    Prose may say what a password is, as in `密码：MD5加密`, and that stays.
    """
    if not _MORE_THAN_WORDS.search(text):
        return text
    settings = (Mark(*found.span("value")) for found in _SETTING.finditer(text) if is_secret(found["name"]))
    return masked(text, chain(settings, address_marks(text), flag_marks(text), _shape_marks(text)))


def secret_values(text: str) -> frozenset[str]:
    """Return what a script gives to its secret variables, but for what is too short to be told from other text."""
    values = (text[mark.start : mark.end] for mark in assignment_marks(text, is_secret, in_sql=False))
    return frozenset(value for value in values if len(value) >= _SHORTEST_TOLD and not value.startswith(("$", "/")))


def text_marks(text: str, holds_secret: Callable[[str], bool] = is_secret, *, in_sql: bool = False) -> Iterator[Mark]:
    """In SQL a word with no quotes is a column, and a number must be masked as a string if the text is to parse."""
    calls = call_secrets(text)
    values = assignment_marks(text, lambda name: holds_secret(name) or name.lower() in calls.key_names, in_sql=in_sql)
    for mark in chain(calls.marks, values, inserted_marks(text, holds_secret)):
        is_number = in_sql and text[mark.start - 1 : mark.start] in " (,=" and _NUMBER.fullmatch(text, *mark[:2])
        yield mark._replace(mask=f"'{MASK}'") if is_number else mark
    yield from chain(address_marks(text), login_marks(text), flag_marks(text), _shape_marks(text))


def _shape_marks(text: str) -> Iterator[Mark]:
    return (Mark(*found.span("secret")) for shape in _KNOWN_BY_SHAPE for found in shape.finditer(text))
