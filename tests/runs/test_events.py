"""Reading events, with no database."""

import copy

import pytest

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.openlineage.documents import events_in
from lineage_catalog.ingest.openlineage.intake import read_events
from tests.runs.events import HIVE, event, field, schema, table


def change(kind, subtype, **more):
    return {"transformations": [{"type": kind, "subtype": subtype, **more}]}


def by_path(name, **facets):
    link = {"namespace": "hdfs://nn:8020/warehouse", "name": name, "type": "TABLE"}
    return table(f"/warehouse/{name}", "hdfs://nn:8020", symlinks={"identifiers": [link]}, **facets)


def of_orders(column, *how, **more):
    return field(f"/warehouse/ODS.Orders.{column}", "hdfs://nn:8020", **change(*how, **more))


SPARK = event(
    "r",
    1,
    inputs=[by_path("ODS.Orders"), table("in/dt=2025-01-01", "s3a://bucket"), table("raw.a", "kafka://broker:9092")],
    outputs=[
        by_path(
            "dwd.orders",
            schema=schema("ID"),
            ownership={"owners": [{"name": "ann"}]},
            lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"},
            columnLineage={
                "fields": {
                    "ID": {"inputFields": [of_orders("id", "DIRECT", "IDENTITY")]},
                    "h": {"inputFields": [of_orders("phone", "DIRECT", "TRANSFORMATION", masking=True)]},
                    "n": {"inputFields": [of_orders("a", "INDIRECT", "WINDOW"), of_orders("b", "INDIRECT", "JOIN")]},
                },
                "dataset": [of_orders("dt", "INDIRECT", "FILTER")],
            },
        )
    ],
    job_facets={"sql": {"query": "SELECT 1"}},
    parent={"run": {"runId": "p"}, "job": {"name": "dag"}},
    unheard_of=[1],
)


def test_names_are_spelled_as_in_scripts_and_column_lineage_follows_symlinks():
    (read,) = read_events([SPARK])
    assert [use.ref[:2] for use in read.datasets] == [
        ("file", "s3://bucket/in"),
        ("hive", "dwd.orders"),
        ("hive", "ods.orders"),
        ("kafka://broker:9092", '"raw.a"'),
    ]
    edges = read.datasets[1].lineage
    assert {edge.source.dataset for edge in edges} == {"ods.orders"}
    assert [(e.kind, e.target.column, e.source.column, e.transformation or e.role) for e in edges] == [
        ("DERIVED_FROM", "id", "id", "direct mapping"),
        ("DERIVED_FROM", "h", "phone", "masked"),
        ("DERIVED_FROM", "n", "a", "window"),
        ("SHAPED_BY", "n", "b", "join"),
        ("SHAPED_BY", None, "dt", "filter"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "CREATE USER a IDENTIFIED BY 'hunter2'",
        "CREATE TABLE t WITH ('fs.s3a.secret.key' = 'hunter2')",
        "CREATE TABLE t USING jdbc OPTIONS (password 'hunter2')",
        "COPY t FROM 's3://b' CREDENTIALS 'aws_access_key_id=x;aws_secret_access_key=hunter2'",
        "cannot reach postgres://me:hunter2@db/x",
    ],
)
def test_no_secret_is_kept(text):
    given = event(
        "r",
        1,
        inputs=[table("a.b", "mysql://me:hunter2@db:3306?password=hunter2")],
        job_facets={"sql": {"query": text}},
        errorMessage={"message": text, "stackTrace": "hunter2"},
        environmentVariables={"environmentVariables": [{"name": "X", "value": "hunter2"}]},
    )
    (read,) = read_events([given])
    assert "hunter2" not in read.model_dump_json()
    assert read.run_facets["query"][:6] == text[:6]


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


def test_any_value_in_any_place_is_taken_or_refused_by_name():
    refused = 0
    for *way, last in list(places(SPARK))[1:]:
        for odd in (None, 1e400, "", "\ud800", '"', "a..b", "://", "?", "x" * 2000, [[]], {"\ud800": {}}, True):
            given = holder = copy.deepcopy(SPARK)
            for key in way:
                holder = holder[key]
            holder[last] = odd
            try:
                (read,) = read_events([given])
            except InvalidInputError as error:
                assert str(error).encode().startswith(b"event 1: ")
                refused += 1
            else:
                assert read.model_validate_json(read.model_dump_json()) == read
                assert all(ref.dataset and ref.namespace in read.servers for ref, _ in read.names())
    assert refused > 500


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"eventTime": "9999-01-01T00:00:00Z"}, "in the future"),
        ({"eventTime": "0001-01-01T00:00:00+14:00"}, "eventTime .* is not an ISO 8601 time"),
        ({"eventType": "DONE"}, "eventType must be one of"),
        (
            {"outputs": [table("a", HIVE, schema={"fields": "id"})]},
            r"outputs\[0\].facets.schema.fields must be an array",
        ),
    ],
)
def test_a_bad_event_is_named(bad, cause):
    with pytest.raises(InvalidInputError, match=f"event 2: .*{cause}"):
        read_events([SPARK, SPARK | bad])


def test_documents():
    assert len(list(events_in(b'\xef\xbb\xbf{"n": ' + b"9" * 5000 + b"}\r\n\n[{}, {}]"))) == 3
    for data in (b"[" * 200_000, b"{}\n{", b"\xff{}"):
        with pytest.raises(InvalidInputError):
            list(events_in(data))
