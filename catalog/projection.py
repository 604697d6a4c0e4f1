"""Keeps the Dataset and Field nodes, and the FIELD_OF edges, in step with the claims of all sources."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lineage_catalog.catalog.claims import Claim, DatasetState, FieldState, by_dataset, merge
from lineage_catalog.catalog.entities import FILE_NAMESPACE, TOPIC_NAMESPACE
from lineage_catalog.catalog.identity import Identity, qualified
from lineage_catalog.catalog.spans import Shape, Stored, Wanted, compare
from lineage_catalog.catalog.times import FOREVER, Interval, extend, from_store, segments
from lineage_catalog.catalog.writer import Writer, batches

_FIELD_OF = Shape("FIELD_OF", "Field", "Dataset")
_DATASETS_AT_ONCE = 500
_OUTSIDE_TYPES = {FILE_NAMESPACE: "file", TOPIC_NAMESPACE: "topic"}


@dataclass(slots=True)
class _Life:
    """One dataset or field through time. Its version goes up whenever its name or definition changes."""

    intervals: list[Interval] = field(default_factory=list)
    version: int = 0
    state: Any = None

    def continue_as(self, state: DatasetState | FieldState, interval: Interval) -> None:
        if self.state is None or (self.state.name, self.state.definition) != (state.name, state.definition):
            self.version += 1
        self.state = state
        extend(self.intervals, interval)


def project(writer: Writer, identity: Identity, dataset_ids: Sequence[str], since: datetime) -> None:
    for ids in batches(dataset_ids, _DATASETS_AT_ONCE):
        claims = by_dataset(writer.read("read/claim_history", ids=ids))
        stored: dict[str, tuple[str, dict[str, Any]]] = {}
        containment = []
        for element, dataset, fields in writer.read("write/dataset_nodes", ids=ids):
            stored[dataset["dataset_id"]] = element, dataset
            for field_element, properties, spans in fields:
                field_id = properties["field_id"]
                stored[field_id] = field_element, properties
                containment += [Stored("FIELD_OF", e, field_id, from_store(a), from_store(b)) for e, a, b in spans]
        nodes, edges = {}, {}
        for dataset_id, history in claims.items():
            for entity_id, life, want in _wanted_nodes(dataset_id, history, identity):
                nodes[entity_id] = want
                if entity_id != dataset_id:
                    intervals = [(max(start, since), end) for start, end in life.intervals if end > since]
                    edges[entity_id] = Wanted(_FIELD_OF, {}, intervals, entity_id, dataset_id)
        writer.open(want for entity_id, want in nodes.items() if entity_id not in stored)
        writer.apply(compare(containment, edges, since))
        for entity_id, (element, properties) in stored.items():
            if changes := _changes(properties, nodes.get(entity_id)):
                writer.update("Dataset", element, changes)


def _changes(stored: Mapping[str, Any], want: Wanted | None) -> dict[str, Any]:
    start, end = from_store(stored["valid_from"]), from_store(stored["valid_to"])
    if want is None:  # its only claims were cut to nothing
        return {"valid_to": start}
    changes = {key: value for key, value in want.properties.items() if stored.get(key) != value}
    if [(start, end)] != want.intervals:
        changes["valid_from"], changes["valid_to"] = want.intervals[0]
    return changes


def _wanted_nodes(dataset_id: str, claims: list[Claim], identity: Identity) -> list[tuple[str, _Life, Wanted]]:
    """Each node has its latest values, and the latest interval in which it held."""
    lives: dict[str, _Life] = defaultdict(_Life)
    for interval in segments(min(claim.start for claim in claims), [(claim.start, claim.end) for claim in claims]):
        if holding := [claim for claim in claims if claim.holds(interval[0])]:
            state = merge(holding)
            lives[dataset_id].continue_as(state, interval)
            for field_id, field_state in state.fields.items():
                lives[field_id].continue_as(field_state, interval)
    dataset: DatasetState = lives[dataset_id].state
    name = identity.name_at(dataset_id, FOREVER, dataset.name)
    nodes = []
    for entity_id, life in lives.items():
        properties = {"dataset_id": dataset_id, "namespace": dataset.namespace, "version": life.version}
        if entity_id == dataset_id:
            label, own = "Dataset", _dataset_properties(dataset, name)
        else:
            column = identity.name_at(entity_id, FOREVER, life.state.name)
            label, own = "Field", _field_properties(life.state, entity_id, name, column)
        nodes.append((entity_id, life, Wanted(Shape(label), properties | own, life.intervals[-1:])))
    return nodes


def _dataset_properties(state: DatasetState, name: str) -> dict[str, Any]:
    definition = state.definition
    return {
        "name": name,
        "layer": state.layer,
        "storage_type": _OUTSIDE_TYPES.get(state.namespace) or (definition and definition.storage_type),
        "description": definition and definition.description,
        "location": definition and definition.location,
        "ext_properties": json.dumps(definition.ext_properties if definition else {}, ensure_ascii=False),
    }


def _field_properties(state: FieldState, field_id: str, dataset: str, column: str) -> dict[str, Any]:
    return {
        "field_id": field_id,
        "name": column,
        "qualified_name": qualified(dataset, column),
        "position": state.position,
        "data_type": state.definition and state.definition.data_type,
        "business_meaning": state.definition and state.definition.business_meaning,
        "undeclared": state.undeclared or None,
        "ext_properties": "{}",
    }
