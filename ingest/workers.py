"""Analysing many scripts, on all cores where there is enough to do."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from typing import Self

import loky  # type: ignore[import-untyped]

from lineage_catalog.catalog.errors import LineageError
from lineage_catalog.ingest.analysis import Analysis, analyse_script
from lineage_catalog.ingest.asking import Answers
from lineage_catalog.ingest.script import Script

Job = tuple[Script, Answers]

_WORTH_A_POOL = 1_000_000
"""Characters of SQL that take about as long to analyse as workers take to start."""
_IDLE_SECONDS = 30
"""After which a worker ends, as it must if its parent was killed."""
_JOBS_AT_ONCE = 20
_CHARACTERS_AT_ONCE = 50_000
"""Large scripts go out singly, so that no worker is left with a long queue of them while the others idle."""


class Workers:
    def __init__(self) -> None:
        self._pool: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def analyse(self, jobs: Sequence[Job]) -> Iterator[Analysis]:
        size = sum(len(job[0].sql) for job in jobs)
        if self._pool is None and loky.cpu_count() > 1 and size > _WORTH_A_POOL:
            # Fresh interpreters: they hold none of our connections, and don't import the caller's main module.
            self._pool = loky.ProcessPoolExecutor(loky.cpu_count(), timeout=_IDLE_SECONDS)
        if self._pool is None or len(jobs) < 2:
            yield from (analyse_script(*job) for job in jobs)
            return
        at_once = min(_JOBS_AT_ONCE, 1 + _CHARACTERS_AT_ONCE * len(jobs) // (size + 1))
        try:
            yield from self._pool.map(analyse_script, *zip(*jobs, strict=True), chunksize=at_once)
        except BrokenExecutor:
            raise LineageError("a worker process died, perhaps for lack of memory. Nothing was changed") from None
