"""Takes secrets out of text that has no syntax tree: commands, errors, settings, and code in any language."""

import re
from collections.abc import Iterator

from lineage_catalog.catalog.redaction.addresses import address_marks
from lineage_catalog.catalog.redaction.assignments import assignment_marks
from lineage_catalog.catalog.redaction.calls import call_secrets
from lineage_catalog.catalog.redaction.commands import command_marks
from lineage_catalog.catalog.redaction.marks import Mark, masked
from lineage_catalog.catalog.redaction.words import is_secret

_KNOWN_BY_SHAPE = [
    re.compile(pattern)
    for pattern in (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>(?:[\w\s+/=\\:,]|-(?!-))++)",
        r"(?i:\bbearer|authorization\W{1,6}(?:basic|token|apikey|digest))[ \t]++(?P<secret>[\w.~+/=-]{6,}+)",
        r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w-]++\.[\w-]*+|(?:AKIA|ASIA|LTAI|AKID)[A-Za-z\d]{12,}+|AIza[\w-]{30,}+"
        r"|(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_)[\w-]{20,}+|dapi[\da-f]{32})",
    )
]


def redact_text(text: str) -> str:
    """Return any text with `***` in place of its passwords and keys. The time is linear, and lines stay as they are.

    >>> redact_text("mysql -uroot -phunter2 -e 'select phone from member'")
    "mysql -uroot -p*** -e 'select phone from member'"
    """
    return masked(text, text_marks(text))


def text_marks(text: str) -> Iterator[Mark]:
    calls = call_secrets(text)
    yield from calls.marks
    yield from assignment_marks(text, lambda name: is_secret(name) or name.lower() in calls.key_names)
    yield from address_marks(text)
    yield from command_marks(text)
    for shape in _KNOWN_BY_SHAPE:
        for found in shape.finditer(text):
            yield Mark(*found.span("secret"))
