"""Decides which troubles of earlier runs still stand. One goes only when the same data has been read."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from qedro_core.model.times import EARLIEST, LATEST, micros
from qedro_core.sources.archive_index import EVENT_FILE_SUFFIX, Index, NotedProblem, Trouble
from qedro_core.sources.base import Source
from qedro_core.sources.kafka.source import TopicSource
from qedro_core.stored.archive.intake import Intake
from qedro_core.stored.archive.taking import NewTrouble
from qedro_core.stored.archive.topics import losses_of_topics

EMPTY = NotedProblem("empty-source", "it holds no event")


def troubles_after(
    index: Index, intake: Intake, sources: Sequence[Source]
) -> tuple[list[Trouble], list[NewTrouble]]:
    """Those of earlier runs that stay, and those of this run."""
    losses = (*losses_of_topics(index, intake, sources), *_losses_of_old_events(index, intake))
    found = [*intake.found, *map(NewTrouble, losses)]
    found += (
        NewTrouble(Trouble(source=source.label, place=source.label, day=intake.today, problems=(EMPTY,)))
        for source in sources
        if source.label not in intake.heard
        and source.label not in index.sources
        and len(sources) > 1
        and not source.only_describes
    )
    rereading = _Rereading(intake, sources, [new.trouble for new in found if not new.flawed])
    staying: list[Trouble] = []
    accepted: list[Trouble] = []
    for old in index.troubles:
        if not rereading.has_read(old):
            staying.append(old)
        elif old.accepted:
            accepted.append(old)
    known = {_as_noted(old) for old in staying}
    return staying, [
        _as_accepted(new, accepted) for new in found if new.flawed or _as_noted(new.trouble) not in known
    ]


def _losses_of_old_events(index: Index, intake: Intake) -> Iterator[Trouble]:
    """What a source has dropped is no loss if the archive had read it up to where it now begins."""
    # An archive of format 1 did not note each source's last event.
    last_day = max((file.day for file in index.files), default=None)
    read_until: dict[tuple[str, ...], int] = {
        (label,): micros(datetime.fromisoformat(last_day)) for label in index.sources if last_day
    }
    read_until |= {source.names: source.last or EARLIEST for source in index.heard}
    for trouble in intake.dropped_by_sources:
        if read_until.get((trouble.source,), EARLIEST) < (trouble.problems[0].clear_from or LATEST):
            yield trouble


class _Rereading:
    """What this run has read of the places where earlier ones had trouble. `found` are its own troubles."""

    def __init__(self, intake: Intake, sources: Sequence[Source], found: list[Trouble]) -> None:
        self._intake = intake
        self._cut_short = {new.source for new in found if _has(new, "source-cut-short")}
        self._read_whole = intake.heard.keys() - self._cut_short - intake.removed_by_kafka.keys()
        self._damaged_again = {new.witness: new.events_read for new in found if new.events_read}
        self._noticed_again = {(new.place, problem.code) for new in found for problem in new.problems[:1]}
        self._labels = {source.label for source in sources}
        self._of_pages = {source.label for source in sources if source.unit == "page"}
        self._topics = {source.label for source in sources if isinstance(source, TopicSource)}

    def has_read(self, old: Trouble) -> bool:
        """If so, whatever is still wrong there is among this run's own troubles."""
        intake = self._intake
        if old.flawed:
            return all(name in intake.met for name in old.flawed_names)
        if old.events_read:
            return self._damaged_again.get(old.witness, 0) >= old.events_read or (
                old.source not in self._cut_short and self._met_witness(old)
            )
        if old.place.endswith(EVENT_FILE_SUFFIX) and intake.events_in.get(old.place):
            return True  # The name of an archive's file is the digest of its content.
        if old.content or old.place in intake.events_in:
            is_corrected = old.content is not None and old.witness in intake.met
            return is_corrected or (old.place, old.content) in intake.contents_met
        if _has(old, EMPTY.code) and intake.heard and old.source not in self._labels:
            return True  # It never gave an event, and has been left out, as a misspelt name is.
        if not old.witness and any(problem.clear_from for problem in old.problems):
            return False  # What a source has dropped does not come back.
        if (
            old.source in self._topics
            and old.place == old.source
            and not old.witness
            and not _has(old, EMPTY.code)
        ):
            return False  # What a topic has lost does not come back.
        if _has(old, "unread-file") and os.path.isdir(old.place):
            inside = os.path.join(old.place, "")
            if any(count for name, count in intake.events_in.items() if name.startswith(inside)):
                return True
        if old.witness and old.witness not in intake.met:
            return False
        if (old.place, old.problems[0].code) in self._noticed_again:
            return True
        if _has(old, "unread-file"):
            return old.source in self._read_whole and _holds_something(old.place)
        # A damaged file that has only vanished was never read. A row of a table is no file.
        is_no_file = (
            old.place == old.source or old.place.startswith(f"{old.source} ") or _has(old, "source-cut-short")
        )
        return is_no_file and old.source in self._read_whole

    def _met_witness(self, old: Trouble) -> bool:
        met, events_in = self._intake.met.get(old.witness or "", ()), self._intake.events_in
        if old.source in self._of_pages:
            # Retention removes what stood before the witness.
            return any(meeting.line >= old.witness_line for meeting in met)
        # A file with no more events may only be a copy of what could be read. Where single records were
        # damaged, the file itself may have had them removed.
        is_the_same_file = not old.content or (old.place, old.content) in self._intake.contents_met
        return any(
            events_in[meeting.place] + (meeting.place == old.place and is_the_same_file) > old.events_read
            for meeting in met
        )


def _as_accepted(new: NewTrouble, accepted: list[Trouble]) -> NewTrouble:
    """Damage that was accepted stays so when the source still has it, but further damage is new."""
    own = new.trouble
    for old in accepted:
        is_same = own.place == old.place or (own.witness is not None and own.witness == old.witness)
        if is_same and _damage_in(own) <= _damage_in(old) and {*own.flawed_names} <= {*old.flawed_names}:
            return NewTrouble(replace(own, accepted=old.accepted), new.flawed)
    return new


def _damage_in(trouble: Trouble) -> set[NotedProblem]:
    """A line that was cut short is described in other words once more lines follow it."""
    return {replace(own, message="") if own.line else own for own in trouble.problems}


def _as_noted(trouble: Trouble) -> tuple[object, ...]:
    return trouble.place, trouble.problems, trouble.content, trouble.witness


def _holds_something(path: str) -> bool:
    """A file that is empty now has lost what could not be read."""
    return os.path.isdir(path) or (os.path.isfile(path) and os.path.getsize(path) > 0)


def _has(trouble: Trouble, code: str) -> bool:
    return any(problem.code == code for problem in trouble.problems)
