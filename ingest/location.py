"""Where a repository is, and which source that makes it."""

import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lineage_catalog.catalog.errors import InvalidInputError, LineageError
from lineage_catalog.ingest.commits import folder_prefix
from lineage_catalog.ingest.git import GitError, git, git_line, without_credentials

_URL = re.compile(r"[a-z][a-z0-9+]*://", re.IGNORECASE)
_SCP = re.compile(r"(?:[^/@\s]+@(?P<host>[^/:\s]+)|(?P<dotted>[\w-]+(?:\.[\w-]+)+)):(?P<path>.+)")


class Checkout(NamedTuple):
    folder: Path
    sources: list[str]
    """Its name, then the one that it had if it was ingested before it got a remote."""
    head: str | None
    """The commit that is checked out."""


class Branch(NamedTuple):
    repository: Path
    tip: str
    prefix: str
    """The folder's place in the repository: empty, or with a final slash."""
    sources: list[str]


@contextmanager
def checked_out(location: str | Path, ref: str | None, subdir: str | None) -> Iterator[Checkout]:
    """A folder as it is, or a temporary clone of a git URL, a bare repository or a commit."""
    text = str(location)
    if url := _url(location):
        remote, prefix = remote_name(url), ""
    else:
        path = _folder(Path(text).expanduser(), text)
        remote, prefix = _origin(path)
        if ref is None and not _is_bare(path):
            folder = _below(path, subdir, text)
            yield Checkout(folder, [_source(*_origin(folder)), str(folder)], _head(folder))
            return
        url = str(path) if _is_bare(path) else git_line(path, "rev-parse", "--show-toplevel")
    with tempfile.TemporaryDirectory(prefix="lineage-") as temporary:
        clone = Path(temporary).resolve()
        git(clone, "clone", "--quiet", "--no-checkout", *(() if ref else ("--depth=1",)), "--", url, ".")
        # Links become plain files, so that another's repository can't make us read this machine's files.
        git(clone, "-c", "core.symlinks=false", "checkout", "--quiet", "--detach", _commit(clone, ref, text))
        folder = _below(clone, f"{prefix}{subdir or ''}", text)
        yield Checkout(folder, [_source(remote, folder.relative_to(clone).as_posix())], _head(clone))


@contextmanager
def branch_of(location: str | Path, ref: str | None, subdir: str | None) -> Iterator[Branch]:
    """The repository that a folder is in, or a temporary clone of a git URL. Nothing is checked out."""
    text = str(location)
    if url := _url(location):
        with tempfile.TemporaryDirectory(prefix="lineage-") as temporary:
            clone, prefix = Path(temporary), folder_prefix(posixpath.normpath(subdir or ""))
            git(clone, "clone", "--quiet", "--bare", "--", url, ".")
            yield Branch(clone, _commit(clone, ref, text), prefix, [_source(remote_name(url), prefix)])
        return
    path = _folder(Path(text).expanduser(), text)
    if ref is None and not _is_bare(path):
        path, subdir = _below(path, subdir, text), None
    try:
        top = path if _is_bare(path) else Path(git_line(path, "rev-parse", "--show-toplevel"))
    except GitError as error:
        raise LineageError(f"{text} is not in a git repository, so it has no history ({error})") from None
    remote, prefix = _origin(path)
    prefix = folder_prefix(posixpath.normpath(prefix + (subdir or "")))
    yield Branch(top, _commit(top, ref, text), prefix, [_source(remote, prefix), str(top / prefix)])


def _url(location: str | Path) -> str | None:
    text = str(location)
    if not text.strip():
        raise InvalidInputError("the path is empty: give a folder or a git URL")
    remote = _URL.match(text) or (_SCP.fullmatch(text) and not Path(text).expanduser().exists())
    return text.removeprefix("git+") if remote and isinstance(location, str) else None


def _head(folder: Path) -> str | None:
    try:
        return git_line(folder, "rev-parse", "--verify", "--quiet", "HEAD")
    except GitError:
        return None


def remote_name(url: str) -> str:
    """One name for all spellings of a remote, with no user or password."""
    if _URL.match(url):
        try:
            parts = urlsplit(without_credentials(url))
        except ValueError as error:
            raise InvalidInputError(f"{without_credentials(url)} is not a URL: {error}") from None
        if parts.scheme == "file":
            return _local_remote(Path(unquote(parts.path)))
        host, path = parts.hostname or "", parts.path
    elif match := _SCP.fullmatch(url):
        host, path = match["host"] or match["dotted"], match["path"]
    else:
        return _local_remote(Path(url))
    return f"{host.lower()}/{path.strip('/').removesuffix('.git')}"


def _local_remote(path: Path) -> str:
    return str((path.parent if path.name == ".git" else path).resolve())


def _folder(path: Path, text: str) -> Path:
    if not path.is_dir():
        raise LineageError(f"{text} {'is a file: give its folder' if path.exists() else 'does not exist'}")
    return path.resolve()


def _below(root: Path, subdir: str | None, shown: str) -> Path:
    folder = (root / (subdir or "")).resolve()
    if not (folder.is_relative_to(root) and folder.is_dir()):
        raise LineageError(f"{without_credentials(shown)} has no folder {subdir}")
    return folder


def _is_bare(path: Path) -> bool:
    return (path / "HEAD").is_file() and (path / "objects").is_dir()


def _origin(folder: Path) -> tuple[str, str]:
    """The remote of the folder's repository (else the repository's path), and the folder's place in it."""
    try:
        prefix = git_line(folder, "rev-parse", "--show-prefix")
        top = folder if _is_bare(folder) else Path(git_line(folder, "rev-parse", "--show-toplevel"))
        remotes = git_line(folder, "remote").split()
    except GitError:
        return str(folder), ""
    if not remotes:
        return _local_remote(top), prefix
    url = git_line(folder, "config", "--get", f"remote.{'origin' if 'origin' in remotes else remotes[0]}.url")
    return remote_name(url if _URL.match(url) or _SCP.fullmatch(url) else str(top / url)), prefix


def _source(remote: str, prefix: str) -> str:
    prefix = prefix.strip("/")
    return remote if prefix in ("", ".") else f"{remote}/{prefix}"


def _commit(clone: Path, ref: str | None, shown: str) -> str:
    for name in (ref, f"origin/{ref}") if ref else ("HEAD",):
        try:
            return git_line(clone, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        except GitError:
            continue
    raise LineageError(f"{without_credentials(shown)} has no commit {ref or 'yet'}")
