"""Reducing text in any language to a passage: its words, and which of them seem to be tables.

This only decides whether a person should look at a file, so it errs towards a mention. It never gives lineage.
"""

import html
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from lineage_catalog.catalog.redaction import redact_text
from lineage_catalog.catalog.unread.passages import Passage
from lineage_catalog.catalog.unread.words import normal_form, words_in, words_of_name

_PLACEHOLDER = r"\$?\{\{?[^{}\n]{0,80}+\}\}?|%(?:\(\w{1,80}+\))?s|\$\(\w{1,80}+\)|[$&:]\w{1,80}+|%\w{1,80}+%"
_PART = rf"""(?:`[^`\n]{{1,200}}+`|\[\w[^\]\n]{{0,200}}+\]|"\w[\w -]{{0,200}}+"|["']?(?:{_PLACEHOLDER}|[\w#@]++)++)"""
_NAME = rf"{_PART}(?:\.{{1,2}}{_PART}){{0,4}}"
_NAME_PARTS = re.compile(_PART)
_MODIFIERS = r"(?:(?:table|only|if|not|exists|into|overwrite|ignore|from)\s++){0,5}+"
_KEYWORDS = "from|join|into|update|using|overwrite|truncate|table|references|copy|like|setof|insert|merge"
_TABLE_POSITION = re.compile(rf"\b(?P<keyword>{_KEYWORDS})\s++{_MODIFIERS}(?P<name>{_NAME})?", re.IGNORECASE)
_NEXT_IN_LIST = re.compile(rf"(?:\s++(?:as\s++)?\w++)?\s*+,\s*+(?P<name>{_NAME})", re.IGNORECASE)
_LISTS_COLUMNS = re.compile(
    r"""["']?(?:\s++as\s++\w++)?(?:\s*+partition\s*+\([^()]{0,1000}+\))?\s*+\((?!\s*+(?:select|with)\b)|\s++set\s""",
    re.IGNORECASE,
)
_DDL_BEFORE = re.compile(r"\b(?:create|alter|drop|analyze|lock|repair|on)\s++(?:\w++\s++){0,3}$", re.IGNORECASE)
_ALL_COLUMNS = re.compile(
    r"\b(?:select|distinct|all|returning|insert|set|top\s++\d++)\s*+\*|,\s*+\*\s*+(?:,|from\b)|\w[\"`\]]?\.\*|\bnatural\s"
    r"|%rowtype|\b(?:row_to_json|to_jsonb?|jsonb?_agg|hstore)\s*+\(\s*+\w++\s*+\)|\binsert\s++values\b"
    r"|\*\s*+from\b|\bselect\s++(\w++)\s++from\s++(?:\S{1,400}+\s++(?:as\s++)?)?\1\b|\bcolumns\s*+\("
    # A list of columns that is put in at run time
    r"""|(?:\bselect|,)\s*+(?:[$#]?\{[^{}]{0,200}+\}\}?|%s|\$\w++)\s*+(?:from\b|,(?=[^;()]{0,2000}?\bfrom\b))|\bselect\s*+["']\s*+[+.%]""",
    re.IGNORECASE,
)
_SQL_VERB = re.compile(
    r"\b(?:(?:insert|replace|merge)\s++(?:into|overwrite|ignore)|delete\s++from|update\s++\S{1,400}+(?:\s++\w++){0,2}?\s++set"
    r"|(?:create|alter|drop|truncate)\s++(?:\w++\s++){0,3}?(?:table|view|index|procedure|function|trigger))\b",
    re.IGNORECASE,
)
_SELECT = re.compile(r"\bselect\b", re.IGNORECASE)
_FROM = re.compile(r"\bfrom\b", re.IGNORECASE)
_IS_PLACEHOLDER = re.compile(_PLACEHOLDER)
_DATE_OR_STAGE = re.compile(r"(?<![a-z])d[st](?![a-z])|date|day|y+m|month|year|suffix|env", re.IGNORECASE)
_COMPUTED_TABLE = re.compile(r"""["']\s*+[-+.,|&%)]|[?<]""")

_ESCAPE = re.compile(r"""\\u([0-9a-fA-F]{4})|\\(["'])|\\[nrt]|\\\n|%20|_x0020_""")
_JOINED_STRINGS = re.compile(r"""(?<=[\s,(])["']\s*+(?:[+.&]|\|\||\)\s*+\.append\()?\s*+["']|["']\s*+\+\s*+["']""")

_QUALIFIER = re.compile(r"(?<![\w.])\w++\.(?=\w)")
_DOTTED = re.compile(r"(?<![\w.])\w++(?:[`\"\]]?\.[`\"\[]?\w++)++")
_AFTER_TABLE_KEY = re.compile(
    r"(?:table|tbl|topic|dataset|relation|collection|entity|表)[^\n]{0,2000}+(?:\n[ \t]*+[-\"'][^\n]*+)*+",
    re.IGNORECASE,
)
_ON_ITS_OWN = re.compile(r"""(?:^|["'`>=:,\[-])[ \t]*+(\w++)[ \t]*+(?=$|["'`<,\]])""", re.MULTILINE)
_MOST_LOST_CHARACTERS = 3


def looks_like_sql(text: str) -> bool:
    """Whether a statement of SQL seems to lie anywhere in the text."""
    select = _SELECT.search(text)
    return bool((select and _FROM.search(text, select.end())) or _SQL_VERB.search(text))


def scan_sql(text: str) -> Passage:
    """Return the passage of text that is known to be SQL, so that a table is named only where SQL names one."""
    text = redact_text(text)
    uses = _sql_uses(_unescaped(text))
    return _passage(words_in(text) | words_in(uses.text), uses, whole=uses.whole)


def scan_failed_sql(text: str) -> Passage:
    """Return the passage of statements that were not understood. A keyword before a table may be mistyped in them."""
    text = redact_text(text)
    uses = _sql_uses(_unescaped(text))
    return _passage(words_in(text) | words_in(uses.text), uses, whole=uses.whole.union(_dotted_names(uses)))


def scan_text(text: str, followed_tables: Collection[str] = (), followed_words: Collection[str] = ()) -> Passage:
    """Return the passage of text in an unknown language, which may hold SQL, and may name tables in other ways.

    Where a reader has followed other parts of the same file, `followed_tables` are the tables in those, which this text
    may be about too. `followed_words` are all the words in them, which are known not to be tables taken whole.
    """
    text = redact_text(text)
    plain = _unescaped(text)
    uses = _sql_uses(plain) if looks_like_sql(plain) else _SqlUses(plain)
    named = {name for name in _tables_outside_sql(uses) if name.rpartition(".")[2] not in followed_words}
    words = words_in(text) | words_in(uses.text) | set(followed_tables)
    return _passage(words, uses, whole=uses.whole | named, garbled=text.count("\ufffd") > _MOST_LOST_CHARACTERS)


def tables_in_sql(text: str) -> set[str]:
    """Return the last word of each name that stands where SQL has a table."""
    return set(_sql_uses(text).databases)


@dataclass
class _SqlUses:
    """How the SQL in a text uses tables. A table is the last word of its name."""

    text: str
    databases: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each table: the databases that it is named with, and "" where it has none or an unknown one."""
    whole: set[str] = field(default_factory=set)
    loose: set[str] = field(default_factory=set)
    spans: list[tuple[int, int]] = field(default_factory=list)
    """Where in the text the tables are named."""

    def without_tables(self) -> str:
        starts = [0, *(end for _, end in self.spans)]
        ends = [*(start for start, _ in self.spans), len(self.text)]
        return " ? ".join(self.text[start:end] for start, end in zip(starts, ends, strict=True))


def _passage(words: set[str], uses: _SqlUses, *, whole: set[str], garbled: bool = False) -> Passage:
    qualified = {table: databases for table, databases in uses.databases.items() if "" not in databases}
    elsewhere = words_in(_QUALIFIER.sub(" ", uses.without_tables())) if qualified else set()
    only_in = [(table, database) for table in qualified.keys() - elsewhere for database in qualified[table]]
    return Passage.of(words, tables=uses.databases, whole=whole, only_in=only_in, loose=uses.loose, garbled=garbled)


def _unescaped(text: str) -> str:
    """Undo what XML, JSON and programming languages do to the SQL that they hold."""

    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else escape[2] or " "

    return _JOINED_STRINGS.sub(" ", _ESCAPE.sub(character, html.unescape(text) if "&" in text else text))


def _sql_uses(text: str) -> _SqlUses:
    uses = _SqlUses(text)
    stray_star = False
    for statement in re.finditer(r"[^;]+", text):
        tables, computed_table = set(), False
        for name, takes_whole in _table_names(text, *statement.span(), uses.spans):
            *qualifiers, last = _NAME_PARTS.findall(name) or [""]
            computed_table |= not name or not all(map(_DATE_OR_STAGE.search, _IS_PLACEHOLDER.findall(last)))
            database = "".join(part for part in qualifiers[-1:] if not _IS_PLACEHOLDER.search(part))
            for table in words_of_name(_IS_PLACEHOLDER.sub(" ", last))[-1:]:
                uses.databases[table].add("".join(words_of_name(database)[-1:]))
                tables.add(table)
                if takes_whole:
                    uses.whole.add(table)
        if _ALL_COLUMNS.search(statement[0]):
            uses.whole |= tables
            if not tables and not computed_table and _SELECT.search(statement[0]):
                stray_star = True
                uses.whole |= words_in(statement[0])
        if computed_table and looks_like_sql(statement[0]):
            uses.loose |= words_in(statement[0])
    if stray_star:  # The query is put together piece by piece.
        uses.whole.update(uses.databases)
    return uses


def _table_names(text: str, start: int, end: int, spans: list[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """Yield each name in a table's position, with whether all its columns are meant. It is "" if it is computed."""
    for match in _TABLE_POSITION.finditer(text, start, end):
        keyword = match["keyword"].lower()
        if not match["name"]:
            if keyword in ("from", "join", "insert", "update") and _COMPUTED_TABLE.match(text, match.end(), end):
                yield "", False
            continue
        if (spans and match.start("name") < spans[-1][1]) or (keyword == "like" and match["name"][0] in "'\":$%"):
            continue
        spans.append(match.span("name"))
        yield match["name"], _takes_whole(keyword, text, match)
        while keyword == "from" and (further := _NEXT_IN_LIST.match(text, spans[-1][1], end)):
            spans.append(further.span("name"))
            yield further["name"], False


def _takes_whole(keyword: str, text: str, match: re.Match[str]) -> bool:
    """Whether the statement fills or copies the table without listing columns, as `INSERT INTO t SELECT` does."""
    if keyword in ("from", "join", "update", "using", "truncate", "references", "merge"):
        return False
    if keyword == "table" and _DDL_BEFORE.search(text[max(match.start() - 50, 0) : match.start()]):
        return False
    return not _LISTS_COLUMNS.match(text, match.end())


def _tables_outside_sql(uses: _SqlUses) -> Iterator[str]:
    """Yield what settings or code may name as a table. With no SQL to list columns, any of them may be used."""
    yield from _dotted_names(uses)
    text = uses.without_tables()
    bare = words_in(" ".join(_AFTER_TABLE_KEY.findall(text))).union(map(normal_form, _ON_ITS_OWN.findall(text)))
    # A job is often named after the table that its SQL fills, and then the SQL says which columns it uses.
    yield from bare.difference(uses.databases)


def _dotted_names(uses: _SqlUses) -> Iterator[str]:
    """Yield the last two parts of each dotted name outside a table's position, as they may be `database.table`."""
    for dotted in _DOTTED.findall(uses.without_tables()):
        yield ".".join(map(normal_form, re.findall(r"\w+", dotted)[-2:]))
