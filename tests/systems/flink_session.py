"""Runs in Flink's own Python environment: one JVM, which compiles or starts a script for each line of input."""

import json
import sys
from pathlib import Path

from pyflink.common import Configuration
from pyflink.table import EnvironmentSettings, TableEnvironment

for request in map(json.loads, sys.stdin):
    settings = Configuration()
    for key, value in request["settings"].items():
        settings.set_string(key, value)
    tables = TableEnvironment.create(EnvironmentSettings.new_instance().with_configuration(settings).build())
    *before, last = request["statements"]
    for statement in before:
        tables.execute_sql(statement)
    draft = Path(request["plan"] + ".draft")
    tables.execute_sql(f"COMPILE PLAN '{draft}' FOR {last.removeprefix('EXECUTE ')}")
    if request["run"]:
        tables.execute_sql(last)
    draft.rename(request["plan"])
