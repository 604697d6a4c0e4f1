"""A project's files, and the nodes that they declare."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.readers.dbt.documents import line_of, listed, load, mapping, named
from lineage_catalog.ingest.readers.dbt.macros import macros_in, snapshots_in
from lineage_catalog.ingest.readers.dbt.manifest import Manifest, parse_manifest
from lineage_catalog.ingest.readers.dbt.values import UNKNOWN_DATABASE, UNKNOWN_SCHEMA
from lineage_catalog.ingest.readers.files import Files, unreadable
from lineage_catalog.ingest.readers.parts import Note, Part

# Each kind of folder: the settings that can name it, and its defaults.
_FOLDERS = {
    "model": (("model-paths", "source-paths"), ["models"]),
    "seed": (("seed-paths", "data-paths"), ["seeds", "data"]),
    "snapshot": (("snapshot-paths",), ["snapshots"]),
    "analysis": (("analysis-paths",), ["analyses", "analysis"]),
    "macro": (("macro-paths",), ["macros"]),
    "test": (("test-paths",), ["tests"]),
    "output": (("target-path",), ["target"]),
    "package": (("packages-install-path", "modules-path"), ["dbt_packages", "dbt_modules"]),
}
_SUFFIXES = {"model": (".sql", ".py"), "seed": (".csv",), "snapshot": (".sql",), "analysis": (".sql",)}
SECTIONS = {"model": "models", "seed": "seeds", "snapshot": "snapshots", "analysis": "analyses", "source": "sources"}


@dataclass(eq=False)
class Node:
    project: "Project"
    kind: str
    name: str
    path: str
    text: str = ""
    folders: tuple[str, ...] = ()
    """Those between the kind's own folder and the file. A source's table has the source's name."""
    line: int = 1
    properties: dict[str, Any] = field(default_factory=dict)
    version: str | None = None
    latest: bool = True
    config: dict[str, Any] = field(default_factory=dict)
    table: tuple[str, ...] = ()

    @property
    def enabled(self) -> bool:
        return str(self.config.get("enabled")).strip().lower() not in ("false", "0")

    @property
    def ephemeral(self) -> bool:
        return self.config.get("materialized") == "ephemeral"


@dataclass
class Target:
    name: str = "default"
    type: str = "default"
    schema: str = UNKNOWN_SCHEMA
    database: str = UNKNOWN_DATABASE
    dialect: str | None = None


class Project:
    def __init__(self, files: Files, path: str) -> None:
        self.files, self.path = files, path
        self.root = path.removesuffix("dbt_project.yml")
        self.parts: dict[str, list[Part]] = defaultdict(list)
        """By path, for every file that belongs to dbt."""
        self.settings = self.document(path)
        self.name = str(self.settings.get("name") or posixpath.basename(self.root.rstrip("/")) or "dbt")
        self.nodes: list[Node] = []
        self.by_name: dict[str, list[Node]] = defaultdict(list)
        self.documents: list[dict[str, Any]] = []
        self.macros: dict[str, str] = {}
        self.packages: dict[str, Project] = {}
        """Those that its templates can name, itself included."""
        self.target = Target()
        self.manifest: Manifest | None = None
        self.manifest_committed = False

    def folders(self, kind: str) -> list[str]:
        keys, default = _FOLDERS[kind]
        given = next((listed(self.settings[key]) for key in keys if self.settings.get(key)), default)
        if kind in ("output", "package"):
            given = [*given, *default]
        folders = (posixpath.normpath(self.root + str(folder).replace("\\", "/")) for folder in given)
        return ["" if folder == "." else f"{folder}/" for folder in folders]

    def load(self, paths: Sequence[str], only_macros: bool = False) -> None:
        folders = [(folder, kind) for kind in _FOLDERS for folder in self.folders(kind)]
        folders.sort(key=lambda found: -len(found[0]))
        documents = []
        for path in paths:
            folder, kind = next((found for found in folders if path.startswith(found[0])), ("", ""))
            suffix = posixpath.splitext(path)[1].lower()
            if kind in ("output", "package") or (kind and suffix == ".sql"):
                self.parts.setdefault(path, [])
            if kind == "macro" and suffix == ".sql":
                self.macros |= macros_in(self._text(path) or "")
            elif only_macros:
                continue
            elif suffix in _SUFFIXES.get(kind, ()):
                self.nodes += self._nodes(kind, path, path[len(folder) :])
            elif kind in _SUFFIXES and suffix in (".yml", ".yaml"):
                documents.append(path)
        by_file = {(node.kind, node.name): node for node in self.nodes}
        for path in documents:
            self._describe(path, by_file)
        for node in self.nodes:
            self.by_name[node.name].append(node)

    def find_manifest(self, paths: Sequence[str]) -> None:
        packages = tuple(self.folders("package"))
        committed = [p for p in paths if p.startswith(self.root) and posixpath.basename(p) == "manifest.json"]
        for path in dict.fromkeys([*(folder + "manifest.json" for folder in self.folders("output")), *committed]):
            try:
                found = None if path.startswith(("../", "/", *packages)) else parse_manifest(self.files.text(path))
            except (InvalidInputError, KeyError):
                continue
            if found and found.has(self.name) and (path in committed or not self.manifest):
                self.manifest, self.manifest_committed = found, path in committed
                if self.manifest_committed:
                    return

    def _nodes(self, kind: str, path: str, inner: str) -> Iterator[Node]:
        self.parts.setdefault(path, [])
        text = self._text(path) or ""
        *folders, stem = posixpath.splitext(inner)[0].split("/")
        if kind == "snapshot" and (bodies := snapshots_in(text)):
            for name, body in bodies.items():
                yield Node(self, kind, name, path, body, (*folders, stem))
        else:
            yield Node(self, kind, stem, path, text, tuple(folders))

    def _describe(self, path: str, by_file: dict[tuple[str, str], Node]) -> None:
        self.documents.append(document := self.document(path))
        for kind in _SUFFIXES:
            for entry in named(document.get(SECTIONS[kind])):
                name = str(entry["name"])
                if entry.get("versions"):
                    _versions(entry, by_file)
                elif node := by_file.get((kind, name)):
                    node.properties = entry
                elif kind == "snapshot" and isinstance(relation := entry.get("relation"), str):
                    line = line_of(self.files.text(path), name)
                    text = "\n" * (line - 1) + f"select * from {{{{ {relation} }}}}"
                    self.nodes.append(Node(self, kind, name, path, text, line=line, properties=entry))
        for source in named(document.get("sources")):
            text = self.files.text(path)
            line = line_of(text, str(source["name"]))
            for table in named(source.get("tables")):
                name, properties = str(table["name"]), {**table, "source": source}
                line = line_of(text, name, line) if table.get("columns") else line
                self.nodes.append(Node(self, "source", name, path, text, (str(source["name"]),), line, properties))

    def document(self, path: str) -> dict[str, Any]:
        document = load(self.files, path)
        if isinstance(document, Note):
            self.parts[path].append(document)
            return {}
        return document

    def _text(self, path: str) -> str | None:
        try:
            return self.files.text(path)
        except InvalidInputError as error:
            self.parts[path] += unreadable(path, "dbt", error).parts
            return None


def _versions(entry: dict[str, Any], by_file: dict[tuple[str, str], Node]) -> None:
    name = str(entry["name"])
    versions = {str(found["v"]): found for found in map(mapping, listed(entry["versions"])) if "v" in found}
    latest = str(entry.get("latest_version", max(versions, key=lambda v: (len(v), v), default="")))
    for version, own in versions.items():
        stems = [str(own.get("defined_in") or f"{name}_v{version}"), *([name] if version == latest else [])]
        if node := next((by_file["model", stem] for stem in stems if ("model", stem) in by_file), None):
            node.name, node.version, node.latest = name, version, version == latest
            node.properties = {**entry, "config": mapping(entry.get("config")) | mapping(own.get("config"))}


def find_model(project: Project, package: str | None, name: str, version: object = None) -> Node | None:
    """What `ref` means. A disabled node counts only where no other has the name."""
    owner = project.packages.get(package) if package else project
    found = [
        node
        for node in (owner.by_name.get(name, ()) if owner else ())
        if node.kind not in ("source", "analysis")
        and (node.latest if version is None else node.version == str(version))
    ]
    return max(found, key=lambda node: node.enabled, default=None)


def find_source(project: Project, source: str, name: str) -> Node | None:
    nodes = project.by_name.get(name, ())
    return next((node for node in nodes if node.kind == "source" and node.folders == (source,)), None)
