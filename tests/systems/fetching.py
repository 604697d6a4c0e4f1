"""Jars, conda packages and Python environments for real systems, each fetched once into the user's cache folder."""

import asyncio
import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import rattler
from filelock import FileLock

from lineage_catalog.catalog.settings import Settings

_POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>lineage-catalog</groupId><artifactId>test-system</artifactId><version>1</version>
  <dependencies>{}</dependencies>
</project>"""
_DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>{}</dependency>"
_ALONE = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"


def program(name, package, *folders):
    """Where a program is. No test skips for want of one."""
    found = shutil.which(name) or next(filter(None, (shutil.which(name, path=folder) for folder in folders)), None)
    if not found:
        raise RuntimeError(f"{name} is not installed. Debian has it in {package}")
    return found


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def jars(*coordinates, alone=False):
    """A folder with these `group:artifact:version`s, and with all that they need to run unless `alone`."""

    def fetch(folder):
        dependencies = (_DEPENDENCY.format(*one.split(":"), _ALONE * alone) for one in coordinates)
        folder.mkdir()
        (folder / "pom.xml").write_text(_POM.format("".join(dependencies)))
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        run(program("mvn", "maven"), "-B", "-q", goal, "-DoutputDirectory=lib", "-DincludeScope=runtime", cwd=folder)

    return once(coordinates[0].split(":")[1], (coordinates, alone), fetch) / "lib"


def python_with(*requirements):
    """The interpreter of an environment of its own."""

    def install(folder):
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-compile", *requirements)

    return once(requirements[0].partition("=")[0], (requirements, sys.version), install) / "bin" / "python"


def conda_package(name, version):
    """The folder of programs of a package from conda-forge, installed with all that it needs."""

    async def install(folder):
        with tempfile.TemporaryDirectory(dir=folder.parent) as downloads:
            records = await rattler.solve(
                [Settings().conda_channel],
                [f"{name} {version}"],
                gateway=rattler.Gateway(cache_dir=Path(downloads, "index")),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            await rattler.install(records, folder, cache_dir=Path(downloads, "packages"), show_progress=False)

    return once(name, version, lambda folder: asyncio.run(install(folder))) / "bin"


def once(name, recipe, make):
    """A folder in the cache, which `make` creates if no earlier run with this recipe finished it."""
    folder = Settings().cache / "test-systems" / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (done := Path(f"{folder}.done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            make(folder)
            done.touch()
    return folder
