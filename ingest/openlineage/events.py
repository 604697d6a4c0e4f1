"""One OpenLineage run, job or dataset event, as the catalog's event."""

from datetime import UTC, datetime

from lineage_catalog.catalog.entities import Ref
from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.catalog.runs.events import Event, Job, Status, Use
from lineage_catalog.catalog.times import parse_time
from lineage_catalog.ingest.openlineage.columns import column_lineage, is_dataset, stated_lineage
from lineage_catalog.ingest.openlineage.facets import dataset_facets, job_facets, run_facets
from lineage_catalog.ingest.openlineage.names import Names, namespace_of
from lineage_catalog.ingest.openlineage.values import Value

_STATUSES: dict[str, Status] = {
    "START": "RUNNING",
    "RUNNING": "RUNNING",
    "COMPLETE": "COMPLETE",
    "ABORT": "ABORT",
    "FAIL": "FAIL",
    "OTHER": "RUNNING",
}
_EARLIEST = datetime(1970, 1, 1, tzinfo=UTC)
_LONGEST_RUN_ID = 200


def read_event(raw: object) -> Event:
    event, names = Value(raw), Names()
    if not (event["job"] or event["dataset"]) or (event["run"] and not event["job"]):
        event.refuse("needs a job, with or without a run, or else a dataset")
    time = _time(event["eventTime"])
    if not event["job"]:
        names.link(event["dataset"])
        use = _described(event["dataset"], names)
        stated = event["dataset"]["facets"]["lineage"]
        said = _stated(use, stated, names)
        if not any(one.read for one in said):
            return Event(time=time, datasets=[use], servers=names.servers)
        # Every edge belongs to a process.
        job = Job(use.ref.namespace, use.ref.dataset)
        return Event(time=time, job=job, datasets=_each_once(said), servers=dict(sorted(names.servers.items())))
    kind = event["eventType"].name(20).upper() if event["eventType"] else "OTHER"
    if kind not in _STATUSES:
        event["eventType"].refuse(f"must be one of {', '.join(_STATUSES)}")
    datasets = _uses(event, names)
    return Event(
        time=time,
        job=Job(namespace_of(event["job"]["namespace"]), event["job"]["name"].name()),
        run_id=event["run"]["runId"].name(_LONGEST_RUN_ID) if event["run"] else None,
        status=_STATUSES[kind],
        job_facets=job_facets(event),
        run_facets=run_facets(event) if event["run"] else {},
        datasets=datasets,
        servers=dict(sorted(names.servers.items())),
    )


def _time(value: Value) -> datetime:
    text = value.name(100)
    try:
        time = parse_time(text)
    except InvalidInputError as error:
        value.refuse(str(error))
    return time if time >= _EARLIEST else value.refuse("is before 1970")


def _uses(event: Value, names: Names) -> list[Use]:
    for dataset in (*event["inputs"], *event["outputs"]):
        names.link(dataset)
    said = [_described(d, names).model_copy(update={"read": True, "renamed_from": None}) for d in event["inputs"]]
    for dataset in event["outputs"]:
        if _change(dataset) == "DROP":
            continue
        use = _described(dataset, names)
        use.written, use.lineage = True, column_lineage(dataset["facets"]["columnLineage"], use.ref, names)
        sources = {edge.source.whole for edge in use.lineage or () if edge.source}
        said += [use, *(Use(ref=source, read=True) for source in sources)]
        said += _stated(use, dataset["facets"]["lineage"], names)
    stated = event["job"]["facets"]["lineage"]
    for entry in () if stated["_deleted"].flag() else stated["entries"]:
        if is_dataset(entry):
            said += _stated(Use(ref=names.dataset(entry)), entry, names)
        elif not entry["name"] or entry["name"].raw == event["job"]["name"].raw:
            said += [Use(ref=names.dataset(given), read=True) for given in filter(is_dataset, entry["inputs"])]
    return _each_once(said)


def _stated(output: Use, facet: Value, names: Names) -> list[Use]:
    """The output and its inputs, by a `lineage` facet or one of its entries."""
    if not facet or facet["_deleted"].flag():
        return []
    edges = stated_lineage(facet, output.ref, names)
    holders = (facet, *(column for _, column in facet["fields"].members()))
    inputs = {names.dataset(given) for holder in holders for given in holder["inputs"] if is_dataset(given)}
    update = {"written": True, "lineage": edges or output.lineage, "inputs": sorted(inputs)}
    return [output.model_copy(update=update), *(Use(ref=ref, read=True) for ref in inputs)]


def _each_once(said: list[Use]) -> list[Use]:
    uses: dict[Ref, Use] = {}
    for use in said:
        uses[use.ref] = uses[use.ref].then(use) if use.ref in uses else use
    old_names = {use.renamed_from for use in said}
    return [uses[ref] for ref in sorted(uses) if uses[ref].written or ref not in old_names]


def _change(dataset: Value) -> str:
    facet = dataset["facets"]["lifecycleStateChange"]
    return "" if facet["_deleted"].flag() else (facet["lifecycleStateChange"].text() or "").upper()


def _described(dataset: Value, names: Names) -> Use:
    ref = names.dataset(dataset)
    use = Use(ref=ref, facets=dataset_facets(dataset, ref, names), path=names.folder(dataset))
    if _change(dataset) == "RENAME" and (old := dataset["facets"]["lifecycleStateChange"]["previousIdentifier"]):
        use.renamed_from = earlier if (earlier := names.earlier(old, ref)) != ref else None
    return use
