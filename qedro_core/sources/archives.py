"""Recognises archives among the files or objects of a source, and holds each to its index."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from io import BytesIO
from typing import BinaryIO

import msgspec

from qedro_core.errors import cause
from qedro_core.model.problems import Problem
from qedro_core.model.times import day_name, moment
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
from qedro_core.sources.base import Notice, Part, RecordedNotice
from qedro_core.wording import Message, translatable

CARRIED_OVER = "qedro_carriedOver"
"""The facet that marks tags and symlinks from days that were deleted."""
HISTORY_DELETED, KEPT_LESS = "history-deleted", "archive-kept-less"
STARTS_DELETED = "starts-deleted"
"""Passes on the time of the last event whose run named more datasets on a day that was deleted."""
ABOUT_THE_ARCHIVE = (HISTORY_DELETED, KEPT_LESS, STARTS_DELETED)
"""These are no problems with reading."""
_MOST_BYTES = 256 << 20
Lacking = Callable[[dict[str, list[str] | None]], list[str]]
"""Gives the facets of which the readers need more than an archive kept."""


@dataclass(frozen=True, slots=True)
class CheckedFile:
    """Opens a file of an archive, unless its bytes are no longer those that its name says."""

    open: Callable[[], BinaryIO]
    digest: str
    plain_size: int

    def __call__(self) -> BinaryIO:
        with self.open() as file:
            content = _limited(file)
        if digest_of(content) != self.digest:
            raise OSError("it was changed after it was archived")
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
    deleted, place = index.days_deleted(set(present)), root.rstrip("/\\") or "."
    last_deleted = max(deleted, default="")
    troubles = [trouble for trouble in index.troubles if trouble.day > last_deleted]
    listed = [file for file in index.files if file.day > last_deleted]
    for file in (*listed, *filter(None, (trouble.flawed for trouble in troubles))):
        yield _checked(file, present.get(file.name), root)
    for name in sorted(present.keys() - {file.name for file in index.files}):
        # A file of flawed events that the index no longer lists has been replaced by mended ones.
        if not name.startswith("flawed/"):
            what = translatable("the archive's index does not list it, as after a run that did not finish")
            yield Notice("unread-file", root + name, what)
    for trouble in troubles:
        for noted in trouble.problems:
            message = Message(noted.message)
            yield _recorded(
                Problem(noted.code, trouble.place, noted.line, message, noted.count, noted.job, noted.time)
            )
    if facets := sorted(
        {facet for kept in {file.kept for file in listed} for facet in lacking(index.kept.get(kept, {}))}
    ):
        yield _recorded(Problem(KEPT_LESS, place, 0, ", ".join(facets)))
    first = min((file.day for file in listed), default=None)
    if deleted:
        start = date.fromisoformat(last_deleted) + timedelta(days=1)
        yield _recorded(Problem(HISTORY_DELETED, place, 0, start.isoformat()))
        yield Notice(
            "note",
            place,
            translatable("the archive reaches back to {day}, and older days were deleted", day=start),
        )
        if needed := [time for day, time in index.needed_until.items() if day <= last_deleted]:
            yield _recorded(Problem(STARTS_DELETED, place, 0, moment(max(needed)).isoformat()))
        yield from _carried_over(root, index, last_deleted)
    elif first:
        yield Notice(
            "note", place, translatable("the archive reaches back to {day}", day=date.fromisoformat(first))
        )


def _recorded(problem: Problem) -> RecordedNotice:
    return RecordedNotice("unread-file", problem.place, problem.message, problem)


def _checked(file: EventFile, part: Part | None, root: str) -> Part | Notice:
    found = EVENT_FILE.fullmatch(file.name)
    if part is None or found is None:
        return Notice("unread-file", root + file.name, translatable("it is missing from the archive"))
    return replace(part, open=CheckedFile(part.open, found["digest"], file.size))


def _carried_over(root: str, index: Index, last_deleted: str) -> Iterator[Part]:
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
        if day_name(lasting.time) <= last_deleted
    ]
    if events:
        yield Part.of(root + INDEX, msgspec.json.Encoder().encode_lines(events))
