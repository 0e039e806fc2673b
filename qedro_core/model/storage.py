"""Writes a file whole or not at all."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def write_whole(path: Path, content: bytes, *, durable: bool = True) -> None:
    with drafted(path, content, durable=durable):
        pass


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
    with suppress(FileExistsError):  # Opening the draft says better that a file is in the way.
        target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".qedro-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        yield
        draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise


def _check_replaceable(target: Path) -> None:
    """Windows replaces no file that is open or read-only. This fails before any other file is replaced."""
    target.rename(target)
    target.open("r+b").close()
