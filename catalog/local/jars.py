"""Neo4j's jars: the committed list, and a verified copy of them in the cache."""

import hashlib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from lineage_catalog.catalog.local.progress import Progress, exclusive
from lineage_catalog.catalog.settings import Settings

NEO4J_VERSION = "5.26.30"
BROWSER_VERSION = "5.24.0"


@dataclass(frozen=True)
class Jar:
    coordinates: str  # group:artifact:version[:classifier]
    size: int
    sha256: str

    @property
    def file_name(self) -> str:
        return "-".join(self.coordinates.split(":")[1:]) + ".jar"

    @property
    def repository_path(self) -> str:
        group, artifact, version = self.coordinates.split(":")[:3]
        return "/".join([*group.split("."), artifact, version, self.file_name])

    def is_intact_in(self, folder: Path) -> bool:
        try:
            with (folder / self.file_name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except FileNotFoundError:
            return False


def listed_jars() -> list[Jar]:
    lines = resources.files("lineage_catalog.catalog.local").joinpath("jars.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return [Jar(coordinates, int(size), sha256) for sha256, size, coordinates in rows]


def ensure_jars(settings: Settings, progress: Progress) -> Path:
    """The folder that holds the listed jars. Each is checked now, and fetched if it is missing or damaged."""
    jars = listed_jars()
    # The whole folder is the class path, so each list gets its own.
    fingerprint = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:8]
    folder = settings.cache / f"neo4j-{NEO4J_VERSION}-{fingerprint}"
    if missing := [jar for jar in jars if not jar.is_intact_in(folder)]:
        # Slow to import, and needed once.
        from lineage_catalog.catalog.local.download import download
        from lineage_catalog.catalog.local.mirror import choose_repository

        folder.mkdir(parents=True, exist_ok=True)
        with exclusive(folder / "download.lock", progress, "Waiting for another command to download Neo4j"):
            if missing := [jar for jar in missing if not jar.is_intact_in(folder)]:
                download(missing, choose_repository(settings), folder, progress)
    return folder
