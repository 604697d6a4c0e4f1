"""Sensitivity crosses guesses, and outlasts the lineage that brought it."""

import pytest

from lineage_catalog.catalog.errors import InvalidInputError, RefusedError
from lineage_catalog.catalog.times import now
from lineage_catalog.ingest import ingest_events
from tests.api.running import lineage, lineage_json
from tests.runs.events import event, table

pytestmark = pytest.mark.slow

DDL = "".join(f"CREATE TABLE d.{name} (phone TEXT, city TEXT);" for name in "abcd")
APPROVAL = {"reason": "emptied", "approver": "ann"}
JOIN = "INSERT INTO d.b SELECT {}, city FROM s.users u JOIN s.shops s ON u.id = s.owner"


def load(target, source):
    return f"INSERT INTO d.{target} SELECT phone, city FROM d.{source}"


@pytest.fixture
def marks(catalog):
    """Gives how each sensitive column has its level, and checks that both directions of the search agree."""

    def found(**options):
        listed = catalog.fields(tags=["sensitivity=sensitive"], **options).items
        assert listed == [field for field in catalog.fields(**options).items if field.tags]
        tags = {field.qualified_name: field.tags[0] for field in listed}
        return {name: f"{'possible ' * tag.possible}{tag.retained_in or ''}".strip() for name, tag in tags.items()}

    return found


@pytest.fixture
def chain(repo, catalog):
    """A phone number goes from d.a through d.b to d.c."""
    repo.ingest({"ddl.sql": DDL, "b.sql": load("b", "a"), "c.sql": load("c", "b")}, "2025-01-01")
    catalog.tag("d.a.phone", "sensitivity", "sensitive")
    return repo


def test_it_stays_until_it_is_cleared(chain, catalog, marks):
    chain.ingest({"b.sql": None}, "2025-02-01")  # a time before the tag's
    retained = {"d.a.phone": "", "d.b.phone": "d.b.phone", "d.c.phone": "d.b.phone"}
    assert marks() == retained
    assert "retained in d.b.phone since its lineage ended on 2025-02-01" in lineage("show", "d.c.phone").stdout
    for name, cause in ("d.c.phone", "still filled from d.b.phone"), ("d.b.city", "retains no"), ("d.a", "retains no"):
        with pytest.raises(RefusedError, match=cause):
            catalog.clear_sensitivity(name, **APPROVAL)
    for approval in {"reason": "emptied"}, {"reason": " ", "approver": "ann"}:
        with pytest.raises(InvalidInputError, match="a reason and an approver"):
            catalog.clear_sensitivity("d.b.phone", **approval)

    before = now()
    record = lineage_json("tags", "clear", "d.b.phone", "--reason", "emptied", "--approver", "ann")
    said = [(one["what"], one["value"], one["reason"], one["approver"]) for one in record["changes"]]
    assert (record["tags"], said) == ([], [("sensitivity_cleared", "sensitive", "emptied", "ann")])
    assert (marks(), marks(as_of=before)) == ({"d.a.phone": ""}, retained)

    chain.ingest({"b.sql": load("b", "a")}, "2025-03-01")
    assert marks() == dict.fromkeys(retained, "")
    chain.ingest({"b.sql": None}, "2025-04-01")
    assert marks() == retained
    catalog.untag("d.a.phone", "sensitivity")
    assert marks() == {}


def test_each_copy_that_was_left_behind_is_cleared_by_itself(chain, catalog, marks):
    chain.ingest({"b.sql": None, "c.sql": None, "d.sql": load("d", "b")})
    catalog.clear_sensitivity("d.b", **APPROVAL)
    chain.ingest({"d.sql": None})
    assert marks() == {"d.a.phone": "", "d.c.phone": "d.c.phone"}
    catalog.clear_sensitivity("d.c.phone", **APPROVAL)
    assert marks() == {"d.a.phone": ""}


def test_lineage_that_ended_before_the_values_came_brought_none(repo, catalog, marks):
    repo.ingest({"ddl.sql": DDL, "c.sql": load("c", "b")})
    repo.ingest({"c.sql": None, "b.sql": load("b", "a")})
    catalog.tag("d.a.phone", "sensitivity", "sensitive")
    assert marks() == {"d.a.phone": "", "d.b.phone": ""}


def test_it_outlasts_the_tagged_table_and_those_between(repo, catalog, marks):
    repo.ingest(
        {"ddl.sql": "CREATE TABLE d.c (phone TEXT, city TEXT)", "b.sql": load("b", "a"), "c.sql": load("c", "b")}
    )
    catalog.tag("d.a", "sensitivity", "sensitive")
    repo.ingest({"b.sql": None, "c.sql": None})
    assert marks() == {"d.c.phone": "d.c.phone", "d.c.city": "d.c.city"}
    assert [field.tags for field in catalog.clear_sensitivity("d.c", **APPROVAL).fields] == [[], []]


def test_it_outlasts_a_script_that_used_an_old_name(chain, repository, catalog, marks):
    other = repository("other")
    other.ingest({"d.sql": load("d", "a")})
    chain.ingest({"b.sql": None, "c.sql": None, "migrations/V1.sql": "ALTER TABLE d.a RENAME COLUMN phone TO tel"})
    other.ingest({"d.sql": None, "c.sql": "CREATE TABLE d.e (x TEXT); INSERT INTO d.e SELECT phone FROM d.a"})
    other.ingest({"c.sql": "CREATE TABLE d.e (x TEXT)"})
    assert marks()["d.e.x"] == "d.e.x"


@pytest.mark.parametrize("of_format_1", [False, True])
def test_it_crosses_an_unqualified_name_as_possible(repo, catalog, cypher, marks, of_format_1):
    repo.ingest({"ddl.sql": DDL, "b.sql": JOIN.format("phone"), "c.sql": load("c", "b")})
    if of_format_1:
        cypher("MATCH (g:Gap) REMOVE g.candidate_ids")
    catalog.tag("s.users.phone", "sensitivity", "sensitive")
    assert marks() == {"s.users.phone": "", "d.b.phone": "possible", "d.c.phone": "possible"}
    repo.ingest({"b.sql": None})
    assert marks() == dict.fromkeys(("d.b.phone", "d.c.phone"), "possible d.b.phone")


@pytest.mark.parametrize(("meant", "left"), [("s.phone", {}), ("u.phone", {"s.users.phone": "", "d.b.phone": ""})])
def test_a_guess_that_is_settled_leaves_nothing_behind(repo, catalog, marks, meant, left):
    repo.ingest({"ddl.sql": DDL, "b.sql": JOIN.format("phone")})
    catalog.tag("s.users.phone", "sensitivity", "sensitive")
    repo.ingest({"b.sql": JOIN.format(meant)})
    assert marks() == left


def test_it_crosses_inferred_and_stale_edges_and_copies_of_whole_tables(chain, catalog, marks):
    star = "CREATE TABLE e.all AS SELECT * FROM e.raw; SELECT phone FROM e.all"
    chain.ingest({"b.sql": load("b", "a") + " WHERE ((", "star.sql": star})
    catalog.tag("e.raw.phone", "sensitivity", "sensitive")
    catalog.link("d.c", "d.d", process="sync")
    assert catalog.downstream("d.a.phone").edges[0].stale
    sure = dict.fromkeys(("d.a.phone", "d.b.phone", "d.c.phone", "e.raw.phone"), "")
    assert marks() == sure | {"e.all.phone": "possible", "d.d.phone": "possible"}


@pytest.mark.parametrize("day", [3, 2], ids=["later", "at the same time"])
def test_an_event_does_not_end_it(chain, catalog, marks, day):
    def run(name, day, source):
        return event(name, day, inputs=["d.a"], outputs=[table("d.d", columns={"phone": source})])

    ingest_events(catalog, [run("first", 2, "d.a.phone")])
    ingest_events(catalog, [run("second", day, "d.a.city")])
    assert [node.name for node in catalog.upstream("d.d.phone").nodes] == ["d.d.phone", "d.a.city"]
    assert marks()["d.d.phone"] == "d.d.phone"
