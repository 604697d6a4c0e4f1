import pytest

from tests.ingestion.repository import Repository


@pytest.fixture
def repository(catalog, tmp_path):
    """Makes folders that ingest into one catalog, each as a source of its own."""
    return lambda name, **options: Repository(catalog, tmp_path / name, **options)


@pytest.fixture
def repo(repository):
    return repository("repo")


@pytest.fixture
def cypher(neo4j_driver):
    return lambda text, **parameters: [tuple(row) for row in neo4j_driver.execute_query(text, parameters).records]
