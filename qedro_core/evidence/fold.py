"""Reads a batch of files or pages into a ledger, which we call folding. Reports spend most time here."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from io import BytesIO
from typing import BinaryIO

from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.evidence.ledger import Ledger, PartSummary
from qedro_core.evidence.memory import key_of
from qedro_core.evidence.numbering import EventNumbering
from qedro_core.model.facts import FacetReader
from qedro_core.model.identity import mask
from qedro_core.sources.base import Part
from qedro_core.sources.records import Records
from qedro_core.sources.streams import MEGABYTE
from qedro_core.wording import translatable

Progress = Callable[[int], None]
"""Called now and then with the number of events read since the last call."""

JOB_EVENT, DATASET_EVENT, UNKNOWN_TYPE = "JobEvent", "DatasetEvent", "unknown"

_EVENT_TYPES = ("START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER")
_NO_RUN_ID, _NO_JOB = translatable("the run has no runId"), translatable("the run has no job")
_PROGRESS_STEP = 4096
_FETCHES_AT_ONCE = 32


def fold(parts: Iterable[Part], readers: Sequence[FacetReader], progress: Progress | None = None) -> Ledger:
    builder = _LedgerBuilder(readers, progress or (lambda events: None))
    for part in prefetched(parts):
        builder.fold(part)
    return builder.ledger


class _LedgerBuilder:
    def __init__(self, readers: Sequence[FacetReader], progress: Progress) -> None:
        self.ledger = Ledger()
        self._decode = EnvelopeDecoder(readers)
        self._numbering = EventNumbering(self.ledger, readers)
        self._kinds: dict[tuple[str | None, bool], int] = {}
        self._progress = progress

    def fold(self, part: Part) -> None:
        numbering, kinds = self._numbering, self._kinds
        jobs, runs, datasets = numbering.jobs, numbering.runs, numbering.datasets
        add_row, add_run_id = self.ledger.event_rows.extend, self.ledger.run_ids.append
        records = Records(part, self._decode)
        events = 0
        for event, time, assumed, flaws, _ in records:
            job, run = event.job, event.run
            run_id = run.runId if run and job else None
            if run_id:
                kind = kinds.get((event.eventType, assumed))
                if kind is None:
                    kind = self._run_kind(event.eventType, assumed)
            else:
                run_id = None
                kind = self.ledger.number_of((JOB_EVENT if job else DATASET_EVENT, assumed))
                if run and not (job is None and run.runId is None):
                    flaws = (*flaws, ("unusable-field", _NO_RUN_ID if job else _NO_JOB))
            name, job_facets, code_seen, job_flaws = jobs.get(key := key_of(job)) or numbering.number_job(
                key, job
            )
            raw = run.facets if run else None
            run_facets, links, run_flaws = runs.get(key := key_of(raw)) or numbering.number_run(key, raw)
            key = key_of((event.inputs, event.outputs, event.dataset))
            named, versions, dataset_flaws = datasets.get(key) or numbering.number_datasets(key, event)
            if versions:
                links = numbering.with_versions(links, versions)
            add_row((time, kind, name, job_facets, code_seen, run_facets, links, named))
            add_run_id(run_id)
            if flaws or job_flaws or run_flaws or dataset_flaws:
                for code, message in dict.fromkeys((*flaws, *job_flaws, *run_flaws, *dataset_flaws)):
                    sender = mask(f"{job.namespace}/{job.name}") if job else ""
                    records.problems.add(code, message, records.line, job=sender, time=time)
            events += 1
            if not events % _PROGRESS_STEP:
                self._progress(_PROGRESS_STEP)
        self._progress(events % _PROGRESS_STEP)
        problems = tuple(records.problems) if records.problems else ()
        summary = PartSummary(part.name, part.version, events, records.line - 1, problems, records.logged)
        self.ledger.summaries.append(summary)

    def _run_kind(self, event_type: str | None, assumed: bool) -> int:
        named = (event_type or "").strip().upper() or "OTHER"
        kind = self.ledger.number_of((named if named in _EVENT_TYPES else UNKNOWN_TYPE, assumed))
        self._kinds[event_type, assumed] = kind
        return kind


def prefetched(parts: Iterable[Part]) -> Iterator[Part]:
    """The same parts, with small remote ones fetched ahead, many at once."""
    pool = None
    ahead: deque[Part] = deque()
    try:
        for part in parts:
            if part.remote and (part.size or 0) <= MEGABYTE:
                from concurrent.futures import ThreadPoolExecutor

                pool = pool or ThreadPoolExecutor(_FETCHES_AT_ONCE)
                part = replace(part, open=pool.submit(_fetch, part).result)
            ahead.append(part)
            if pool is None or len(ahead) > 2 * _FETCHES_AT_ONCE:
                yield ahead.popleft()
        yield from ahead
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _fetch(part: Part) -> BinaryIO:
    with part.open() as file:
        return BytesIO(file.read())
