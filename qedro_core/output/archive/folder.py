"""Stores what is new in an archive's folder.

Files of events are written first, each whole, and the index last. So a run that is killed leaves only files
that the next run takes over.
"""

import gzip
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from qedro_core.errors import QedroError, UsageError, cause
from qedro_core.evidence.cutting import kept_by
from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.evidence.fold import Progress
from qedro_core.model.facts import FacetReader
from qedro_core.model.storage import write_whole
from qedro_core.output.archive.intake import Intake, event_key
from qedro_core.output.archive.lasting import lasting_facets
from qedro_core.output.archive.troubles import awaited_by, offsets_after, troubles_after
from qedro_core.sources.archive_index import (
    EVENT_FILE,
    EVENT_FILE_SUFFIX,
    INDEX,
    LOCK,
    EventFile,
    Index,
    Trouble,
    decoded_index,
    digest_of,
    encoded,
)
from qedro_core.sources.base import Part, Source
from qedro_core.sources.files import LocalFile
from qedro_core.sources.records import Unusable

# Small enough for workers to share a busy day.
_MOST_BYTES_IN_A_FILE = 32 << 20


class Archived(NamedTuple):
    """What one run did."""

    read: int
    added: int
    too_old: int
    """Events of days that have been deleted from the archive. They are not brought back."""
    problems: tuple[str, ...]
    """What withholds the mark from reports of this archive."""


def add_to_archive(
    folder: Path,
    sources: Sequence[Source],
    readers: Sequence[FacetReader],
    today: date,
    *,
    until: int | None = None,
    progress: Progress | None = None,
) -> Archived:
    try:
        awaited = awaited_by(_index_in(folder))
        with tempfile.TemporaryDirectory(prefix="qedro-") as waiting_room:
            intake = Intake(Path(waiting_room), readers, today, awaited, until)
            intake.read(sources, progress)
            waiting = [Part(day, LocalFile(str(path))) for day, path in intake.days.items()]
            lasting = lasting_facets((), waiting, readers)
            with _locked(folder):
                archive = _Folder(folder, readers)
                archive.index.lasting = lasting_facets((*archive.index.lasting, *lasting), (), readers)
                return archive.add(intake, sources, today)
    except OSError as error:
        raise QedroError(f"cannot write the archive {folder}: {cause(error)}") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system releases the lock when its process ends, however that happens."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / LOCK):
        yield


def _index_in(folder: Path) -> Index:
    try:
        return decoded_index((folder / INDEX).read_bytes())
    except FileNotFoundError:
        names = (
            [path.name for path in folder.iterdir() if not path.name.startswith(".")]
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
    def __init__(self, path: Path, readers: Sequence[FacetReader]) -> None:
        self.index, self._path = _index_in(path), path
        kept = kept_by(readers)
        self._kept = digest_of(msgspec.json.encode(kept))[:8]
        self._decode = EnvelopeDecoder([])
        if self._kept not in self.index.kept:
            self.index.kept[self._kept] = kept
            self._save()

    def add(self, intake: Intake, sources: Sequence[Source], today: date) -> Archived:
        index, present = self.index, self._take_over_leftovers()
        last_deleted = max(index.days_deleted(present), default="")
        by_day: dict[str, list[EventFile]] = defaultdict(list)
        for file in index.files:
            by_day[file.day].append(file)
        added = too_old = 0
        for day, path in sorted(intake.days.items()):
            lines = path.read_bytes().splitlines()
            if day <= last_deleted:
                too_old += len(lines)
            elif new := self._new_among(lines, by_day[day]):
                added += len(new)
                lost = [file for file in by_day[day] if not self._lines(file.name)]
                written = [self._write(day, batch) for batch in _batches(new)]
                if sum(file.line_sum for file in lost) == sum(file.line_sum for file in written):
                    self._forget([file for file in lost if file not in written])
                # A file that was lost is the same file when it is written again from the same events.
                index.files += (file for file in written if file not in by_day[day])
        intake.long_runs.add_to(index)
        staying, found = troubles_after(index, intake, sources, today.isoformat())
        index.troubles = [self._without_mended(old, intake) for old in staying] + [
            replace(new.trouble, flawed=self._write("flawed", new.flawed) if new.flawed else None)
            for new in found
        ]
        index.sources = offsets_after(index, intake, sources)
        index.files.sort(key=lambda file: file.name)
        self._save()
        return Archived(intake.events, added, too_old, tuple(self._problems(last_deleted)))

    def _forget(self, files: list[EventFile]) -> None:
        for file in files:
            self.index.files.remove(file)
            (self._path / file.name).unlink(missing_ok=True)

    def _without_mended(self, trouble: Trouble, intake: Intake) -> Trouble:
        """A flawed event that was met again is now stored as it was met."""
        left = tuple(name for name in trouble.flawed_names if name not in intake.met)
        if not trouble.flawed or left == trouble.flawed_names:
            return trouble
        if not (lines := self._lines(trouble.flawed.name)):
            return trouble
        kept = [line for line, name in zip(lines, trouble.flawed_names, strict=True) if name in left]
        return replace(trouble, flawed=self._write("flawed", kept), flawed_names=left, flawed_lines=())

    def _save(self) -> None:
        write_whole(self._path / INDEX, encoded(self.index))

    def _take_over_leftovers(self) -> set[str]:
        """Gives the names of the files of events that exist."""
        for draft in (*self._path.glob(".qedro-*.tmp"), *self._path.glob("*/.qedro-*.tmp")):
            draft.unlink()
        present = {
            path.relative_to(self._path).as_posix()
            for path in self._path.glob(f"[0-9]*/*{EVENT_FILE_SUFFIX}")
        }
        for name in sorted(present - {file.name for file in self.index.files}):
            if lines := self._lines(name):
                self.index.files.append(_described(name, lines))
        return present

    def _lines(self, name: str) -> list[bytes]:
        """None of a file that is missing or was changed."""
        path, found = self._path / name, EVENT_FILE.fullmatch(name)
        content = path.read_bytes() if path.is_file() else b""
        return (
            gzip.decompress(content).splitlines() if found and digest_of(content) == found["digest"] else []
        )

    def _new_among(self, lines: list[bytes], files: list[EventFile]) -> list[bytes]:
        """A source may hold an event twice. The archive then does too, however often it reads that source."""
        new, known = (
            Counter(lines),
            Counter((line, file.kept) for file in files for line in self._lines(file.name)),
        )
        for (line, kept), count in list(known.items()):
            same = min(count, new[line])
            new[line] -= same
            known[line, kept] -= same
        # An event may have been archived in another form: by other readers, or with another producer's
        # version.
        others: Counter[object] = Counter()
        for (line, kept), count in (+known).items() if new.total() else ():
            others[_bare(line) if kept == self._kept else self._key(line)] += count
        for line in list(+new) if others else ():
            for form in (_bare(line), self._key(line)):
                same = min(new[line], others[form])
                new[line] -= same
                others[form] -= same
        return sorted(new.elements(), key=_by_job)

    def _key(self, line: bytes) -> str:
        decoded = self._decode(line)
        return "" if isinstance(decoded, Unusable) else event_key(decoded[0], decoded[1])

    def _write(self, folder: str, lines: list[bytes]) -> EventFile:
        plain = b"".join(line + b"\n" for line in lines)
        content = gzip.compress(plain, 6, mtime=0)
        name = f"{folder}/{digest_of(content)}-{self._kept}{EVENT_FILE_SUFFIX}"
        if not self._lines(name):
            write_whole(self._path / name, content)
        return _described(name, lines)

    def _problems(self, last_deleted: str) -> Iterator[str]:
        for trouble in (trouble for trouble in self.index.troubles if trouble.day > last_deleted):
            for problem in trouble.problems:
                if problem.code != "credentials-masked":
                    yield f"{trouble.place}{f':{problem.line}' if problem.line else ''}: {problem.message}"
            if trouble.flawed:
                yield f"{trouble.place}: {trouble.flawed.events:,} of its events can be used only in part"
        for file in self.index.files:
            if file.day > last_deleted and not (self._path / file.name).is_file():
                yield f"{self._path / file.name}: it is missing from the archive"


def _described(name: str, lines: list[bytes]) -> EventFile:
    return EventFile(name, len(lines), sum(map(len, lines)) + len(lines), sum(map(zlib.crc32, lines)))


def _bare(line: bytes) -> bytes:
    """Without what differs when a source derives the same event again, as the columns from dbt's
    catalog do.
    """
    return msgspec.json.encode(_plain(msgspec.json.decode(line)), order="sorted")


def _by_job(line: bytes) -> tuple[bytes, bytes]:
    """The events of one job are much alike, and compress best side by side."""
    start = line.rfind(b',"job":{"namespace"')
    return line[start : start + 120], line


def _plain(value: object) -> object:
    if isinstance(value, dict):
        members = ((key, _plain(member)) for key, member in value.items())
        return {
            key: member
            for key, member in members
            if member not in (None, {}) and key.lstrip("_") not in ("producer", "schemaURL", "schema")
        }
    return list(map(_plain, value)) if isinstance(value, list) else value


def _batches(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for line in lines:
        if size > _MOST_BYTES_IN_A_FILE:
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += len(line)
    yield batch
