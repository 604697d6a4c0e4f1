"""The files of a git commit, read from the repository's objects and never from its work tree."""

import os
import subprocess
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from lineage_catalog.ingest.git import GitError, git, start_git
from lineage_catalog.ingest.text import UnreadableError, check_size, decode
from lineage_catalog.ingest.trees import hidden_texts, is_hidden, missing_file, printable

_CACHED_CHARACTERS = 200 * 2**20


def files_in(repository: Path, commit: str, folder: str = "") -> dict[str, str]:
    """The blob id of each regular file below a folder, by its path from there. Links and submodules are left out."""
    prefix = folder_prefix(folder)
    only = [f":(literal){prefix}"] if prefix else []
    listed = git(repository, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit, *only)
    entries = (entry.partition("\t") for entry in os.fsdecode(listed).split("\0"))
    return {path.removeprefix(prefix): about.split()[2] for about, _, path in entries if about.startswith("100")}


def folder_prefix(folder: str) -> str:
    """What the paths below a folder start with."""
    return "".join(f"{part}/" for part in folder.split("/") if part not in ("", "."))


class Blobs:
    """Decoded texts by blob id, from one git process."""

    def __init__(self, repository: Path) -> None:
        self._repository = repository
        self._process: subprocess.Popen[bytes] | None = None
        self._texts: OrderedDict[str, str] = OrderedDict()
        self._characters = 0
        self._refused: dict[str, UnreadableError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(BrokenPipeError), process:
                process.kill()

    def text(self, blob: str) -> str:
        if blob in self._refused:
            raise self._refused[blob].with_traceback(None)
        if blob not in self._texts:
            try:
                self._texts[blob] = decode(self._read(blob))
            except UnreadableError as error:
                self._refused[blob] = error
                raise
            self._characters += len(self._texts[blob])
        self._texts.move_to_end(blob)
        while self._characters > _CACHED_CHARACTERS and len(self._texts) > 1:
            self._characters -= len(self._texts.popitem(last=False)[1])
        return self._texts[blob]

    def _read(self, blob: str) -> bytes:
        process = self._process or start_git(self._repository, "cat-file", "--batch", stderr=subprocess.DEVNULL)
        self._process = process
        assert process.stdin is not None
        assert process.stdout is not None
        with suppress(BrokenPipeError):
            process.stdin.write(f"{blob}\n".encode())
            process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:  # git gives up when a partial clone can't fetch a blob
            self.close()
        if len(header) != 3:
            raise UnreadableError("its content is not in this clone of the repository")
        try:
            check_size(size := int(header[2]))
        except UnreadableError:
            self.close()
            raise
        data = process.stdout.read(size + 1)
        if len(data) <= size:
            raise GitError(f"git stopped in the middle of the object {blob}: check the repository with `git fsck`")
        return data[:size]


class BlobTree:
    """A Tree of the given blobs, by path."""

    def __init__(self, blobs: Blobs, files: Mapping[str, str]) -> None:
        self._blobs = blobs
        self._files = {printable(path): blob for path, blob in files.items()}

    def paths(self) -> list[str]:
        return [path for path in self._files if not is_hidden(path)]

    def hidden_paths(self) -> list[str]:
        return hidden_texts(self, self._files)

    def absent(self) -> dict[str, str]:
        return {}

    def text(self, path: str) -> str:
        if path not in self._files:
            raise missing_file(path, self.absent())
        return self._blobs.text(self._files[path])


class CommitTree(BlobTree):
    """A Tree of a commit's folder, which is given from the repository's top. One that isn't there is empty."""

    def __init__(self, repository: Path, commit: str, folder: str = "") -> None:
        super().__init__(Blobs(repository), files_in(repository, commit, folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._blobs.close()
