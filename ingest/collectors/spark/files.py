"""Finds event logs and spools, and reads their lines."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.collectors.reaching import extra

_PART = re.compile(r"events_(\d+)_")
_ZSTD = b"\x28\xb5\x2f\xfd"
_OTHER_CODECS = {b"LZ4Block": "lz4", b"\x82SNAPPY": "snappy", b"ZV": "lzf", b"\x1f\x8b": "gzip"}


def logs_in(path: Path) -> Iterator[list[Path]]:
    """The files of each log or spool, in their order. A rolling log is a folder of them."""
    if not path.is_dir():
        yield [path]
        return
    entries = sorted(one for one in path.iterdir() if not one.name.startswith((".", "appstatus_", "_")))
    parts = sorted((int(found[1]), one) for one in entries if (found := _PART.match(one.name)))
    if parts and path.resolve().name.startswith("eventlog_v2_"):
        compacted = [index for index, (_, one) in enumerate(parts) if one.name.endswith(".compact")]
        yield [one for _, one in parts[max(compacted, default=0) :]]
        return
    for entry in entries:
        yield from logs_in(entry)


def records(files: list[Path], warnings: list[str]) -> Iterator[dict[str, Any]]:
    for path in files:
        with path.open("rb") as file:
            for number, line in enumerate(_lines(file, path), 1):
                if line.startswith(b'{"Event":"SparkListenerTask') or not line.strip():
                    continue
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    record = None
                if isinstance(record, dict):
                    yield record
                elif line.startswith(b"{") and not line.endswith(b"\n"):
                    warnings.append(f"{path}: the last line is cut, and was left out")
                else:
                    raise InvalidInputError(f"{path}: line {number} is not an event of a Spark event log or a spool")


def _lines(file: BinaryIO, path: Path) -> Iterator[bytes]:
    start = file.read(8)
    file.seek(0)
    for magic, codec in _OTHER_CODECS.items():
        if start.startswith(magic):
            raise InvalidInputError(
                f"{path} is compressed with {codec}, and only zstd and plain logs can be read: "
                "set spark.eventLog.compression.codec=zstd"
            )
    if not start.startswith(_ZSTD):
        yield from file
        return
    with extra("spark"):
        import zstandard
    try:
        yield from io.BufferedReader(zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True))
    except zstandard.ZstdError as error:
        raise InvalidInputError(f"{path} is damaged: {error}") from None
