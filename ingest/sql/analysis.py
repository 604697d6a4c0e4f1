"""From the text of a script to its lineage."""

from lineage_catalog.ingest.sql.detect import choose_dialect
from lineage_catalog.ingest.sql.dialects import Dialect, dialect_name, dialect_named
from lineage_catalog.ingest.sql.options import Options
from lineage_catalog.ingest.sql.result import ScriptLineage
from lineage_catalog.ingest.sql.schema import Schema
from lineage_catalog.ingest.sql.script import Script
from lineage_catalog.ingest.sql.statements import HANDLERS

ANALYSER_VERSION = 1
"""Goes up whenever the same script may give another result."""


def dialect_of(sql: str, options: Options) -> Dialect:
    return dialect_named(options.dialect or choose_dialect(sql, dialect_name(options.fallback_dialect or "mysql")))


def analyse(sql: str, options: Options, schema: Schema | None = None) -> ScriptLineage:
    """The lineage of a script. Bad SQL gives diagnostics; only an unknown dialect raises."""
    dialect = dialect_of(sql, options)
    script = Script(dialect, options, schema, HANDLERS, foreseen={})
    script.run(sql)
    if script.tables.fates:
        script = Script(dialect, options, schema, HANDLERS, foreseen=script.tables.fates)
        script.run(sql)
    return script.recorder.finish()
