"""What a script keeps of its last lineage and DDL while part of it is not understood."""

from lineage_catalog.ingest.analysis import Analysis
from lineage_catalog.ingest.script import Memo


def with_doubt(analysis: Analysis, before: Memo | None) -> Memo:
    """The analysis's memo, with the tables that are in doubt and their last known DDL."""
    memo = analysis.memo
    if before is None or not memo.faults:
        return memo
    defined = {change.table for change in memo.changes if change.action != "drop"}
    had = {*before.outputs, *before.doubted, *(change.table for change in before.changes if change.action != "drop")}
    doubted = had.intersection(analysis.written_blindly)
    # A fault that names no target may hide anything that has gone missing since. One that was there all along
    # explains only what was already in doubt.
    for fault, mentions in analysis.loose_faults.items():
        suspects = set(before.doubted) if fault in before.faults else had
        doubted |= (suspects - defined.union(memo.outputs)) | suspects.intersection(mentions)
    kept = [change for change in before.changes if change.table in doubted]
    restated = {table for table in doubted if _signs(memo, table) >= _signs(before, table)}
    changes = [change for change in memo.changes if change.table not in doubted - restated]
    changes += [change for change in kept if change.table not in restated]
    return memo.model_copy(update={"doubted": sorted(doubted), "changes": changes})


def _signs(memo: Memo, table: tuple[str, ...]) -> int:
    """How much the script says of a table's columns. A broken statement takes a change away, or a definition's end."""
    return sum(
        1 + (change.action == "create" and change.definition.complete)
        for change in memo.changes
        if change.table == table
    )
