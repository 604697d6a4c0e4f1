"""The drop test: PostgreSQL itself says which scripts fail without a column, and `impact` must name every one.

`DROP_TEST_SEEDS=100-120 pytest -s tests/systems/test_drop.py` runs other repositories, and prints the figures.
"""

import os
import random
from collections import Counter, defaultdict

import psycopg
import pytest

from tests.systems.drop_repositories import damaged, generate, hidden

FIRST, LAST = map(int, os.environ.get("DROP_TEST_SEEDS", "1-3").split("-"))
SHARE_DISGUISED = 0.4


def fails(connection, sql):
    try:
        with connection.transaction(force_rollback=True):
            connection.execute(sql)
    except psycopg.errors.ProgrammingError:
        return True
    return False


def failures(server, repository):
    """Return the scripts that fail when each column is dropped, by table and column."""
    found = {}
    with server.connect() as connection, connection.transaction(force_rollback=True):
        connection.execute(repository.ddl)
        assert [script.sql for script in repository.scripts if fails(connection, script.sql)] == []
        for table, columns in repository.tables.items():
            for column in columns:
                with connection.transaction(force_rollback=True):
                    connection.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
                    found[table, column] = {one.name for one in repository.scripts if fails(connection, one.sql)}
    return found


@pytest.fixture(scope="module")
def cases(postgres):
    repositories = {seed: generate(seed) for seed in range(FIRST, LAST + 1)}
    return [(seed, repository, failures(postgres, repository)) for seed, repository in repositories.items()]


def files_of(repository, disguise, chance):
    files = {"schema.sql": repository.ddl.encode(), "README.md": repository.ddl.encode()}
    for script in repository.scripts:
        disguised = disguise and chance.random() < SHARE_DISGUISED
        path, content = disguise(script, chance) if disguised else (f"{script.name}.sql", script.sql.encode())
        files[path] = content
    return files


def named_by(answer):
    paths = [one.process for one in (*answer.readers, *answer.writers, *answer.gaps)]
    return {path.partition(".")[0] for path in (*paths, *(mention.path for mention in answer.mentions))}


@pytest.mark.parametrize("disguise", [None, hidden, damaged], ids=["plain", "hidden", "damaged"])
def test_impact_names_every_script_that_fails(cases, repository, catalog, disguise):
    missed, needless, counts = defaultdict(list), defaultdict(list), Counter()
    for seed, generated, failing in cases:
        files = files_of(generated, disguise, random.Random(seed))
        source = repository(f"seed-{seed}", dialect="postgres").ingest(files).source
        texts = {path.partition(".")[0]: content.decode(errors="replace") for path, content in files.items()}
        whole = {table for script in generated.scripts for table in script.whole}
        for (table, column), scripts in failing.items():
            name = f"{table}.{column}".replace('"', "")
            answer = catalog.impact(name)
            for script in scripts - named_by(answer):
                missed[f"{seed}: {texts[script]}"].append(name)
            counts.update(failures=len(scripts), columns=1)
            if not scripts and table not in whole:
                counts.update(untouched=1)
                counts.update(clear=answer.verdict == "clear")
                for script in named_by(answer):
                    needless[f"{seed}: {texts[script]}"].append(name)
        catalog.retire(source)
    for title, scripts in (("Missed", missed), ("Named needlessly", needless)):
        for text, names in scripts.items():
            print(f"{title} for {', '.join(names)} in repository {text}")
    print(dict(counts))
    assert counts["failures"] > counts["columns"] / 4 and counts["untouched"] > counts["columns"] / 4
    assert not missed
    assert counts["clear"] >= 0.95 * counts["untouched"]
