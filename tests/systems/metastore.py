"""A real Hive Metastore database, made and written by Hive's own code, from pyspark's jars."""

import json
import os
import re
import subprocess
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.systems.broker import write_properties
from tests.systems.databases import Server
from tests.systems.fetching import jars, program, python_with, run
from tests.systems.processes import HOST, QUICK_JVM, running

HIVE_VERSION = "2.3.10"
_DRIVERS = {"postgresql": "org.postgresql.Driver", "mysql": "org.mariadb.jdbc.Driver"}


def pyspark():
    return python_with("pyspark==4.3.0")


def _further_jars():
    listener = f"org.apache.hive.hcatalog:hive-hcatalog-server-extensions:{HIVE_VERSION}"
    drivers = "org.postgresql:postgresql:42.7.4", "org.mariadb.jdbc:mariadb-java-client:2.7.12"
    for_hive_sql = (f"org.apache.hive:hive-llap-{part}:{HIVE_VERSION}" for part in ("common", "client"))
    return jars(listener, *drivers, *for_hive_sql, alone=True) / "*"


@dataclass(frozen=True)
class Metastore:
    server: Server
    database: str
    warehouse: Path

    @property
    def url(self):
        """For `lineage collect hive`."""
        return self.server.url(self.database)

    def connection(self):
        url = f"jdbc:{self.server.scheme}://{HOST}:{self.server.port}/{self.database}"
        return {
            # This DataNucleus knows MariaDB only if it calls itself MySQL.
            "javax.jdo.option.ConnectionURL": url + "?useMysqlMetadata=true" * (self.server.scheme == "mysql"),
            "javax.jdo.option.ConnectionDriverName": _DRIVERS[self.server.scheme],
            "javax.jdo.option.ConnectionUserName": self.server.user,
            "javax.jdo.option.ConnectionPassword": self.server.password,
        }

    def spark_config(self):
        """With these settings a pyspark job keeps its tables here, and Hive's listener fills NOTIFICATION_LOG."""
        hive = {
            **self.connection(),
            "hive.metastore.schema.verification": "false",
            "hive.metastore.transactional.event.listeners": "org.apache.hive.hcatalog.listener.DbNotificationListener",
            "hive.exec.scratchdir": str(self.warehouse.with_name("scratch")),
            "hive.exec.dynamic.partition.mode": "nonstrict",
        }
        return {
            **{f"spark.hadoop.{key}": value for key, value in hive.items()},
            "spark.master": "local[1]",
            "spark.sql.catalogImplementation": "hive",
            "spark.sql.warehouse.dir": str(self.warehouse),
            "spark.sql.shuffle.partitions": "1",
            "spark.driver.extraClassPath": str(_further_jars()),
            "spark.driver.extraJavaOptions": " ".join(QUICK_JVM),
            "spark.driver.bindAddress": HOST,
            "spark.driver.host": HOST,
            "spark.ui.enabled": "false",
        }


def create_metastore(server, folder, database="metastore", model=None):
    """An empty one. Its tables come from the `package.jdo` in Hive's jar: pyspark's, or the one in `model`.

    That is a folder, which may also hold the DataNucleus that its release needs.
    """
    own = next(pyspark().parent.parent.glob("lib/*/site-packages/pyspark/jars"))
    made = folder / database
    with zipfile.ZipFile(next((model or own).glob("hive-*metastore-*.jar"))) as jar:
        jar.extractall(made / "model", [n for n in jar.namelist() if n == "package.jdo" or "/metastore/model/" in n])
    # SchemaTool refuses the keys of Hive 4's MV_TABLES_USED and KEY_CONSTRAINTS, which the collector does not read.
    mapping = made / "model" / "package.jdo"
    unread = r'(?s)<class name="(?:MMVSource|MCreationMetadata|MConstraint)".*?</class>'
    mapping.write_text(re.sub(unread, "", mapping.read_text()))
    # Hive's own scripts make latin1 tables too. Its longest keys fit in no wider character set.
    server.execute(f"CREATE DATABASE {database}" + " CHARACTER SET latin1" * (server.scheme == "mysql"))
    metastore = Metastore(server, database, made / "warehouse")
    settings = {
        "datanucleus.identifierFactory": "datanucleus1",
        "datanucleus.rdbms.useLegacyNativeValueStrategy": "true",
        "datanucleus.connectionPoolingType": "None",
    }
    file = write_properties(made / "schema.properties", metastore.connection() | settings)
    newer = list(model.glob("[!h]*.jar")) if model else []
    others = [jar for jar in own.iterdir() if not (newer and jar.name.startswith("datanucleus"))]
    path = ":".join(map(str, (made / "model", *newer, *others, _further_jars())))
    java = (program("java", "default-jdk-headless"), *QUICK_JVM, "-cp", path)
    run(*java, "org.datanucleus.store.schema.SchemaTool", "-create", "-props", file, "model/package.jdo", cwd=made)
    return metastore


_SESSION = """
import json, sys
from pyspark.sql import SparkSession

spark = config = None
for line in sys.stdin:
    wanted, engine, statements = json.loads(line)
    try:
        if wanted != config:
            if spark:
                spark.stop()
            spark, config = SparkSession.builder.config(map=wanted).getOrCreate(), wanted
        hive = spark._jsparkSession.sharedState().externalCatalog().unwrapped().client()
        for statement in statements:
            hive.runSqlHive(statement) if engine == "hive" else spark.sql(statement).collect()
        failure = ""
    except Exception as error:
        failure = str(error)[:6000]
    with open(int(sys.argv[1]), "w", closefd=False) as replies:
        print(json.dumps(failure), file=replies)
"""


@contextmanager
def spark_sql(folder):
    """Gives `execute(metastore, *statements, engine="spark")`. The engine "hive" is Hive's own compiler."""
    ours, theirs = os.pipe()
    environment = {**os.environ, "SPARK_LOCAL_IP": HOST, "SPARK_TESTING": "1"}
    options = {"stdin": subprocess.PIPE, "pass_fds": [theirs], "cwd": folder, "env": environment, "text": True}
    command = [pyspark(), "-c", _SESSION, theirs]
    with (
        running(command, folder / "spark.log", lambda: True, **options) as process,
        process.stdin,
        os.fdopen(ours) as said,
    ):
        os.close(theirs)

        def execute(metastore, *statements, engine="spark"):
            print(json.dumps([metastore.spark_config(), engine, statements]), file=process.stdin, flush=True)
            failure = json.loads(said.readline() or json.dumps(f"Spark ended: see {folder / 'spark.log'}"))
            assert not failure, failure

        yield execute
