"""The parts of facets that are kept. All else is dropped, as facets carry settings and environments with secrets."""

from collections.abc import Callable, Mapping
from typing import Any

from lineage_catalog.catalog.entities import Ref
from lineage_catalog.catalog.runs.events import Facets
from lineage_catalog.ingest.openlineage.names import Names
from lineage_catalog.ingest.openlineage.values import Value

Readers = Mapping[str, Mapping[str, Callable[[Value], Any]]]
"""By facet: the properties that it gives."""


def _at(*keys: str) -> Callable[[Value], str | None]:
    def read(value: Value) -> str | None:
        for key in keys:
            value = value[key]
        return value.text()

    return read


def _owners(facet: Value) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, (owner["name"].text() for owner in facet["owners"]))))[:1000] or None


_DESCRIBED: Readers = {"documentation": {"description": _at("description")}, "ownership": {"owner": _owners}}
_OF_JOBS: Readers = {
    **_DESCRIBED,
    "jobType": {"integration": _at("integration"), "job_type": _at("jobType"), "processing": _at("processingType")},
}
_OF_RUNS: Readers = {
    "errorMessage": {"error": _at("message")},
    **{
        name: {"parent_run_id": _at("run", "runId"), "parent_job": _at("job", "name")}
        for name in ("parentRun", "parent")
    },
    "nominalTime": {"nominal_start": _at("nominalStartTime"), "nominal_end": _at("nominalEndTime")},
    "processing_engine": {"engine": _at("name"), "engine_version": _at("version")},
    "externalQuery": {"external_query_id": _at("externalQueryId")},
    "spark_applicationDetails": {"actor": _at("userName"), "application_id": _at("applicationId")},
    "hive_session": {"actor": _at("username")},
    "lineageCatalog_gaps": {"lineage_gaps": _at("message")},
}


def _read(facets: Value, readers: Readers) -> Facets:
    found: Facets = {}
    for name, properties in readers.items():
        if facets[name]["_deleted"].flag():
            found |= dict.fromkeys(properties)
        else:
            found |= {key: value for key, read in properties.items() if (value := read(facets[name]))}
    return found


def job_facets(event: Value) -> Facets:
    return _read(event["job"]["facets"], _OF_JOBS)


def run_facets(event: Value) -> Facets:
    return _read(event["run"]["facets"], _OF_RUNS) | _read(event["job"]["facets"], {"sql": {"query": _at("query")}})


def dataset_facets(dataset: Value, ref: Ref, names: Names) -> Facets:
    def fields(schema: Value) -> list[dict[str, str | None]]:
        columns = {names.column(ref, field["name"]).column: field for field in schema["fields"]}
        return [
            {"name": name, "data_type": field["type"].text(), "business_meaning": field["description"].text()}
            for name, field in columns.items()
        ]

    found = _read(dataset["facets"], {**_DESCRIBED, "schema": {"fields": fields}})
    return found | ({"location": location} if (location := names.location(dataset)) else {})
