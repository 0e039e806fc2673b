"""Reads and writes an archive's files of events, and tells which events are new to them."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

import msgspec

from qedro_core.evidence.envelope import EnvelopeDecoder
from qedro_core.model.paths import AnyPath, name_within
from qedro_core.model.storage import write_whole
from qedro_core.model.times import LATEST, parse_time
from qedro_core.sources.archive_index import EVENT_FILE, EVENT_FILE_SUFFIX, EventFile, digest_of
from qedro_core.sources.base import Part
from qedro_core.sources.records import Unusable
from qedro_core.stored.archive.event_names import event_key, event_name

# Small enough for workers to share a busy day.
_MOST_BYTES_IN_A_FILE = 32 << 20


class _Time(msgspec.Struct):
    eventTime: str


_decode_time = msgspec.json.Decoder(_Time).decode


class EventFiles:
    """`kept` is the id of what this run keeps of an event."""

    def __init__(self, folder: AnyPath, kept: str) -> None:
        self._folder, self.kept = folder, kept
        self._decode = EnvelopeDecoder([])
        self._intact: set[str] = set()
        """A run checks each file once, since it may have to fetch it from a store."""

    def present(self) -> set[str]:
        folder = self._folder
        paths = (
            folder.glob(f"*/*{EVENT_FILE_SUFFIX}") if isinstance(folder, Path) else folder.listing(deep=True)
        )
        return set(filter(EVENT_FILE.fullmatch, (name_within(path, folder) for path in paths)))

    def is_intact(self, name: str) -> bool:
        return name in self._intact or self._content(name) is not None

    def lines(self, name: str) -> list[bytes]:
        """None of a file that is missing or was changed."""
        content = self._content(name)
        return gzip.decompress(content).splitlines() if content else []

    def part(self, name: str) -> Part:
        """It is read when it is opened, so that many of them need not fit into memory together."""
        return Part(f"{name}.jsonl", lambda: BytesIO(b"\n".join(self.lines(name))))

    def _content(self, name: str) -> bytes | None:
        try:
            content = (self._folder / name).read_bytes()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None
        if not ((found := EVENT_FILE.fullmatch(name)) and digest_of(content) == found["digest"]):
            return None
        self._intact.add(name)
        return content

    def new_among(self, lines: list[bytes], files: list[EventFile]) -> list[bytes]:
        """A source may hold an event twice. The archive then does too, however often it reads that source."""
        new, known = (
            Counter(lines),
            Counter((line, file.kept) for file in files for line in self.lines(file.name)),
        )
        for (line, kept), count in list(known.items()):
            same = min(count, new[line])
            new[line] -= same
            known[line, kept] -= same
        # An event may have been archived in another form: by other readers, or with another producer's
        # version.
        others: Counter[object] = Counter()
        for (line, kept), count in (+known).items() if new.total() else ():
            others[_bare(line) if kept == self.kept else self._key(line)] += count
        for line in list(+new) if others else ():
            for form in (_bare(line), self._key(line)):
                same = min(new[line], others[form])
                new[line] -= same
                others[form] -= same
        return sorted(new.elements(), key=_by_job)

    def are_among(self, lines: list[bytes], others: list[bytes]) -> bool:
        return set(map(self._key, lines)) <= set(map(self._key, others))

    def _key(self, line: bytes) -> str:
        decoded = self._decode(line)
        return "" if isinstance(decoded, Unusable) else event_key(decoded[0], decoded[1])

    def time_of(self, line: bytes) -> int:
        try:
            return parse_time(_decode_time(line).eventTime)[0]
        except (ValueError, OverflowError, RecursionError, msgspec.DecodeError):
            return LATEST

    def name_of(self, line: bytes) -> str:
        decoded = self._decode(line)
        return "" if isinstance(decoded, Unusable) else event_name(decoded[0], decoded[1])

    def write_day(self, day: str, lines: list[bytes]) -> list[EventFile]:
        return [self.write(day, batch) for batch in _batches(lines) if batch]

    def write(self, folder: str, lines: list[bytes]) -> EventFile:
        plain = b"\n".join((*lines, b""))
        content = gzip.compress(plain, 6, mtime=0)
        name = f"{folder}/{digest_of(content)}-{self.kept}{EVENT_FILE_SUFFIX}"
        if not self.is_intact(name):
            write_whole(self._folder / name, content)
            self._intact.add(name)
        return self.described(name, lines)

    def described(self, name: str, lines: list[bytes]) -> EventFile:
        size, line_sum = sum(map(len, lines)) + len(lines), sum(map(zlib.crc32, lines))
        return EventFile(name, len(lines), size, line_sum, max(map(self.time_of, lines)))

    def remove(self, names: Iterable[str]) -> None:
        for path in (self._folder / name for name in names):
            path.unlink(missing_ok=True)
            if isinstance(path, Path):
                path.with_name(f"._{path.name}").unlink(missing_ok=True)
                if path.parent.is_dir() and not any(path.parent.iterdir()):
                    path.parent.rmdir()

    def remove_drafts(self) -> None:
        if isinstance(self._folder, Path):
            for draft in (*self._folder.glob(".qedro-*.tmp"), *self._folder.glob("*/.qedro-*.tmp")):
                draft.unlink()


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
