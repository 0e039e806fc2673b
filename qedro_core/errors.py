"""Errors that users see as one message, never as a traceback."""

import os
import sys
from collections.abc import Sequence
from typing import Any

# ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
_IN_USE_ON_WINDOWS = (32, 33)


class QedroError(Exception):
    """A source or an output failed."""

    exit_code = 1


class UsageError(QedroError):
    """An argument or a hand-written document is wrong."""

    exit_code = 2


class ChangedError(UsageError):
    """What a decision or an approval is about has changed since the person saw it. Nothing was written."""


class GateError(QedroError):
    """A gate closed, so nothing was written. `closing` has what closed it, and `record` the report."""

    exit_code = 3

    def __init__(self, message: str, record: Any = None, closing: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.record, self.closing = record, closing


class PluginWarning(UserWarning):
    """A plugin failed to load, and was left out."""


def missing_extra(extra: str, needed_for: str) -> QedroError:
    return QedroError(
        f"{needed_for} needs the extra '{extra}'. In a clone of the Qedro repository, run: "
        f'pip install ".[{extra}]"'
    )


def cause(error: BaseException) -> str:
    """The operating system's words for an error, without the number and path that Python adds."""
    words = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return _with_lock_explained(error, words) if isinstance(error, PermissionError) else words


def _with_lock_explained(error: PermissionError, words: str) -> str:
    # When a file is replaced, the second name is the one that was there before.
    path = error.filename2 or error.filename
    is_file = isinstance(path, str | os.PathLike) and os.path.isfile(path)
    if getattr(error, "winerror", None) in _IN_USE_ON_WINDOWS or (is_file and has_lock_file(path)):
        return "it is open in Excel or another program, which has locked it. Close it there, and try again"
    if is_file and sys.platform == "win32":
        # Python's `open` reports a lock as a missing right, and Excel makes no lock file for CSV or xls.
        return f"{words}. If it is open in Excel or another program, close it there, and try again"
    return words


def has_lock_file(path: str | os.PathLike[str]) -> bool:
    """Whether Microsoft Office or LibreOffice has left the sign that this file is open."""
    folder, name = os.path.split(path)
    locks = (f"~${name}", f"~${name[2:]}", f".~lock.{name}#")
    return any(os.path.exists(os.path.join(folder, lock)) for lock in locks)
