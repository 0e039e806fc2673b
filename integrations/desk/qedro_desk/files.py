"""The files of the desk's folder. Paths are relative to it, and `at` says where one leads."""

import os
import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import TypeVar

from qedro_core import AnyPath, ObjectPath, UsageError, is_within, path_of, translatable, write_file

P = TypeVar("P", bound=AnyPath)

DOCUMENTS, QUESTIONS, BACKUPS = Path("documents"), Path("questions"), Path("backups")
SURVEYS = Path("surveys")
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".csv")
_RESERVED_BY_WINDOWS = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_MOST_NAME_BYTES = 120

_in_a_store: ObjectPath | None = None


def enter(folder: AnyPath) -> None:
    """One on a disk becomes the working directory, so that its paths read as on the command line."""
    global _in_a_store
    if isinstance(folder, Path):
        os.chdir(folder)
    _in_a_store = folder if isinstance(folder, ObjectPath) else None


def at(path: str | AnyPath = ".") -> AnyPath:
    return path_of(path, _in_a_store or Path())


def to_write(path: P, reviews: AnyPath | None = None, *, folder: Path | None = None) -> P:
    """The path, if the desk may write there. What lies among the `reviews` would be read as one."""
    # An object is written only where the config or the command gives its address.
    if not (isinstance(at(path), ObjectPath) or is_within(at(path), folder or at())):
        what = translatable(
            "{place} lies outside this folder, and Qedro writes nothing there. Move it into this folder."
        )
        raise UsageError(what.filled(place=str(path)))
    if reviews and is_within(at(path), reviews):
        what = translatable("{place} lies in the folder of reviews. Give the reviews a folder of their own.")
        raise UsageError(what.filled(place=str(path)))
    return path


def safe_name(given: str) -> str:
    """A file's name that every system takes, and that leads into no other folder."""
    last = Path(re.split(r"[/\\]", unicodedata.normalize("NFC", given))[-1])
    stem, suffix = (
        re.sub(r"[^\w .,()+&'\u2019-]+", "-", own) for own in (last.stem, last.suffix.lower()[:10])
    )
    stem = stem.encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip(" .-") or "file"
    return f"{'_' * bool(_RESERVED_BY_WINDOWS.fullmatch(stem))}{stem}{suffix}"


def free_name(path: AnyPath) -> AnyPath:
    def is_free(name: AnyPath) -> bool:
        return not (os.path.lexists(own) if isinstance(own := at(name), Path) else own.exists())

    names = (path.with_stem(f"{path.stem} ({number})") if number > 1 else path for number in count(1))
    return next(filter(is_free, names))


def add_file(path: AnyPath, content: bytes) -> AnyPath:
    """Under a name that no file has yet. Nobody who lists its folder ever sees a part of it."""
    write_file(at(free := to_write(free_name(path))), content)
    return free


def files_in(folder: AnyPath, suffixes: Iterable[str], size: int | None = None) -> list[AnyPath]:
    """Newest first, without lock files and drafts. With a `size`, only those that have it."""
    wanted = set(suffixes)

    def is_wanted(name: str) -> bool:
        return Path(name).suffix.lower() in wanted and not name.startswith(("~$", "."))

    if isinstance(place := at(folder), ObjectPath):
        listed = place.listing(deep=False).items()
        # What the desk writes has its date at the start or at the end of its name.
        found = [(0, path.name, own.size) for path, own in reversed(listed) if own and is_wanted(path.name)]
    else:
        paths = (path for path in (place.iterdir() if place.is_dir() else ()) if is_wanted(path.name))
        states = ((path.name, path.stat()) for path in paths if path.is_file() and is_within(path, at()))
        found = sorted((-own.st_mtime_ns, name, own.st_size) for name, own in states)
    return [folder / name for _, name, own in found if size in (None, own)]
