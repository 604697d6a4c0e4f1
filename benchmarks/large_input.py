"""Time and peak memory of `lineage parse` on very large and very deep scripts, each checked for its answer.

python -m benchmarks.large_input
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.sql.large import LARGE, TOO_LARGE, sources_of


def parse(sql: str) -> tuple[dict[str, list[dict[str, str]]], float, float]:
    """The result, the CPU seconds and the peak megabytes of one whole command."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "script.sql")
        script.write_text(sql, encoding="utf-8")
        command = [Path(sys.executable).with_name("lineage"), "parse", script, "--format", "json"]
        process = subprocess.Popen(command, stdout=subprocess.PIPE)
        output = process.stdout.read() if process.stdout else b""
        _, _, usage = os.wait4(process.pid, 0)
    return json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    _, start_up, _ = parse("SELECT a FROM t")
    print("| Input | CPU s | Times a one-line script | Peak MB | Answer |\n|---|---|---|---|---|")
    for name, make in (LARGE | TOO_LARGE).items():
        sql, expected = make()
        result, seconds, megabytes = parse(sql)
        refused = any(found["code"] == "too-large" for found in result["diagnostics"])
        answer = "wrong" if sources_of(result) != expected else "diagnostic" if refused else "right"
        print(f"| {name} | {seconds:.2f} | {seconds / start_up:.1f} | {megabytes:.0f} | {answer} |", flush=True)


if __name__ == "__main__":
    main()
