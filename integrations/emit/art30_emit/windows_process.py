"""Runs a command on Windows, which passes a program one line of text, and has no signals to forward."""

import os
import re
import shutil
import signal
import subprocess
import sys

from art30_emit.command_result import CommandResult, not_started

_SCRIPTS = (".bat", ".cmd")
_RUNNABLE = (".com", ".exe", *_SCRIPTS)
# The status of a program that Ctrl-C ended.
_INTERRUPTED = 0xC000013A
# One argument in a command line, by the rules of Microsoft's C runtime.
_ARGUMENT = re.compile(r'(?:\\[\\"]|"(?:\\[\\"]|[^"])*"?|[^ \t])+')
_NEEDS_NO_QUOTES = re.compile(r"[\w#$*+./:?@\\-]+")
_PERCENT_VARIABLE = "ART30_EMIT_PERCENT"


class WindowsCommand:
    """A command to run as a child process. From now on, Ctrl-C cannot cost the run its last event."""

    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        # The client adds variables later.
        self._environment = dict(os.environ)
        self._interrupted = False
        # The console sends both keys to the command too, and the command decides what they mean.
        for name in ("SIGINT", "SIGBREAK"):
            signal.signal(signal.Signals[name], self._note_interruption)

    def _note_interruption(self, *_: object) -> None:
        self._interrupted = True

    def run(self) -> CommandResult:
        if self._interrupted:
            return result_of(_INTERRUPTED)
        try:
            child = self._spawn()
        except OSError as error:
            return not_started(self._arguments[0], error)
        return result_of(child.wait())

    def _spawn(self) -> "subprocess.Popen[bytes]":
        program = find_program(self._arguments[0])
        if program.lower().endswith(_SCRIPTS):
            line = script_line([program, *self._arguments[1:]])
            program = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "cmd.exe")
            if "%" in line:
                self._environment[_PERCENT_VARIABLE] = "%"
        else:
            line = program_line(self._arguments, _own_command_line(), sys.orig_argv)
        return subprocess.Popen(line, executable=program, env=self._environment, close_fds=False)


def result_of(status: int) -> CommandResult:
    if status < 1 << 31:
        return CommandResult(status, f"exited with status {status}")
    # Python can exit with such a status only as the negative number that has the same 32 bits.
    how = "ended by Ctrl-C or Ctrl-Break" if status == _INTERRUPTED else f"exited with status 0x{status:X}"
    return CommandResult(status - (1 << 32), how)


def find_program(name: str) -> str:
    """The file that a name stands for. As at a prompt, its ending may be left out."""
    listed = os.environ.get("PATHEXT", "").lower().split(";")
    endings = [ending for ending in listed if ending in _RUNNABLE] or _RUNNABLE
    names = [name] if name.lower().endswith(_RUNNABLE) else [name + ending for ending in endings]
    for folder in [""] if os.path.dirname(name) else ["", *os.get_exec_path()]:
        for path in (os.path.join(folder.strip('"'), candidate) for candidate in names):
            if os.path.isfile(path):
                return os.path.abspath(path)
    if os.path.exists(name) or shutil.which(name):
        raise OSError(0, "it is no .exe, .com, .cmd or .bat file. Put the program that runs it in front")
    raise FileNotFoundError


def program_line(arguments: list[str], own_line: str, own_arguments: list[str]) -> str:
    """The end of the wrapper's own command line, with its quotation marks where the caller put them.

    Programs such as dtexec split the line by rules of their own, so quoting it anew would change its meaning.
    """
    starts = [found.start() for found in _ARGUMENT.finditer(own_line)]
    if len(starts) == len(own_arguments) and own_arguments[-len(arguments) :] == arguments:
        return own_line[starts[-len(arguments)] :]
    return subprocess.list2cmdline(arguments)


def script_line(arguments: list[str]) -> str:
    """The line on which cmd.exe runs a script, and takes no part of an argument for a command or variable."""
    if any(re.search("[\r\n]", argument) for argument in arguments):
        raise OSError(0, "a .cmd or .bat file cannot be given an argument with a line break")
    quoted = " ".join(
        argument if _NEEDS_NO_QUOTES.fullmatch(argument) else '"' + argument.replace('"', '""') + '"'
        for argument in arguments
    )
    # Nothing escapes a percent sign on this line, but cmd.exe does not expand what a variable expanded to.
    quoted = quoted.replace("%", f"%{_PERCENT_VARIABLE}%")
    return f'cmd.exe /d /v:off /s /c "{quoted}"'


def _own_command_line() -> str:
    if sys.platform != "win32":
        return ""
    import ctypes

    read = ctypes.WinDLL("kernel32").GetCommandLineW
    read.restype = ctypes.c_wchar_p
    return str(read())
