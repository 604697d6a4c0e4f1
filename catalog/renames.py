"""Recording a source's renames: each once, and taken back when its statement is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime

from lineage_catalog.catalog.claims import by_dataset, merge
from lineage_catalog.catalog.entities import Dataset, Rename
from lineage_catalog.catalog.identity import Identity, Renaming
from lineage_catalog.catalog.ids import dataset_scope, digest
from lineage_catalog.catalog.spans import Shape, Wanted
from lineage_catalog.catalog.times import FOREVER
from lineage_catalog.catalog.writer import Writer


class RenameLog:
    """The renames that one ingestion adds."""

    def __init__(self, identity: Identity, source: str, at: datetime) -> None:
        self._identity = identity
        self._source = source
        self._at = at
        self.added: list[Renaming] = []
        self._displaced: list[tuple[Renaming, str]] = []

    def record(self, renames: Sequence[Rename], datasets: Sequence[Dataset]) -> None:
        """`renames` are all that the source has, in order, and `datasets` what it defines after them."""
        occurrences: Counter[str] = Counter()
        steps = {}
        for rename in renames:
            statement = digest(*rename.old, rename.new)
            occurrences[statement] += 1
            steps[digest(statement, occurrences[statement])] = rename
        last = {renaming.step: renaming for renaming in self._identity.renamings}
        gone = [r for step, r in last.items() if step not in steps and r.source == self._source and not r.undo]
        if gone:
            self._take_back(gone, datasets)
        for step, (old, new) in ((step, (rename.old, rename.new)) for step, rename in steps.items()):
            if step in last and not last[step].undo:
                continue
            if old.column is None:
                self._add(step, False, dataset_scope(old.namespace), old.dataset, new)
            else:
                self._add(step, False, self._identity.id_of(old.whole, self._at), old.column, new)

    def _take_back(self, gone: list[Renaming], datasets: Sequence[Dataset]) -> None:
        """A rename whose statement is gone was reverted if an old name is defined again, and else only tidied away."""
        for of_datasets in (True, False):
            defined = {(dataset_scope(dataset.namespace), dataset.name) for dataset in datasets}
            for dataset in datasets:
                dataset_id = self._identity.id_of(dataset.ref, self._at)
                defined.update((dataset_id, field.name) for field in dataset.fields)
            reverted = []
            for renaming in gone:
                old, new = (renaming.scope, renaming.old), (renaming.scope, renaming.new)
                if (
                    renaming.scope.startswith(dataset_scope("")) == of_datasets
                    and old in defined
                    and new not in defined
                ):
                    reverted.append(renaming)
                    defined = defined - {old} | {new}
            for renaming in reversed(reverted):
                self._add(renaming.step, True, renaming.scope, renaming.new, renaming.old)

    def _add(self, step: str, undo: bool, scope: str, old: str, new: str) -> None:
        entity_id = self._identity.id_in(scope, old, self._at)
        renaming = Renaming(step, undo, self._source, scope, old, new, entity_id, self._at)
        self._displaced.append((renaming, self._identity.id_in(scope, new, self._at)))
        self._identity.add(renaming)
        self.added.append(renaming)

    def records(self) -> list[Wanted]:
        return [
            Wanted(Shape("Rename"), {**asdict(renaming), "at": None, "position": position}, [(self._at, FOREVER)])
            for position, renaming in enumerate(self.added)
        ]

    def datasets(self) -> set[str]:
        """The datasets whose nodes, or whose fields' nodes, get a new name."""
        return {r.entity_id if r.scope.startswith(dataset_scope("")) else r.scope for r in self.added}

    def links(self, writer: Writer) -> list[Wanted]:
        """Where another source already uses the new name, its id and the renamed one are the same thing."""
        ids = [*self.datasets(), *(displaced for _, displaced in self._displaced)]
        claims = by_dataset(writer.read("read/claims", ids=ids, at=self._at)) if self.added else {}
        fields = {key: {f.name: i for i, f in merge(found).fields.items()} for key, found in claims.items()}
        pairs: list[tuple[str, str, str]] = []
        for renaming, displaced in self._displaced:
            if renaming.entity_id in claims and displaced in claims:
                pairs.append(("Dataset", renaming.entity_id, displaced))
                pairs += _same_fields(fields[renaming.entity_id], fields[displaced])
            elif {renaming.entity_id, displaced} <= {i for c in claims.get(renaming.scope, ()) for i in c.columns}:
                pairs.append(("Field", renaming.entity_id, displaced))
        return [
            Wanted(Shape("SAME_AS", label, label), {}, [(self._at, FOREVER)], *ends)
            for label, one, other in pairs
            for ends in ((one, other), (other, one))
        ]


def _same_fields(one: Mapping[str, str], other: Mapping[str, str]) -> list[tuple[str, str, str]]:
    return [("Field", one[name], other[name]) for name in one if name in other]
