"""SQL analysis. Pure: no database, file system or web framework."""

from lineage_catalog.ingest.sql.analysis import ANALYSER_VERSION, analyse
from lineage_catalog.ingest.sql.detect import detect_dialect
from lineage_catalog.ingest.sql.dialects import DIALECTS, dialect_name
from lineage_catalog.ingest.sql.options import Options

__all__ = ["ANALYSER_VERSION", "DIALECTS", "Options", "analyse", "detect_dialect", "dialect_name"]
