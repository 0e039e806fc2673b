"""The one way to people's documents, on a disk or in an object store.

A seal notes what is read here, and later answers in place of the disk.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from qedro_core.model.paths import AnyPath, ObjectPath, ObjectState, identity_of, name_within, path_of

# Excel's lock files start with the first, and LibreOffice's with the second.
_NOT_DOCUMENTS = ("~$", ".")
_MADE_BY_WINDOWS = ("thumbs.db", "desktop.ini")
_FETCHES_AT_ONCE = 16
_MOST_BYTES_FETCHED_AHEAD = 1 << 20


class Disk:
    """Each method raises OSError where the system or the store does."""

    def __init__(self) -> None:
        self._objects = _Objects()

    def look_again(self) -> None:
        """From here on, no object is taken for unchanged because of an earlier listing."""
        self._objects.listed.clear()

    def read(self, path: AnyPath, most: int = -1) -> bytes:
        if isinstance(path, ObjectPath):
            return self._objects.read(path, most)
        with path.open("rb") as file:
            return file.read(most)

    def exists(self, path: AnyPath) -> bool:
        return path.exists()

    def files_in(self, folder: AnyPath) -> list[AnyPath]:
        """With those of its subfolders."""
        return list(_files(folder) if isinstance(folder, Path) else self._objects.documents_in(folder))

    def joined(self, folder: AnyPath, written: str) -> AnyPath:
        """Where a path leads that a config in this folder names."""
        return path_of(written, folder)

    def identity(self, path: AnyPath) -> str:
        """The same for two paths that lead to one file."""
        return identity_of(path)


def _is_no_document(name: str) -> bool:
    return name.startswith(_NOT_DOCUMENTS) or name.lower() in _MADE_BY_WINDOWS


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _is_no_document(path.name):
            continue
        if path.is_dir():
            # A link may lead back to a folder above it.
            yield from () if path.resolve() in (folder.resolve(), *folder.resolve().parents) else _files(path)
        elif path.is_file() or path.is_symlink():
            yield path


class _Objects:
    """Fetches an object again only if it has changed. One listing shows that for a whole folder."""

    def __init__(self) -> None:
        self.listed: dict[ObjectPath, ObjectState] = {}
        self._fetched: dict[ObjectPath, tuple[ObjectState, bytes]] = {}

    def read(self, path: ObjectPath, most: int = -1) -> bytes:
        stored = self.listed.get(path) or path.stored()
        if 0 <= most < stored.size:
            return path.read_bytes(most)
        if not stored.version or self._fetched.get(path, (None,))[0] != stored:
            self._fetched[path] = stored, path.read_bytes()
        return self._fetched[path][1]

    def documents_in(self, folder: ObjectPath) -> list[ObjectPath]:
        from concurrent.futures import ThreadPoolExecutor

        # A store has no empty folders, so one without any object is missing.
        if not (listing := folder.listing(deep=True)):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        found = {
            path: stored
            for path, stored in listing.items()
            if stored and not any(map(_is_no_document, name_within(path, folder).split("/")))
        }
        self.listed |= found

        def fetch(path: ObjectPath) -> None:
            with suppress(OSError):  # Its reader meets the same error, and names the file.
                self.read(path)

        with ThreadPoolExecutor(_FETCHES_AT_ONCE) as pool:
            list(pool.map(fetch, (path for path in found if found[path].size <= _MOST_BYTES_FETCHED_AHEAD)))
        return list(found)


_current: ContextVar[Disk | None] = ContextVar("documents", default=None)


def documents() -> Disk:
    return _current.get() or Disk()


@contextmanager
def documents_from(place: Disk | None = None) -> Iterator[None]:
    token = _current.set(place)
    try:
        yield
    finally:
        _current.reset(token)
