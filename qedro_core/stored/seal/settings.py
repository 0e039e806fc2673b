"""Notes the documents that a record reads, and later gives them back from inside a seal."""

import errno
import posixpath
import re
from pathlib import Path, PurePosixPath, PureWindowsPath

from qedro_core.documents.disk import Disk
from qedro_core.documents.words.lists import plain
from qedro_core.model.paths import AnyPath, ObjectPath, path_of
from qedro_core.stored.seal.bag import BagFiles
from qedro_core.stored.seal.contents import SETTINGS, SealedDocuments


class NotingDisk(Disk):
    def __init__(self) -> None:
        super().__init__()
        self.sealed = SealedDocuments()
        self.files: dict[str, bytes] = {}
        self._first_paths: dict[str, str] = {}

    def read(self, path: AnyPath, most: int = -1) -> bytes:
        if (key := path.as_posix()) not in self.sealed.files:
            content = super().read(path, most)
            simple = re.sub(r"[^a-z0-9.]+", "-", plain(path.name))[-80:].rstrip(".")
            name = f"{SETTINGS}{len(self.files) + 1:03}-{simple}"
            self.sealed.files[key] = name
            self.files[name] = content
        return self.files[self.sealed.files[key]]

    def files_in(self, folder: AnyPath) -> list[AnyPath]:
        paths = super().files_in(folder)
        self.sealed.folders[folder.as_posix()] = [path.as_posix() for path in paths]
        return paths

    def identity(self, path: AnyPath) -> str:
        first = self._first_paths.setdefault(super().identity(path), path.as_posix())
        if first != path.as_posix():
            self.sealed.same_as[path.as_posix()] = first
        return first


class SealedDisk(Disk):
    """It never touches the disk, whatever paths the documents name."""

    def __init__(self, sealed: SealedDocuments, bag: BagFiles) -> None:
        super().__init__()
        self._sealed, self._bag = sealed, bag
        # By text, because two Windows paths that differ in case are equal, and may be two files in a seal.
        self._keys = {str(path_of(key)): key for key in (*sealed.files, *sealed.folders, *sealed.same_as)}

    def read(self, path: AnyPath, most: int = -1) -> bytes:
        name = self._sealed.files.get(self._key(path), "")
        if not (name.startswith(SETTINGS) and name in self._bag):
            raise OSError(errno.ENOENT, "the seal does not hold it")
        return self._bag[name] if most < 0 else self._bag[name][:most]

    def files_in(self, folder: AnyPath) -> list[AnyPath]:
        if (key := self._key(folder)) not in self._sealed.folders:
            raise OSError(errno.ENOENT, "the seal does not hold it")
        names = self._sealed.folders[key] or ()  # 0.2.0 took a missing folder for an empty one.
        return [folder / posixpath.relpath(f"/{name}", f"/{key}") for name in names]

    def exists(self, path: AnyPath) -> bool:
        """The seal names its config, so none is looked for."""
        return False

    def identity(self, path: AnyPath) -> str:
        return self._sealed.same_as.get(self._key(path), self._key(path))

    def joined(self, folder: AnyPath, written: str) -> AnyPath:
        """By the rules of the system that made the seal, which need not be this one."""
        if isinstance(path := super().joined(folder, written), ObjectPath) or isinstance(folder, ObjectPath):
            return path
        as_on_posix = PurePosixPath(folder.as_posix(), written).as_posix()
        if as_on_posix in self._keys.values():
            return Path(as_on_posix)
        return Path(PureWindowsPath(folder, written).as_posix())

    def _key(self, path: AnyPath) -> str:
        return self._keys.get(str(path), path.as_posix())
