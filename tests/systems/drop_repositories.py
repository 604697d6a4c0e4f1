"""Seeded repositories of PostgreSQL scripts, and ways to hide or damage a script's file."""

import json
import random
from typing import NamedTuple
from xml.sax.saxutils import escape

SCHEMAS = ("raw", "dw", "mart")
TABLES = ("orders", "customers", "payment_log", "items", "user_visits", "订单明细", '"StockMoves"', "accounts", "data")
COLUMNS = (
    *("id", "name", "status", "dt", "amount", "price", "quantity", "phone", "email", "city_code", "created_at"),
    *("updated_at", "customer_id", "order_id", "score", "region", "channel", "tax_rate", "金额", "手机号"),
    *('"UnitCost"', '"Ship Date"', "discount", "weight", "is_deleted", "batch_no", "currency", "remark"),
)

# {t} is written, and {s} and {u} are read. {t1} is a column of {t}, and {k} one that {s} and {u} both have.
# All columns are integers. `whole` lists the tables that a form uses without naming their columns.
FORMS = [
    ("INSERT INTO {t} ({t1}, {t2}) SELECT {s1}, {s2} + 1 FROM {s} WHERE {s3} > 0", ""),
    ("INSERT INTO {t} ({t1}) SELECT sum(a.{s1}) FROM {s} a JOIN {u} b ON a.{s2} = b.{u1} GROUP BY b.{u2}", ""),
    ("INSERT INTO {t} ({t1}, {t2}) VALUES (1, 2)", ""),
    ("INSERT INTO {t} VALUES ({t_values})", "t"),
    ("INSERT INTO {t} SELECT {s1}, {t_rest} FROM {s}", "t"),
    ("INSERT INTO {t} ({t1}) SELECT {s1} FROM {s} UNION ALL SELECT {u1} FROM {u} ORDER BY 1", ""),
    ("INSERT INTO {t} ({t1}) SELECT {s1} FROM {s} ON CONFLICT DO NOTHING RETURNING {t2}", ""),
    ("WITH c AS (SELECT {s1} AS x, {s2} AS unused FROM {s})\nINSERT INTO {t} ({t1}) SELECT x FROM c", ""),
    ("WITH gone AS (DELETE FROM {s} WHERE {s1} < 0 RETURNING {s2}) INSERT INTO {t} ({t1}) SELECT * FROM gone", ""),
    ("UPDATE {t} SET {t1} = 0", ""),
    ("UPDATE {t} x SET {t1} = y.{s1} FROM {s} y WHERE x.{t2} = y.{s2}", ""),
    ("UPDATE {t} x SET ({t1}, {t2}) = (SELECT max(y.{s1}), 1 FROM {s} y WHERE y.{s2} = x.{t3})", ""),
    ("DELETE FROM {t} x USING {s} y WHERE x.{t1} = y.{s1}", ""),
    ("DELETE FROM {t} WHERE {t1} = 7;\nINSERT INTO {t} ({t1}, {t2}) SELECT 7, {s1} FROM {s}", ""),
    (
        "MERGE INTO {t} x USING {s} y ON x.{t1} = y.{s1}\nWHEN MATCHED THEN UPDATE SET {t2} = y.{s2}\n"
        "WHEN NOT MATCHED THEN INSERT ({t1}, {t3}) VALUES (y.{s1}, 0)",
        "",
    ),
    ("CREATE TABLE mart.made_{n} AS SELECT * FROM {s}", "s"),
    ("CREATE TABLE mart.made_{n} AS SELECT {s1}, rank() OVER (PARTITION BY {s2} ORDER BY {s3}) AS r FROM {s}", ""),
    ("CREATE VIEW mart.view_{n} AS SELECT a.{s1} FROM {s} a WHERE EXISTS (SELECT 1 FROM {u} b WHERE b.{u1} = 1)", ""),
    ("CREATE TEMP TABLE work AS SELECT {s1} AS x, {s2} AS y FROM {s};\nINSERT INTO {t} ({t1}) SELECT x FROM work", ""),
    ("SELECT count(*) FROM {s} a JOIN {u} b USING ({k})", ""),
    ("SELECT {s1} FROM {s} GROUP BY {s1} HAVING min({s2}) > 0", ""),
    ("SELECT a.{s1}, z.v FROM {s} a, LATERAL (SELECT b.{u1} AS v FROM {u} b LIMIT 1) z", ""),
    ("SELECT DISTINCT ON ({s1}) {s2} FROM {s} ORDER BY {s1}, {s3}", ""),
    ("SELECT sum({s1}) FILTER (WHERE {s2} > 0) INTO mart.made_{n} FROM {s}", ""),
    ("SET search_path TO {s_schema};\nSELECT {s1} FROM {s_bare}", ""),
    ("DO $$ DECLARE v int; BEGIN\nSELECT max({s1}) INTO v FROM {s};\nUPDATE {t} SET {t1} = v;\nEND $$", ""),
    ("DO $$ BEGIN EXECUTE 'UPDATE {t} SET {t1} = ' || (SELECT count(*) FROM {s} WHERE {s1} > 0); END $$", ""),
    (
        "CREATE FUNCTION mart.f_{n}() RETURNS bigint LANGUAGE sql AS $$ SELECT sum({s1}) FROM {s} $$;\n"
        "SELECT mart.f_{n}()",
        "",
    ),
    ("SELECT query_to_xml('SELECT {s1} FROM {s}', true, false, '')", ""),
    ("CREATE INDEX ON {t} ({t1}) WHERE {t2} > 0", ""),
    ("ALTER TABLE {t} ADD CONSTRAINT check_{n} CHECK ({t1} > 0)", ""),
    ("ALTER TABLE {t} ALTER COLUMN {t1} SET DEFAULT 0", ""),
    ("GRANT SELECT ({s1}) ON {s} TO PUBLIC", ""),
    ("CREATE POLICY policy_{n} ON {t} USING ({t1} = 1)", ""),
    ("ANALYZE {s} ({s1})", ""),
]


class Script(NamedTuple):
    name: str
    sql: str
    whole: set
    """The tables that it uses with all their columns."""


class Repository(NamedTuple):
    tables: dict
    scripts: list

    @property
    def ddl(self):
        schemas = [f"CREATE SCHEMA {schema};" for schema in SCHEMAS]
        tables = [f"CREATE TABLE {name} ({' int, '.join(columns)} int);" for name, columns in self.tables.items()]
        return "\n".join(schemas + tables)


def generate(seed, tables=12, scripts=24):
    """Tables share the names of their columns, and some have one name in two schemas."""
    chance = random.Random(seed)
    names = chance.sample([f"{schema}.{table}" for schema in SCHEMAS for table in TABLES], tables)
    columns = {name: ["id", *chance.sample(COLUMNS[1:], chance.randint(7, 13))] for name in names}
    return Repository(columns, [_script(number, columns, chance) for number in range(scripts)])


def _script(number, tables, chance):
    form, whole = chance.choice(FORMS)
    roles = dict(zip("tsu", chance.sample(sorted(tables), 3), strict=True))
    slots = {"n": number, "k": chance.choice([name for name in tables[roles["s"]] if name in tables[roles["u"]]])}
    for role, table in roles.items():
        slots |= {f"{role}{n}": column for n, column in enumerate(chance.sample(tables[table], 3), 1)}
    width = len(tables[roles["t"]])
    slots |= {"t_values": ", ".join("1" * width), "t_rest": ", ".join("1" * (width - 1))}
    slots["s_schema"], slots["s_bare"] = roles["s"].split(".")
    sql = form.format(**roles, **slots) + ";\n"
    if '"' not in sql and chance.random() < 0.3:
        sql = sql.upper()
    return Script(f"job_{number}", sql, {roles[role] for role in whole})


def _java(sql):
    lines = " +\n        ".join(json.dumps(line + " ", ensure_ascii=False) for line in sql.splitlines())
    return f"public class Job {{\n  private int id;\n  void run() {{\n    db.execute({lines});\n  }}\n}}\n"


WRAPPERS = {
    ".java": _java,
    ".dtsx": lambda sql: f'<Task Name="load" Source="{escape(sql, {chr(34): "&quot;", chr(10): "&#xA;"})}" />\n',
    ".ktr": lambda sql: f"<step><name>load</name><type>ExecSQL</type><sql><![CDATA[{sql}]]></sql></step>\n",
    ".flow": lambda sql: json.dumps({"id": 7, "name": "nightly", "status": "on", "steps": [{"query": sql}]}),
    ".pipeline": lambda sql: "id: 7\nname: nightly\nrun: |\n" + "".join(f"  {line}\n" for line in sql.splitlines()),
    ".rb": lambda sql: f"require 'etl'\nEtl.run(<<~QUERY)\n{sql}QUERY\n",
    ".txt": lambda sql: f"@job nightly\n@begin\n{sql}@end\n",
}


def hidden(script, chance):
    """Return the path and content of a file that holds the script in a format which no reader knows."""
    suffix = chance.choice(sorted(WRAPPERS))
    return script.name + suffix, WRAPPERS[suffix](script.sql).encode()


def damaged(script, chance):
    """Return the path and content of the script's file after an accident. Its names are all still there."""
    words = script.sql.encode().split(b" ")
    place = chance.randrange(len(words))
    junk = chance.choice([b"\xe9", b"\x00", b"'", b'"', b"(", b")", b"/*", b";", b"@@!", "，".encode(), None, None])
    if junk:
        words.insert(place, junk)
    else:  # A keyword is mistyped.
        keywords = [n for n, word in enumerate(words) if word in (b"SELECT", b"FROM", b"INTO", b"SET", b"ON", b"TABLE")]
        place = chance.choice(keywords or [0])
        words[place] = words[place][::-1]
    return f"{script.name}.sql", "-- 每天同步一次\n".encode() + b" ".join(words)
