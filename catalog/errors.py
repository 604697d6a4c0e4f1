"""Errors whose message is written for the user."""

from collections.abc import Sequence


class LineageError(Exception):
    """Something could not be done. The message names the cause."""


class InvalidInputError(LineageError, ValueError):
    """An argument makes no sense, such as an unknown dialect or a time that is not ISO 8601."""


class UnavailableError(LineageError):
    """Neo4j could not be started, reached or logged in to."""


class BusyError(UnavailableError):
    """A change did not get its turn in time, and nothing was written."""


class UnreachableError(LineageError):
    """A system could not be read, or not whole. Nothing that it said before was closed."""


class TimeLimitError(LineageError):
    """A query ran past its time limit."""


class FormatError(LineageError):
    """The database holds a newer catalog, or somebody else's nodes."""


class RefusedError(LineageError):
    """A change was refused, and nothing was written."""


class UnauthenticatedError(LineageError):
    """A token is needed, or the one that was sent is not in force."""


class ForbiddenError(LineageError):
    """The one who is acting lacks the role or the clearance, and nothing was written."""


class NameLookupError(LineageError, LookupError):
    """A name does not settle on one dataset or field."""

    def __init__(self, message: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


class UnknownNameError(NameLookupError):
    """Nothing has the name. The candidates are the nearest names."""


class AmbiguousNameError(NameLookupError):
    """Several things have the name. They are the candidates."""
