"""Writes a file whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from qedro_core.model.paths import AnyPath, ObjectPath


def write_whole(path: AnyPath, content: bytes, *, durable: bool = True) -> None:
    if isinstance(path, ObjectPath):
        path.write_bytes(content)
        return
    with drafted(path, content, durable=durable):
        pass


def write_new(path: AnyPath, content: bytes, *, private: bool) -> None:
    """Raises FileExistsError if the name is taken, however recently. `private` is for its owner alone."""
    if isinstance(path, ObjectPath):
        path.create(content)
        return
    with _draft_for(path, content, private=private) as draft:
        # Of two writers only one can create the name. A hard link would do too, but not on every share.
        path.touch(0o600, exist_ok=False)
        try:
            draft.replace(path)
        except BaseException:
            path.unlink()
            raise


@contextmanager
def drafted(path: Path, content: bytes, *, durable: bool = True) -> Iterator[None]:
    """Writes a draft at once, and puts it in place if the block succeeds."""
    if path.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if path.exists() and not path.is_file():
        yield
        path.write_bytes(content)  # A pipe or a device cannot be replaced.
        return
    target = Path(os.path.realpath(path))
    if sys.platform == "win32" and target.exists():
        _check_replaceable(target)
    with _draft_for(target, content, durable=durable) as draft:
        yield
        draft.replace(target)


@contextmanager
def _draft_for(
    target: Path, content: bytes, *, durable: bool = True, private: bool = False
) -> Iterator[Path]:
    """A file beside the target that holds the content. It is removed if the block fails."""
    with suppress(FileExistsError):  # Opening the draft says better that a file is in the way.
        target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".qedro-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as file:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield draft
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def _check_replaceable(target: Path) -> None:
    """Windows replaces no file that is open or read-only. This fails before any other file is replaced."""
    target.rename(target)
    target.open("r+b").close()
