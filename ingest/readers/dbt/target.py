"""Where a project builds its models. Of a profile, only the adapter and the names of places are ever read."""

import posixpath
import re
from collections.abc import Sequence
from typing import Any

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.readers.dbt.context import Rendering
from lineage_catalog.ingest.readers.dbt.documents import load, mapping
from lineage_catalog.ingest.readers.dbt.project import Node, Project, Target
from lineage_catalog.ingest.readers.dbt.sandbox import RenderError
from lineage_catalog.ingest.sql.dialects import dialect_name

_DIALECTS = {"fabric": "tsql", "synapse": "tsql", "glue": "spark", "materialize": "postgres", "risingwave": "postgres"}
_PERSONAL = re.compile(r"dbt_(?!prod)\w+", re.IGNORECASE)
"""dbt's convention for a developer's own schema. It is not where the data lives, so it names nothing."""


def find_target(project: Project, paths: Sequence[str]) -> Target:
    """A manifest that git ignores names nothing, or tables would have other names in the work tree than in a commit."""
    given = project.files.variables(project.path)
    name, output = _output(project, paths, given.get("target.name"))
    target, manifest = Target(name or "default"), project.manifest
    schema = _value(project, output.get("schema") or output.get("dataset"))
    if name in ("dev", "default") and _PERSONAL.fullmatch(schema or ""):
        output = {"type": output.get("type")}

    def setting(part: str, *keys: str) -> str | None:
        value = given.get(f"target.{part}") or _value(project, next((output[k] for k in keys if k in output), None))
        if not value and manifest and project.manifest_committed and part != "type":
            return manifest.target(project.name, part)
        return value

    target.type = setting("type", "type") or (manifest.adapter if manifest else "") or target.type
    target.schema = setting("schema", "schema", "dataset") or target.schema
    target.database = setting("database", "database", "dbname", "project", "catalog") or target.database
    try:
        target.dialect = dialect_name(_DIALECTS.get(target.type, target.type))
    except InvalidInputError:
        target.dialect = None
    return target


def _output(project: Project, paths: Sequence[str], chosen: str | None) -> tuple[str | None, dict[str, Any]]:
    found = [path for path in paths if posixpath.basename(path) == "profiles.yml"]
    found.sort(key=lambda path: (-len(posixpath.commonprefix([path, project.root])), len(path)))
    for path in found:
        profile = mapping(mapping(load(project.files, path)).get(str(project.settings.get("profile"))))
        if outputs := mapping(profile.get("outputs")):
            name = chosen or _value(project, profile.get("target")) or next(iter(outputs))
            return name, mapping(outputs.get(name))
    return chosen, {}


def _value(project: Project, value: object) -> str | None:
    if not isinstance(value, str | int):
        return None
    try:
        text = Rendering(Node(project, "profile", project.name, project.path)).render(str(value)).strip()
    except RenderError:
        return None
    return None if "${" in text or "\x03" in text else text
