"""How a wrapped command ended, on any system."""

from typing import NamedTuple

from art30_emit.logger import log


class CommandResult(NamedTuple):
    status: int
    description: str


def not_started(program: str, error: OSError) -> CommandResult:
    """Warns that the command did not start, and gives the status that a POSIX shell would."""
    missing = isinstance(error, FileNotFoundError)
    description = "command not found" if missing else f"cannot be run: {error.strerror}"
    log.warning("%r: %s", program, description)
    return CommandResult(127 if missing else 126, description)
