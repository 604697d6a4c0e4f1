"""Takes passwords and keys out of free text. The Spark listener uses it, so it needs only the standard library."""

import re

from lineage_catalog.ingest.redaction import redacted

_SECRET = r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|account|private|sas)[._-]?key)"
_BEFORE_SECRET = rf"""identified\s+(?:with\s+\S+\s+)?by\s+|{_SECRET}[\w.-]{{0,80}}(?:['"`]?\s*[=:]\s*|['"]?\s+)"""
_QUOTED = re.compile(rf"""({_BEFORE_SECRET})(?:'(?:[^'\\]|\\.|'')*'?|"[^"]*"?)""", re.IGNORECASE)
_ASSIGNED = re.compile(rf"""({_SECRET}[\w.-]{{0,80}}=|\bbearer\s+)[^\s;&'",)]+""", re.IGNORECASE)


def without_credentials(text: str) -> str:
    """Whole statements and error messages hold secrets in more ways than the expressions that `redacted` is for."""
    return redacted(_ASSIGNED.sub(r"\1***", _QUOTED.sub(r"\1'***'", text)))
