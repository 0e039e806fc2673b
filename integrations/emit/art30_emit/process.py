"""Runs a command on a POSIX system, as if nothing stood between it and its caller."""

import errno
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from art30_emit.command_result import CommandResult, not_started

_FORWARDED = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM")
_SENT_BY_KERNEL = 0x80


class Command:
    """A command to run as a child process, with signals passed on to it.

    Create it before any thread: it blocks signals, so that none can cost the run its last event.
    """

    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._environment = _inherited_environment()
        wanted = (signal.Signals[name] for name in _FORWARDED)
        # What the caller ignores, as nohup does, the command goes on ignoring.
        self._signals = {number for number in wanted if signal.getsignal(number) != signal.SIG_IGN}
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*self._signals, signal.SIGCHLD})

    def run(self) -> CommandResult:
        if early := self._signals & signal.sigpending():
            return _killed(min(early))
        try:
            child = self._spawn()
        except OSError as error:
            return not_started(self._arguments[0], error)
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            number, from_keyboard = _next_signal({*self._signals, signal.SIGCHLD})
            # The terminal sends Ctrl-C to the command too, and a second one often means "stop cleaning up".
            with suppress(ProcessLookupError, PermissionError):
                if number != signal.SIGCHLD and not (from_keyboard and os.getpgid(child) == os.getpgrp()):
                    os.kill(child, number)
        status = os.waitstatus_to_exitcode(ended[1])
        return _killed(-status) if status < 0 else CommandResult(status, f"exited with status {status}")

    def _spawn(self) -> int:
        program, *rest = self._arguments
        if not program:
            raise FileNotFoundError(errno.ENOENT, "no name")
        try:
            return self._spawn_exactly(self._arguments)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            # A script without "#!", which a shell would run.
            return self._spawn_exactly(["/bin/sh", shutil.which(program) or program, *rest])

    def _spawn_exactly(self, arguments: list[str]) -> int:
        ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
        return os.posix_spawnp(
            arguments[0], arguments, self._environment, setsigmask=self._mask, setsigdef=ignored_by_python
        )


def _killed(number: int) -> CommandResult:
    return CommandResult(128 + number, f"ended by signal {number:d} ({signal.strsignal(number)})")


def _next_signal(awaited: set[signal.Signals]) -> tuple[int, bool]:
    """The signal, and whether it was typed at the terminal."""
    if sys.platform == "darwin":
        number = signal.sigwait(awaited)
        typed = os.isatty(0)
    else:
        received = signal.sigwaitinfo(awaited)
        number, typed = received.si_signo, received.si_code == _SENT_BY_KERNEL
    return number, typed and number in (signal.SIGINT, signal.SIGQUIT)


def _inherited_environment() -> dict[bytes, bytes]:
    """The environment as this process received it.

    The client adds variables to it later, and Python sets LC_CTYPE where cron left the C locale.
    """
    environment = {name: value for name, value in os.environb.items() if name}
    with suppress(OSError):
        at_start = Path("/proc/self/environ").read_bytes().split(b"\0")
        environment.pop(b"LC_CTYPE", None)
        environment.update(
            (b"LC_CTYPE", entry.partition(b"=")[2]) for entry in at_start if entry.startswith(b"LC_CTYPE=")
        )
    return environment
