"""The life of a real local server. Starts are slow, so these tests share one home, each leaving it usable."""

import json
import socket
import subprocess
import sys
import time
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
import neo4j
import psutil
import pytest

from lineage_catalog.catalog.errors import UnavailableError
from lineage_catalog.catalog.local import LocalNeo4j, startup
from lineage_catalog.catalog.local.home import Home
from lineage_catalog.catalog.settings import Settings

START = """
import sys
from lineage_catalog.catalog.local import LocalNeo4j
from lineage_catalog.catalog.settings import Settings
print(LocalNeo4j(Settings(home=sys.argv[1])).start().uri)
"""


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("local") / "my 数据")
    yield settings
    LocalNeo4j(settings).stop()


@pytest.fixture
def server(settings):
    return LocalNeo4j(settings)


@pytest.fixture
def home(settings):
    return Home(settings.home)


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def start_command(settings):
    return subprocess.Popen([sys.executable, "-c", START, settings.home], stdout=subprocess.PIPE, text=True)


def query(connection, text):
    with neo4j.GraphDatabase.driver(connection.uri, auth=(connection.username, connection.password)) as driver:
        return [record.values() for record in driver.execute_query(text).records]


def processes_of(home):
    marker = f"--home-dir={home.folder}"
    return [process for process in psutil.process_iter(["cmdline"]) if marker in (process.info["cmdline"] or ())]


def test_two_commands_at_once_share_one_server_that_outlives_them(settings, server, home):
    commands = [start_command(settings) for _ in range(2)]
    uris = [command.communicate()[0].strip() for command in commands]

    assert server.status().running
    assert uris == [server.start().uri] * 2
    assert len(processes_of(home)) == 1
    assert query(server.start(), "RETURN 1") == [[1]]


def test_it_listens_on_loopback_only(server, home):
    server.start()
    (process,) = processes_of(home)
    listening = [link.laddr for link in process.net_connections() if not link.raddr]
    status = server.status()
    assert {(host.removeprefix("::ffff:"), port) for host, port in listening} == {
        ("127.0.0.1", urlsplit(address).port) for address in (status.uri, status.browser_url)
    }


def test_the_password_is_private_and_the_default_one_is_refused(server, home):
    connection = server.start()
    assert home.password_file.read_text().strip() == connection.password == server.status().password
    assert (home.password_file.stat().st_mode & 0o777, home.folder.stat().st_mode & 0o777) == (0o600, 0o700)
    assert connection.password not in repr((server.status(), processes_of(home)[0].cmdline(), home.read_console()))
    with pytest.raises(neo4j.exceptions.AuthError):
        query(replace(connection, password="neo4j"), "RETURN 1")


def test_every_usage_report_is_off(server):
    switches = "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(usage_report|telemetry|fleet).*' RETURN name, value"
    assert dict(query(server.start(), switches)) == {
        "client.allow_telemetry": "false",
        "dbms.usage_report.enabled": "false",
        "server.bolt.telemetry.enabled": "false",
    }


def test_browser_is_served_knows_where_bolt_is_and_may_reach_nothing_else(server):
    connection, url = server.start(), server.status().browser_url
    with httpx.Client(trust_env=False) as http:
        page = http.get(url)
        discovery = http.get(url.removesuffix("browser/"), headers={"Accept": "application/json"}).json()
    assert "<title>Neo4j Browser</title>" in page.text
    assert discovery["bolt_direct"] == connection.uri
    sources = {source for rule in page.headers["Content-Security-Policy"].split(";") for source in rule.split()[1:]}
    assert sources == {"'self'", "'none'", "'unsafe-inline'", "data:", "ws://127.0.0.1:*", "ws://localhost:*"}


def test_a_lost_password_is_reported_and_not_replaced(server, home):
    server.start()
    aside = home.password_file.rename(home.folder / "aside")
    try:
        with pytest.raises(UnavailableError, match=r"password file.*is missing"):
            server.start()
        assert not home.password_file.exists()
    finally:
        aside.replace(home.password_file)


@pytest.mark.parametrize("damage", ["", "[]", '{"bolt_port": "x", "http_port": 1}'])
def test_a_running_server_is_found_again_when_its_record_is_damaged(server, home, damage):
    connection, (process,) = server.start(), processes_of(home)
    home.state_file.write_text(damage)
    assert server.status().running
    assert server.start() == connection
    assert processes_of(home) == [process]


def test_a_killed_server_returns_on_its_ports_with_its_data_even_if_its_starter_dies(settings, server, home):
    connection = server.start()
    query(connection, "CREATE (:Kept)")
    (killed,) = processes_of(home)
    killed.kill()

    with start_command(settings) as command:
        while command.poll() is None and home.read_state().pid in (0, killed.pid):
            time.sleep(0.02)
        command.kill()
    (orphan,) = processes_of(home)

    assert server.start() == connection
    assert processes_of(home) == [orphan]
    assert query(connection, "MATCH (n:Kept) RETURN count(n)") == [[1]]


def test_a_stale_pid_and_a_port_in_use_are_left_to_their_owners(server, home, bystander, monkeypatch):
    before = server.start()
    assert server.stop()
    assert processes_of(home) == [] and " Stopped." in home.read_console()
    stale = json.dumps({**json.loads(home.state_file.read_text()), "pid": bystander.pid, "ready": True})
    home.state_file.write_text(stale)
    assert not server.status().running
    assert not server.stop()
    home.state_file.write_text(stale)

    # The port is taken at the worst time: after it was found free, and before Neo4j binds it.
    choose_ports = startup.choose_ports
    with socket.socket() as rival:
        rival.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)

        def choose_and_lose(previous):
            monkeypatch.undo()
            state = choose_ports(previous)
            rival.bind(("127.0.0.1", state.bolt_port))
            rival.listen()
            return state

        monkeypatch.setattr(startup, "choose_ports", choose_and_lose)
        after = server.start()

    assert after.uri != before.uri
    assert query(after, "RETURN 1") == [[1]]
    assert bystander.poll() is None


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"java_options": "-XX:+NoSuchFlag"}, "NoSuchFlag"), ({"page_cache": "900000g"}, "exceeds physical memory")],
)
def test_a_failed_start_quotes_the_log(tmp_path, setting, cause):
    server = LocalNeo4j(Settings(home=tmp_path, **setting))
    with pytest.raises(UnavailableError, match=rf"(?s)console\.log.*{cause}"):
        server.start()
    assert not server.status().running


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UnavailableError, match="file cannot be started"):
        LocalNeo4j(Settings(home=tmp_path / "file")).start()


def test_status_and_stop_leave_an_unused_home_untouched(tmp_path):
    server = LocalNeo4j(Settings(home=tmp_path))
    status = server.status()
    assert (status.running, status.uri, status.password, server.stop()) == (False, None, None, False)
    assert list(tmp_path.iterdir()) == []
