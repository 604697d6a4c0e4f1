"""Adds to a repository's definitions what is not in their columns: the system, and what dbt's YAML says."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from lineage_catalog.catalog.entities import Dataset, Field
from lineage_catalog.catalog.names import join_name
from lineage_catalog.ingest.definitions import Definitions
from lineage_catalog.ingest.places import family
from lineage_catalog.ingest.readers.parts import Described
from lineage_catalog.ingest.script import Memo, Script, Table, ref_table


def described_datasets(
    definitions: Definitions,
    scripts: Sequence[Script],
    memos: Mapping[str, Memo],
    described: Sequence[tuple[str, Described]],
) -> list[Dataset]:
    datasets = {ref_table(dataset.ref): dataset for dataset in definitions.datasets()}
    by_path = {script.path: script for script in scripts}
    for table, dataset in datasets.items():
        if path := definitions.provider(table):
            dataset.system = _system(table, by_path[path], memos[path])
    by_ending = defaultdict(set)
    for table in (*datasets, *(table for memo in memos.values() for table in memo.tables)) if described else ():
        by_ending[table[-1].lower()].add(table)
    for path, said in described:
        ending = [_plain(part) for part in said.table]
        found = {t for t in by_ending[ending[-1]] if [part.lower() for part in t[-len(ending) :]] == ending}
        own = {*memos[path].outputs, *(change.table for change in memos[path].changes)} if path in memos else set()
        if len(found := found & own or found) == 1:
            table = found.pop()
            unknown = Dataset(namespace=table[0], name=join_name(table[1:]), complete=False)
            datasets[table] = _with(datasets.get(table, unknown), said)
    return list(datasets.values())


def _system(table: Table, script: Script, memo: Memo) -> str | None:
    """A script may talk to several systems, so its dialect counts only if the table was named in that family."""
    dialect = script.options.dialect or script.detected or script.options.fallback_dialect
    engines = {naming.engine for naming in memo.namings if naming.table[-1] == table[-1] and naming.columns is not None}
    return min(engines) if engines and not engines & {"", family(dialect)} else dialect


def _plain(name: str) -> str:
    return name.strip('"`[]').lower()


def _with(dataset: Dataset, said: Described) -> Dataset:
    columns = {_plain(name): properties for name, properties in said.columns.items()}
    fields = [field.model_copy(update=columns.pop(field.name.lower(), {})) for field in dataset.fields]
    if not dataset.complete:
        fields += [Field(name=name, **properties) for name, properties in columns.items()]
    further = dataset.ext_properties | said.properties.get("ext_properties", {})
    return dataset.model_copy(update={**said.properties, "fields": fields, "ext_properties": further})
