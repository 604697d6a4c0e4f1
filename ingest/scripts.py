"""From a tree of files to the scripts to analyse, each with its settings."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import PurePosixPath

from lineage_catalog.catalog.entities import DEFAULT_NAMESPACE
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.catalog.ids import digest
from lineage_catalog.ingest.config import FILE_NAME, Config, Rule, config_error, read_config
from lineage_catalog.ingest.defaults import Defaults
from lineage_catalog.ingest.files import natural_key
from lineage_catalog.ingest.readers import read_jobs
from lineage_catalog.ingest.readers.dbt_targets import DbtTargets
from lineage_catalog.ingest.readers.files import Files
from lineage_catalog.ingest.readers.parts import Described, Job, Sql
from lineage_catalog.ingest.script import Script
from lineage_catalog.ingest.sql import Options, dialect_name
from lineage_catalog.ingest.trees import Tree

_MORE_THAN_A_QUERY = re.compile(r"^\s*(?:create|insert|update|merge|delete|alter)\s", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Choices:
    """What the user gives besides lineage.toml. It wins over that file's top level, and not over its path rules."""

    dialect: str | None = None
    variables: Mapping[str, str] | None = None
    default_db: str | None = None
    namespace: str | None = None
    defaults: Defaults | None = None
    """What was chosen earlier where the user chose nothing."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "dialect", self.dialect and dialect_name(self.dialect))


class Scripts(list[Script]):
    """In natural order."""

    config = Config()
    choices = Choices()
    dbt_targets = DbtTargets()
    described: Sequence[tuple[str, Described]] = ()
    """Each with the path of its file."""


class _Texts:
    """Several readers look at each file. Scripts' texts are kept in any case, but data files may be any size."""

    def __init__(self, tree: Tree) -> None:
        self._other = lru_cache(maxsize=256)(tree.text)
        self._sql = cache(tree.text)

    def text(self, path: str) -> str:
        return (self._sql if path.lower().endswith((".sql", ".hql")) else self._other)(path)


def read_scripts(tree: Tree, choices: Choices) -> Scripts:
    paths = sorted(tree.paths(), key=lambda path: (natural_key(path), path))
    try:
        config = read_config(tree.text(FILE_NAME)) if FILE_NAME in paths else Config()
    except InvalidInputError as error:
        raise config_error(error) from None
    given = dict(choices.variables or {})
    top = Rule.model_construct(dialect=choices.dialect, namespace=choices.namespace, default_db=choices.default_db)
    top = top.over(config)

    def rule_for(path: str) -> Rule:
        rule = top
        for other in config.paths:
            rule = other.over(rule) if other.spec.match_file(path) else rule
        return rule

    files = Files(config.included(paths), _Texts(tree).text, lambda p: rule_for(p).variables | given)
    files.dbt_targets = (choices.defaults or Defaults()).dbt_targets()
    jobs = list(read_jobs(files))
    reports = _report_names(jobs)
    scripts = Scripts()
    scripts.config = config
    scripts.choices, scripts.dbt_targets = choices, files.dbt_targets
    scripts.described = [(job.path, described) for job in jobs for described in job.described]
    for job in (job for job in jobs if job.parts):
        rule = rule_for(job.path)
        options = Options(rule.dialect, rule.default_db, rule.variables | given, engine_defaults=True)
        namespace = rule.namespace or DEFAULT_NAMESPACE
        script = Script(
            job.path, job.kind, job.parts, digest(*job.parts), namespace, options, rule.aliases, config.systems
        )
        scripts.append(replace(script, report=reports.get(job.path, ())))
    return scripts


def _report_names(jobs: Iterable[Job]) -> dict[str, tuple[str, ...]]:
    """A report is named after its file, and after its folder too where several files have that name."""
    queries = [
        PurePosixPath(job.path)
        for job in jobs
        if job.kind == "sql" and all(isinstance(p, Sql) and not _MORE_THAN_A_QUERY.search(p.text) for p in job.parts)
    ]
    stems = Counter(path.stem.lower() for path in queries)
    return {
        str(path): (*(["_".join(path.parent.parts).lower()] * (stems[stem] > 1 and bool(path.parent.parts))), stem)
        for path in queries
        if (stem := path.stem.lower())
    }
