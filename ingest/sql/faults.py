"""Why a statement was not understood. A message must never quote a string literal, which may be a password."""


class StatementError(Exception):
    """Ends the analysis of one statement, and becomes its diagnostic."""

    code = "syntax-error"


class UnsupportedError(StatementError):
    """The SQL may well be valid."""

    code = "unsupported-statement"

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not analysed")


class TooLargeError(StatementError):
    code = "too-large"

    def __init__(self, how: str) -> None:
        super().__init__(f"it is {how}, which is past the limit: split it up")
