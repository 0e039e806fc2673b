"""Reads sources for an archive. Their events wait, cut down and sorted into days, in a temporary folder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from qedro_core.evidence.cutting import Cutter
from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.evidence.fold import Progress, prefetched
from qedro_core.evidence.numbering import MASKED
from qedro_core.model.facts import FacetReader
from qedro_core.model.identity import mask
from qedro_core.model.problems import Problem
from qedro_core.model.times import DAY, LATEST, moment
from qedro_core.sources.archive_index import NotedProblem, Trouble, digest_of
from qedro_core.sources.base import Notice, Part, RecordedNotice, Source, each_once
from qedro_core.sources.kafka.retention import RetentionNotice
from qedro_core.sources.records import Records

_MOST_WAITING_BYTES = 32 << 20


@dataclass
class Found:
    """A trouble of this run, with the flawed events that belong to it."""

    trouble: Trouble
    flawed: list[bytes] = field(default_factory=list)


class Intake:
    """`awaited` are the first events of the files that earlier runs had trouble with."""

    def __init__(
        self, waiting_room: Path, readers: Sequence[FacetReader], today: date, awaited: set[str]
    ) -> None:
        self.days: dict[str, Path] = {}
        self.found: list[Found] = []
        self.met: set[str] = set()
        self.places_read: set[str] = set()
        self.heard: set[str] = set()
        """The sources that gave an event."""
        self.removed_by_kafka: dict[str, Trouble] = {}
        self.events = 0
        self._room, self._today, self._awaited = waiting_room, today.isoformat(), awaited
        self._decode, self._cutter = EnvelopeDecoder(readers), Cutter(readers)
        self._waiting: dict[int, list[bytes]] = defaultdict(list)
        self._waiting_bytes = 0

    def read(self, sources: Sequence[Source], until: int | None, progress: Progress | None) -> None:
        origins: dict[str, str] = {}
        filled: set[str] = set()
        again: list[tuple[Source, Part]] = []

        def parts() -> Iterable[Part]:
            for source, part in each_once(sources, lambda *met: again.append(met)):
                if isinstance(part, Part):
                    origins[part.name] = source.label
                    yield part
                elif part.code not in ("note", "passed-over"):
                    self._notice(source.label, part)

        for part in prefetched(parts()):
            if count := self._part(origins[part.name], part, LATEST if until is None else until):
                filled.add(part.name)
                if progress:
                    progress(count)
        self.heard = {origins[name] for name in filled} | {
            source.label for source, part in again if part.name in filled
        }
        self._flush()

    def _notice(self, label: str, notice: Notice) -> None:
        problem = (
            notice.problem
            if isinstance(notice, RecordedNotice)
            else Problem(notice.code, notice.place, 0, notice.message)
        )
        trouble = Trouble(source=label, place=problem.file, day=self._today, problems=(_noted(problem),))
        if isinstance(notice, RetentionNotice):
            self.removed_by_kafka[label] = trouble
        else:
            self.found.append(Found(trouble))

    def _part(self, label: str, part: Part, until: int) -> int:
        records, cutter = Records(part, self._decode), self._cutter
        first, last, count, was_masked = None, None, 0, False
        flawed: list[bytes] = []
        for decoded in records:
            event, time, _, flaws, _ = decoded
            line, count, last = cutter.cut(decoded), count + 1, max(time, last or time)
            if self._awaited or first is None:
                key = event_key(event, time)
                first = first or key
                self.met.update(self._awaited & {key})
            # The cut event no longer has what had the wrong type, so that is noted here.
            for code, message in dict.fromkeys(
                (*flaws, *([MASKED] if cutter.was_masked and not was_masked else ()))
            ):
                job = mask(f"{event.job.namespace}/{event.job.name}") if event.job else ""
                records.problems.add(code, message, records.line, job=job)
            was_masked |= cutter.was_masked
            if cutter.is_flawed or flaws:
                flawed.append(line)
            elif time <= until:
                self._wait(time, line)
        problems = tuple(_noted(problem) for problem in records.problems if problem.code != "passed-over")
        if problems or flawed:
            day = moment(last).date().isoformat() if last is not None else self._today
            self.found.append(
                Found(
                    Trouble(source=label, place=part.name, day=day, first_event=first, problems=problems),
                    flawed,
                )
            )
        if count or not problems:
            self.places_read.add(part.name)
        self.events += count
        return count

    def _wait(self, time: int, line: bytes) -> None:
        self._waiting[time // DAY].append(line)
        self._waiting_bytes += len(line)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._flush()

    def _flush(self) -> None:
        for number, lines in self._waiting.items():
            day = moment(number * DAY).date().isoformat()
            with self.days.setdefault(day, self._room / f"{day}.jsonl").open("ab") as file:
                file.writelines(line + b"\n" for line in lines)
        self._waiting.clear()
        self._waiting_bytes = 0


def event_key(event: Any, time: int) -> str:
    """What two forms of one event share, however much of it was kept."""
    subject = event.job or event.dataset
    members = (
        time,
        event.eventType,
        event.run and event.run.runId,
        mask(subject.namespace or "", address=True),
        mask(subject.name),
    )
    return digest_of(repr(members).encode())


def _noted(problem: Problem) -> NotedProblem:
    return NotedProblem(problem.code, str(problem.message), problem.line, problem.count, problem.job)
