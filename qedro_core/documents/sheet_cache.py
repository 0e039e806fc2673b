"""Keeps the cells of returned workbooks in the folder of `--cache`. What is in doubt is read again."""

import os
import zlib
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path

import msgspec

from qedro_core.documents.registers import spreadsheets
from qedro_core.documents.registers.sheets import Sheet
from qedro_core.documents.syntax import read_bytes
from qedro_core.model.paths import AnyPath
from qedro_core.model.storage import write_whole
from qedro_core.sources.records import CACHE_MAGIC

_Kept = dict[bytes, tuple[bytes, bytes]]
"""By a workbook's path: the digest of its content, and its sheets."""


class SheetCache:
    """Without a `folder` it keeps nothing. Its one file is replaced whole, so that runs can share it."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / f"{sha256(os.getcwdb()).hexdigest()[:32]}-reviews.qedro-cache"
        self._has_changed = False

    @cached_property
    def _stamp(self) -> bytes:
        """From the source of the readers, as a version number can lag behind."""
        files = sorted(Path(spreadsheets.__file__).parent.glob("*.py"))
        return CACHE_MAGIC + sha256(b"".join(map(Path.read_bytes, files)) or os.urandom(16)).digest()

    @cached_property
    def _kept(self) -> _Kept:
        with suppress(OSError, msgspec.DecodeError):
            if self._path and (data := self._path.read_bytes()).startswith(self._stamp):
                return msgspec.msgpack.decode(data.removeprefix(self._stamp), type=_Kept)
        return {}

    def sheets(self, path: AnyPath) -> list[Sheet]:
        if not self._path:
            return spreadsheets.read_sheets(path)
        data = read_bytes(path)
        digest, (known, packed) = sha256(data).digest(), self._kept.get(_key(path), (b"", b""))
        with suppress(zlib.error, msgspec.DecodeError):
            if known == digest:
                return msgspec.msgpack.decode(zlib.decompress(packed), type=list[Sheet])
        sheets = spreadsheets.sheets_in(data, path)
        with suppress(UnicodeError):
            self._kept[_key(path)] = digest, zlib.compress(msgspec.msgpack.encode(sheets), 1)
            self._has_changed = True
        return sheets

    def save(self, paths: Collection[AnyPath]) -> None:
        """It forgets every workbook that is not among these. A failure is no reason to fail a report."""
        if not self._path:
            return
        gone = self._kept.keys() - set(map(_key, paths))
        for path in gone:
            del self._kept[path]
        if gone or self._has_changed:
            self._has_changed = False
            with suppress(OSError):
                write_whole(self._path, self._stamp + msgspec.msgpack.encode(self._kept), durable=False)


def _key(path: AnyPath) -> bytes:
    return os.fsencode(str(path))
