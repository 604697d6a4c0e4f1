"""Gathers what one job does into parts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from lineage_catalog.ingest.readers.parts import Copy, Job, Note, Part, Place, Sql
from lineage_catalog.ingest.readers.python import texts
from lineage_catalog.ingest.readers.python.project import Project
from lineage_catalog.ingest.readers.python.values import HOLE, Database, LimitError, Source, Unknown, Value

_MAX_OUTPUT = 20_000_000
_OPENS_UNKNOWN = re.compile(rf"[\s(;]*{HOLE.pattern}")
_ENDED = re.compile(r";\s*\Z")


@dataclass
class _Script:
    statements: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)


class Output:
    def __init__(self, project: Project, path: str) -> None:
        self._project = project
        self._path = path
        self.line = 1
        """Where the job's own file now is."""
        self.overflow = 0
        """The first line at which some ways through the code were left out."""
        self.is_muted = False
        self._scripts: dict[tuple[str, Database, int], _Script] = {}
        self._parts: list[Part] = []
        self._claimed: dict[str, None] = {}
        self._task = self._tasks = self._size = 0

    @contextmanager
    def muted(self, muted: bool) -> Iterator[None]:
        """For the top of an imported module, which is a job of its own."""
        before, self.is_muted = self.is_muted, self.is_muted or muted
        try:
            yield
        finally:
            self.is_muted = before

    @contextmanager
    def task(self) -> Iterator[None]:
        """For code with sessions of its own."""
        self._tasks += 1
        before, self._task = self._task, self._tasks
        try:
            yield
        finally:
            self._task = before

    def add(self, part: Part) -> None:
        if not self.is_muted and part not in self._parts[-200:]:
            self._parts.append(part)

    def note(
        self, code: str, message: str, sources: Sequence[Source] = (), severity: Literal["error", "warning"] = "error"
    ) -> None:
        self.add(Note(severity, code, self.line, message, tuple(one for one in sources if isinstance(one, Place))))

    def copy(self, sources: Sequence[Source], target: Place, by_name: bool = False) -> None:
        for source in sources:
            self.add(Copy(source, target, self.line, "name" if by_name else "unknown"))

    def known_sql(self, sql: Value) -> str | None:
        """The SQL, or None, with a note, if not even its start is known."""
        if sql is None:
            return None
        text = texts.shown(sql)
        if match := _OPENS_UNKNOWN.match(text):
            name = sql.name if isinstance(sql, Unknown) else match[1]
            fix = f"set the variable {name}, or keep the SQL in the repository"
            self.note("unknown-sql", f"the SQL that runs here could not be worked out: {fix}")
            return None
        if not text.strip():
            return None
        if not self.is_muted:
            self._project.used.update(texts.origins_of(text))
        return text

    def lines(self, text: str, path: str | None = None) -> list[int]:
        """A line that was written in another file counts as the one that runs it."""
        path = path or self._path
        lines, last = [], self.line if path == self._path else 1
        for origin in texts.origins_of(text):
            if origin and origin.path == path:
                last = origin.line
            lines.append(self.line if origin and origin.path != path == self._path else last)
        return lines

    def claim(self, text: str) -> str | None:
        """The SQL file that the text comes from, which is then not read again without its values."""
        paths = [origin.path for origin in texts.origins_of(text) if origin]
        files = [path for path in paths if not path.endswith((".py", ".ipynb"))]
        if not self.is_muted:
            self._claimed.update(dict.fromkeys(files))
        return files[0] if files and paths[0] == files[0] and len(set(files)) == 1 else None

    def select(self, text: str, database: Database) -> Sql:
        """A query as the source of a copy."""
        text = texts.part(text, 0, len(text.rstrip().rstrip(";")))
        return Sql(texts.finished(text), tuple(self.lines(text)), database.dialect, database.name)

    def execute(
        self, text: str, database: Database, places: dict[str, Place] | None = None, stay: bool = False
    ) -> None:
        """Adds statements to their session. Unless they must `stay` with it, those of an SQL file go to that file."""
        if self.is_muted:
            return
        file = self.claim(text)
        path = file if file and not stay else self._path
        script = self._scripts.setdefault((path, database, 0 if stay else self._task), _Script())
        statement, lines = texts.finished(text), self.lines(text, path)
        if not _ENDED.search(statement) or "--" in statement.rstrip().rpartition("\n")[2]:
            statement += "\n;"
            lines.append(lines[-1])
        if script.statements[-1:] == [statement] and script.lines[-len(lines) :] == lines:
            return
        self._size += len(statement)
        if self._size > _MAX_OUTPUT:
            raise LimitError
        script.statements.append(statement)
        script.lines += lines
        script.places.update(places or {})

    def jobs(self) -> Iterator[Job]:
        parts: dict[str, list[Part]] = {path: [] for path in (self._path, *self._claimed)}
        for (path, database, _), script in self._scripts.items():
            text = "\n".join(script.statements)
            parts[path].append(Sql(text, tuple(script.lines), database.dialect, database.name, places=script.places))
        parts[self._path] += self._parts
        if self.overflow and (self._scripts or self._parts):
            message = "a value here depends on too many conditions, so only some of its forms were followed"
            parts[self._path].append(Note("warning", "python-limit", self.overflow, message))
        for path, found in parts.items():
            if found or path != self._path:
                yield Job(path, "python" if path == self._path else "sql", tuple(found))
