"""Reads a batch of files or pages for an archive. It cuts their events down, and notes what is wrong."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace

from qedro_core.evidence.cutting import Cutter
from qedro_core.evidence.envelope import Decoded, EnvelopeDecoder
from qedro_core.evidence.fold import Progress, fold, prefetched
from qedro_core.evidence.ledger import Ledger
from qedro_core.evidence.numbering import MASKED
from qedro_core.model.facts import FacetReader
from qedro_core.model.identity import mask
from qedro_core.model.problems import Problem, Problems, in_the_future
from qedro_core.model.times import Window, day_name
from qedro_core.sources.archive_index import FileDigest, NotedProblem, Trouble
from qedro_core.sources.archives import CheckedFile
from qedro_core.sources.base import Part
from qedro_core.sources.records import Records
from qedro_core.stored.archive.contents import content_of, holds
from qedro_core.stored.archive.event_names import event_name, undated_name
from qedro_core.stored.archive.long_runs import LongRuns
from qedro_core.stored.archive.waiting_room import WaitingRoom, part_name


@dataclass
class NewTrouble:
    """A trouble of this run, with the flawed events that belong to it."""

    trouble: Trouble
    flawed: list[bytes] = field(default_factory=list)


class Meeting(NamedTuple):
    """Where this run met an event that an earlier one waits for."""

    place: str
    line: int


@dataclass
class Taken:
    """What some parts gave. Several processes may each take a batch."""

    room: WaitingRoom = field(default_factory=WaitingRoom)
    ledger: Ledger = field(default_factory=Ledger)
    """Of the events in the room."""
    later: Ledger = field(default_factory=Ledger)
    """Enough of the events after the window to show that their source is alive."""
    found: list[NewTrouble] = field(default_factory=list)
    met: dict[str, list[Meeting]] = field(default_factory=lambda: defaultdict(list))
    contents_met: set[tuple[str, FileDigest]] = field(default_factory=set)
    events_in: dict[str, int] = field(default_factory=dict)
    """By the name of the part."""
    events: int = 0
    sources: list[str] = field(default_factory=list)
    """For each part that gave an event, the label of its source."""
    oldest: dict[str, tuple[int, str]] = field(default_factory=dict)
    """For each source, the time and the name of its oldest event."""
    long_runs: LongRuns = field(default_factory=LongRuns)

    def merge(self, other: "Taken") -> None:
        self.room.merge(other.room)
        self.ledger.merge(other.ledger)
        self.later.merge(other.later)
        self.found += other.found
        for name, meetings in other.met.items():
            self.met[name] += meetings
        self.contents_met |= other.contents_met
        self.events_in |= other.events_in
        self.events += other.events
        self.sources += other.sources
        for label, oldest in other.oldest.items():
            self.oldest[label] = min(self.oldest.get(label, oldest), oldest, key=lambda own: own[0])
        self.long_runs.merge(other.long_runs)


class TakingOrder(NamedTuple):
    """`earlier` are the troubles of earlier runs, which wait for their data to be read again.

    Nothing is kept of an event after the window's end, and nothing of what is wrong with it.
    """

    readers: Sequence[FacetReader]
    window: Window
    today: str
    earlier: list[Trouble]
    labels: Mapping[str, str]
    """Of each part's source, by the name of the part."""

    def take(self, parts: Iterable[Part], progress: Progress) -> Taken:
        return _Taking(self).of(parts, progress)


class _Taking:
    def __init__(self, task: TakingOrder) -> None:
        self._readers, self._window, self._today, earlier, self._labels = task
        self._awaited = {name for old in earlier for name in (old.witness, *old.flawed_names) if name}
        self._awaited_contents: dict[str, list[FileDigest]] = defaultdict(list)
        for old in earlier:
            self._awaited_contents[old.place] += filter(None, [old.content])
        self._decode, self._cutter = EnvelopeDecoder(self._readers), Cutter(self._readers)
        self._after_the_window: dict[tuple[str, str], Decoded] = {}
        """The newest event of each source and job."""
        self._taken = Taken()

    def of(self, parts: Iterable[Part], progress: Progress) -> Taken:
        taken, unfetched = self._taken, deque[Part]()

        def listed() -> Iterator[Part]:
            for part in parts:
                unfetched.append(part)
                yield part

        for part in prefetched(listed()):
            label = self._labels[part.name]
            if count := self._part(label, part, unfetched.popleft()):
                taken.events += count
                taken.sources.append(label)
                progress(count)
        taken.room.flush()
        taken.ledger = fold(taken.room.parts(), self._readers)
        later = (
            Part.of(part_name(label), self._cutter.cut(event))
            for (label, _), (event, *_) in self._after_the_window.items()
        )
        taken.later = fold(later, self._readers)
        return taken

    def _part(self, label: str, part: Part, unfetched: Part) -> int:
        records, cutter, taken = Records(part, self._decode), self._cutter, self._taken
        believable, last_counted = self._window.latest_believable, self._window.last_counted
        first, first_line, count, was_masked = None, 0, 0, False
        flawed: list[tuple[int, str, bytes, int]] = []
        flaws_found, misdated = Problems(part.name), None
        for decoded in records:
            event, time, _, flaws, _ = decoded
            if time > believable:
                records.problems.add("unusable-record", in_the_future(time), records.line, job=_job_of(event))
                misdated = misdated or undated_name(event)
                continue
            count += 1
            if time > last_counted:
                known = self._after_the_window.setdefault(key := (label, _job_of(event)), decoded)
                self._after_the_window[key] = decoded if time > known[1] else known
                continue
            line = cutter.cut(event)
            if first is None:
                first, first_line = event_name(event, time), records.line
            if label not in taken.oldest or time < taken.oldest[label][0]:
                taken.oldest[label] = time, event_name(event, time)
            if self._awaited and (name := event_name(event, time)) in self._awaited:
                taken.met[name].append(Meeting(part.name, records.line))
            if self._awaited and count == 1 and (name := undated_name(event)) in self._awaited:
                taken.met[name].append(Meeting(part.name, records.line))
            if cutter.was_masked and not was_masked:
                was_masked = True
                records.problems.add(*MASKED, records.line, job=_job_of(event), time=time)
            # The cut event no longer has what had the wrong type, so that is noted here.
            for code, message in dict.fromkeys(flaws):
                flaws_found.add(code, message, records.line, job=_job_of(event), time=time)
            if cutter.is_flawed or flaws:
                flawed.append((time, name := event_name(event, time), line, records.line))
                if name not in self._awaited:
                    # A run that was killed may have left it in a file that no trouble lists yet.
                    taken.met[name].append(Meeting(part.name, records.line))
            else:
                taken.room.add(label, time, line)
                taken.long_runs.note(event, time)
        accepted = unfetched.open.accepted if isinstance(unfetched.open, CheckedFile) else None
        trouble = Trouble(source=label, place=part.name, day=self._today, accepted=accepted)
        kept = (
            own
            for own in records.problems
            if not (own.code == "passed-over" or own.is_after(self._window.until))
        )
        if problems := tuple(map(noted, kept)):
            unread = replace(
                trouble, witness=first, witness_line=first_line, events_read=count, problems=problems
            )
            if not count or any(problem.code == "unread-file" for problem in problems):
                unread = replace(unread, witness=first or misdated, content=content_of(unfetched))
            taken.found.append(NewTrouble(unread))
        if flawed:
            times, names, lines, numbers = zip(*flawed, strict=True)
            day, problems = day_name(max(times)), tuple(map(noted, flaws_found))
            trouble = replace(trouble, day=day, problems=problems, flawed_names=names, flawed_lines=numbers)
            taken.found.append(NewTrouble(trouble, [*lines]))
        taken.contents_met.update(
            (part.name, content)
            for content in self._awaited_contents.get(part.name, ())
            if holds(unfetched, content)
        )
        taken.events_in[part.name] = count
        return count


def _job_of(event: Any) -> str:
    return mask(f"{event.job.namespace}/{event.job.name}") if event.job else ""


def noted(problem: Problem) -> NotedProblem:
    return NotedProblem(
        problem.code,
        str(problem.message),
        problem.line,
        problem.count,
        problem.job,
        problem.time,
        problem.clear_from,
    )
