"""Stores what is new in an archive's folder, and ends a loss where a command says so.

Files of events are written first, each whole, then the index, and only then is any file removed. So a run
that is killed leaves only files that the next run takes over.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from qedro_core.errors import QedroError, UsageError, cause
from qedro_core.evidence.cutting import kept_by
from qedro_core.evidence.fold import fold
from qedro_core.evidence.scan import Reading
from qedro_core.model.facts import FacetReader
from qedro_core.model.locks import locked
from qedro_core.model.paths import AnyPath
from qedro_core.model.problems import Acceptance, Problem
from qedro_core.model.storage import write_whole
from qedro_core.model.times import Window, day_name
from qedro_core.record.reading import how_to_answer
from qedro_core.sources.archive_index import (
    FORMAT,
    INDEX,
    LOCK,
    EventFile,
    Index,
    Trouble,
    decoded_index,
    digest_of,
    encoded,
)
from qedro_core.sources.archives import CHANGED, FOUND_UNLISTED, MISSING, is_damage
from qedro_core.sources.base import Heard, Source
from qedro_core.sources.files import LOST_AND_FOUND
from qedro_core.stored.archive.days import day_with
from qedro_core.stored.archive.event_files import EventFiles
from qedro_core.stored.archive.intake import Intake
from qedro_core.stored.archive.lasting import lasting_facets, sent_in
from qedro_core.stored.archive.signs_of_life import note_signs_of_life
from qedro_core.stored.archive.topics import note_topics, remind_topics
from qedro_core.stored.archive.troubles import EMPTY, troubles_after
from qedro_core.wording import Text

# Other threads can run while one compresses a day or waits for a store. Each holds its day in memory.
_DAYS_AT_ONCE = 3


@dataclass(frozen=True)
class Orders:
    """What a command says about days that are or will be missing."""

    delete_before: str = ""
    accepted: Acceptance | None = None
    restore: bool = False
    """The oldest days of format 1 were lost, and not deleted."""


class Archived(NamedTuple):
    """What one run did."""

    read: int
    added: int
    too_old: int
    """Events of days that have been deleted from the archive. They are not brought back."""
    problems: tuple[str, ...]
    """The damage that nobody has accepted, and the sources that gave no event."""
    deleted: int = 0
    accepted: tuple[str, ...] = ()
    """The damage that this run accepted."""
    question: str | None = None
    """Whether the oldest days of an archive of format 1 were deleted on purpose. Only one run asks."""

    @property
    def failures(self) -> tuple[str, ...]:
        """The problems, and the question if events were left out because of it."""
        return (*self.problems, self.question) if self.question and self.too_old else self.problems


def add_to_archive(
    folder: AnyPath,
    sources: Sequence[Source],
    readers: Sequence[FacetReader],
    window: Window,
    today: date,
    orders: Orders,
    reading: Reading,
) -> Archived:
    try:
        earlier = _index_in(folder)
        remind_topics(earlier, sources)
        intake = Intake(window, today.isoformat())
        intake.read(sources, readers, earlier.troubles, reading)
        lasting, heard = list(sent_in(intake.ledger)), intake.signs_of_life()
        with locked(folder / LOCK) as check_lock:
            archive = _Folder(folder, readers, intake, check_lock)
            archive.index.lasting = lasting_facets((*archive.index.lasting, *lasting))
            return archive.add(sources, heard, orders)
    except OSError as error:
        raise QedroError(f"cannot write the archive {folder}: {cause(error)}") from None


def _index_in(folder: AnyPath) -> Index:
    try:
        return decoded_index((folder / INDEX).read_bytes())
    except FileNotFoundError:
        names = (
            [path.name for path in folder.iterdir() if path.name[0] != "." and path.name != LOST_AND_FOUND]
            if folder.exists()
            else []
        )
        # Another run may have begun this archive a moment ago.
        if names and INDEX not in names:
            raise UsageError(
                f"{folder} holds files, and no {INDEX}: name a new folder, or put the archive's index back"
            ) from None
        return Index()
    except ValueError as error:
        raise QedroError(f"cannot add to the archive, because of {folder / INDEX}: {error}") from None


class _Folder:
    def __init__(
        self, path: AnyPath, readers: Sequence[FacetReader], intake: Intake, check_lock: Callable[[], None]
    ) -> None:
        self._check_lock = check_lock
        self.index, self._path, self._readers, self._intake = _index_in(path), path, readers, intake
        index, kept = self.index, kept_by(readers)
        self._files = EventFiles(path, digest_of(msgspec.json.encode(kept))[:8])
        if index.qedro_archive < FORMAT:
            index.qedro_archive, index.by_hand_until = FORMAT, min(index.by_hand_until, intake.today)
            index.replaced = [name for name in self._unlisted() if name.startswith("flawed/")]
        if self._files.kept not in index.kept:
            index.kept[self._files.kept] = kept
            self._save()

    def add(self, sources: Sequence[Source], heard: list[Heard], orders: Orders) -> Archived:
        index, intake = self.index, self._intake
        self._take_over_leftovers()
        listed_before = {file.name for file in index.every_file()}
        if orders.restore:
            index.by_hand_until = ""
        staying, found = troubles_after(index, intake, sources)
        if sources:
            note_signs_of_life(index, (own.label for own in sources), heard, intake.today)
        index.going_on = intake.runs_that_go_on()
        index.troubles = [self._without_mended(old) for old in staying] + [
            replace(new.trouble, flawed=self._files.write("flawed", new.flawed) if new.flawed else None)
            for new in found
        ]
        deleted = self._delete_before(orders.delete_before)
        added, too_old = self._add_days()
        index.files = list(map(self._unaccepted_if_back, index.files))
        intake.long_runs.add_to(index)
        index.sources = {label: {} for label in intake.heard} | index.sources
        note_topics(index, sources)
        accepted = self._accept(orders.accepted) if orders.accepted else ()
        problems = [problem for _, problem in self._damage()]
        problems += (
            f"{source.label}: {EMPTY.message}" for source in sources if source.label not in intake.heard
        )
        question = self._question()
        dropped = listed_before - {file.name for file in index.every_file()}
        index.replaced = sorted({*index.replaced, *(name for name in dropped if name.startswith("flawed/"))})
        self._save()
        if orders.delete_before:
            dropped.update(name for name in self._files.present() if name < index.deleted_before)
            dropped.update(set(index.replaced) - {file.name for file in index.every_file()})
        self._files.remove(dropped)
        return Archived(
            intake.events, added, too_old, tuple(dict.fromkeys(problems)), deleted, accepted, question
        )

    def _add_days(self) -> tuple[int, int]:
        """Gives how many events were new, and how many were too old."""
        index, room = self.index, self._intake.room
        first_day = index.first_day(self._files.present())
        by_day: dict[str, list[EventFile]] = defaultdict(list)
        for file in index.files:
            by_day[file.day].append(file)

        def add(day: str) -> int:
            lost = {file.name for file in by_day[day] if not self._files.is_intact(file.name)}
            by_day[day], new = day_with(day, room.lines(day), by_day[day], lost, self._files)
            return new

        with ThreadPoolExecutor(_DAYS_AT_ONCE) as pool:
            added = sum(pool.map(add, (day for day in room.days() if day >= first_day)))
        index.files = sorted(
            (file for files in by_day.values() for file in files), key=lambda file: file.name
        )
        return added, sum(len(room.lines(day)) for day in room.days() if day < first_day)

    def _delete_before(self, day: str) -> int:
        """Gives the number of events. Where there is nothing so old, the archive's history is still whole."""
        index = self.index
        old = [file for file in index.every_file() if file.day < day]
        troubles = [trouble for trouble in index.troubles if trouble.day < day]
        if not (old or troubles or any(own < day for own in self._intake.room.days())):
            return 0
        index.deleted_before = max(index.deleted_before, day)
        index.files = [file for file in index.files if file.day >= day]
        index.troubles = [trouble for trouble in index.troubles if trouble.day >= day]
        return sum(file.events for file in (*old, *filter(None, (trouble.flawed for trouble in troubles))))

    def _accept(self, acceptance: Acceptance) -> tuple[str, ...]:
        index = self.index
        gone = [file for file in index.perhaps_deleted(self._files.present()) if not file.accepted]
        damage = [*self._damage(), *((file, f"{self._path / file.name}: {MISSING}") for file in gone)]
        damaged = {own for own, _ in damage}
        index.files = [replace(own, accepted=acceptance) if own in damaged else own for own in index.files]
        index.troubles = [
            replace(own, accepted=acceptance) if own in damaged else own for own in index.troubles
        ]
        return tuple(dict.fromkeys(problem for _, problem in damage))

    def _unaccepted_if_back(self, file: EventFile) -> EventFile:
        """If it is lost again, that is a new loss."""
        return replace(file, accepted=None) if file.accepted and not self._fault_of(file) else file

    def _fault_of(self, file: EventFile) -> Text | None:
        if not self._files.is_intact(file.name):
            return CHANGED if (self._path / file.name).exists() else MISSING
        if file.day > day_name(self._intake.window.latest_believable):  # Format 1 stored such days.
            return "its events are dated in the future"
        return FOUND_UNLISTED if file.found_unlisted else None

    def _damage(self) -> Iterator[tuple[Trouble | EventFile, str]]:
        """What nobody has accepted. Every file is checked, while its source may still have that day."""
        first_day = self.index.first_day(self._files.present())
        for trouble in (own for own in self.index.troubles if own.day >= first_day and not own.accepted):
            for noted in trouble.problems:
                if is_damage(problem := Problem(noted.code, trouble.place, noted.line, noted.message)):
                    yield trouble, f"{problem.place}: {problem.message}"
            if trouble.flawed:
                yield (
                    trouble,
                    f"{trouble.place}: {trouble.flawed.events:,} of its events can be used only in part",
                )
        for file in (own for own in self.index.files if own.day >= first_day and not own.accepted):
            if fault := self._fault_of(file):
                yield file, f"{self._path / file.name}: {fault}"

    def _question(self) -> str | None:
        index, present = self.index, self._files.present()
        first_day = index.first_day(present)
        if first_day <= index.asked_before or all(file.accepted for file in index.perhaps_deleted(present)):
            return None
        index.asked_before = first_day
        answers = how_to_answer(str(self._path), date.fromisoformat(first_day))
        return f"The days before {first_day} are missing from {self._path}. {answers}"

    def _without_mended(self, trouble: Trouble) -> Trouble:
        """A flawed event that was met again is now stored as it was met."""
        left = tuple(name for name in trouble.flawed_names if name not in self._intake.met)
        if not trouble.flawed or left == trouble.flawed_names:
            return trouble
        if not (lines := self._files.lines(trouble.flawed.name)):
            return trouble
        kept = [line for line, name in zip(lines, trouble.flawed_names, strict=True) if name in left]
        return replace(trouble, flawed=self._files.write("flawed", kept), flawed_names=left, flawed_lines=())

    def _save(self) -> None:
        self._check_lock()
        write_whole(self._path / INDEX, encoded(self.index))

    def _unlisted(self) -> list[str]:
        index = self.index
        known = {file.name for file in index.every_file()}.union(index.replaced)
        return sorted(name for name in self._files.present() - known if name >= index.deleted_before)

    def _take_over_leftovers(self) -> None:
        """A run that was killed wrote them, or one whose index has been replaced by an older one."""
        self._files.remove_drafts()
        index, parts = self.index, []
        for name in self._unlisted():
            lines, place = self._files.lines(name), str(self._path / name)
            file = self._files.described(name, lines) if lines else EventFile(name, 0, 0, 0)
            if file.day == "flawed":
                day = day_name(file.last) if file.last else self._intake.today
                names = tuple(map(self._files.name_of, lines))
                index.troubles.append(
                    Trouble(source=place, place=place, day=day, flawed=file, flawed_names=names)
                )
            else:
                index.files.append(replace(file, found_unlisted=True))
                parts += [self._files.part(name)] if lines else []
        index.lasting = lasting_facets((*index.lasting, *sent_in(fold(parts, self._readers))))
