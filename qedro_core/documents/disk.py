"""The one way to people's documents.

A seal notes what is read here, and later answers in place of the disk.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# Excel's lock files start with the first, and LibreOffice's with the second.
_NOT_DOCUMENTS = ("~$", ".")
_MADE_BY_WINDOWS = ("thumbs.db", "desktop.ini")


class Disk:
    """Each method raises OSError where the system does."""

    def read(self, path: Path, most: int = -1) -> bytes:
        with path.open("rb") as file:
            return file.read(most)

    def exists(self, path: Path) -> bool:
        return path.exists()

    def files_in(self, folder: Path) -> list[Path]:
        """With those of its subfolders."""
        return list(_files(folder))

    def joined(self, folder: Path, written: str) -> Path:
        """Where a path leads that a config in this folder names."""
        return folder / written

    def identity(self, path: Path) -> str:
        """The same for two paths that lead to one file."""
        return os.path.realpath(path)


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(_NOT_DOCUMENTS) or path.name.lower() in _MADE_BY_WINDOWS:
            continue
        if path.is_dir():
            # A link may lead back to a folder above it.
            yield from () if path.resolve() in (folder.resolve(), *folder.resolve().parents) else _files(path)
        elif path.is_file() or path.is_symlink():
            yield path


_DISK = Disk()
_current: ContextVar[Disk] = ContextVar("documents", default=_DISK)


def documents() -> Disk:
    return _current.get()


@contextmanager
def documents_from(place: Disk = _DISK) -> Iterator[None]:
    token = _current.set(place)
    try:
        yield
    finally:
        _current.reset(token)
