"""Analysing a repository's scripts until each has seen the schema that they add up to.

A script's analysis holds while its text, its settings and the tables that it asked about are unchanged. Analysing one
can change a definition (a CTAS of `*`), so this goes in rounds, providers before their users.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from lineage_catalog.catalog.answers import Problem
from lineage_catalog.catalog.database import Progress
from lineage_catalog.ingest.analysis import Analysis, Surroundings, definition_digest, settings_digest
from lineage_catalog.ingest.definitions import Definitions
from lineage_catalog.ingest.doubt import with_doubt
from lineage_catalog.ingest.moves import match_processes
from lineage_catalog.ingest.script import Memo, Script, Table
from lineage_catalog.ingest.sql.schema import TableDef
from lineage_catalog.ingest.workers import Workers

_QUERY = re.compile(r"\bselect\b", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_MOST_TRIES = 50
"""For one script. Only definitions that feed each other and grow every time get there."""


class Resolution:
    def __init__(
        self,
        scripts: Sequence[Script],
        before: Mapping[str, tuple[str, Memo]],
        defined_elsewhere: Callable[[Collection[Table]], Mapping[Table, TableDef]],
        workers: Workers,
        progress: Progress,
    ) -> None:
        """`scripts` come in natural order. `before` holds the path and memo of each process known so far."""
        self._scripts = {script.path: script for script in scripts}
        self._before = before
        self._defined_elsewhere = defined_elsewhere
        self._workers = workers
        self._progress = progress
        self._elsewhere: dict[Table, TableDef] = {}
        self._asked_elsewhere: set[Table] = set()
        self._tries: Counter[str] = Counter()
        self._digests: dict[int, tuple[TableDef | str | None, str]] = {}
        self._routines: dict[Table, list[str]] = {}
        self.analyses: dict[str, Analysis] = {}
        self.process_ids: dict[str, str] = {}
        self.memos = {
            path: memo
            for path, memo in before.values()
            if (script := self._scripts.get(path))
            if (memo.content, memo.settings) == (script.content, settings_digest(script))
        }
        self.definitions = self._replay()
        # Definitions that come from each other would keep each other valid, whatever became of their origin.
        if circular := self._in_circles():
            self.memos = {path: memo for path, memo in self.memos.items() if path not in circular}
            self.definitions = self._replay()

    def settle(self) -> None:
        new = [path for path in self._scripts if path not in self.memos]
        # Plain DDL first, which spares most scripts a second analysis.
        self.analyse([path for path in new if not _QUERY.search(self._scripts[path].text)])
        self.analyse([path for path in new if path not in self.memos])
        self.process_ids = match_processes(self._before, self.memos)
        for path in self.analyses:
            self._remember(path)
        self.definitions = self._replay()
        while outdated := {path for path in self.memos if self._outdated(path) and self._tries[path] < _MOST_TRIES}:
            ready = [path for path in outdated if self._providers(path).isdisjoint(outdated)]
            self._tries.update(ready or outdated)
            self.analyse(sorted(ready or outdated))
        for path in filter(self._outdated, self._tries):
            message = "its tables are defined from each other in a circle, so their columns may be incomplete"
            problem = Problem(path="", line=None, severity="warning", code="circular-definition", message=message)
            self.memos[path] = self.memos[path].model_copy(update={"problems": [*self.memos[path].problems, problem]})

    def analyse(self, paths: Sequence[str]) -> None:
        if not paths:
            return
        by_word = defaultdict(list)
        for table in (*self.definitions.tables(), *self._elsewhere, *self._routines):
            by_word[table[-1].lower()].append(table)
        jobs = [(self._scripts[path], self._surroundings(path, by_word)) for path in paths]
        for path, analysis in zip(paths, self._workers.analyse(jobs), strict=True):
            self.analyses[path] = analysis
            self._remember(path)
            self._progress("Analysing", len(self.memos), len(self._scripts))
        self.definitions = self._replay()

    def _remember(self, path: str) -> None:
        before = self._before[self.process_ids[path]][1] if path in self.process_ids else None
        self.memos[path] = with_doubt(self.analyses[path], before)

    def _surroundings(self, path: str, by_word: Mapping[str, list[Table]]) -> Surroundings:
        """A worker gets only what its script seems to name. If it asks for more, it is run again."""
        words = set(_WORD.findall(self._scripts[path].text.lower()))
        names = [table for word in words.intersection(by_word) for table in by_word[word]]
        if memo := self.memos.get(path):
            names += [table for table, _ in (*memo.lookups, *memo.calls)]
        return Surroundings(
            {table: found for table in names if (found := self.definitions.seen_from(path, table))},
            {name: text for name in names if (text := self._routine(path, name))},
        )

    def _routine(self, path: str, name: Table) -> str | None:
        """Of several versions, the last in natural order."""
        definers = [definer for definer in self._routines.get(name, ()) if definer != path]
        return self._scripts[definers[-1]].text if definers else None

    def _replay(self) -> Definitions:
        changes = {path: self.memos[path].changes for path in self._scripts if path in self.memos}
        self._routines = {}
        for path in changes:
            for name in self.memos[path].routines:
                self._routines.setdefault(name, []).append(path)
        needed = {table for memo in self.memos.values() for table, _ in memo.lookups}
        needed.update(c.table for found in changes.values() for c in found if c.action in ("column", "rename"))
        if new := needed - self._asked_elsewhere:
            self._elsewhere.update(self._defined_elsewhere(new))
            self._asked_elsewhere |= new
        return Definitions(changes, self._elsewhere)

    def _outdated(self, path: str) -> bool:
        memo, seen_from = self.memos[path], self.definitions.seen_from
        if any(self._digest(seen_from(path, table)) != answer for table, answer in memo.lookups):
            return True
        return any(self._digest(self._routine(path, name)) != answer for name, answer in memo.calls)

    def _digest(self, definition: TableDef | str | None) -> str:
        if id(definition) not in self._digests:  # the definition is kept too, so that its id is not used again
            self._digests[id(definition)] = definition, definition_digest(definition)
        return self._digests[id(definition)][1]

    def _providers(self, path: str) -> set[str]:
        """The other files that define the tables which a script asked about."""
        found = (self.definitions.provider(table) for table, _ in self.memos[path].lookups)
        return {provider for provider in found if provider and provider != path}

    def _in_circles(self) -> set[str]:
        left = {path: self._providers(path) for path, memo in self.memos.items() if memo.changes}
        while True:
            used = set().union(*left.values())
            inner = {path: found for path, found in left.items() if path in used and any(key in left for key in found)}
            if len(inner) == len(left):
                return set(left)
            left = inner
