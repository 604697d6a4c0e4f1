import socket
import subprocess

import pytest
from tenacity import Retrying, stop_after_delay, wait_fixed

from tests.history.git_repository import GitRepository


@pytest.fixture
def make(tmp_path):
    """Makes git repositories that are only read."""
    return lambda name: GitRepository(None, tmp_path / name)


@pytest.fixture
def repository(catalog, tmp_path):
    """Makes git repositories that ingest into one catalog."""
    return lambda name: GitRepository(catalog, tmp_path / name)


@pytest.fixture
def cypher(neo4j_driver):
    return lambda text, **parameters: [tuple(row) for row in neo4j_driver.execute_query(text, parameters).records]


@pytest.fixture
def server(tmp_path):
    """The URL under which a git server on loopback has the test's repositories."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    programs = subprocess.run(["git", "--exec-path"], check=True, capture_output=True, text=True).stdout.strip()
    options = ["--listen=127.0.0.1", f"--port={port}", f"--base-path={tmp_path}", "--export-all", "--reuseaddr"]
    with subprocess.Popen([f"{programs}/git-daemon", *options], stderr=subprocess.DEVNULL) as daemon:
        try:
            connect = Retrying(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)
            connect(socket.create_connection, ("127.0.0.1", port)).close()
            yield f"git://127.0.0.1:{port}"
        finally:
            daemon.terminate()
