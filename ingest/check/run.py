"""Runs a check: finds the base and the catalog, and puts the report together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from lineage_catalog.catalog.answers import Gap
from lineage_catalog.catalog.dependents import Dependents, OtherSources
from lineage_catalog.catalog.entities import Ref
from lineage_catalog.catalog.errors import InvalidInputError, LineageError, UnavailableError
from lineage_catalog.catalog.local import LocalNeo4j
from lineage_catalog.catalog.local.home import Home
from lineage_catalog.catalog.settings import load_settings
from lineage_catalog.catalog.snapshot import NotSetUpError
from lineage_catalog.ingest.check.breaks import Breaks
from lineage_catalog.ingest.check.changes import Changes, find_changes, is_gone
from lineage_catalog.ingest.check.comparison import Comparison, compare_trees
from lineage_catalog.ingest.check.flows import Flows
from lineage_catalog.ingest.check.gaps import find_gaps, reshaped
from lineage_catalog.ingest.check.report import CheckReport
from lineage_catalog.ingest.commits import CommitTree
from lineage_catalog.ingest.git import GitError, git_line
from lineage_catalog.ingest.location import checked_out
from lineage_catalog.ingest.trees import FolderTree, Tree

CatalogState = Literal["used", "off", "none", "stopped"]

_NOTES = {
    "off": "Other sources were not checked: the catalog is turned off.",
    "none": "Other sources were not checked: there is no catalog.",
    "stopped": "Other sources were NOT checked: the local catalog is stopped. Start it with `lineage db start`.",
}


def check_repository(
    path: str | Path,
    base: str,
    *,
    source: str | None = None,
    dialect: str | None = None,
    variables: Mapping[str, str] | None = None,
    default_db: str | None = None,
    namespace: str | None = None,
    use_catalog: bool = True,
) -> CheckReport:
    """Compare a folder as it is with the same folder at a git ref. Nothing is written."""
    if source is not None and not source.strip():
        raise InvalidInputError("the source's name is empty")
    options = {"dialect": dialect, "variables": variables, "default_db": default_db, "namespace": namespace}
    with checked_out(Path(path), None, None) as checkout:
        folder, sources = checkout.folder, [source] if source else checkout.sources
        with _base_tree(folder, base, str(path)) as (tree, commit), _catalog(use_catalog, sources) as (state, catalog):
            comparison = compare_trees(
                tree, FolderTree(folder), catalog.definitions if catalog else lambda _: {}, options
            )
            if not comparison.base_texts.paths and not comparison.head_texts.paths:
                raise LineageError(f"{path} has no scripts, now or at {base}")
            changes, others = _changes(comparison, catalog)
            notes = [_NOTES[state]] if state in _NOTES else []
            if catalog and not others.knows_source:
                notes.append(
                    f"The catalog has no source {sources[0]}. If it has this repository under another name, "
                    "give that with --source, or its old scripts count as another source's."
                )
            return _report(comparison, changes, others, sources[0], base, commit, state, notes)


@contextmanager
def _base_tree(folder: Path, base: str, shown: str) -> Iterator[tuple[Tree, str]]:
    try:
        top = Path(git_line(folder, "rev-parse", "--show-toplevel"))
    except GitError as error:
        raise InvalidInputError(
            f"{shown} is not in a git work tree, so it has no base to compare with ({error})"
        ) from None
    try:
        commit = git_line(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}")
    except GitError:
        raise InvalidInputError(
            f"the repository has no commit {base!r}: check the name, or fetch it, as a shallow clone may lack it"
        ) from None
    prefix = git_line(folder, "rev-parse", "--show-prefix").rstrip("/")
    with CommitTree(top, commit, prefix) as tree:
        yield tree, commit


@contextmanager
def _catalog(wanted: bool, sources: list[str]) -> Iterator[tuple[CatalogState, OtherSources | None]]:
    if not wanted:
        yield "off", None
        return
    settings = load_settings()
    if not settings.neo4j_uri and not LocalNeo4j(settings).status().running:
        yield "stopped" if Home(settings.home).system_database.exists() else "none", None
        return
    with closing(OtherSources(settings, sources)) as catalog:
        try:
            catalog.ping()
        except NotSetUpError:
            there = False
        except UnavailableError as error:
            raise UnavailableError(f"{error}\nNothing was checked. --no-catalog checks this repository alone") from None
        else:
            there = True
        yield ("used", catalog) if there else ("none", None)


def _changes(comparison: Comparison, catalog: OtherSources | None) -> tuple[Changes, Dependents]:
    changes = find_changes(comparison, {})
    if catalog is None:
        return changes, Dependents()
    feeds = defaultdict(set)
    for _, edge, _ in (*comparison.base.edges, *comparison.head.edges):
        if edge.source and edge.target:
            feeds[edge.source.whole].add(edge.target.whole)
    others = catalog.dependents({ref.whole for ref, _ in changes}.union(reshaped(comparison)), feeds)
    # Behind a `*` there may be columns that only other sources name.
    named: dict[Ref, set[str]] = defaultdict(set)
    for use in others.uses:
        if use.origin and use.origin.column:
            named[use.origin.whole].add(use.origin.column)
    return find_changes(comparison, named), others


def _report(
    comparison: Comparison,
    changes: Changes,
    others: Dependents,
    source: str,
    base: str,
    commit: str,
    state: CatalogState,
    notes: list[str],
) -> CheckReport:
    uses = [edge.use() for edge in comparison.head.edges]
    breaks = Breaks(comparison, changes, Flows(uses, others))
    # What goes along with its source has no edge left in the work tree.
    gone = {ref for ref, change in changes if is_gone(change)}
    lost = [
        edge.use()
        for edge in comparison.base.edges
        if (target := edge.lineage.target) and (origin := edge.lineage.source)
        if not gone.isdisjoint((target, target.whole)) and not gone.isdisjoint((origin, origin.whole))
    ]
    flows = Flows([*uses, *lost], others)
    reached = {ref for ref, _ in changes}
    for ref, change in changes:
        found = flows.downstream(ref)
        change.downstream = [affected for _, affected in found]
        change.owner = others.owners.get(ref.whole)
        reached.update(other for other, _ in found)
    failing = [
        Gap(process=problem.path, line=problem.line, code=problem.code, message=problem.message)
        for problem in comparison.new_problems
        if problem.severity == "error"
    ]
    said = {(None, gap.process, gap.line or 0, gap.code) for gap in failing}
    said |= {
        (None, b.process, b.line or 0, code) for b in breaks.found() for code in ("column-count", "unknown-column")
    }
    gaps = {
        (gap.source or "", gap.process, gap.line or 0, gap.message): gap
        for gap in (*find_gaps(comparison, changes, reached, others), *breaks.doubts)
        if (gap.source, gap.process, gap.line or 0, gap.code) not in said
    }
    return CheckReport(
        source=source,
        base=base,
        base_commit=commit,
        catalog=state,
        ok=not breaks.found(),
        breaks=breaks.found(),
        changes=[change for _, change in sorted(changes, key=lambda pair: not is_gone(pair[1]))],
        not_understood=failing,
        gaps=[gaps[key] for key in sorted(gaps)],
        notes=notes,
    )
