"""What is known of one job after each step of its runs. It speaks in ids: a Ref here has ids in place of names."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from lineage_catalog.catalog.entities import Lineage, Ref
from lineage_catalog.catalog.identity import Identity
from lineage_catalog.catalog.runs.events import Facets, Use
from lineage_catalog.catalog.runs.merging import Step, present
from lineage_catalog.catalog.runs.placing import Placement


class Seen(NamedTuple):
    """A dataset that a run has named. No later run shows that it is gone, so it stays."""

    place: Placement
    facets: Facets
    columns: dict[str, str]
    """The names of the fields of its schema, by id."""


class Output(NamedTuple):
    inputs: dict[Ref, bool]
    """Each with whether the run that named it had column lineage."""
    columns: dict[tuple[object, ...], Lineage]


@dataclass(frozen=True, slots=True)
class Knowledge:
    alive: bool = False
    facets: Facets = field(default_factory=dict)
    datasets: dict[Ref, Seen] = field(default_factory=dict)
    column_names: dict[Ref, str] = field(default_factory=dict)
    outputs: dict[Ref, Output] = field(default_factory=dict)
    loose: frozenset[Ref] = frozenset()
    """Inputs that feed no output."""


def id_in(ref: Ref) -> str:
    return ref.column or ref.dataset


def after(before: Knowledge, step: Step, places: Mapping[Ref, Placement], identity: Identity) -> Knowledge:
    if step.received.event.retires:
        return Knowledge()
    at, names = step.received.time, dict(before.column_names)

    @cache
    def ids(ref: Ref) -> Ref:
        dataset_id = identity.id_of(places[ref.whole].ref, at)
        found = Ref("", dataset_id, ref.column and identity.id_in(dataset_id, ref.column, at))
        if ref.column:
            names[found] = ref.column
        return found

    datasets, outputs = dict(before.datasets), dict(before.outputs)
    for ref, use in step.uses.items():
        seen = datasets.get(ids(ref))
        known = seen.facets if seen else {}
        facets = _merged(known, use.facets, step.settles)
        if seen and facets.get("fields") == known.get("fields"):
            columns = seen.columns
        else:
            columns = {identity.id_in(ids(ref).dataset, f["name"], at): f["name"] for f in facets.get("fields", ())}
        datasets[ids(ref)] = Seen(places[ref], facets, columns)

    inputs = {ids(ref) for ref, use in step.uses.items() if use.read}
    written = [use for use in step.uses.values() if use.written]
    said: dict[Ref, tuple[Output, bool]] = {}
    for use in written:
        edges = [
            edge.model_copy(update={"target": ids(edge.target), "source": ids(edge.source)})
            for edge in use.lineage or ()
            if edge.target and edge.source
        ]
        feeding, outputs_fed = (inputs, len(written)) if use.inputs is None else (set(map(ids, use.inputs)), 1)
        new, has_columns = _output(use, edges, feeding, outputs_fed), use.lineage is not None
        if ids(use.ref) in said:  # two names of one dataset
            other, had_columns = said[ids(use.ref)]
            new, has_columns = (
                Output(other.inputs | new.inputs, other.columns | new.columns),
                has_columns or had_columns,
            )
        said[ids(use.ref)] = new, has_columns
    for target, (new, has_columns) in said.items():
        old = outputs.get(target, Output({}, {}))
        if step.settles and (new.inputs or has_columns):
            outputs[target] = Output(new.inputs or old.inputs, new.columns if has_columns else old.columns)
        else:
            outputs[target] = Output(new.inputs | old.inputs, new.columns | old.columns)
    loose = inputs if step.settles and inputs else inputs | before.loose
    return replace(
        before,
        alive=True,
        facets=_merged(before.facets, step.job_facets, step.settles),
        datasets=datasets,
        column_names=names,
        outputs=outputs,
        loose=frozenset(loose.difference(*(output.inputs for output in outputs.values()))),
    )


def _merged(known: Facets, said: Facets, settles: bool) -> Facets:
    return present(known | said if settles else said | known)


def _output(use: Use, edges: Iterable[Lineage], inputs: set[Ref], outputs: int) -> Output:
    """Of several outputs, one with column lineage depends on just the inputs that this names."""
    columns: dict[tuple[object, ...], Lineage] = {(e.kind, e.target, e.source, e.role): e for e in edges}
    sources = {edge.source.whole for edge in columns.values() if edge.source}
    return Output(dict.fromkeys(sources if sources and outputs > 1 else sources | inputs, bool(use.lineage)), columns)
