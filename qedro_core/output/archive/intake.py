"""Reads sources for an archive. Their events wait, cut down and sorted into days, in a temporary folder."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from qedro_core.evidence.cutting import Cutter
from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.evidence.fold import Progress, prefetched
from qedro_core.evidence.numbering import MASKED
from qedro_core.model.facts import FacetReader
from qedro_core.model.identity import mask
from qedro_core.model.problems import Problem, Problems
from qedro_core.model.times import DAY, LATEST, day_name
from qedro_core.output.archive.long_runs import LongRuns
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


class Meeting(NamedTuple):
    """Where this run met an event that an earlier one waits for."""

    place: str
    line: int


class Intake:
    """`awaited` are the names of the events that the troubles of earlier runs wait for.

    Nothing is kept of an event after `until`, and nothing of what is wrong with it.
    """

    def __init__(
        self,
        waiting_room: Path,
        readers: Sequence[FacetReader],
        today: date,
        awaited: set[str],
        until: int | None,
    ) -> None:
        self.days: dict[str, Path] = {}
        self.found: list[Found] = []
        self.met: dict[str, list[Meeting]] = defaultdict(list)
        self.events_in: dict[str, int] = {}
        self.long_runs = LongRuns()
        self._oldest: dict[str, tuple[int, str]] = {}
        self.heard: set[str] = set()
        """The sources that gave an event."""
        self.removed_by_kafka: dict[str, Trouble] = {}
        self.events = 0
        self._room, self._today, self._awaited = waiting_room, today.isoformat(), awaited
        self._until = LATEST if until is None else until
        self._decode, self._cutter = EnvelopeDecoder(readers), Cutter(readers)
        self._waiting: dict[int, list[bytes]] = defaultdict(list)
        self._waiting_bytes = 0
        self._of_sources: list[Trouble] = []

    def read(self, sources: Sequence[Source], progress: Progress | None) -> None:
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
            if count := self._part(origins[part.name], part):
                filled.add(part.name)
                if progress:
                    progress(count)
        self.heard = {origins[name] for name in filled} | {
            source.label for source, part in again if part.name in filled
        }
        for found in self._of_sources:
            _, oldest = self._oldest.get(found.source, (0, None))
            self.found.append(Found(replace(found, witness=oldest)))
        self._flush()

    def _notice(self, label: str, notice: Notice) -> None:
        problem = (
            notice.problem
            if isinstance(notice, RecordedNotice)
            else Problem(notice.code, notice.place, 0, notice.message)
        )
        if problem.is_after(self._until):
            return
        trouble = Trouble(source=label, place=problem.file, day=self._today, problems=(_noted(problem),))
        if isinstance(notice, RetentionNotice):
            self.removed_by_kafka[label] = trouble
        else:
            self._of_sources.append(trouble)

    def _part(self, label: str, part: Part) -> int:
        records, cutter = Records(part, self._decode), self._cutter
        first, first_line, count, was_masked = None, 0, 0, False
        flawed: list[tuple[int, str, bytes, int]] = []
        flaws_found = Problems(part.name)
        for decoded in records:
            event, time, _, flaws, _ = decoded
            count += 1
            if time > self._until:
                continue
            line = cutter.cut(decoded)
            if first is None:
                first, first_line = event_name(event, time), records.line
            if label not in self._oldest or time < self._oldest[label][0]:
                self._oldest[label] = time, event_name(event, time)
            if self._awaited and (name := event_name(event, time)) in self._awaited:
                self.met[name].append(Meeting(part.name, records.line))
            if cutter.was_masked and not was_masked:
                was_masked = True
                records.problems.add(*MASKED, records.line, job=_job_of(event), time=time)
            # The cut event no longer has what had the wrong type, so that is noted here.
            for code, message in dict.fromkeys(flaws):
                flaws_found.add(code, message, records.line, job=_job_of(event), time=time)
            if cutter.is_flawed or flaws:
                flawed.append((time, event_name(event, time), line, records.line))
            else:
                self._wait(time, line)
                self.long_runs.note(event, time)
        trouble = Trouble(source=label, place=part.name, day=self._today)
        kept = (
            own for own in records.problems if not (own.code == "passed-over" or own.is_after(self._until))
        )
        if problems := tuple(map(_noted, kept)):
            unread = replace(
                trouble, witness=first, witness_line=first_line, events_read=count, problems=problems
            )
            self.found.append(Found(unread))
        if flawed:
            times, names, lines, numbers = zip(*flawed, strict=True)
            day, problems = day_name(max(times)), tuple(map(_noted, flaws_found))
            trouble = replace(trouble, day=day, problems=problems, flawed_names=names, flawed_lines=numbers)
            self.found.append(Found(trouble, [*lines]))
        self.events_in[part.name] = count
        self.events += count
        return count

    def _wait(self, time: int, line: bytes) -> None:
        self._waiting[time // DAY].append(line)
        self._waiting_bytes += len(line)
        if self._waiting_bytes > _MOST_WAITING_BYTES:
            self._flush()

    def _flush(self) -> None:
        for number, lines in self._waiting.items():
            day = day_name(number * DAY)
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


def event_name(event: Any, time: int) -> str:
    """What an event still has once it has been mended, which may give it a run or a namespace."""
    return digest_of(repr((time, event.eventType, mask((event.job or event.dataset).name))).encode())[:16]


def _job_of(event: Any) -> str:
    return mask(f"{event.job.namespace}/{event.job.name}") if event.job else ""


def _noted(problem: Problem) -> NotedProblem:
    return NotedProblem(
        problem.code, str(problem.message), problem.line, problem.count, problem.job, problem.time
    )
