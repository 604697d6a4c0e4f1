"""Reading Spark's Scala objects through py4j. Each call crosses a socket, so lists come as one text where they can."""

import json
import re
from typing import Any

from lineage_catalog.ingest.collectors.spark.writes import Schema

Java = Any
_APART = "\x1f"
_ATTRIBUTE = re.compile(r"(.*)#(\d+)\D*", re.DOTALL)


def kind(thing: Java) -> str:
    return str(thing.getClass().getSimpleName())


def items(sequence: Java) -> list[Java]:
    return [sequence.apply(index) for index in range(sequence.size())]


def optional(option: Java) -> Java:
    return option.get() if option.isDefined() else None


def texts(sequence: Java) -> list[str]:
    joined = sequence.mkString(_APART)
    return joined.split(_APART) if joined else []


def attributes(sequence: Java) -> list[tuple[int, str]]:
    """The id and name of each. Spark prints one as `name#id`."""
    return [(int(found[2]), found[1]) for text in texts(sequence) if (found := _ATTRIBUTE.fullmatch(text))]


def schema(struct: Java) -> Schema:
    return [
        {"name": field["name"], "type": _type(field["type"]), "description": field["metadata"].get("comment", "")}
        for field in json.loads(struct.json())["fields"]
    ]


def _type(given: Any) -> str:
    if isinstance(given, str):
        return {"integer": "int", "long": "bigint", "short": "smallint", "byte": "tinyint"}.get(given, given)
    inner = [f"{field['name']}:{_type(field['type'])}" for field in given.get("fields", ())]
    inner += [_type(given[key]) for key in ("elementType", "keyType", "valueType", "sqlType") if key in given]
    return f"{given['type']}<{','.join(inner)}>"
