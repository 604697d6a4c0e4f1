"""Folding stored events into the graph, as one ingestion. The result depends on the events, not on their order."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain

from lineage_catalog.catalog.claims import by_dataset
from lineage_catalog.catalog.entities import Ref, Rename
from lineage_catalog.catalog.governance.editing import Editing
from lineage_catalog.catalog.governance.subjects import Subject
from lineage_catalog.catalog.identity import Identity
from lineage_catalog.catalog.ids import dataset_scope
from lineage_catalog.catalog.notes import by_entity, for_store, noted
from lineage_catalog.catalog.renames import RenameLog
from lineage_catalog.catalog.runs.events import SOURCE_PREFIX, Event
from lineage_catalog.catalog.runs.history import process_properties, spans
from lineage_catalog.catalog.runs.inbox import Received, in_order
from lineage_catalog.catalog.runs.knowledge import Knowledge, after
from lineage_catalog.catalog.runs.merging import Step, by_run, steps
from lineage_catalog.catalog.runs.naming import Naming
from lineage_catalog.catalog.runs.operations import link_operations, save_operations
from lineage_catalog.catalog.settling import settle
from lineage_catalog.catalog.spans import LINEAGE_TYPES, Alignment, Shape, Stored, Wanted, align
from lineage_catalog.catalog.times import FOREVER, LATEST, Interval, extend, now
from lineage_catalog.catalog.writer import Writer

_EVENTS_AT_ONCE = 2000
_BEGINNING = datetime(1, 1, 2, tzinfo=UTC)


def stored_aliases(writer: Writer) -> dict[str, str]:
    return {row["start"]: row["end"] for row in writer.read("read/aliases")}


def fold(writer: Writer, *, review: bool = False, aliases: Mapping[str, str] | None = None) -> int:
    """Fold the events that wait. With `review`, also the jobs whose names have come to mean something else.

    Gives the number of edges closed.
    """
    closed = 0
    while True:
        fresh = in_order(writer.read("write/waiting_events", limit=_EVENTS_AT_ONCE))
        if fresh or review:
            closed += _Folding(writer, fresh, stored_aliases(writer) if aliases is None else aliases, review).commit()
        if len(fresh) < _EVENTS_AT_ONCE:
            return closed
        review = False


class _Folding:
    def __init__(self, writer: Writer, fresh: Sequence[Received], aliases: Mapping[str, str], review: bool) -> None:
        self._writer = writer
        self._fresh = fresh
        self._keys = [one.key for one in fresh]
        self._identity = writer.identity()
        self._naming = Naming(writer, fresh, aliases, review)
        self._edges: list[Alignment] = []
        self._changed: set[str] = set()
        self._since = FOREVER

    def commit(self) -> int:
        writer = self._writer
        if not (self._fresh or self._naming or writer.has_changes()):
            return 0
        touched = in_order(writer.read("write/run_events", runs=list({o.run for o in self._fresh}), fresh=self._keys))
        jobs: dict[str, list[Received]] = defaultdict(list)
        for one in touched:
            jobs[one.event.job_id].append(one)
        self._rename(run for events in jobs.values() for run in by_run(events).values())
        whole, moves = self._naming.save(self._identity)
        save_operations(writer, by_run(one for one in touched if one.event.run_id))
        for job_id in sorted(whole.union(jobs)):
            self._job(job_id, None if job_id in whole else jobs[job_id])
        if self._changed:
            writer.apply(settle(writer, self._identity, self._changed, self._since, aligned=True))
        for alignment in self._edges:
            writer.align(alignment)
        writer.afterwards("write/drop_unclaimed", sorted(self._changed))
        writer.afterwards("write/events_folded", self._keys)
        if not writer.has_changes():
            return 0
        opened, closed = (sum(counts[name] for name in LINEAGE_TYPES) for counts in (writer.opened, writer.closed))
        sources = {one.event.source for one in self._fresh}
        source = sources.pop() if len(sources) == 1 else SOURCE_PREFIX
        writer.commit(now(), {"source": source, "opened": opened, "closed": closed})
        if moves:
            _carry(writer, self._identity, moves)
        return closed

    def _rename(self, runs: Iterable[Sequence[Received]]) -> None:
        """A table that takes a name which earlier runs have used is swapped in, and that is no rename."""
        found = [
            (step.received.time, self._naming.places[use.renamed_from].ref, use.ref, step.received.event.source, run[0])
            for run in runs
            for step in steps(run)
            for use in step.uses.values()
            if step.settles and use.renamed_from in self._naming.places and use.renamed_from
        ]
        for at, old, reported, source, first in sorted(found, key=lambda one: one[:4]):
            new = self._naming.places[reported].ref
            told = (dataset_scope(old.namespace), old.dataset, new.dataset)
            if old == new or old.namespace != new.namespace or self._naming.first_seen(reported) < first.time:
                continue
            if any((r.scope, r.old, r.new) == told and first.time <= r.at <= at for r in self._identity.renamings):
                continue
            log = RenameLog(self._identity, source, at)
            log.record_one(Rename(old=old, new=new.dataset))
            self._writer.open(log.records())
            self._identity = self._writer.identity()
            self._changed |= log.datasets()
            self._since = min(self._since, at)

    def _job(self, job_id: str, touched: Sequence[Received] | None) -> None:
        """Reads the touched runs, those that follow, and the few earlier ones that changed something. None is all."""
        since = touched[0].time if touched else _BEGINNING
        events = in_order(self._writer.read("write/job_events", job=job_id, since=since, fresh=self._keys))
        places = self._naming.places_of(job_id)
        runs = {run: list(steps(own)) for run, own in by_run(events).items()}
        by_key: dict[str, Step] = {step.received.key: step for step in chain(*runs.values())}
        known, stages, effective = Knowledge(), [], set()
        for one in events:
            if (following := after(known, by_key[one.key], places, self._identity)) != known:
                stages.append((one.time, known := following))
                effective.add(one.key)
        flags = [(one.key, one.key in effective) for one in events if one.effective != (one.key in effective)]
        self._writer.afterwards("write/events_effective", flags)
        again = {one.run for one in touched or events}
        if stages and (not touched or flags or any(one.effective for one in events if one.run in again)):
            self._write(events[0].event, stages)
        link_operations(self._writer, [runs[run] for run in sorted(again)], places, self._identity)

    def _write(self, job: Event, stages: Sequence[tuple[datetime, Knowledge]]) -> None:
        writer, wanted = self._writer, spans(job, stages)
        rows = writer.read("write/job_records", job=job.job_id, claimant=job.claimant)
        rows += writer.read("write/process_lineage", ids=[job.job_id], at=_BEGINNING)
        stored = [Stored.read(row["name"], row) for row in rows]

        def aligned(names: Collection[str], movable: bool) -> Alignment:
            own = {key: want for key, want in wanted.items() if want.shape.name in names}
            return align((span for span in stored if span.name in names), own, movable=movable)

        # Claims are read again before the commit, so they can't wait for a change in place.
        claims = aligned(("Claim",), False)
        writer.align(claims)
        self._changed |= claims.values_of("dataset_id")
        starts = (start for want in claims.opened for start, _ in want.intervals)
        self._since = min([self._since, *starts, *(end for _, end in claims.closed)])
        if job.job:
            self._process(job, stages)
            self._edges.append(aligned((*LINEAGE_TYPES, "Gap", "Revision"), True))

    def _process(self, job: Event, stages: Sequence[tuple[datetime, Knowledge]]) -> None:
        lives: list[Interval] = []
        for (start, known), end in zip(stages, [*(time for time, _ in stages[1:]), FOREVER], strict=True):
            if known.alive:
                extend(lives, (start, end))
        last = next(known for _, known in reversed(stages) if known.alive)
        notes = by_entity(self._writer.read("read/notes", ids=[job.job_id], at=LATEST))[job.job_id]
        node = for_store(noted(process_properties(job, last), notes))
        if rows := self._writer.read("write/job_node", id=job.job_id):
            start, end = lives[-1]
            self._writer.update("Process", rows[0]["element"], {**node, "valid_from": start, "valid_to": end})
        else:
            self._writer.open([Wanted(Shape("Process"), node, lives[-1:])])


def _carry(writer: Writer, identity: Identity, moves: Iterable[tuple[Ref, Ref]]) -> None:
    """What people entered follows a dataset to its new id."""
    editing = Editing(writer)
    ids = sorted((identity.id_of(old, editing.at), identity.id_of(new, editing.at)) for old, new in moves)
    claims = by_dataset(writer.read("read/claim_history", ids=[new for _, new in ids]))
    pairs = []
    for old, new in ids:
        if claims[new] and old != new:
            pairs.append((Subject("dataset", old, old, ""), Subject("dataset", new, new, "")))
        for field_id, name in {key: name for claim in claims[new] for key, name in claim.columns.items()}.items():
            giver = Subject("field", identity.id_in(old, name, editing.at), old, name)
            pairs.append((giver, Subject("field", field_id, new, name)))
    editing.carry(pairs)
    editing.commit(checked=False)
