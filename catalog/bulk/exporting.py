"""The whole catalog at one time, read a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel

from lineage_catalog.catalog.access.masking import mask
from lineage_catalog.catalog.bulk import cells
from lineage_catalog.catalog.bulk.columns import header
from lineage_catalog.catalog.bulk.directory import all_datasets, named_datasets
from lineage_catalog.catalog.bulk.lineage import linked_ids, process_lineage
from lineage_catalog.catalog.bulk.records import LineageRecord
from lineage_catalog.catalog.bulk.withholding import withhold_lineage
from lineage_catalog.catalog.database import Database
from lineage_catalog.catalog.governance.categories import BUILT_IN, categories
from lineage_catalog.catalog.governance.records import DatasetRecord, ProcessRecord
from lineage_catalog.catalog.governance.showing import add_tags, dataset_records, process_records
from lineage_catalog.catalog.lookup import Entity
from lineage_catalog.catalog.runs.reading import operation_records
from lineage_catalog.catalog.snapshot import Snapshot
from lineage_catalog.catalog.writer import batches

T = TypeVar("T")
Job = tuple[ProcessRecord, list[LineageRecord]]

_DATASETS_AT_ONCE = 100
_PROCESSES_AT_ONCE = 50
_RUNS_AT_ONCE = 200


class Export:
    """Iterating gives JSON objects, each with a `type`.

    Each batch has a transaction of its own, so a slow reader holds none open. All see the same ingestions.
    """

    def __init__(self, database: Database, snapshot: Snapshot) -> None:
        self._database = database
        self._snapshot = snapshot
        self.as_of = snapshot.at

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for category, values in self._read(categories).items():
            yield {"type": "tag_category", "category": category, "values": values, "built_in": category in BUILT_IN}
        for dataset in self.datasets():
            yield _object("dataset", dataset)
            yield from (_object("field", field) for field in dataset.fields)
        for process, edges in self.processes():
            yield _object("process", process)
            yield from (_object("lineage", edge) for edge in edges)
        yield from (_object("lineage", edge) for edge in self._read(linked_ids))
        runs = self._read(lambda snapshot: [row["id"] for row in snapshot.run("read/operation_ids")])
        yield from (_object("operation", run) for run in self._batched(operation_records, runs, _RUNS_AT_ONCE))

    def datasets(self) -> Iterator[DatasetRecord]:
        """With their fields."""
        return self._datasets(self._read(all_datasets))

    def processes(self) -> Iterator[Job]:
        """Each with its edges."""
        ids = self._read(lambda snapshot: [row["id"] for row in snapshot.run("read/process_names", source=None)])
        return self._batched(_jobs, ids, _PROCESSES_AT_ONCE)

    def rows(self) -> Iterator[list[str]]:
        """A header, and a row for each dataset and field, as `Catalog.import_rows` takes them."""
        known = list(self._read(categories))
        yield header(known)
        for dataset in self._datasets(self._read(named_datasets)):
            yield from cells.rows(dataset, known)

    def _datasets(self, entities: Sequence[Entity]) -> Iterator[DatasetRecord]:
        return self._batched(_tagged_datasets, [entity.id for entity in entities], _DATASETS_AT_ONCE)

    def _batched(self, work: Callable[[Snapshot, Sequence[str]], list[T]], ids: list[str], size: int) -> Iterator[T]:
        for batch in batches(ids, size):
            yield from self._read(work, batch)

    def _read(self, work: Callable[..., T], *arguments: object) -> T:
        return self._database.read(lambda tx: work(replace(self._snapshot, tx=tx), *arguments))


def _tagged_datasets(snapshot: Snapshot, ids: Sequence[str]) -> list[DatasetRecord]:
    datasets = dataset_records(snapshot, ids)
    add_tags(snapshot, [*datasets, *(field for dataset in datasets for field in dataset.fields)])
    for dataset in datasets:
        mask(snapshot, dataset)
    return datasets


def _jobs(snapshot: Snapshot, ids: Sequence[str]) -> list[Job]:
    processes, edges = process_records(snapshot, ids), process_lineage(snapshot, ids)
    add_tags(snapshot, processes)
    for process in processes:
        mask(snapshot, process)
    withhold_lineage(snapshot, (edge for process in processes for edge in edges[process.id]))
    return [(process, edges[process.id]) for process in processes]


def _object(name: str, record: BaseModel) -> dict[str, Any]:
    return {"type": name, **record.model_dump(mode="json", exclude={"fields", "changes", "runs"})}
