"""Writes docs/commands.md from the commands themselves: python -m scripts.command_reference"""

from collections.abc import Iterator
from pathlib import Path

import click

from lineage_catalog.api.cli import main

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"


def sections(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from sections(click.Context(command.commands[name], context, name))


def page() -> str:
    context = click.Context(main, info_name="lineage", terminal_width=116, **main.context_settings)
    head = "# Commands\n\nWhat `--help` prints. `python -m scripts.command_reference` writes this page.\n"
    return "\n".join([head, *sections(context)])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
