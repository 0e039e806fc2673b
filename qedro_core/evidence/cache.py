"""Keeps what was folded from unchanged parts. Anything doubtful about it makes a cold run."""

import hashlib
import os
import sys
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from qedro_core.errors import cause
from qedro_core.evidence.ledger import Ledger
from qedro_core.model.facts import FacetReader
from qedro_core.model.storage import write_whole
from qedro_core.model.zstandard import zstd
from qedro_core.sources.records import CACHE_MAGIC
from qedro_core.version import __version__

_CHECKSUM = 4
_QUICK_LEVEL = -1


class Cache:
    """One file for each set of sources, replaced whole, so that two runs can share it."""

    def __init__(self, folder: Path, locations: Iterable[str], readers: Sequence[FacetReader]) -> None:
        places = sorted(
            place if "://" in place else f"{os.path.abspath(place)} {place}" for place in locations
        )
        # Commands that read other facets get a file of their own, and do not undo each other's work.
        facets = sorted({reader.key for reader in readers})
        self._path = folder / f"{_digest([*places, *facets]).hex()[:32]}.qedro-cache"
        self._stamp = CACHE_MAGIC + _digest([__version__, msgspec.__version__, *_code_of(readers)])

    def load(self) -> Ledger:
        try:
            data = memoryview(self._path.read_bytes())
            body = data[len(self._stamp) + _CHECKSUM :]
            if data[: len(self._stamp) + _CHECKSUM] == self._stamp + _checksum(body):
                return Ledger.from_bytes(zstd.decompress(body))
        except (OSError, ValueError, zstd.ZstdError, msgspec.DecodeError):
            pass
        return Ledger()

    def save(self, ledger: Ledger) -> str | None:
        """Why it could not be saved, which is no reason to fail a report."""
        body = zstd.compress(ledger.to_bytes(), _QUICK_LEVEL)
        try:
            write_whole(self._path, self._stamp + _checksum(body) + body, durable=False)
        except OSError as error:
            return str(cause(error))
        return None


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM)


def _digest(texts: Iterable[str]) -> bytes:
    return hashlib.sha256(repr(list(texts)).encode(errors="backslashreplace")).digest()


def _code_of(readers: Sequence[FacetReader]) -> list[str]:
    """The readers, and the source of the packages they come from: a version number can lag behind."""
    packages, marks = {"qedro_core"}, []
    for reader in readers:
        function = getattr(reader.read, "func", reader.read)
        module = getattr(function, "__module__", None) or type(function).__module__
        packages.add(module.partition(".")[0])
        bound = getattr(reader.read, "args", None), getattr(reader.read, "keywords", None)
        marks.append(f"{reader.on} {reader.key} {module} {getattr(function, '__qualname__', '')} {bound}")
    for package in sorted(packages):
        loaded = sys.modules.get(package)
        files = [
            file for folder in getattr(loaded, "__path__", ()) for file in sorted(Path(folder).rglob("*.py"))
        ]
        try:
            contents = [file.read_bytes() for file in files or [Path(loaded.__file__)]]  # type: ignore[union-attr,arg-type]
        except (OSError, AttributeError, TypeError):
            contents = [os.urandom(16)]  # Code that cannot be seen cannot be known to be unchanged.
        marks.append(hashlib.sha256(b"\0".join(contents)).hexdigest())
    return marks
