"""How slow steps tell the user what they are doing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Progress = Callable[[str, int, int], None]
"""Called with a label, the amount done and the total. A total of 0 makes it a plain notice."""


def silent(label: str, done: int, total: int) -> None:
    """Report to nobody."""


@contextmanager
def exclusive(lock_file: Path, progress: Progress, notice: str) -> Iterator[None]:
    """Hold a lock among processes and threads, giving the notice if that means waiting. A killed holder frees it."""
    from filelock import FileLock, Timeout  # Slow to import, and not needed while the server is up.

    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress(notice, 0, 0)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
