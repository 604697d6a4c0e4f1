"""The dialect and the default database of scripts for which the user gives none."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from lineage_catalog.ingest.readers.parts import Sql
from lineage_catalog.ingest.script import Memo, Script
from lineage_catalog.ingest.sql import detect_dialect
from lineage_catalog.ingest.sql.dialects import dialect_named


def with_dialects(
    scripts: Sequence[Script], memos: Iterable[Memo], detect: Callable[[Sequence[Script]], Iterable[str]] | None = None
) -> list[Script]:
    """A file that doesn't show its dialect takes the one that most of the others in its namespace show."""
    known = {memo.content: memo.detected for memo in memos if memo.detected is not None}
    new = [script for script in scripts if script.content not in known]
    known.update(zip((s.content for s in new), detect(new) if detect else map(shown_dialect, new), strict=True))
    votes: dict[str, Counter[str]] = {script.namespace: Counter() for script in scripts}
    for script in scripts:
        if shown := script.options.dialect or known[script.content]:
            votes[script.namespace][shown] += 1
    usual = {key: max(sorted(found), key=found.__getitem__, default=None) for key, found in votes.items()}
    settled = []
    for script in scripts:
        # A bare name must mean one table, whatever dialect each file seems to have.
        dialect = usual[script.namespace]
        own_db = (dialect_named(dialect).default_db if dialect else None) or "default"
        options = replace(script.options, fallback_dialect=dialect)
        own = None if options.default_db else own_db
        settled.append(replace(script, options=options, own_db=own, detected=known[script.content]))
    return settled


def shown_dialect(script: Script) -> str:
    told = (part.dialect for part in script.parts if isinstance(part, Sql) and part.dialect)
    return next(told, None) or detect_dialect(script.sql) or ""
