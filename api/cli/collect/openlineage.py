"""`lineage collect openlineage`."""

import gzip
import zlib
from typing import BinaryIO

import click

from lineage_catalog.api.cli.options import output_format
from lineage_catalog.api.cli.session import opened, print_answer
from lineage_catalog.api.render.text import count
from lineage_catalog.catalog.errors import InvalidInputError, LineageError


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=click.File("rb", lazy=True))
@output_format("text", "json")
def openlineage(files: tuple[BinaryIO, ...], form: str) -> None:
    """Take OpenLineage events from files: JSON, arrays or JSON Lines, gzipped or not. `-` is standard input.

    If one event is bad, none is taken. Their order does not matter, nor does giving one again.
    """
    from lineage_catalog.ingest.openlineage.documents import events_in
    from lineage_catalog.ingest.openlineage.intake import read_events, take

    events = []
    for file in files:
        try:
            with file:
                data = file.read()
            events += read_events(events_in(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data))
        except (InvalidInputError, gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise LineageError(f"{file.name}: {error}") from None
    with opened() as catalog:
        done = take(catalog, events)
    print_answer(done, form, lambda _: [f"Took {count(done.events, 'event')}, {done.new:,} of them new."])
