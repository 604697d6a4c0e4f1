"""Finds the code that calls a routine whose text was not read. Its lineage through that routine must not close."""

import re
from collections.abc import Iterable, Sequence

from lineage_catalog.ingest.collectors.database.inventory import Code

_CALL = re.compile(r'(?:[`"]([^`"\n]+)[`"]|\b([\w$]+))\s*\(|\bCALL\s+(?:\S+\.)?[`"]?([^\s`";(]+)', re.IGNORECASE)
_ROUTINES = ("procedure", "function")


def callers_of_unread(code: Sequence[Code], untouched: Iterable[str]) -> dict[str, str]:
    """By path, the name of a routine that the code calls and that is unread, or that itself calls such a one.

    Routines are matched by their bare names, which errs towards keeping lineage.
    """
    left_out = [*(one for one in code if one.sql is None), *filter(None, map(Code.at, untouched))]
    unread = {_bare_name(one) for one in left_out if one.kind in _ROUTINES}
    calls = [(one, _called(one.sql.text) - {_bare_name(one)}) for one in code if one.sql and unread]
    callers: dict[str, str] = {}
    while found := [(one, min(names & unread)) for one, names in calls if one.path not in callers and names & unread]:
        callers.update((one.path, name) for one, name in found)
        unread.update(_bare_name(one) for one, _ in found if one.kind in _ROUTINES)
    return callers


def _called(text: str) -> set[str]:
    return {"".join(groups).lower() for groups in _CALL.findall(text)}


def _bare_name(code: Code) -> str:
    """A PostgreSQL routine's name ends with the types of its arguments."""
    return code.name[-1].partition("(")[0].lower()
