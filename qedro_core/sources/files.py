"""Local files, folders and standard input."""

import os
import re
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from qedro_core.errors import QedroError, cannot_read, cause
from qedro_core.model.identity import mask
from qedro_core.sources.base import Notice, Part, Source, SourceRequest
from qedro_core.wording import translatable

SourceFinder = Callable[[SourceRequest], Source | None]
Identity = tuple[int, int] | str

PART_OF_THE_CONFIGURATION = translatable("part of the configuration")

LOST_AND_FOUND = "lost+found"

_NANOSECONDS = 10**9


@dataclass(frozen=True, slots=True)
class LocalFile:
    """Opens a part, and shows that it is a file that can be read in pieces."""

    path: str

    def __call__(self) -> BinaryIO:
        return open(self.path, "rb", buffering=0)


class LocalSources:
    """Walks the local sources of one report. A file is the same part, whichever way leads to it."""

    def __init__(self, claim: SourceFinder, settings: Iterable[Path] = ()) -> None:
        self._claim = claim
        self._parts: dict[Identity, Part] = {}
        self._settings: set[Identity] = set()
        for path in settings:
            with suppress(OSError):
                self._settings.add(_identity(str(path), os.stat(path)))

    def source(self, request: SourceRequest) -> Source:
        path = request.location
        if path == "-":
            return Source("standard input", [Part("standard input", _standard_input)])
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                os.scandir(path).close()
            elif stat.S_ISREG(status.st_mode):
                LocalFile(path)().close()
            else:
                return Source(legible(path), [Part(legible(path), LocalFile(path))])
        except (OSError, ValueError) as error:
            hint = ", and no plugin reads such addresses" if "://" in path else ""
            hint = ". For Marquez, start with http://" if re.fullmatch(r"[\w.-]+:\d+(/.*)?", path) else hint
            what = cannot_read(mask(legible(path), address=True), error)
            raise QedroError(f"{what}{hint}", wording=what) from None
        return Source(legible(path), self._walk(request))

    def _walk(self, request: SourceRequest) -> Iterator[Part | Notice]:
        pending = [request.location]
        entered: set[Identity] = set()
        while pending:
            path = pending.pop()
            name, inside = legible(path), path is not request.location
            try:
                status = os.stat(path)
                identity = _identity(path, status)
                if identity in self._settings:
                    yield Notice("passed-over", name, PART_OF_THE_CONFIGURATION)
                elif stat.S_ISREG(status.st_mode):
                    part = Part(name, LocalFile(path), status.st_size, _version(status))
                    yield self._parts.setdefault(identity, part)
                elif not stat.S_ISDIR(status.st_mode):
                    yield Notice("passed-over", name, translatable("not a regular file"))
                elif inside and os.path.basename(path).startswith("."):
                    yield Notice("passed-over", name, translatable("a hidden folder"))
                elif inside and os.path.basename(path) == LOST_AND_FOUND:
                    yield Notice("passed-over", name, translatable("the file system's own folder"))
                elif identity not in entered:
                    entered.add(identity)
                    if inside and (claimed := self._claim(replace(request, location=path))):
                        yield from claimed.parts
                    else:
                        prefix = os.path.join(path, "")
                        pending.extend(prefix + entry for entry in sorted(os.listdir(path), reverse=True))
            except OSError as error:
                yield Notice("unread-file", name, cause(error))


def _identity(path: str, status: os.stat_result) -> Identity:
    # Some network file systems have no inode numbers.
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def legible(path: str) -> str:
    """File names need not be valid text."""
    return path if path.isascii() else path.encode("utf-8", "backslashreplace").decode()


def _standard_input() -> BinaryIO:
    return open(sys.stdin.fileno(), "rb", closefd=False)


def _version(status: os.stat_result) -> str | None:
    """None for a file so fresh that another write could leave its times as they are."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    tick = _NANOSECONDS // 50 if changed % _NANOSECONDS else 2 * _NANOSECONDS
    if abs(time.time_ns() - changed) < tick:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
