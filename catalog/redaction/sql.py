"""Takes secrets out of SQL: a whole script, or one formula or filter."""

from lineage_catalog.catalog.redaction.text import redact_text


def redact_sql(text: str, dialect: str | None = None) -> str:
    """Return SQL with `***` in place of its passwords, keys and salts."""
    return redact_text(text)
