"""MySQL's and MariaDB's information_schema, as an inventory."""

import re
from collections import defaultdict
from collections.abc import Iterator

from lineage_catalog.catalog.entities import Dataset, Field
from lineage_catalog.catalog.names import join_name
from lineage_catalog.ingest.collectors.database.connection import Query, Row, Rows
from lineage_catalog.ingest.collectors.database.grants import Grants
from lineage_catalog.ingest.collectors.database.inventory import (
    TABLE,
    VIEW,
    Choices,
    Code,
    Inventory,
    Name,
    create_view,
    quoted,
    utc,
)
from lineage_catalog.ingest.readers.parts import Sql

_OWN_DATABASES = ("information_schema", "mysql", "performance_schema", "sys")
_QUERIES = {
    "tables": """SELECT TABLE_SCHEMA AS db, TABLE_NAME AS name, TABLE_TYPE AS type, ENGINE AS engine,
        TABLE_COMMENT AS comment, UNIX_TIMESTAMP(CREATE_TIME) AS created
        FROM information_schema.TABLES WHERE TABLE_SCHEMA IN %s AND TABLE_TYPE NOT IN ('SEQUENCE', 'TEMPORARY')""",
    "columns": """SELECT TABLE_SCHEMA AS db, TABLE_NAME AS name, COLUMN_NAME AS field, COLUMN_TYPE AS type,
        COLUMN_COMMENT AS comment, EXTRA AS extra
        FROM information_schema.COLUMNS WHERE TABLE_SCHEMA IN %s ORDER BY ORDINAL_POSITION""",
    "views": """SELECT TABLE_SCHEMA AS db, TABLE_NAME AS name, VIEW_DEFINITION AS body
        FROM information_schema.VIEWS WHERE TABLE_SCHEMA IN %s""",
    "routines": """SELECT ROUTINE_SCHEMA AS db, ROUTINE_NAME AS name, ROUTINE_TYPE AS type, DTD_IDENTIFIER AS result,
        ROUTINE_DEFINITION AS body, SQL_MODE AS mode FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA IN %s""",
    "parameters": """SELECT SPECIFIC_SCHEMA AS db, SPECIFIC_NAME AS name, ROUTINE_TYPE AS type,
        PARAMETER_MODE AS direction, PARAMETER_NAME AS parameter, DATA_TYPE AS data_type
        FROM information_schema.PARAMETERS WHERE SPECIFIC_SCHEMA IN %s AND ORDINAL_POSITION > 0
        ORDER BY ORDINAL_POSITION""",
    "triggers": """SELECT TRIGGER_SCHEMA AS db, TRIGGER_NAME AS name, ACTION_TIMING AS timing, SQL_MODE AS mode,
        EVENT_MANIPULATION AS action, EVENT_OBJECT_TABLE AS target, ACTION_STATEMENT AS body
        FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA IN %s""",
    "events": """SELECT EVENT_SCHEMA AS db, EVENT_NAME AS name, EVENT_DEFINITION AS body, SQL_MODE AS mode
        FROM information_schema.EVENTS WHERE EVENT_SCHEMA IN %s""",
}
# information_schema takes the backslashes out of a routine's strings. MySQL 8 has no such table as this.
_EXACT_ROUTINES = """SELECT db, name, type, "returns" AS result, sql_mode AS mode,
    IF(character_set_client LIKE 'utf8%%', body, body_utf8) AS body FROM mysql.proc WHERE db IN %s"""
_DATABASES = """SELECT SCHEMA_NAME AS db, EXISTS (SELECT 1 FROM information_schema.COLUMNS
    WHERE TABLE_SCHEMA = 'mysql' AND TABLE_NAME = 'proc' AND COLUMN_NAME = 'body' AND PRIVILEGES LIKE '%select%'
    ) AS exact FROM information_schema.SCHEMATA"""
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|`[^`]*`|/\*.*?\*/|(?:--\s|#)[^\n]*|"((?:[^"]|"")*)\"""", re.DOTALL)


def read_mysql(query: Query, choices: Choices) -> Rows:
    found = query(_DATABASES)
    databases = [row for row in found if row["db"].lower() not in _OWN_DATABASES and choices.selects(row["db"])]
    names = [row["db"] for row in databases] or [""]
    queries = _QUERIES | ({"routines": _EXACT_ROUTINES} if found[0]["exact"] else {})
    rows = {key: query(sql, names) for key, sql in queries.items()}
    return {**rows, "databases": databases, "grants": query("SHOW GRANTS")}


def mysql_inventory(rows: Rows, choices: Choices) -> Inventory:
    grants = Grants(line for row in rows["grants"] for line in row.values())
    inventory = Inventory("mysql", choices.selects, grants.would_show)
    columns = defaultdict(list)
    for row in rows["columns"]:
        columns[row["db"], row["name"]].append(row)
    bodies = {(row["db"], row["name"]): row["body"] for row in rows["views"]}
    taken = set()
    for row in sorted(rows["tables"], key=lambda row: (row["db"], row["name"]), reverse=True):
        name, key = _name(row), (row["db"], row["name"])
        if name in taken:
            inventory.warnings.append(f"{join_name(key)} is left out, as another table's name differs only in case")
            continue
        taken.add(name)
        dataset = _dataset(row, columns[key], choices.namespace, grants.would_show(TABLE, name))
        inventory.datasets.append(dataset)
        if dataset.storage_type == VIEW:
            text = bodies.get(key) and create_view(name, dataset, bodies[key], "`")
            inventory.code.append(Code(VIEW, name, Sql(text, dialect="mysql", default_db=name[0]) if text else None))
    inventory.code += _routines(rows)
    for kind in (TABLE, "procedure", "trigger", "event"):
        if hidden := [row["db"] for row in rows["databases"] if not grants.would_show(kind, (row["db"], ""))]:
            inventory.warnings.append(f"the login may not see all {kind}s of {', '.join(sorted(hidden))}")
    return inventory


def _name(row: Row) -> Name:
    return row["db"].lower(), row["name"].lower()


def _dataset(row: Row, columns: list[Row], namespace: str, all_shown: bool) -> Dataset:
    # An invisible column is in no `*` and takes no position in an INSERT.
    invisible = [column["field"].lower() for column in columns if "INVISIBLE" in (column["extra"] or "")]
    fields = []
    for column in (column for column in columns if column["field"].lower() not in invisible):
        given = not re.search(r"\b(VIRTUAL|STORED|PERSISTENT)\b", column["extra"] or "")
        described = {"data_type": column["type"], "business_meaning": column["comment"] or None}
        fields.append(Field(name=column["field"].lower(), **described, insertable=given, stored=given))
    is_view = row["type"] == "VIEW"
    further = {"engine": (row["engine"] or "").lower(), "created_at": utc(row["created"]), "invisible": invisible}
    return Dataset(
        namespace=namespace,
        name=join_name(_name(row)),
        fields=fields,
        complete=all_shown and bool(fields),
        system="mysql",
        storage_type=VIEW if is_view else TABLE,
        description=None if is_view else row["comment"] or None,
        ext_properties={key: value for key, value in further.items() if value},
    )


def _routines(rows: Rows) -> Iterator[Code]:
    parameters = defaultdict(list)
    for row in rows["parameters"]:
        direction = f"{row['direction']} " if row["type"] == "PROCEDURE" else ""
        parameter = f"{direction}{quoted([row['parameter']], '`')} {row['data_type']}"
        parameters[row["type"], _name(row)].append(parameter)
    for row in rows["routines"]:
        kind = "function" if row["type"] == "FUNCTION" else "procedure"
        result = f" RETURNS {row['result'].partition(' ')[0]}" if row["result"] else ""
        yield _code(kind, row, f"({', '.join(parameters[row['type'], _name(row)])}){result}")
    for row in rows["triggers"]:
        yield _code("trigger", row, f"{row['timing']} {row['action']} ON {quoted([row['target']], '`')} FOR EACH ROW")
    for row in rows["events"]:
        yield _code("event", row, "ON SCHEDULE EVERY 1 DAY DO")  # the schedule has no part in the lineage


def _code(kind: str, row: Row, header: str) -> Code:
    name, body = _name(row), row["body"]
    if not body:
        return Code(kind, name, None)
    if "ANSI_QUOTES" in (row["mode"] or ""):
        body = _QUOTED.sub(lambda found: quoted([found[1].replace('""', '"')], "`") if found[1] else found[0], body)
    text = f"CREATE {kind.upper()} {quoted(name, '`')} {header} {body}"
    return Code(kind, name, Sql(text, dialect="mysql", default_db=name[0]))
