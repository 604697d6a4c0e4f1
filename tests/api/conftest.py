import socket
from pathlib import Path

import pytest

SHOP = Path(__file__).parents[2] / "examples" / "shop"


@pytest.fixture
def shop(catalog):
    """The example warehouse, ingested as of 2025-06-01."""
    from lineage_catalog.ingest import ingest_repository

    return ingest_repository(catalog, SHOP, at="2025-06-01")


@pytest.fixture
def neo4j_down(monkeypatch):
    """NEO4J_URI names a port that this test holds and never listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{held.getsockname()[1]}"
        monkeypatch.setenv("NEO4J_URI", uri)
        monkeypatch.setenv("NEO4J_PASSWORD", "not-to-be-shown")
        yield uri
