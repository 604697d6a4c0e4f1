"""One Job for each file of a repository's dbt projects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from lineage_catalog.ingest.readers.dbt.descriptions import Descriptions
from lineage_catalog.ingest.readers.dbt.documents import listed
from lineage_catalog.ingest.readers.dbt.models import Models, sql_part
from lineage_catalog.ingest.readers.dbt.naming import name_nodes
from lineage_catalog.ingest.readers.dbt.project import Node, Project
from lineage_catalog.ingest.readers.dbt.tables import header, seed_definition, source_columns
from lineage_catalog.ingest.readers.dbt.target import find_target
from lineage_catalog.ingest.readers.dbt.text import Text
from lineage_catalog.ingest.readers.files import Files
from lineage_catalog.ingest.readers.parts import Described, Job, Note


def jobs(files: Files, project_files: Sequence[str], paths: Sequence[str]) -> Iterator[Job]:
    projects = _projects(files, project_files, paths)
    name_nodes(projects)
    models = Models()
    for project in projects:
        _add_tables(project, models)
        for node in project.nodes:
            if node.kind in ("seed", "source"):
                continue
            if node.enabled:
                project.parts[node.path] += models.parts(node)
            else:
                message = f"{node.name} is disabled, so dbt does not build it: set the variable that enables it, if any"
                project.parts[node.path].append(Note("info", "dbt-disabled", node.line, message))
        _add_run_hooks(project, models)
        descriptions, described = Descriptions(project, paths), defaultdict[str, list[Described]](list)
        for node in project.nodes:
            described[node.path] += descriptions.of(node) if node.enabled else ()
        for path in {**project.parts, **described}:
            yield Job(path, "dbt", tuple(project.parts[path]), tuple(described[path]))
    copies = re.compile(rf"(?:^|/)(?:compiled|run)/(?:{'|'.join(re.escape(p.name) for p in projects)})/.*/")
    yield from (Job(path, "dbt") for path in paths if copies.search(path))


def _projects(files: Files, project_files: Sequence[str], paths: Sequence[str]) -> list[Project]:
    """Those that are the repository's own. Of an installed package only the macros are read."""
    found = [Project(files, path) for path in project_files]
    foreign = {project: tuple(project.folders("package") + project.folders("output")) for project in found}
    own = [project for project in found if not any(project.path.startswith(foreign[other]) for other in found)]
    for project in found:
        project.load(paths, only_macros=project not in own)
    for project in own:
        installed = [other for other in found if other.path.startswith(foreign[project])]
        project.packages = {other.name: other for other in (*installed, *own, project)}
        project.find_manifest(paths)
        project.target = find_target(project, paths)
    return own


def _add_tables(project: Project, models: Models) -> None:
    """A disabled seed still shows the columns of a source that has its name."""
    sources = [node for node in project.nodes if node.kind == "source"]
    read = {node.table for node in sources}
    built = {node.table for node in project.nodes if node.kind == "seed" or (node.kind != "source" and node.enabled)}
    for seed in project.nodes:
        if seed.kind == "seed" and header(seed) and (seed.enabled or seed.table in read):
            notes: list[Note] = []
            statements = [*models.hooks(seed, "pre_hook", notes), seed_definition(seed)]
            statements += models.hooks(seed, "post_hook", notes)
            project.parts[seed.path] += [sql_part(seed, statements), *notes]
    by_file: dict[str, tuple[Node, list[Text]]] = {}
    for source in sources:
        if source.table not in built:
            by_file.setdefault(source.path, (source, []))[1].extend(source_columns(source))
    for path, (source, statements) in by_file.items():
        if statements:
            project.parts[path].append(sql_part(source, statements))


def _add_run_hooks(project: Project, models: Models) -> None:
    for kind in ("on-run-start", "on-run-end"):
        if hooks := [hook for hook in listed(project.settings.get(kind)) if isinstance(hook, str)]:
            line = project.files.text(project.path).partition(kind)[0].count("\n") + 1
            node = Node(project, "operation", project.name, project.path, config={kind: [(h, line) for h in hooks]})
            notes: list[Note] = []
            if statements := models.hooks(node, kind, notes):
                project.parts[project.path].append(sql_part(node, statements))
            project.parts[project.path] += notes
