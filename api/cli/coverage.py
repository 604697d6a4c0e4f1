"""`lineage coverage`: what the catalog does not know."""

import click

from lineage_catalog.api.cli.options import as_of_option, output_format, text
from lineage_catalog.api.cli.session import opened, print_answer


@click.command()
@click.option("--source", metavar="NAME", type=text, help="Only this source's files.")
@as_of_option
@output_format("text", "json")
def coverage(source: str | None, as_of: str | None, form: str) -> None:
    """Show what was not understood or is not described, and how to fix it."""
    from lineage_catalog.api.render.coverage import coverage_lines

    with opened() as catalog:
        answer = catalog.coverage(source=source, as_of=as_of)
    print_answer(answer, form, coverage_lines)
