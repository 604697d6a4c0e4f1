"""`lineage runs` and `alias`."""

from typing import Any

import click

from lineage_catalog.api.cli import output
from lineage_catalog.api.cli.collect import collect
from lineage_catalog.api.cli.options import as_of_option, namespace_option, output_format, text
from lineage_catalog.api.cli.session import opened, print_answer


@click.command()
@click.option("--process", metavar="NAME", type=text, help="Only this job's.")
@click.option("--dataset", metavar="NAME", type=text, help="Only those that read or wrote this dataset.")
@click.option("--status", metavar="STATUS", type=text, help="RUNNING, COMPLETE, ABORT or FAIL.")
@click.option("--limit", default=20, show_default=True, help="How many to show.")
@click.option("--offset", default=0, help="How many to pass over.")
@as_of_option
@namespace_option
@output_format("text", "json")
def runs(form: str, **options: Any) -> None:
    """List the runs that events have reported, newest first."""
    from lineage_catalog.api.render.runs import run_lines

    with opened() as catalog:
        print_answer(catalog.operations(**options), form, run_lines)


@click.command()
@click.argument("start", metavar="[FROM]", type=text, required=False)
@click.argument("end", metavar="[TO]", type=text, required=False)
@click.option("--remove", is_flag=True, help="Take back the alias of FROM.")
@output_format("text", "json")
def alias(start: str | None, end: str | None, remove: bool, form: str) -> None:
    """Say which of the catalog's datasets events mean, past events too. With no arguments, list the aliases.

    \b
    lineage alias postgres://db:5432 crm                           a namespace
    lineage alias postgres://db:5432:app.public.users crm:people   one dataset
    """
    if (start is None or end is not None) if remove else (start is None) != (end is None):
        raise click.UsageError("give FROM and TO, or FROM and --remove, or nothing")
    with opened() as catalog:
        if start is None:
            aliases = catalog.aliases()
        else:
            aliases = catalog.unalias(start) if end is None else catalog.alias(start, end)
    if form == "json":
        output.write_json({"aliases": [one.model_dump(mode="json") for one in aliases]})
    else:
        output.write_lines([f"{one.start} -> {one.end}" for one in aliases] or ["There are no aliases."])


COMMANDS: list[click.Command] = [collect, runs, alias]
