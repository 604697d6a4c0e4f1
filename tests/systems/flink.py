"""A real Flink, which compiles plans and runs jobs with its REST API on loopback."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

import requests

from tests.systems.fetching import jars, python_with
from tests.systems.processes import HOST, QUICK_JVM, eventually, free_port, running

FLINK_VERSION = "2.3.0"
_CONNECTORS = (
    "org.apache.flink:flink-sql-connector-kafka:5.1.0-2.3",
    "org.apache.flink:flink-connector-jdbc-core:4.0.0-2.0",
    "org.apache.flink:flink-connector-jdbc-postgres:4.0.0-2.0",
)


class RunningJob(NamedTuple):
    address: str
    """Of the REST API."""
    plan: Path

    def get(self, path=""):
        """What the REST API has under the job."""
        (job,) = requests.get(f"{self.address}/jobs/overview", timeout=30).json()["jobs"]
        return requests.get(f"{self.address}/jobs/{job['jid']}{path}", timeout=30).json()

    def checkpoints(self):
        return self.get("/checkpoints").get("counts", {}).get("completed", 0)


class Flink:
    """The last of the statements is an INSERT or `EXECUTE STATEMENT SET ...`."""

    def __init__(self, folder, process):
        self._folder = folder
        self._process = process
        self._numbers = count()
        self._jars = ";".join(jar.as_uri() for jar in jars(*_CONNECTORS, alone=True).glob("*.jar"))

    def compile(self, statements, settings=None, run=False):
        """Gives the plan's file."""
        plan = self._folder / f"plan-{next(self._numbers)}.json"
        settings = {"pipeline.jars": self._jars, "io.tmp.dirs": str(self._folder), **(settings or {})}
        request = {"statements": statements, "settings": settings, "run": run, "plan": str(plan)}
        print(json.dumps(request), file=self._process.stdin, flush=True)
        eventually(lambda: plan.exists() or self._process.poll() is not None, "Flink's plan", 300)
        assert plan.exists(), (self._folder / "flink.log").read_text()[-6000:]
        return plan

    def start(self, statements, name=None):
        """Waits for the first checkpoint. The job runs as long as this Flink, in a cluster of its own."""
        port = free_port()
        settings = {
            **dict.fromkeys(("rest.address", "rest.bind-address", "jobmanager.rpc.address", "taskmanager.host"), HOST),
            **dict.fromkeys(("jobmanager.bind-host", "taskmanager.bind-host"), HOST),
            "rest.port": str(port),
            "parallelism.default": "1",
            "execution.checkpointing.interval": "500 ms",
            **({"pipeline.name": name} if name else {}),
        }
        job = RunningJob(f"http://{HOST}:{port}", self.compile(statements, settings, run=True))
        eventually(job.checkpoints, "the job's first checkpoint")
        return job


@contextmanager
def flink_session(folder):
    folder.mkdir(parents=True, exist_ok=True)
    command = [python_with(f"apache-flink=={FLINK_VERSION}"), Path(__file__).with_name("flink_session.py")]
    environment = {**os.environ, "JVM_ARGS": " ".join(("-Xmx768m", *QUICK_JVM)), "FLINK_LOG_DIR": str(folder)}
    options = {"stdin": subprocess.PIPE, "text": True, "env": environment, "cwd": folder}
    with running(command, folder / "flink.log", lambda: True, **options) as process, process.stdin:
        yield Flink(folder, process)


@contextmanager
def flink_job(folder, statements, name=None):
    """Runs the statements as one job with checkpoints. Gives its REST address and its compiled plan's file."""
    with flink_session(folder) as flink:
        yield flink.start(statements, name)
