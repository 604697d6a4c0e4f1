"""What a Python model's calls on `dbt` say. The file is parsed, and never run."""

import ast
import warnings
from typing import Any, NamedTuple


class Call(NamedTuple):
    function: str
    args: list[Any]
    kwargs: dict[str, Any]
    line: int


def dbt_calls(text: str) -> list[Call] | None:
    """None where it is not valid Python. dbt itself allows only literal arguments, and others are None here."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return [
        Call(
            call.func.attr,
            list(map(_literal, call.args)),
            {keyword.arg: _literal(keyword.value) for keyword in call.keywords if keyword.arg},
            call.lineno,
        )
        for call in ast.walk(tree)
        if isinstance(call, ast.Call)
        and isinstance(call.func, ast.Attribute)
        and isinstance(call.func.value, ast.Name)
        and call.func.value.id == "dbt"
    ]


def python_config(text: str) -> dict[str, Any]:
    calls = dbt_calls(text) or []
    return {key: value for call in calls if call.function == "config" for key, value in call.kwargs.items()}


def _literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
