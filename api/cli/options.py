"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def text(argument: str) -> str:
    """The type of an argument that reaches the catalog. Bytes that the locale could not decode are read as UTF-8."""
    try:
        return argument.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise click.BadParameter("it is not UTF-8 text") from None


def output_format(*choices: str) -> Callable[[Command], Command]:
    """`--format`, whose first choice is the default."""
    return click.option(
        "--format", "form", type=click.Choice(choices), default=choices[0], show_default=True, help="How to print it."
    )


as_of_option = click.option("--as-of", metavar="TIME", help="Answer as of this time (ISO 8601, UTC if it has no zone).")
namespace_option = click.option(
    "--namespace", metavar="NAME", type=text, help="Settles a name that several systems have."
)


def kind_option(*more: str) -> Callable[[Command], Command]:
    kinds = click.Choice(["dataset", "field", *more])
    return click.option("--kind", type=kinds, help="Settles a name that could mean several kinds of thing.")


def analysis_options(command: Command) -> Command:
    """How SQL is read, and whether a diagnostic fails the command."""
    for option in (
        click.option("--strict", is_flag=True, help="Exit 1 on any error or warning."),
        click.option(
            "--var",
            "variables",
            metavar="NAME=VALUE",
            multiple=True,
            callback=pairs,
            help="A value for ${NAME} in the scripts. Repeatable.",
        ),
        click.option(
            "--default-db", metavar="NAME", type=text, help="The database of tables that are named without one."
        ),
        click.option("--dialect", metavar="NAME", help="Such as hive, mysql or postgres. Detected when left out."),
    ):
        command = option(command)
    return command


def pairs(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """The callback of a parameter that takes NAME=VALUE any number of times."""
    values = {}
    for pair in given:
        name, equals, value = text(pair).partition("=")
        if not name or not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE")
        values[name] = value
    return values
