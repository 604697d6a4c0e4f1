"""Giving an inventory to the catalog."""

import re
from collections.abc import Callable
from functools import partial

from pydantic import BaseModel

from lineage_catalog.catalog.answers import Problem
from lineage_catalog.catalog.catalog import Catalog
from lineage_catalog.catalog.collected import defined_by, once_defined_by
from lineage_catalog.catalog.database import Progress
from lineage_catalog.catalog.ids import digest
from lineage_catalog.catalog.ingestion import Ingestion
from lineage_catalog.catalog.names import join_name, split_name
from lineage_catalog.ingest.collectors.database.evidence import refuse_a_collapse, weigh
from lineage_catalog.ingest.collectors.database.inventory import VIEW, Choices, Code, Inventory, Name
from lineage_catalog.ingest.collectors.database.renames import ColumnRenames, renamed_tables, renames
from lineage_catalog.ingest.readers.parts import Note, Place
from lineage_catalog.ingest.script import Script
from lineage_catalog.ingest.scripts import Scripts
from lineage_catalog.ingest.sql import Options
from lineage_catalog.ingest.storing import Collected, ingest_scripts
from lineage_catalog.ingest.workers import Workers

_NAME_PART = r'\s*\.\s*(?:[`"]([^`"]+)[`"]|(\w+))'


class Collection(BaseModel):
    """What one collection did. The counts are of what it read."""

    source: str
    tables: int
    views: int
    routines: int
    renamed: int
    opened: int
    closed: int
    warnings: list[str]
    problems: list[Problem]


def load(
    catalog: Catalog,
    ingestion: Ingestion,
    inventory: Inventory,
    choices: Choices,
    progress: Progress,
    dropped: Callable[[Name], bool] = lambda name: False,
    column_renames: ColumnRenames | None = None,
) -> Collection:
    """`dropped` and `column_renames` are what the system's own log says."""
    source = ingestion.source
    before = defined_by(catalog, source)
    processes = [known.name for known in ingestion.known.values()]
    verdict = weigh(inventory, before, processes, choices.namespace, choices.close_missing)
    moved = renamed_tables(before, verdict.datasets, partial(once_defined_by, catalog, source))
    if not choices.close_missing:
        old_names = {split_name(ref.dataset) for ref in moved}
        refuse_a_collapse(source, before, verdict.datasets, lambda name: name in old_names or dropped(name))
    found = list(renames(before, verdict.datasets, moved, column_renames or {}))
    for rename in found:
        ingestion.rename(rename)
    scripts = Scripts(
        _script(code, inventory.dialect, choices.namespace) for code in sorted(verdict.code, key=lambda c: c.path)
    )
    with Workers() as workers:
        collected = Collected(list(verdict.datasets.values()), verdict.untouched)
        report = ingest_scripts(ingestion, scripts, workers, progress, collected)
    warnings = list(inventory.warnings)
    if verdict.hidden:
        warnings.append(
            f"{len(verdict.hidden):,} of the known tables, such as {min(verdict.hidden)}, are hidden from this login "
            "in whole or in part, and stay as they were: grant SELECT on their database"
        )
    views = sum(dataset.storage_type == VIEW for dataset in inventory.datasets)
    return Collection(
        source=source,
        tables=len(inventory.datasets) - views,
        views=views,
        routines=sum(code.kind != VIEW for code in inventory.code),
        renamed=len(found),
        opened=report.summary.opened,
        closed=report.summary.closed,
        warnings=warnings,
        problems=report.problems,
    )


def _script(code: Code, dialect: str, namespace: str) -> Script:
    message = f"the {code.kind}'s text is not shown to this login, so its lineage may be missing or out of date"
    part = code.sql or Note("error", "hidden-text", 1, message, (Place(dialect, code.name),) * (code.kind == VIEW))
    options = Options(code.sql.dialect if code.sql else dialect, engine_defaults=True)
    return Script(code.path, code.kind, (part,), digest(part), namespace, options, _without_own_catalog(code))


def _without_own_catalog(code: Code) -> dict[str, str]:
    if not (code.sql and code.own_catalog):
        return {}
    found = re.findall(rf'\b{re.escape(code.own_catalog)}[`"]?{_NAME_PART * 2}', code.sql.text, re.IGNORECASE)
    fold = str if code.sql.dialect == "postgres" else str.lower
    names = [(fold(a) or b.lower(), fold(c) or d.lower()) for a, b, c, d in found]
    return {join_name((code.own_catalog, *name)): join_name(name) for name in names}
