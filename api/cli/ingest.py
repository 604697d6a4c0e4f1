"""`lineage ingest` and `retire`: a repository into the catalog, and a source out of it."""

import sys

import click

from lineage_catalog.api.cli import output
from lineage_catalog.api.cli.options import analysis_options, output_format, text
from lineage_catalog.api.cli.progress import show_progress
from lineage_catalog.api.cli.session import opened
from lineage_catalog.api.render.text import count

_MOST_NOTES = 10


@click.command()
@click.argument("location", metavar="PATH_OR_GIT_URL")
@click.option(
    "--source", metavar="NAME", type=text, help="The name that owns this lineage. By default, the path or the remote."
)
@click.option("--namespace", metavar="NAME", type=text, help="The system that the tables are in.")
@click.option("--at", metavar="TIME", help="When the changes took effect (ISO 8601). By default, now.")
@click.option("--ref", metavar="GIT_REF", help="The branch, tag or commit of a git URL.")
@click.option("--subdir", metavar="FOLDER", help="The folder to read within a git URL.")
@click.option("--history", is_flag=True, help="Replay the git log, each commit at its own time.")
@analysis_options
@output_format("text", "json")
def ingest(
    location: str,
    source: str | None,
    namespace: str | None,
    at: str | None,
    ref: str | None,
    subdir: str | None,
    history: bool,
    dialect: str | None,
    default_db: str | None,
    variables: dict[str, str],
    strict: bool,
    form: str,
) -> None:
    """Read a folder or a git repository into the catalog.

    Ingesting again records only what changed, and keeps the history.
    """
    from lineage_catalog.catalog import Catalog
    from lineage_catalog.ingest import ingest_repository

    with show_progress() as progress, Catalog(progress=progress) as catalog:
        report = ingest_repository(
            catalog,
            location,
            source=source,
            dialect=dialect,
            variables=variables,
            default_db=default_db,
            namespace=namespace,
            at=at,
            ref=ref,
            subdir=subdir,
            history=history,
            progress=progress,
        )
    notes = [problem for problem in report.problems if problem.severity == "info"]
    for problem in notes[:_MOST_NOTES] + [problem for problem in report.problems if problem.severity != "info"]:
        output.note_problem(problem.path, problem.line, problem.severity, problem.message)
    if len(notes) > _MOST_NOTES:
        output.note(f"`lineage coverage` lists {count(len(notes) - _MOST_NOTES, 'further assumption')}.")
    summary = report.summary
    if form == "json":
        output.write_json(summary.model_dump())
    else:
        files = f"{count(summary.files, 'file')}, {summary.files_with_lineage:,} with lineage"
        edges = f"{count(summary.opened, 'edge')} opened, {summary.closed:,} closed"
        output.write_lines(
            [f"Ingested {report.source}", f"{files}; {edges}; {count(summary.diagnostics, 'diagnostic')}"]
        )
    if strict and output.fails_strict(problem.severity for problem in report.problems):
        sys.exit(output.FAILED)


@click.command()
@click.argument("source", type=text)
@output_format("text", "json")
def retire(source: str, form: str) -> None:
    """End all that a source says, as when a repository or system is gone for good. Its history stays."""
    with opened() as catalog:
        closed = catalog.retire(source)
    if form == "json":
        output.write_json({"closed": closed})
    else:
        output.write_lines([f"Retired {source}: {count(closed, 'edge')} closed"])
