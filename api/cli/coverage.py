"""`lineage coverage`: what the catalog does not know."""

import click

from lineage_catalog.api.cli import output
from lineage_catalog.api.cli.options import output_format, text
from lineage_catalog.api.cli.progress import show_progress


@click.command()
@click.option("--source", metavar="NAME", type=text, help="Only this source's files.")
@click.option("--as-of", metavar="TIME", help="Answer as of this time (ISO 8601, UTC if it has no zone).")
@output_format("text", "json")
def coverage(source: str | None, as_of: str | None, form: str) -> None:
    """Show what was not understood, and how to fix it."""
    from lineage_catalog.api.render.coverage import coverage_lines
    from lineage_catalog.catalog import Catalog

    with show_progress() as progress, Catalog(progress=progress) as catalog:
        answer = catalog.coverage(source=source, as_of=as_of)
    if form == "json":
        output.write_json(answer.model_dump(mode="json"))
    else:
        output.write_lines(coverage_lines(answer))
