"""What a check may be missing."""

from collections.abc import Collection, Iterator

from lineage_catalog.catalog.dependents import Dependents
from lineage_catalog.catalog.entities import Ref
from lineage_catalog.ingest.check.changes import Changes, is_gone
from lineage_catalog.ingest.check.comparison import Comparison
from lineage_catalog.ingest.check.report import CheckGap, full_name, order
from lineage_catalog.ingest.check.side import Side


def find_gaps(comparison: Comparison, changes: Changes, reached: Collection[Ref], others: Dependents) -> list[CheckGap]:
    """`reached` holds what changed and all that lies downstream."""
    tables = {ref.whole for ref in reached}
    changed = {ref.whole for ref, _ in changes}
    gaps = [
        CheckGap(process=process, line=unknown.line, code=unknown.code, message=unknown.message)
        for process, unknown in comparison.unknowns
        if unknown.about.whole in (changed if unknown.side == "write" else tables)
        if unknown.about.column is None or unknown.about in reached or unknown.about.whole in reached
    ]
    gaps += [CheckGap(**dict(gap), source=source) for about, source, gap in others.gaps if about in tables]
    gone = [ref for ref, change in changes if is_gone(change)]
    gaps += [
        CheckGap(process=problem.path, line=problem.line, code=problem.code, message=problem.message)
        for problem in comparison.problems
        if problem.severity == "error" or problem.code in ("dynamic-sql", "unresolved-variable")
        if problem.path in comparison.edited or any(comparison.head_texts.names(problem.path, ref) for ref in gone)
    ]
    failing = {problem.path for problem in comparison.problems if problem.severity == "error"}
    gaps += [
        CheckGap(process=problem.path, line=problem.line, code=problem.code, message=f"in the base, {problem.message}")
        for problem in comparison.base_problems
        if problem.severity == "error" and problem.path in comparison.edited and problem.path not in failing
    ]
    return [*gaps, *_undeclared(comparison, gone), *_loaded_elsewhere(comparison, others)]


def reshaped(comparison: Comparison) -> list[Ref]:
    """The tables whose columns are not the same ones in the same order."""
    base, head = comparison.base.defined, comparison.head.defined
    return sorted(
        (t for t in base.keys() & head.keys() if [f.name for f in base[t].fields] != [f.name for f in head[t].fields]),
        key=order,
    )


def _loaded_elsewhere(comparison: Comparison, others: Dependents) -> Iterator[CheckGap]:
    tables = set(reshaped(comparison))
    for use in others.uses:
        if use.kind == "PRODUCES" and use.target in tables and use.target:
            message = f"it writes {use.target.dataset}, whose columns change: an INSERT by position would no longer fit"
            yield CheckGap(process=use.process, line=use.line, code="position", message=message, source=use.source)


def _undeclared(comparison: Comparison, gone: Collection[Ref]) -> Iterator[CheckGap]:
    def lacks(side: Side, ref: Ref) -> bool:
        return side.is_complete(ref.whole) and not side.supply(ref).sure

    base, head = comparison.base, comparison.head
    for process, lineage, _ in head.edges:
        for ref in (lineage.source, lineage.target):
            if not ref or not ref.column or ref in gone or not lacks(head, ref):
                continue
            if not (lacks(base, ref) and ref.column in base.named.get(ref.whole, ())):
                message = f"it uses {full_name(ref)}, which its table's definition lacks"
                yield CheckGap(process=process, line=lineage.line, code="undeclared-column", message=message)
