"""Running git, with nothing of the repository's own run along."""

import os
import re
import subprocess
from pathlib import Path

from lineage_catalog.catalog.errors import LineageError

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_SAFELY = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "protocol.ext.allow=never")


class GitError(LineageError):
    pass


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def start_git(folder: Path, *arguments: str, stderr: int = subprocess.PIPE) -> subprocess.Popen[bytes]:
    environment = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_WORK_TREE")}
    environment |= {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1", "GIT_OPTIONAL_LOCKS": "0"}
    command = ["git", *_SAFELY, "-C", str(folder), *arguments]
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, env=environment)
    except FileNotFoundError:
        raise GitError("git is not installed") from None


def git(folder: Path, *arguments: str) -> bytes:
    with start_git(folder, *arguments) as process:
        output, errors = process.communicate()
    if process.returncode:
        said = " ".join(errors.decode(errors="replace").split())
        raise GitError(f"git {arguments[0]} failed: {without_credentials(said)}")
    return output


def git_line(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments)).rstrip("\r\n")
