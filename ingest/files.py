"""Finding a repository's files."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from lineage_catalog.catalog.errors import LineageError

SQL_SUFFIXES = (".sql", ".hql", ".ddl")

_NUMBER = re.compile(r"(\d{1,100})")


def natural_key(path: str) -> list[list[str | int]]:
    """Orders V2 before V10, and V1 before V1.1."""
    return [[int(piece) if piece.isdecimal() else piece for piece in _pieces(part)] for part in path.split("/")]


def _pieces(part: str) -> list[str]:
    # Flyway ends a version with two underscores, which must sort before the dot or underscore of a longer version.
    return _NUMBER.split(part.lower().replace("__", "\x00"))


def sql_files(folder: Path) -> list[Path]:
    """The SQL files below a folder, in natural order. Hidden folders are passed over, and so are links to folders."""
    found = []
    for parent, folders, names in os.walk(folder, onerror=_refuse(folder)):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.lower().endswith(SQL_SUFFIXES) and name[0] != "."]
    return sorted(found, key=lambda path: (natural_key(path.as_posix()), path))


def _refuse(folder: Path) -> Callable[[OSError], None]:
    def refuse(error: OSError) -> None:
        # To go on would look as if the files in there had been deleted.
        raise LineageError(f"can't list {error.filename or folder}: {error.strerror}")

    return refuse
