"""Kafka Connect and Debezium connector files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.readers.connect.config import ConfigError, Known
from lineage_catalog.ingest.readers.connect.connectors import parts
from lineage_catalog.ingest.readers.connect.formats import BY_SUFFIX
from lineage_catalog.ingest.readers.connect.settling import filled, settled
from lineage_catalog.ingest.readers.files import Files
from lineage_catalog.ingest.readers.loose_json import Object
from lineage_catalog.ingest.readers.parts import Job
from lineage_catalog.ingest.readers.plain_sql import SQL_SUFFIXES

__all__ = ["Known", "parts", "read"]

KIND = "connect"
# How Flink, ksqlDB, ClickHouse, Doris and Spark say which topics a table reads.
_TOPIC_OPTION = re.compile(
    r"""\b(?:topic|kafka_topic|kafka_topic_list|subscribe)["']?\s*[=,]\s*["']([\w.,; -]+)["']""", re.IGNORECASE
)


def read(files: Files, paths: Sequence[str]) -> Iterator[Job]:
    configs: dict[str, list[Object]] = {}
    for path in paths:
        if find := BY_SUFFIX.get(PurePosixPath(path).suffix.lower()):
            try:
                if found := find(_text(files, path)):
                    configs[path] = [filled(config, files.variables(path)) for config in found]
            except ConfigError as error:
                yield Job(path, KIND, (error.note,))
    for path, found_parts in settled(configs, lambda: Known(topics=dict.fromkeys(_topics_in_code(files), ()))).items():
        yield Job(path, KIND, found_parts)


def _text(files: Files, path: str) -> str:
    try:
        return files.text(path)
    except InvalidInputError:
        return ""


def _topics_in_code(files: Files) -> list[str]:
    suffixes = SQL_SUFFIXES | {".ksql", ".py", ".sh"}
    texts = (_text(files, path) for path in files.paths if PurePosixPath(path).suffix.lower() in suffixes)
    return [topic for text in texts for names in _TOPIC_OPTION.findall(text) for topic in re.findall(r"[\w.-]+", names)]
