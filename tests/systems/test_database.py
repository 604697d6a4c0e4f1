"""`lineage collect database`, on a real PostgreSQL and a real MariaDB."""

import secrets
import time
from dataclasses import replace

import pytest

from lineage_catalog.catalog.errors import UnknownNameError, UnreachableError
from lineage_catalog.ingest.collectors.database.address import parse_address
from lineage_catalog.ingest.collectors.database.connection import read
from lineage_catalog.ingest.collectors.database.inventory import Choices
from lineage_catalog.ingest.collectors.database.mysql import read_mysql
from lineage_catalog.ingest.collectors.database.postgres import read_postgres
from lineage_catalog.ingest.collectors.reaching import Patience
from tests.api.running import lineage, lineage_json, serving
from tests.ingestion.repository import gap_codes, names, whole_graph
from tests.systems.processes import HOST, eventually

IN_POSTGRES = """
CREATE SCHEMA dw;
CREATE TABLE orders (id int, gone int, amount numeric(9,2), "Note" text,
  tax numeric GENERATED ALWAYS AS (amount) STORED);
ALTER TABLE orders DROP gone;
COMMENT ON TABLE orders IS 'One row an order'; COMMENT ON COLUMN orders.amount IS '金额';
CREATE TABLE dw.totals (id int, total numeric); CREATE TABLE dw.audit (seen text);
CREATE VIEW dw.big (k, twice) AS SELECT id, amount * 2 FROM orders WHERE "Note" <> '';
CREATE MATERIALIZED VIEW dw.bigger AS SELECT * FROM dw.big;
CREATE PROCEDURE dw.fill(least_id int) LANGUAGE plpgsql SET search_path = dw, public AS $$ BEGIN
  INSERT INTO totals SELECT id, amount FROM orders WHERE id > least_id; END $$;
CREATE PROCEDURE dw.never_run() LANGUAGE plpgsql AS $$ BEGIN
  ALTER TABLE orders RENAME amount TO price; CREATE TABLE dw.later (x int); END $$;
CREATE FUNCTION dw.log() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO dw.audit VALUES (NEW."Note"); RETURN NEW; END $$;
CREATE TRIGGER logged AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION dw.log();
"""
IN_MARIADB = """
CREATE TABLE Orders (id INT, hush INT INVISIBLE, Amount DECIMAL(9,2) COMMENT '金额', note TEXT)
  COMMENT 'One row an order';
CREATE TABLE totals (id INT, total DECIMAL(9,2)); CREATE TABLE audit (seen TEXT, at TEXT, quoted TEXT);
CREATE VIEW big (k, twice) AS SELECT id, amount * 2 FROM Orders WHERE note <> 'it''s';
CREATE PROCEDURE fill(IN least_id INT) BEGIN
  DECLARE x TEXT DEFAULT 'it''s'; DECLARE y TEXT DEFAULT 'a\\\\';
  INSERT INTO totals SELECT id, amount FROM Orders WHERE id > least_id; END;
CREATE FUNCTION top() RETURNS VARCHAR(9) READS SQL DATA RETURN (SELECT MAX(note) FROM Orders);
CREATE TRIGGER logged AFTER INSERT ON Orders FOR EACH ROW INSERT INTO audit (seen) VALUES (NEW.note);
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DISABLE DO INSERT INTO audit (at) SELECT note FROM Orders;
SET sql_mode = 'ANSI_QUOTES'; CREATE PROCEDURE ansi() INSERT INTO audit (quoted) SELECT "note" FROM "Orders";
"""


def new_database(server, sql):
    name = f"d{secrets.token_hex(4)}"
    server.execute(f"CREATE DATABASE {name}")
    run(server, name, sql)
    return name


def run(server, database, sql):
    with server.connect(database) as connection, connection.cursor() as cursor:
        cursor.execute(sql)
        while cursor.nextset():  # MariaDB reports a later statement's error only when it is asked
            pass


def collect(url, *options):
    return lineage_json("collect", "database", url, *options)


def fed_by(catalog, column):
    return {name.split(".", 1)[1] for name in names(catalog.downstream(column))}


def test_postgres(postgres, catalog, cypher):
    db = new_database(postgres, IN_POSTGRES)
    postgres.execute(f"CREATE ROLE {db} LOGIN PASSWORD 'no-rights-at-all'")
    url = replace(postgres, user=db, password="no-rights-at-all").url(db)
    done = collect(url, "--long-names")
    assert (done["tables"], done["views"], done["routines"], done["problems"]) == (3, 2, 3, [])
    orders = catalog.show(f"{db}.public.orders")
    assert (orders.system, orders.owner, orders.description) == ("postgres", "tester", "One row an order")
    assert [field.name for field in orders.fields] == ["id", "amount", "Note", "tax"]
    assert (orders.fields[1].data_type, orders.fields[1].business_meaning) == ("numeric(9,2)", "金额")
    assert fed_by(catalog, "orders.amount") == {"dw.big.twice", "dw.bigger.twice", "dw.totals.total"}
    assert fed_by(catalog, "orders.Note") == {"dw.audit.seen"}
    assert "no-rights-at-all" not in str(whole_graph(cypher))
    again = collect(f"jdbc:postgresql://{HOST}:{postgres.port}/{db}?user={db}&password=no-rights-at-all")
    assert (again["source"], again["opened"], again["closed"]) == (done["source"], 0, 0)

    postgres.execute("ALTER TABLE orders RENAME TO sales; ALTER TABLE sales RENAME amount TO net", db)
    assert collect(url)["renamed"] == 2
    assert catalog.show("sales.net").id == orders.fields[1].id
    postgres.execute("ALTER TABLE sales RENAME TO orders", db)
    assert collect(url)["renamed"] == 1
    assert catalog.show("orders.net").id == orders.fields[1].id

    postgres.execute("DROP MATERIALIZED VIEW dw.bigger", db)
    assert collect(url, "--exclude", "dw")["closed"] == 0
    assert "dw.bigger.twice" in fed_by(catalog, "orders.net")
    collect(url)
    assert fed_by(catalog, "orders.net") == {"dw.big.twice"}


def test_mariadb(mariadb, catalog):
    db = new_database(mariadb, IN_MARIADB)
    done = collect(mariadb.url(db))
    assert (done["tables"], done["views"], done["routines"], done["warnings"], done["problems"]) == (3, 1, 5, [], [])
    orders = catalog.show(f"{db}.orders")
    assert (orders.system, orders.description) == ("mysql", "One row an order")
    assert [(f.name, f.business_meaning) for f in orders.fields] == [("id", None), ("amount", "金额"), ("note", None)]
    assert fed_by(catalog, "orders.amount") == {"big.twice", "totals.total"}
    assert fed_by(catalog, "orders.note") == {"audit.seen", "audit.at", "audit.quoted"}
    again = collect(mariadb.url(db).replace("mysql:", "mariadb:"))
    assert (again["source"], again["opened"], again["closed"]) == (done["source"], 0, 0)


def test_what_a_login_cannot_see_is_not_gone(mariadb, catalog, monkeypatch):
    db = new_database(mariadb, IN_MARIADB)
    collect(mariadb.url(db))
    mariadb.execute(f"GRANT SELECT (id) ON {db}.Orders TO {db}@'{HOST}' IDENTIFIED BY 'p@/#é'")
    monkeypatch.setenv("LINEAGE_DB_PASSWORD", "p@/#é")
    url = f"mysql://{db}@{HOST}:{mariadb.port}/{db}"
    done = collect(url)
    assert "4 of the known tables" in done["warnings"][-1]
    assert [field.name for field in catalog.show("orders").fields] == ["id", "amount", "note"]
    assert fed_by(catalog, "orders.amount") == {"big.twice", "totals.total"}
    assert "stale" in gap_codes(catalog.downstream("orders.amount"))

    # Now a missing table is evidence, while the texts of views and routines are still hidden.
    mariadb.execute(f"CREATE TABLE {db}.spare (x INT)")
    mariadb.execute(f"GRANT SELECT ON {db}.* TO {db}@'{HOST}'")
    collect(url)
    assert catalog.show("spare").system == "mysql"
    mariadb.execute(f"DROP TABLE {db}.spare")
    collect(url)
    with pytest.raises(UnknownNameError):
        catalog.show("spare")
    assert fed_by(catalog, "orders.amount") == {"big.twice", "totals.total"}
    collect(mariadb.url(db))
    assert not gap_codes(catalog.downstream("orders.amount"))


def test_an_empty_reply_or_a_refused_login_closes_nothing(postgres, catalog):
    db = new_database(postgres, "CREATE TABLE t (x int); CREATE VIEW v AS SELECT x FROM t")
    collect(postgres.url(db), "--long-names")
    refused = lineage("collect", "database", replace(postgres, password="not-this-one").url(db))
    assert refused.exit_code == 1 and "authentication failed" in refused.stderr
    assert "not-this-one" not in refused.stderr
    assert gap_codes(catalog.downstream("t.x")) == {"unreachable"}
    postgres.execute("DROP TABLE t CASCADE", db)
    empty = lineage("collect", "database", postgres.url(db))
    assert empty.exit_code == 1 and "--close-missing" in empty.stderr
    assert fed_by(catalog, "t.x") == {"public.v.x"}
    assert collect(postgres.url(db), "--close-missing")["closed"]
    assert not catalog.datasets().items


def test_a_new_table_under_an_old_name_does_not_undo_its_rename(postgres, catalog):
    db = new_database(postgres, "CREATE TABLE a (x int)")
    collect(postgres.url(db))
    first = catalog.show("public.a").id
    for change in "ALTER TABLE a RENAME TO b", "DROP TABLE b; CREATE TABLE a (y int)":
        postgres.execute(change, db)
        collect(postgres.url(db))
    assert catalog.show("public.a").id != first


def test_postgres_tables_are_named_as_other_sources_name_them(postgres, catalog, repo):
    first, second, third = (new_database(postgres, f"CREATE TABLE {name} (x int)") for name in "ttu")
    repo.ingest({"u.sql": f"CREATE VIEW d.v AS SELECT x FROM {third}.public.u"}, dialect="postgres")
    for db in first, second, third, first:
        collect(postgres.url(db))
    assert {d.name for d in catalog.datasets().items} == {"public.t", f"{second}.public.t", f"{third}.public.u", "d.v"}


def test_collected_schemas_expand_stars_and_positions(postgres, catalog, repository):
    db = new_database(postgres, "CREATE TABLE a (x int, y int); CREATE TABLE b (p int, q int)")
    postgres.execute("COMMENT ON COLUMN a.y IS 'hush-hush'", db)
    collect(postgres.url(db))
    sql = "INSERT INTO b SELECT * FROM a"
    repository("repo", dialect="postgres").ingest({"load.sql": sql})
    assert names(catalog.downstream("public.a.y")) == {"public.b.q"}

    with serving() as client:
        eventually(lambda: client.get("/health").is_success, "the server")

        def pairs(**more):
            reply = client.post("/api/lineage/script", json={"sql": sql, "dialect": "postgres", **more})
            assert "hush-hush" not in reply.text and "lineage-schemas" not in reply.headers
            columns = reply.json()["data"]["columnLineages"]
            return [(one["sourceColumns"][0]["columnName"], one["outputColumn"]) for one in columns]

        assert pairs() == pairs(defaultDb="public") == [("x", "p"), ("y", "q")]
        assert pairs(schema="CREATE TABLE a (m int, n int)") == [("m", "p"), ("n", "q")]
        assert pairs(namespace="other") == [("*", "*")]


@pytest.mark.parametrize(("system", "reader", "queries"), [("postgres", read_postgres, 8), ("mariadb", read_mysql, 9)])
def test_reading_is_a_fixed_number_of_queries_on_a_read_only_snapshot(request, system, reader, queries):
    server = request.getfixturevalue(system)
    db = new_database(server, "".join(f"CREATE TABLE t{n} (x int); CREATE VIEW v{n} AS SELECT 1 a;" for n in range(9)))
    address, asked = parse_address(server.url(db)), []

    def work(query):
        reader(lambda *given: asked.append(given) or query(*given), Choices())
        table = f"{'public' if system == 'postgres' else db}.t1"
        server.execute("INSERT INTO t1 VALUES (1)", db)
        assert not query(f"SELECT * FROM {table}")
        query(f"INSERT INTO {table} VALUES (2)")

    with pytest.raises(UnreachableError, match=r"(?i)read.only transaction"):
        read(address, Patience(), work)
    assert len(asked) == queries

    began = time.monotonic()
    sleep = "SELECT pg_sleep(20)" if system == "postgres" else "SELECT SLEEP(20)"
    with pytest.raises(UnreachableError, match=r"timeout|timed out"):
        read(address, Patience(0.3, 0), lambda query: query(sleep))
    assert time.monotonic() - began < 10
