from tests.ingestion.conftest import cypher, repo, repository  # noqa: F401
