"""Real PostgreSQL, MySQL and MariaDB servers."""

import getpass
import secrets
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pymysql
from pymysql.constants import CLIENT

from tests.systems.fetching import conda_package, program, run
from tests.systems.processes import HOST, UNPRIVILEGED, free_port, running, scratch_folder


@dataclass(frozen=True)
class Server:
    scheme: str
    port: int
    user: str
    password: str

    def url(self, database):
        return f"{self.scheme}://{self.user}:{self.password}@{HOST}:{self.port}/{database}"

    def connect(self, database=None):
        login = {"host": HOST, "port": self.port, "user": self.user, "password": self.password, "autocommit": True}
        if self.scheme == "postgresql":
            return psycopg.connect(dbname=database or "postgres", **login)
        return pymysql.connect(database=database, client_flag=CLIENT.MULTI_STATEMENTS, **login)

    def execute(self, sql, database=None):
        """Run any number of statements. Gives the rows of the first."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall()) if cursor.description else []

    def answers(self):
        try:
            return bool(self.execute("SELECT 1"))
        except (psycopg.OperationalError, pymysql.OperationalError):
            return False


@contextmanager
def postgres_server():
    """With logical decoding on, for Debezium."""
    initdb = Path(program("initdb", "postgresql", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)))
    server = Server("postgresql", free_port(), "tester", secrets.token_hex(8))
    with scratch_folder() as folder:
        (folder / "password").write_text(server.password)
        login = ("-U", server.user, "--pwfile=password", "-A", "scram-sha-256")
        run(initdb, "-D", "data", *login, "-E", "UTF8", "--no-locale", "--no-sync", cwd=folder, **UNPRIVILEGED)
        settings = ("-h", HOST, "-p", server.port, "-k", "", "-F", "-c", "wal_level=logical")
        command = [initdb.with_name("postgres"), "-D", "data", *settings]
        with running(command, folder / "log", server.answers, cwd=folder, **UNPRIVILEGED):
            yield server


@contextmanager
def mariadb_server():
    server = Server("mysql", free_port(), "tester", secrets.token_hex(8))
    with scratch_folder() as folder:
        common = ("--no-defaults", f"--datadir={folder / 'data'}", "--innodb-log-file-size=8M")
        install = program("mariadb-install-db", "mariadb-server-core")
        run(install, *common, "--skip-test-db", "--skip-name-resolve", cwd=folder, **UNPRIVILEGED)
        grant = f"GRANT ALL ON *.* TO '{server.user}'@'{HOST}' IDENTIFIED BY '{server.password}' WITH GRANT OPTION;"
        (folder / "login.sql").write_text(grant)
        command = [
            program("mariadbd", "mariadb-server-core", "/usr/sbin"),
            *common,
            *(f"--bind-address={HOST}", f"--port={server.port}", f"--socket={folder / 'socket'}"),
            *(f"--init-file={folder / 'login.sql'}", "--skip-name-resolve", "--character-set-server=utf8mb4"),
            *("--innodb-flush-log-at-trx-commit=0", "--skip-ssl"),
        ]
        with running(command, folder / "log", server.answers, cwd=folder, **UNPRIVILEGED):
            yield server


@contextmanager
def mysql_server(certificates):
    """MySQL 8 with its default logins and its own certificates, whose authority is copied to `certificates`."""
    server = Server("mysql", free_port(), "tester", secrets.token_hex(8))
    mysqld = conda_package("mysql-server", "8.4.*") / "mysqld"
    with scratch_folder() as folder:
        # It runs as whoever runs the tests, since the unprivileged user can't read their cache folder.
        common = ("--no-defaults", f"--datadir={folder / 'data'}", f"--user={getpass.getuser()}")
        small = ("--innodb-redo-log-capacity=8M", "--innodb-doublewrite=OFF", "--performance-schema=OFF")
        run(mysqld, *common, *small, "--initialize-insecure", cwd=folder)
        shutil.copy(folder / "data" / "ca.pem", certificates)
        login = f"'{server.user}'@'{HOST}'"
        (folder / "login.sql").write_text(
            f"CREATE USER {login} IDENTIFIED BY '{server.password}';\nGRANT ALL ON *.* TO {login} WITH GRANT OPTION;\n"
        )
        command = [
            *(mysqld, *common, *small, "--mysqlx=OFF", "--skip-log-bin", "--innodb-flush-log-at-trx-commit=0"),
            *(f"--bind-address={HOST}", f"--port={server.port}", f"--socket={folder / 'socket'}"),
            *(f"--init-file={folder / 'login.sql'}", "--skip-name-resolve", "--character-set-server=utf8mb4"),
            "--collation-server=utf8mb4_0900_ai_ci",  # MySQL's own defaults, which this build changes.
        ]
        with running(command, folder / "log", server.answers, cwd=folder):
            yield server
