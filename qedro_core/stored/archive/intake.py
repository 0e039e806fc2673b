"""Reads sources for an archive. It cuts their events down, and notes what could not be read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from qedro_core.evidence.cutting import Cutter
from qedro_core.evidence.envelope import Decoded, EnvelopeDecoder
from qedro_core.evidence.fold import Progress, prefetched
from qedro_core.evidence.numbering import MASKED
from qedro_core.model.facts import FacetReader
from qedro_core.model.identity import mask
from qedro_core.model.problems import Problem, Problems, in_the_future
from qedro_core.model.times import Window, day_name
from qedro_core.sources.archive_index import Content, NotedProblem, Trouble, digest_of
from qedro_core.sources.archives import CheckedFile
from qedro_core.sources.base import Heard, HeardNotice, Notice, OlderEventsLost, Part, Source, each_once
from qedro_core.sources.kafka.retention import RetentionNotice
from qedro_core.sources.records import Records
from qedro_core.stored.archive.contents import content_of, holds
from qedro_core.stored.archive.long_runs import LongRuns
from qedro_core.stored.archive.waiting_room import WaitingRoom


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
    """`earlier` are the troubles of earlier runs, which wait for their data to be read again.

    Nothing is kept of an event after the window's end, and nothing of what is wrong with it.
    """

    def __init__(
        self,
        room: WaitingRoom,
        readers: Sequence[FacetReader],
        window: Window,
        today: str,
        earlier: list[Trouble],
    ) -> None:
        self.room, self.today, self.window = room, today, window
        self.found: list[Found] = []
        self.met: dict[str, list[Meeting]] = defaultdict(list)
        self.contents_met: set[tuple[str, Content]] = set()
        self.events_in: dict[str, int] = {}
        self.long_runs = LongRuns()
        self.heard: dict[str, set[str]] = defaultdict(set)
        """The sources that gave an event, each with those under which its events wait."""
        self.behind_archives: list[Heard] = []
        self.removed_by_kafka: dict[str, Trouble] = {}
        self.dropped_by_sources: list[Trouble] = []
        self.events = 0
        self._oldest: dict[str, tuple[int, str]] = {}
        self._awaited = {name for old in earlier for name in (old.witness, *old.flawed_names) if name}
        self._awaited_contents: dict[str, list[Content]] = defaultdict(list)
        for old in earlier:
            self._awaited_contents[old.place] += filter(None, [old.content])
        self._decode, self._cutter = EnvelopeDecoder(readers), Cutter(readers)
        self._of_sources: list[Trouble] = []
        self._after_the_window: dict[tuple[str, str], Decoded] = {}
        """The newest event of each source and job."""

    def read(self, sources: Sequence[Source], progress: Progress | None) -> None:
        origins: dict[str, tuple[str, Part]] = {}
        again: list[tuple[Source, Part]] = []

        def parts() -> Iterable[Part]:
            for source, part in each_once(sources, lambda *met: again.append(met)):
                if isinstance(part, Part):
                    # A part of unknown size may hold its content, which must not pile up here.
                    origins[part.name] = (
                        source.label,
                        part if part.size is not None else Part.of(part.name, b""),
                    )
                    yield part
                elif isinstance(part, HeardNotice):
                    self.behind_archives.append(part.heard._replace(names=(source.label, *part.heard.names)))
                elif part.code not in ("note", "passed-over"):
                    self._notice(source.label, part)

        for part in prefetched(parts()):
            label, unfetched = origins[part.name]
            if count := self._part(label, part, unfetched):
                self.heard[label].add(label)
                if progress:
                    progress(count)
        for source, part in again:
            if self.events_in[part.name]:
                self.heard[source.label].add(origins[part.name][0])
        for found in self._of_sources:
            _, oldest = self._oldest.get(found.source, (0, None))
            self.found.append(Found(replace(found, witness=oldest)))
        self.room.flush()

    def later_parts(self) -> Iterator[tuple[str, Part]]:
        """Enough of the events after the window to show that their source is alive. Each with its source."""
        for (label, job), decoded in self._after_the_window.items():
            yield label, Part.of(f"{label} {job}.jsonl", self._cutter.cut(decoded))

    def _notice(self, label: str, notice: Notice) -> None:
        problem = notice.as_problem()
        if problem.is_after(self.window.until):
            return
        day = min(self.today, day_name(problem.clear_from)) if problem.clear_from else self.today
        trouble = Trouble(
            source=label, place=problem.file, day=day, problems=(_noted(problem),), accepted=problem.accepted
        )
        if isinstance(notice, RetentionNotice):
            self.removed_by_kafka[label] = trouble
        elif isinstance(notice, OlderEventsLost):
            self.dropped_by_sources.append(trouble)
        else:
            self._of_sources.append(trouble)

    def _part(self, label: str, part: Part, unfetched: Part) -> int:
        records, cutter = Records(part, self._decode), self._cutter
        believable, last_counted = self.window.latest_believable, self.window.last_counted
        first, first_line, count, was_masked = None, 0, 0, False
        flawed: list[tuple[int, str, bytes, int]] = []
        flaws_found, misdated = Problems(part.name), None
        for decoded in records:
            event, time, _, flaws, _ = decoded
            if time > believable:
                records.problems.add("unusable-record", in_the_future(time), records.line, job=_job_of(event))
                misdated = misdated or _undated_name(event)
                continue
            count += 1
            if time > last_counted:
                known = self._after_the_window.setdefault(key := (label, _job_of(event)), decoded)
                self._after_the_window[key] = decoded if time > known[1] else known
                continue
            line = cutter.cut(decoded)
            if first is None:
                first, first_line = event_name(event, time), records.line
            if label not in self._oldest or time < self._oldest[label][0]:
                self._oldest[label] = time, event_name(event, time)
            if self._awaited and (name := event_name(event, time)) in self._awaited:
                self.met[name].append(Meeting(part.name, records.line))
            if self._awaited and count == 1 and (name := _undated_name(event)) in self._awaited:
                self.met[name].append(Meeting(part.name, records.line))
            if cutter.was_masked and not was_masked:
                was_masked = True
                records.problems.add(*MASKED, records.line, job=_job_of(event), time=time)
            # The cut event no longer has what had the wrong type, so that is noted here.
            for code, message in dict.fromkeys(flaws):
                flaws_found.add(code, message, records.line, job=_job_of(event), time=time)
            if cutter.is_flawed or flaws:
                flawed.append((time, name := event_name(event, time), line, records.line))
                # A run that was killed may have left it in a file that no trouble lists yet.
                self.met[name] = self.met[name] or [Meeting(part.name, records.line)]
            else:
                self.room.add(label, time, line)
                self.long_runs.note(event, time)
        accepted = unfetched.open.accepted if isinstance(unfetched.open, CheckedFile) else None
        trouble = Trouble(source=label, place=part.name, day=self.today, accepted=accepted)
        kept = (
            own
            for own in records.problems
            if not (own.code == "passed-over" or own.is_after(self.window.until))
        )
        if problems := tuple(map(_noted, kept)):
            unread = replace(
                trouble, witness=first, witness_line=first_line, events_read=count, problems=problems
            )
            if not count or any(problem.code == "unread-file" for problem in problems):
                unread = replace(unread, witness=first or misdated, content=content_of(unfetched))
            self.found.append(Found(unread))
        if flawed:
            times, names, lines, numbers = zip(*flawed, strict=True)
            day, problems = day_name(max(times)), tuple(map(_noted, flaws_found))
            trouble = replace(trouble, day=day, problems=problems, flawed_names=names, flawed_lines=numbers)
            self.found.append(Found(trouble, [*lines]))
        self.contents_met.update(
            (part.name, content)
            for content in self._awaited_contents.get(part.name, ())
            if holds(unfetched, content)
        )
        self.events_in[part.name] = count
        self.events += count
        return count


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


def _undated_name(event: Any) -> str:
    """What an event from the future still has once its time has been corrected."""
    subject = event.job or event.dataset
    return digest_of(repr((event.run and event.run.runId, event.eventType, mask(subject.name))).encode())[:16]


def _job_of(event: Any) -> str:
    return mask(f"{event.job.namespace}/{event.job.name}") if event.job else ""


def _noted(problem: Problem) -> NotedProblem:
    return NotedProblem(
        problem.code,
        str(problem.message),
        problem.line,
        problem.count,
        problem.job,
        problem.time,
        problem.clear_from,
    )
