"""Recognises archives among the files or objects of a source, and holds each to its index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from io import BytesIO
from pathlib import PureWindowsPath
from typing import BinaryIO

import msgspec

from qedro_core.errors import cause
from qedro_core.model.problems import Acceptance, Problem
from qedro_core.model.times import DAY, day_name, micros, moment
from qedro_core.sources.archive_index import (
    EVENT_FILE,
    EVENT_FILE_SUFFIX,
    INDEX,
    LOCK,
    EventFile,
    Index,
    decoded_index,
    digest_of,
)
from qedro_core.sources.base import Heard, HeardNotice, Notice, Part, RecordedNotice
from qedro_core.wording import Message, translatable

CARRIED_OVER = "qedro_carriedOver"
"""The facet that marks tags and symlinks from days that were deleted."""
HISTORY_DELETED, KEPT_LESS = "history-deleted", "archive-kept-less"
KEPT_LESS_FOR_TRACING = "kept-less-for-tracing"
"""Passes on the missing facets that only `erasure` and `provenance` read."""
PERHAPS_DELETED = "perhaps-deleted"
"""Passes on the first day of an archive of format 1, if nobody has said what became of the days before it."""
STARTS_DELETED = "starts-deleted"
"""Passes on the time of the last event whose run named more datasets on a day that was deleted."""
UNCHECKED = "unchecked"
"""Passes on the last day that was archived without the lists of tasks, and without the sign that SQL ran."""
GOING_ON = "going-on"
"""Passes on the id of a run whose later events a seal has left out."""
ABOUT_THE_ARCHIVE = (
    GOING_ON,
    HISTORY_DELETED,
    KEPT_LESS,
    KEPT_LESS_FOR_TRACING,
    PERHAPS_DELETED,
    STARTS_DELETED,
    UNCHECKED,
)
"""These are no problems with reading."""
MISSING = translatable("it is missing from the archive")
CHANGED = translatable("it was changed after it was archived")
FOUND_UNLISTED = translatable(
    "the archive's index did not list it, so nobody knows what the run that wrote it could not read"
)
_FOR_TRACING = {"dataset.version", "run.spark_version"}
_KEPT_SINCE_FORMAT_2 = (
    "job.sql",
    "job.airflow",
    "run.airflowDagRun",
    "run.airflowState",
    "run.art30_run",
    "run.processing_engine",
)
_MOST_BYTES = 256 << 20
Lacking = Callable[[dict[str, list[str] | None]], list[str]]
"""Gives the facets of which the readers need more than an archive kept."""


@dataclass(frozen=True, slots=True)
class CheckedFile:
    """Opens a file of an archive, unless its bytes are no longer those that its name says."""

    open: Callable[[], BinaryIO]
    digest: str
    plain_size: int
    accepted: Acceptance | None = None
    """For whatever is wrong with it or in it."""

    def __call__(self) -> BinaryIO:
        with self.open() as file:
            content = _limited(file)
        if digest_of(content) != self.digest:
            raise OSError(CHANGED.text)
        return BytesIO(content)


def _limited(file: BinaryIO) -> bytes:
    blocks, size = [], 0
    while size <= _MOST_BYTES and (block := file.read(1 << 20)):
        blocks.append(block)
        size += len(block)
    return b"".join(blocks)


def with_archives(parts: Iterable[Part | Notice], lacking: Lacking) -> Iterator[Part | Notice]:
    """The same parts. Those of an archive come last, together with what its index has to say."""
    indexes: dict[str, Part] = {}
    files: dict[str, dict[str, Part]] = defaultdict(dict)
    for part in parts:
        if not (isinstance(part, Part) and part.name.endswith((INDEX, LOCK, EVENT_FILE_SUFFIX))):
            yield part
        elif PureWindowsPath(part.name).name.startswith("._"):
            continue  # macOS keeps a file's attributes beside it, under such a name.
        elif part.name.endswith(INDEX):
            indexes[part.name.removesuffix(INDEX)] = part
        elif not part.name.endswith(LOCK):
            name = "/".join(part.name.replace("\\", "/").split("/")[-2:])
            files[part.name[: -len(name)]][name] = part
    for root in sorted({*indexes, *files}):
        try:
            index = _index(indexes.get(root))
        except (OSError, ValueError) as error:
            what = translatable(
                "without the archive's index nobody can tell what is missing, and {cause}", cause=cause(error)
            )
            yield Notice("unread-file", root + INDEX, what)
            yield from files[root].values()
        else:
            yield from _archive(root, index, files[root], lacking)


def _index(part: Part | None) -> Index:
    if part is None:
        raise ValueError("it is not among the files that were read")
    with part.open() as file:
        return decoded_index(_limited(file))


def _archive(root: str, index: Index, present: dict[str, Part], lacking: Lacking) -> Iterator[Part | Notice]:
    place, first_day = root.rstrip("/\\") or ".", index.first_day(present)
    troubles = [trouble for trouble in index.troubles if trouble.day >= first_day]
    listed = [file for file in index.files if file.day >= first_day]
    for file in listed:
        yield _checked(file, present.get(file.name), root, file.accepted)
        if file.found_unlisted:
            yield _recorded(
                Problem("unread-file", root + file.name, 0, FOUND_UNLISTED, accepted=file.accepted)
            )
    for trouble in troubles:
        if trouble.flawed:
            yield _checked(trouble.flawed, present.get(trouble.flawed.name), root, trouble.accepted)
        for noted in trouble.problems:
            details = noted.count, noted.job, noted.time, noted.clear_from, trouble.accepted
            yield _recorded(Problem(noted.code, trouble.place, noted.line, Message(noted.message), *details))
    for name in sorted(present.keys() - {file.name for file in index.every_file()}.union(index.replaced)):
        # Format 1 did not note which files of flawed events it had replaced.
        if name >= first_day and not (index.qedro_archive == 1 and name.startswith("flawed/")):
            what = translatable("the archive's index does not list it, as after a run that did not finish")
            yield Notice("unread-file", root + name, what)
    yield from _what_was_not_kept(place, index, [file for file in listed if file.name in present], lacking)
    for source in (source for source in index.heard if source.is_watched):
        yield HeardNotice("note", place, "", Heard(source.names, source.last, source.silences))
    yield from (_recorded(Problem(GOING_ON, place, 0, run_id)) for run_id in index.going_on)
    lost_days = {file.day for file in listed if file.accepted}
    yield from _carried_over(root, index, lambda day: day < first_day or day in lost_days)
    if first_day:
        yield from _about_deleted_days(root, place, index, present)
    elif listed:
        first = date.fromisoformat(min(file.day for file in listed))
        yield Notice("note", place, translatable("the archive reaches back to {day}", day=first))


def _what_was_not_kept(
    place: str, index: Index, files: list[EventFile], lacking: Lacking
) -> Iterator[Notice]:
    facets: set[str] = set()
    older = set()
    for kept in {file.kept for file in files}:
        lacked = set(lacking(index.kept.get(kept, {})))
        if _KEPT_SINCE_FORMAT_2[0] in lacked:
            older.add(kept)
            lacked.difference_update(_KEPT_SINCE_FORMAT_2)
        facets |= lacked
    for code, own in ((KEPT_LESS, facets - _FOR_TRACING), (KEPT_LESS_FOR_TRACING, facets & _FOR_TRACING)):
        if own:
            yield _recorded(Problem(code, place, 0, ", ".join(sorted(own))))
    if older:
        yield _recorded(Problem(UNCHECKED, place, 0, max(file.day for file in files if file.kept in older)))


def _about_deleted_days(
    root: str, place: str, index: Index, present: dict[str, Part]
) -> Iterator[Part | Notice]:
    first_day, gone = index.first_day(present), index.perhaps_deleted(present)
    yield _recorded(Problem(HISTORY_DELETED, place, 0, first_day))
    if not all(file.accepted for file in gone):
        yield _recorded(Problem(PERHAPS_DELETED, place, 0, first_day))
    yield from (_checked(file, None, root, file.accepted) for file in gone if file.accepted)
    what = (
        translatable("the archive reaches back to {day}")
        if gone
        else translatable("the archive reaches back to {day}, and older days were deleted")
    )
    yield Notice("note", place, what.filled(day=date.fromisoformat(first_day)))
    if needed := [time for day, time in index.needed_until.items() if day < first_day]:
        yield _recorded(Problem(STARTS_DELETED, place, 0, moment(max(needed)).isoformat()))


def is_damage(problem: Problem) -> bool:
    """Whether it means that events are missing or wrong. So does any code that this release does not know."""
    harmless = ("note", "passed-over", "credentials-masked", *ABOUT_THE_ARCHIVE)
    return not problem.accepted and problem.code not in harmless


def unchecked_until(problems: Iterable[Problem]) -> int | None:
    """The end of the last day that an archive of format 1 holds."""
    days = [str(problem.message) for problem in problems if problem.code == UNCHECKED]
    return micros(datetime.fromisoformat(max(days))) + DAY - 1 if days else None


def runs_going_on(problems: Iterable[Problem]) -> set[str]:
    return {str(problem.message) for problem in problems if problem.code == GOING_ON}


def _recorded(problem: Problem) -> RecordedNotice:
    return RecordedNotice("unread-file", problem.place, problem.message, problem)


def _checked(file: EventFile, part: Part | None, root: str, accepted: Acceptance | None) -> Part | Notice:
    found = EVENT_FILE.fullmatch(file.name)
    if part is None or found is None:
        return _recorded(Problem("unread-file", root + file.name, 0, MISSING, accepted=accepted))
    return replace(part, open=CheckedFile(part.open, found["digest"], file.size, accepted))


def _carried_over(root: str, index: Index, is_gone: Callable[[str], bool]) -> Iterator[Part]:
    events = [
        {
            "eventTime": moment(lasting.time).isoformat(),
            "dataset": {
                "namespace": lasting.namespace,
                "name": lasting.name,
                "facets": {lasting.key: lasting.facet, CARRIED_OVER: {"sender": lasting.sender}},
            },
        }
        for lasting in index.lasting
        if is_gone(day_name(lasting.time))
    ]
    if events:
        yield Part.of(root + INDEX, msgspec.json.Encoder().encode_lines(events))
