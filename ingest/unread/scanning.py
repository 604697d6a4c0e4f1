"""Reducing text in any language to a passage: its words, and which of them seem to be tables.

This only decides whether a person should look at a file, so it errs towards a mention. It never gives lineage.
"""

import html
import re
from collections.abc import Collection, Iterator

from lineage_catalog.catalog.redaction import redact_text
from lineage_catalog.catalog.unread.passages import Passage
from lineage_catalog.catalog.unread.words import COMMON_WORDS, normal_form, words_in
from lineage_catalog.ingest.unread.sql_uses import SqlUses, looks_like_sql, selects_all_columns

_ESCAPE = re.compile(r"""\\u([0-9a-fA-F]{4})|\\(["'])|\\[nrt]|\\\n|%20|_x0020_""")
_JOINED_STRINGS = re.compile(r"""(?<=[\s,(])["']\s*+(?:[+.&]|\|\||\)\s*+\.append\()?\s*+["']|["']\s*+\+\s*+["']""")
_ENTITY = re.compile(r"&#?\w{1,8};")
_WINDOWS_PATH = re.compile(r"(?<=\\)[nrt]\w++")

_COMMON = "|".join(sorted(COMMON_WORDS))
_WRAPPERS_OWN_WORDS = re.compile(
    rf"""(?<=["'])(?:{_COMMON})(?=["'][ \t]*+:)|^[ \t-]*+(?:{_COMMON})(?=:\s)"""  # a key in JSON or YAML
    rf"""|(?<=<)/?(?:{_COMMON})(?=>)|(?<=[\w"][ ])(?:{_COMMON})(?==")(?=[^<>\n]{{0,2000}}+>)"""  # a tag or attribute
    rf"|\b(?:int|long|string|var|val|let|const)[ \t]++(?:{_COMMON})(?=[ \t]*+[;=:])",  # a variable
    re.IGNORECASE | re.MULTILINE,
)

_QUALIFIER = re.compile(r"(?<![\w.])\w++\.(?=\w)")
_DOTTED = re.compile(r"(?<![\w.])\w++(?:[`\"\]]?\.[`\"\[]?\w++)++")
_BEFORE_ROWS = re.compile(rf"({_DOTTED.pattern})[`\"\]]?[\s(]++(?:select|values|with|partition|from)\b", re.IGNORECASE)
_AFTER_TABLE_KEY = re.compile(
    r"(?:table|tbl|topic|dataset|relation|collection|entity|表)[^\n]{0,2000}+(?:\n[ \t]*+[-\"'][^\n]*+)*+",
    re.IGNORECASE,
)
_ON_ITS_OWN = re.compile(r"""(?:^|["'`>=:,\[-])[ \t]*+(\w++)[ \t]*+(?=$|["'`<,\]])""", re.MULTILINE)
_MOST_LOST_CHARACTERS = 3


def scan_sql(text: str) -> Passage:
    """Return the passage of text that is known to be SQL, so that a table is named only where SQL names one."""
    uses = SqlUses.of(redact_text(text))
    return _passage(uses, tables=COMMON_WORDS & words_in(uses.text))


def scan_failed_sql(text: str) -> Passage:
    """Return the passage of statements that were not understood. A keyword before a table may be mistyped in them."""
    uses = SqlUses.of(_unescaped(redact_text(text)))
    rest = uses.rest()
    # Such a table is used whole by a star, or where rows follow it with no list of columns between.
    misplaced = rest if selects_all_columns(uses.text) else " ".join(_BEFORE_ROWS.findall(rest))
    return _passage(uses, whole=set(_dotted_names(misplaced)))


def scan_text(text: str, followed_tables: Collection[str] = (), followed_words: Collection[str] = ()) -> Passage:
    """Return the passage of text in an unknown language, which may hold SQL, and may name tables in other ways.

    Where a reader has followed other parts of the same file, `followed_tables` are the tables in those, which this text
    may be about too. `followed_words` are all the words in them, which are known not to be tables taken whole.
    """
    text = redact_text(text)
    plain = _unescaped(text)
    # The SQL in a file says which columns it uses, and the `id` and `name` of the format around it are none of them.
    uses = SqlUses.of(_unescaped(_WRAPPERS_OWN_WORDS.sub("_", text))) if looks_like_sql(plain) else SqlUses(plain)
    return _passage(
        uses,
        words={*followed_tables, *map(normal_form, _WINDOWS_PATH.findall(text))},
        whole={name for name in _tables_outside_sql(uses) if name.rpartition(".")[2] not in followed_words},
        garbled=text.count("\ufffd") > _MOST_LOST_CHARACTERS,
    )


def _passage(
    uses: SqlUses,
    *,
    words: Collection[str] = (),
    tables: Collection[str] = (),
    whole: Collection[str] = (),
    garbled: bool = False,
) -> Passage:
    rest = uses.rest()
    qualified = {table: databases for table, databases in uses.databases.items() if "" not in databases}
    elsewhere = words_in(_QUALIFIER.sub(" ", rest)) if qualified else set()
    return Passage.of(
        words_in(rest).union(words),
        names=words_in(uses.text),
        tables={*tables, *uses.databases},
        whole=uses.whole.union(whole),
        columns=uses.columns,
        only_in=[(table, database) for table in qualified.keys() - elsewhere for database in qualified[table]],
        loose=uses.loose,
        garbled=garbled,
    )


def _unescaped(text: str) -> str:
    """Undo what XML, JSON and programming languages do to the SQL that they hold."""

    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else escape[2] or " "

    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return _JOINED_STRINGS.sub(" ", _ESCAPE.sub(character, text))


def _tables_outside_sql(uses: SqlUses) -> Iterator[str]:
    """Yield what settings or code may name as a table. With no SQL to list columns, any of them may be used."""
    text = uses.rest()
    yield from _dotted_names(text)
    bare = words_in(" ".join(_AFTER_TABLE_KEY.findall(text))).union(map(normal_form, _ON_ITS_OWN.findall(text)))
    # A job is often named after the table that its SQL fills, and then the SQL says which columns it uses.
    yield from bare.difference(uses.databases)


def _dotted_names(text: str) -> Iterator[str]:
    """Yield the last two parts of each dotted name, as they may be `database.table`."""
    for dotted in _DOTTED.findall(text):
        yield ".".join(map(normal_form, re.findall(r"\w+", dotted)[-2:]))
