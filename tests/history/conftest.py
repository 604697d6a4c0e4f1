import pytest

from tests.history.git_repository import GitRepository


@pytest.fixture
def repo(catalog, tmp_path):
    return GitRepository(catalog, tmp_path / "repo")


@pytest.fixture
def cypher(neo4j_driver):
    return lambda text, **parameters: [tuple(row) for row in neo4j_driver.execute_query(text, parameters).records]
