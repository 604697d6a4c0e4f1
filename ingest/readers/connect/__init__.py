"""Kafka Connect and Debezium connector files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.readers.connect.config import ConfigError, Known
from lineage_catalog.ingest.readers.connect.connectors import parts
from lineage_catalog.ingest.readers.connect.formats import BY_SUFFIX, CLASS, text_at
from lineage_catalog.ingest.readers.files import Files
from lineage_catalog.ingest.readers.loose_json import Object, Text
from lineage_catalog.ingest.readers.names import VARIABLE
from lineage_catalog.ingest.readers.parts import FILE, KAFKA, Copy, Job, Note, Part, Place
from lineage_catalog.ingest.readers.plain_sql import SQL_SUFFIXES

__all__ = ["Known", "parts", "read"]

_KIND = "connect"
# How Flink, ksqlDB, ClickHouse, Doris and Spark say which topics a table reads.
_TOPIC_OPTION = re.compile(
    r"""\b(?:topic|kafka_topic|kafka_topic_list|subscribe)["']?\s*[=,]\s*["']([\w.,; -]+)["']""", re.IGNORECASE
)
_OPEN_ENDED = ("unknown-tables", "unknown-topics")
# Connectors fill these in themselves.
_PLACEHOLDER = re.compile(r"topic|timestamp|source\.\w+")


def read(files: Files, paths: Sequence[str]) -> Iterator[Job]:
    configs: dict[str, list[Object]] = {}
    for path in paths:
        if find := BY_SUFFIX.get(PurePosixPath(path).suffix.lower()):
            try:
                if found := find(_text(files, path)):
                    configs[path] = [_filled(config, files.variables(path)) for config in found]
            except ConfigError as error:
                yield Job(path, _KIND, (error.note,))
    jobs = _jobs(configs, Known())
    if any(isinstance(part, Note) and part.code in _OPEN_ENDED for job in jobs for part in job.parts):
        topics = _topics_in_code(files)
        # A source's patterns are settled first, and then those of the sinks that read its topics.
        for _ in range(2):
            jobs = _jobs(configs, _known((part for job in jobs for part in job.parts), topics))
    yield from jobs


def _text(files: Files, path: str) -> str:
    try:
        return files.text(path)
    except InvalidInputError:
        return ""


def _filled(config: Object, variables: Mapping[str, str]) -> Object:
    """A provider's reference, such as `${env:DB}` or `${file:/path:DB}`, is filled by the variable DB."""

    def value(found: re.Match[str]) -> str:
        return found[0] if _PLACEHOLDER.fullmatch(found[1]) else variables.get(found[1].rpartition(":")[2], found[0])

    return Object(
        (key, text_at(VARIABLE.sub(value, text), text.line) if isinstance(text, Text) else text)
        for key, text in config.items()
    )


def _jobs(configs: Mapping[str, list[Object]], known: Known) -> list[Job]:
    return [
        Job(path, _KIND, tuple(part for config in found for part in parts(config, config.text(CLASS).line, known)))
        for path, found in configs.items()
    ]


def _known(found: Iterable[Part], more_topics: Iterable[str]) -> Known:
    tables: dict[Place, None] = {}
    topics: dict[str, tuple[Place, ...]] = dict.fromkeys(more_topics, ())
    for part in found:
        ends = (part.source, part.target) if isinstance(part, Copy) else part.mentions if isinstance(part, Note) else ()
        for end in ends:
            if isinstance(end, Place) and end.system == KAFKA:
                topics.setdefault(end.name[0], ())
            elif isinstance(end, Place) and end.system != FILE:
                tables[end] = None
        if isinstance(part, Copy) and isinstance(part.source, Place) and part.target.system == KAFKA:
            topics[part.target.name[0]] = tuple(dict.fromkeys((*topics[part.target.name[0]], part.source)))
    return Known(tuple(tables), topics)


def _topics_in_code(files: Files) -> list[str]:
    suffixes = SQL_SUFFIXES | {".ksql", ".py", ".sh"}
    texts = (_text(files, path) for path in files.paths if PurePosixPath(path).suffix.lower() in suffixes)
    return [topic for text in texts for names in _TOPIC_OPTION.findall(text) for topic in re.findall(r"[\w.-]+", names)]
