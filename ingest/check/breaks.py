"""What would break: uses of what is gone, and INSERTs by position that no longer fit."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

from lineage_catalog.catalog.dependents import Use
from lineage_catalog.catalog.entities import Ref
from lineage_catalog.ingest.check.changes import Changes, is_gone
from lineage_catalog.ingest.check.comparison import Comparison
from lineage_catalog.ingest.check.flows import Flows
from lineage_catalog.ingest.check.report import Break, Change, CheckGap, full_name
from lineage_catalog.ingest.check.texts import Statement, own_name, word
from lineage_catalog.ingest.migrations import runs_before

How = Literal["read", "write"]


class Breaks:
    def __init__(self, comparison: Comparison, changes: Changes, flows: Flows) -> None:
        """`flows` holds the work tree and other sources, and nothing of the base."""
        self._comparison = comparison
        self._flows = flows
        self._found: dict[tuple[object, ...], Break] = {}
        self.doubts: list[CheckGap] = []
        self._base_readers: dict[Ref | None, set[str]] = defaultdict(set)
        for edge in comparison.base.edges:
            self._base_readers[edge.lineage.source].add(edge.process)
        self._fillers: dict[Ref, set[str]] = defaultdict(set)
        for process, ref in comparison.head.written:
            self._fillers[ref].add(process)
        for ref, change in changes:
            if is_gone(change):
                self._of(ref, change)
        self._misfits()

    def found(self) -> list[Break]:
        return sorted(self._found.values(), key=lambda b: (b.source or "", b.process, b.line or 0, b.name or ""))

    def _of(self, gone: Ref, change: Change) -> None:
        fate = f"is renamed to {change.after}" if change.change == "renamed" else "is removed"
        drop = self._drop(gone)
        for ref in self._with_copies(gone):
            subject = (
                f"{full_name(ref)}, which {fate}" if ref == gone else f"{full_name(ref)}, and {change.name} {fate}"
            )
            for how, use in self._uses(ref):
                if use.source is None and use.stale and not self._comparison.head_texts.names(use.process, ref):
                    continue
                if use.source is None and drop and self._ran_before(use, drop):
                    if use.process != drop.path:
                        message = f"it uses {change.name}, but is taken for a migration that runs before {drop.path}"
                        self._doubt(use.process, use.line, "earlier-migration", message)
                    continue
                for line in (use.line, *(use.other_lines if how == "read" else ())):
                    self._add(change.name, how, use._replace(line=line), f"{how}s {subject}")
        self._unplaced(gone, f"reads {change.name}, which {fate}")

    def _with_copies(self, gone: Ref) -> list[Ref]:
        """It goes under its other names too, and from what other sources make of it with a `*`."""
        found = [gone]
        for ref in found:
            uses = [*self._flows.readers.get(ref, ()), *(self._flows.by_name(ref) if ref.column else ())]
            copies = (u.target for u in uses if u.target and (u.kind == "SAME_AS" or (u.inferred and u.source)))
            found += [copy for copy in dict.fromkeys(copies) if copy not in found]
        return found

    def _uses(self, ref: Ref) -> Iterator[tuple[How, Use]]:
        flows = self._flows
        reads = [use for use in flows.readers.get(ref, ()) if use.kind != "SAME_AS" and not use.inferred]
        writes = [use for use in flows.writers.get(ref, ()) if not use.inferred]
        if ref.column is None:  # One place for each script will do.
            reads += [use for column in flows.columns(ref) for use in flows.readers[column] if use.kind != "SAME_AS"]
            first: dict[tuple[str | None, str], Use] = {}
            for use in sorted(reads, key=lambda use: use.kind != "CONSUMES"):
                first.setdefault((use.source, use.process), use._replace(other_lines=()))
            reads = list(first.values())
        else:  # It may be filled with a constant, which gives no edge.
            unseen = self._fillers[ref] - {use.process for use in writes if use.source is None}
            writes += [use for use in flows.writers.get(ref.whole, ()) if use.source is None and use.process in unseen]
        yield from (("read", use) for use in reads)
        yield from (("write", use) for use in writes)

    def _drop(self, gone: Ref) -> Statement | None:
        """The new statement that drops it. A DROP that the base had too only resets a table."""
        comparison = self._comparison
        had = {(s.verb, s.text.strip()) for s in comparison.base_texts.ddl(gone.whole, comparison.edited)}
        for statement in comparison.head_texts.ddl(gone.whole, comparison.edited):
            if (statement.verb, statement.text.strip()) in had:
                continue
            drops = statement.verb == "alter" and word("drop").search(statement.text)
            if statement.line_of(gone.column) and (drops if gone.column else statement.verb == "drop"):
                return statement
        return None

    def _ran_before(self, use: Use, drop: Statement) -> bool:
        """A migration has had its turn by the time of a later one, but a view that it made is still read."""
        head = self._comparison.head
        targets = [use.target.whole] if use.target else self._outputs(use.process)
        if any(table in head.defined and head.defined[table].storage_type == "view" for table in targets):
            return False
        return runs_before(use.process, drop.path) or (use.process == drop.path and (use.line or 0) < drop.line)

    def _outputs(self, process: str) -> list[Ref]:
        return [
            table for table, edges in self._comparison.head.into.items() if any(e.process == process for e in edges)
        ]

    def _unplaced(self, gone: Ref, message: str) -> None:
        """A script may still name it, though the analysis now finds the name nowhere, or takes it for another's."""
        comparison = self._comparison
        broken = {found.process for found in self._found.values() if found.name == full_name(gone) and not found.source}
        readers = self._base_readers[gone] - broken
        for problem in comparison.new_problems:
            named = problem.code == "unknown-column" and word(own_name(gone)).search(problem.message)
            dangling = problem.code == "dbt-unknown-ref" and gone.column is None
            if (named or dangling) and problem.path in readers:
                self._add(full_name(gone), "read", Use("REFERENCES", None, gone, problem.path, problem.line), message)
        for edge in comparison.head.edges if readers else ():
            other = edge.lineage.source
            if edge.process not in readers or not other or other == gone or other.column != gone.column:
                continue
            head = comparison.head
            known = head.supply(other).sure if other.column else other in head.definitions or head.provides(other)
            if known or own_name(other) != own_name(gone) or edge.process in self._base_readers[other]:
                continue
            if edge.process in comparison.edited:
                doubt = f"it read {full_name(gone)}, and now reads {full_name(other)}, which is not known to exist"
                self._doubt(edge.process, edge.lineage.line, "other-name", doubt)
            else:
                self._add(full_name(gone), "read", edge.use(), message)

    def _misfits(self) -> None:
        for problem in self._comparison.new_problems:
            if problem.code == "column-count":
                shown = problem.message.partition(" takes ")[0]  # as it is written, which may be short
                tables = [table for table in self._outputs(problem.path) if shown.endswith(f".{own_name(table)}")]
                tables.sort(key=lambda table: table.dataset != shown)
                self._found[problem.path, problem.line, problem.message] = Break(
                    name=tables[0].dataset if tables else None,
                    use="position",
                    message=f"the columns no longer fit: {problem.message}",
                    process=problem.path,
                    line=problem.line,
                    owner=self._flows.others.owners.get(tables[0]) if tables else None,
                    process_owner=self._flows.others.process_owners.get((None, problem.path)),
                )

    def _add(self, name: str, how: How, use: Use, message: str) -> None:
        others = self._flows.others
        found = Break(
            name=name,
            use=how,
            message=message,
            process=use.process,
            line=use.line,
            source=use.source,
            stale=use.stale,
            owner=others.owners.get(use.target.whole) if use.target else None,
            process_owner=others.process_owners.get((use.source, use.process)),
        )
        self._found.setdefault((use.source, use.process, use.line, name, how), found)

    def _doubt(self, process: str, line: int | None, code: str, message: str) -> None:
        self.doubts.append(CheckGap(process=process, line=line, code=code, message=message))
