"""What a stretch of NOTIFICATION_LOG says. Events only tell where to look: the tables themselves are then read."""

import base64
import gzip
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lineage_catalog.ingest.collectors.database.connection import Row
from lineage_catalog.ingest.collectors.database.inventory import Name

_OF_SCHEMAS = {
    *(f"{verb}_{thing}" for verb in ("CREATE", "ALTER", "DROP") for thing in ("TABLE", "DATABASE")),
    *("ADD_PARTITION", "ALTER_PARTITION", "ALTER_PARTITIONS", "DROP_PARTITION"),
}


@dataclass(slots=True)
class News:
    end: int
    """The id of the last event."""
    gap: bool = False
    """Events are missing or unreadable, so anything may have changed."""
    databases: set[str] = field(default_factory=set)
    dropped: set[Name] = field(default_factory=set)
    """Tables and whole databases."""
    last_rename: int | None = None
    """The id of the last event that renamed a table."""
    columns: dict[Name, dict[str, str]] = field(default_factory=dict)
    """By a table's present name: each renamed column's present name, by the one that it had."""

    def says_dropped(self, name: Name) -> bool:
        return name[-2:] in self.dropped or name[-2:-1] in self.dropped


class _Table(NamedTuple):
    name: Name
    columns: list[str]


def news_in(events: Sequence[Row], after: int | None, end: int) -> News:
    news = News(end, gap=after is not None and len({event["EVENT_ID"] for event in events}) != end - after)
    for event in events:
        if (kind := event["EVENT_TYPE"]) not in _OF_SCHEMAS or not event["DB_NAME"]:
            continue
        name = tuple(part.lower() for part in (event["DB_NAME"], event["TBL_NAME"]) if part)
        news.databases.add(name[0])
        if kind in ("DROP_TABLE", "DROP_DATABASE"):
            news.dropped.add(name)
            news.columns.pop(name, None)
        elif kind == "ALTER_TABLE":
            try:
                _add_alteration(news, event["EVENT_ID"], *_before_and_after(event["MESSAGE"]))
            except (ValueError, LookupError, TypeError, AttributeError, OSError, EOFError, zlib.error):
                news.gap = True
    return news


def _add_alteration(news: News, event_id: int, before: _Table, after: _Table) -> None:
    renamed = news.columns.pop(before.name, {})
    if before.name != after.name:
        news.last_rename = event_id
        news.databases.update((before.name[0], after.name[0]))
    lost, gained = set(before.columns) - set(after.columns), set(after.columns) - set(before.columns)
    if len(lost) == len(gained) == 1:
        (old,), (new,) = lost, gained
        if before.columns.index(old) == after.columns.index(new):  # else it may as well be a drop and an addition
            renamed[next((first for first, last in renamed.items() if last == old), old)] = new
    news.columns[after.name] = renamed


def _before_and_after(message: str) -> tuple[_Table, _Table]:
    """A message is JSON, or base64 of that gzipped."""
    said = json.loads(message if message.lstrip().startswith("{") else gzip.decompress(base64.b64decode(message)))
    return _table(said["tableObjBeforeJson"]), _table(said["tableObjAfterJson"])


def _table(thrift: str) -> _Table:
    """Thrift's JSON numbers the fields: 1 is the name, 2 the database, and 7 the storage, whose 1 is the columns."""
    table = json.loads(thrift)
    columns = table.get("7", {}).get("rec", {}).get("1", {}).get("lst", [])[2:]
    return _Table((table["2"]["str"].lower(), table["1"]["str"].lower()), [one["1"]["str"].lower() for one in columns])
