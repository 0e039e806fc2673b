"""What the terminal can show, and progress on it."""

import os
import shlex
import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from qedro_cli.group import NO_SYMBOL
from qedro_core import Style, printable

_QUIET_SECONDS = 1.0
_PLAINER = str.maketrans(
    {"·": "-", "└": "`", "…": "...", "—": "-", "„": '"', "“": '"', "†": "*", "█": "#", "▒": "+", "░": "."}
)


def file_style() -> Style:
    refused = click.get_current_context().meta.get(NO_SYMBOL)
    return Style(symbol=not refused and os.environ.get("QEDRO_NO_SYMBOL", "").lower() in ("", "0", "false"))


def stdout_style() -> Style:
    terminal = sys.stdout.isatty()
    return Style(
        symbol=file_style().symbol and _encodable(Style().mark),
        width=shutil.get_terminal_size().columns if terminal else None,
        colour=terminal and not os.environ.get("NO_COLOR") and _understands_colour(),
    )


def _understands_colour() -> bool:
    # Windows Terminal sets this variable. The older console window would print the colour codes as text.
    return "WT_SESSION" in os.environ if sys.platform == "win32" else os.environ.get("TERM") != "dumb"


def _encodable(text: str) -> bool:
    try:
        text.encode(sys.stdout.encoding)
    except UnicodeEncodeError:
        return False
    return True


def quoted(path: str) -> str:
    """The path as it is typed into this system's shell."""
    return f'"{path}"' if sys.platform == "win32" else shlex.quote(path)


def show(content: bytes | str) -> None:
    """Text is fitted to the terminal's encoding. Bytes go out as they are."""
    if isinstance(content, str):
        text = content if _encodable(content) else content.translate(_PLAINER)
        content = text.encode(sys.stdout.encoding, "backslashreplace")
    try:
        # A reader that hangs up midway can leave a write short.
        rest = memoryview(content)
        while rest:
            rest = rest[sys.stdout.buffer.write(rest) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise click.exceptions.Exit(128 + getattr(signal, "SIGPIPE", 13)) from None


@contextmanager
def progress() -> Iterator[Callable[[int], None] | None]:
    """A count of events on a terminal's stderr, once reading has taken a while."""
    if not sys.stderr.isatty():
        yield None
        return
    began, read = time.monotonic(), 0
    status: Any = None
    with ExitStack() as stack:

        def advance(events: int) -> None:
            nonlocal read, status
            read += events
            if status is None and time.monotonic() - began > _QUIET_SECONDS:
                from rich.console import Console

                status = stack.enter_context(Console(stderr=True).status(""))
            if status and events:
                status.update(f"{read:,} events read")

        yield advance


def show_lines(lines: Iterable[str]) -> None:
    """A line may hold users' text."""
    show("".join(f"{printable(line)}\n" for line in lines))
