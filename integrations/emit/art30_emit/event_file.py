"""Appends events to a file that parallel jobs share."""

import errno
import os
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from art30_emit.logger import log

_LOCK_WAIT = 1.0
_WINDOWS_LOCK_WAIT = 3.0
# Windows keeps readers away from what is locked, so the lock is on a byte far past the end of the file.
_WINDOWS_LOCKED_BYTE = 1 << 40


class EventFile:
    """The first that can be written of ART30_EMIT_FILE, a file in the state folder and a temporary file."""

    def __init__(self) -> None:
        named = os.environ.get("ART30_EMIT_FILE")
        self.named = bool(named)
        self._fallbacks: list[Callable[[], Path]] = [_state_file, _temporary_file]
        self._path: Path | None = None
        if named and "://" in named:
            log.warning(
                "ART30_EMIT_FILE takes a local path, not a URL. Events go to %s", self._next_fallback()
            )
        elif named:
            # Absolute now, as the job may change its folder.
            self._path = Path(os.path.abspath(os.path.expanduser(named)))

    def append(self, lines: list[str]) -> Path:
        data = "".join(f"{line}\n" for line in lines).encode()
        write_errors: list[str] = []
        while True:
            path = self._path or self._next_fallback()
            try:
                _append(path, data)
            except OSError as error:
                if not self._fallbacks:
                    raise
                write_errors.append(f"cannot write {path} ({error.strerror})")
                self._path = None
            else:
                if write_errors:
                    log.warning("%s. Events go to %s", ", and ".join(write_errors), path)
                return path

    def _next_fallback(self) -> Path:
        try:
            self._path = self._fallbacks.pop(0)()
        except (OSError, RuntimeError):  # No home folder, or a read-only one.
            if not self._fallbacks:
                raise
            return self._next_fallback()
        return self._path


def _state_file() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    folder = Path(state or Path.home() / ".local" / "state") / "art30-emit"
    # Private, as the trace in a FAIL event may quote personal data.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / "undelivered.jsonl"


def _temporary_file() -> Path:
    descriptor, name = tempfile.mkstemp(prefix="art30-emit-", suffix=".jsonl")
    os.close(descriptor)
    return Path(name)


def _append(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "ab", buffering=0, opener=_open_without_waiting) as file, _locked(file.fileno()):
        if _ends_mid_line(path, os.fstat(file.fileno())):
            data = b"\n" + data
        while data:
            data = data[file.write(data) :]


def _ends_mid_line(path: Path, status: os.stat_result) -> bool:
    """Whether the file ends in half a line, as a killed writer leaves it. That would spoil the next event."""
    if not (stat.S_ISREG(status.st_mode) and status.st_size and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        file.seek(status.st_size - 1)
        return file.read(1) != b"\n"


def _open_without_waiting(path: str, flags: int) -> int:
    """Opens a file. A named pipe with no reader fails here, where a plain open would wait for ever."""
    if sys.platform == "win32":
        return os.open(path, flags, 0o666)
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o666)
    os.set_blocking(descriptor, True)
    return descriptor


@contextmanager
def _locked(descriptor: int) -> Iterator[None]:
    if sys.platform != "win32":
        _lock_until_closed(descriptor)
        yield
        return
    import msvcrt

    def set_lock(mode: int) -> None:
        os.lseek(descriptor, _WINDOWS_LOCKED_BYTE, os.SEEK_SET)
        msvcrt.locking(descriptor, mode, 1)

    # On Windows, two appends at once overwrite each other. So without the lock, nothing is written here.
    deadline = time.monotonic() + _WINDOWS_LOCK_WAIT
    while True:
        try:
            set_lock(msvcrt.LK_NBLCK)
            break
        except OSError:
            if time.monotonic() > deadline:
                raise OSError(errno.EACCES, "its lock could not be taken") from None
            time.sleep(0.005)
    try:
        yield
    finally:
        set_lock(msvcrt.LK_UNLCK)


def _lock_until_closed(descriptor: int) -> None:
    """Locks the file if that is possible within a second. Appends to a network disk could otherwise mix."""
    import fcntl

    deadline = time.monotonic() + _LOCK_WAIT
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            time.sleep(0.005)
        except OSError:  # This file system has no locks.
            return
