"""Lets one run at a time change what lies in a folder, on a disk or in an object store."""

import re
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qedro_core.model.paths import AnyPath, ObjectPath

SECONDS_BETWEEN_SIGNS = 10.0
"""The holder of a lock in a store shows this often that it is alive."""
_SIGNS_MISSED = 9
_LOOKS_BETWEEN_SIGNS = 10
_FREE = b"free\n"


@contextmanager
def locked(path: AnyPath) -> Iterator[Callable[[], None]]:
    """Waits for its turn. Call what it gives before each change: it raises OSError if the turn is over."""
    if isinstance(path, Path):
        from filelock import FileLock

        path.parent.mkdir(parents=True, exist_ok=True)
        # The system releases it when its process ends, however that happens.
        with FileLock(path):
            yield lambda: None
        return
    lock = _LockInAStore(path)
    lock.take()
    has_ended = threading.Event()
    signs = threading.Thread(target=lock.give_signs, args=[has_ended], daemon=True)
    signs.start()
    try:
        yield lock.check
    finally:
        has_ended.set()
        signs.join()
        lock.release()


class _LockInAStore:
    """A store has no locks, but lets only one writer create an object.

    So each turn is an object with the next number, and the highest number holds the lock. It is never
    deleted, or two runs could each create it. Whoever waits takes the next turn once the holder has
    released it, or has stopped changing it. That needs no two clocks to agree.
    """

    def __init__(self, path: ObjectPath) -> None:
        self._path, self._token, self._own = path, secrets.token_hex(8), path

    def _turns(self) -> dict[int, ObjectPath]:
        pattern = re.compile(rf"\.(\d+){re.escape(self._path.name)}")
        found = ((pattern.fullmatch(own.name), own) for own in self._path.parent.iterdir())
        return {int(match[1]): own for match, own in found if match}

    def take(self) -> None:
        last_sign, since, tried = b"", time.monotonic(), 0
        while True:
            turns = self._turns()
            if (last := max(turns, default=0)) < tried:
                raise OSError(f"the store does not list {self._own.name}, so two runs could not take turns")
            with suppress(FileNotFoundError, FileExistsError):  # Another run was quicker.
                if (sign := turns[last].read_bytes() if turns else _FREE) != last_sign:
                    last_sign, since = sign, time.monotonic()
                if sign == _FREE or time.monotonic() - since > _SIGNS_MISSED * SECONDS_BETWEEN_SIGNS:
                    tried = last + 1
                    self._own = self._path.with_name(f".{tried}{self._path.name}")
                    self._own.create(self._sign())
                    if self._is_held():
                        break
            time.sleep(SECONDS_BETWEEN_SIGNS / _LOOKS_BETWEEN_SIGNS)
        for earlier in turns.values():
            with suppress(OSError):  # A login may lack the right to delete.
                earlier.unlink()
        with suppress(FileExistsError):
            self._own.create(_FREE)
            raise OSError("this store replaces an object when asked not to, so two runs could not take turns")

    def _sign(self) -> bytes:
        return f"{self._token} {secrets.token_hex(8)}\n".encode()

    def _is_held(self) -> bool:
        turns = self._turns()
        is_last = bool(turns) and turns[max(turns)] == self._own
        return is_last and self._own.read_bytes().startswith(self._token.encode())

    def give_signs(self, has_ended: threading.Event) -> None:
        while not has_ended.wait(SECONDS_BETWEEN_SIGNS):
            with suppress(OSError):  # If this lasts, another run may take over, and `check` sees that.
                self._own.write_bytes(self._sign())

    def check(self) -> None:
        if not self._is_held():
            raise OSError("another run has taken over, because this one gave no sign of life for too long")

    def release(self) -> None:
        with suppress(OSError):  # The next run then waits a little longer.
            self._own.write_bytes(_FREE)
