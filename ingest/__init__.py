"""SQL analysis and repository readers."""

from typing import TYPE_CHECKING, Any

from lineage_catalog.ingest.sql.report import parse_script

if TYPE_CHECKING:
    from lineage_catalog.ingest.openlineage.intake import ingest_events
    from lineage_catalog.ingest.repository import ingest_repository

__all__ = ["ingest_events", "ingest_repository", "parse_script"]


def __getattr__(name: str) -> Any:
    """Ingestion loads on first use, so that parsing a script does not import the store."""
    if name == "ingest_repository":
        from lineage_catalog.ingest.repository import ingest_repository

        return ingest_repository
    if name == "ingest_events":
        from lineage_catalog.ingest.openlineage.intake import ingest_events

        return ingest_events
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
