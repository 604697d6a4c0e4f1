"""`lineage diff`: what changed between two times."""

from typing import Any

import click

from lineage_catalog.api.cli import output
from lineage_catalog.api.cli.options import output_format, text
from lineage_catalog.api.cli.progress import show_progress


@click.command(epilog="Times are ISO 8601, such as 2026-03-01, and UTC if they have no zone.")
@click.argument("start", metavar="FROM_TIME")
@click.argument("end", metavar="TO_TIME")
@click.option("--name", metavar="NAME", type=text, help="Only this table or column, and the edges at it.")
@click.option("--source", metavar="NAME", type=text, help="Only what this source changed.")
@click.option("--namespace", metavar="NAME", type=text, help="Settles a name that several systems have.")
@click.option("--kind", type=click.Choice(["dataset", "field"]), help="Settles a name that could be either.")
@output_format("text", "json")
def diff(start: str, end: str, form: str, **options: Any) -> None:
    """Show what changed between two times."""
    from lineage_catalog.api.render.diff import diff_lines
    from lineage_catalog.catalog import Catalog

    with show_progress() as progress, Catalog(progress=progress) as catalog:
        answer = catalog.diff(start, end, **options)
    if form == "json":
        output.write_json(answer.model_dump(mode="json"))
    else:
        output.write_lines(diff_lines(answer))
