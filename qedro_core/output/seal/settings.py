"""Notes the documents that a record reads, and later gives them back from inside a seal."""

import errno
import os
import re
from pathlib import Path

from qedro_core.output.seal.bag import Files
from qedro_core.output.seal.contents import SETTINGS, SealedDocuments
from qedro_core.statements.documents import Disk
from qedro_core.statements.words.lists import plain


class NotingDisk(Disk):
    def __init__(self) -> None:
        self.sealed = SealedDocuments()
        self.files: dict[str, bytes] = {}
        self._first_paths: dict[str, str] = {}

    def read(self, path: Path, most: int = -1) -> bytes:
        if (key := path.as_posix()) not in self.sealed.files:
            content = super().read(path, most)
            simple = re.sub(r"[^a-z0-9.]+", "-", plain(path.name))[-80:].rstrip(".")
            name = f"{SETTINGS}{len(self.files) + 1:03}-{simple}"
            self.sealed.files[key] = name
            self.files[name] = content
        return self.files[self.sealed.files[key]]

    def files_in(self, folder: Path) -> list[Path] | None:
        paths = super().files_in(folder)
        self.sealed.folders[folder.as_posix()] = (
            None if paths is None else [path.as_posix() for path in paths]
        )
        return paths

    def identity(self, path: Path) -> str:
        first = self._first_paths.setdefault(super().identity(path), path.as_posix())
        if first != path.as_posix():
            self.sealed.same_as[path.as_posix()] = first
        return first


class SealedDisk(Disk):
    """It never touches the disk, whatever paths the documents name."""

    def __init__(self, sealed: SealedDocuments, bag: Files) -> None:
        self.used: set[str] = set()
        self.paths: set[str] = set()
        """Of the files and folders that were asked for."""
        self._sealed, self._bag = sealed, bag

    def read(self, path: Path, most: int = -1) -> bytes:
        name = self._sealed.files.get(self._key(path), "")
        if not (name.startswith(SETTINGS) and name in self._bag):
            raise OSError(errno.ENOENT, "the seal does not hold it")
        self.used.add(name)
        self.paths.add(self._key(path))
        return self._bag[name] if most < 0 else self._bag[name][:most]

    def files_in(self, folder: Path) -> list[Path] | None:
        if (key := self._key(folder)) not in self._sealed.folders:
            raise OSError(errno.ENOENT, "the seal does not hold it")
        names = self._sealed.folders[key]
        self.paths.update((key, *(names or ())))
        return None if names is None else [folder / os.path.relpath(f"/{name}", f"/{key}") for name in names]

    def identity(self, path: Path) -> str:
        return self._sealed.same_as.get(self._key(path), self._key(path))

    def _key(self, path: Path) -> str:
        """A config that was written on Windows has paths that other systems would join and split
        otherwise.
        """
        key = path.as_posix()
        if key in self._sealed.files or key in self._sealed.folders:
            return key
        return re.sub(r"^.*/(?=[A-Za-z]:/|//)", "", key.replace("\\", "/"))
