"""Starts `qedro`, and turns every way of failing into one message and an exit status."""

import atexit
import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import click

import qedro_core
from qedro_cli.group import Commands, no_symbol


def build() -> click.Group:
    @click.group(
        cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
    )
    @click.version_option(qedro_core.__version__, prog_name="qedro", message="%(prog)s %(version)s")
    @no_symbol
    def qedro() -> None:
        """Build the GDPR Art. 30 record from OpenLineage events. New here? Run `qedro demo`."""

    return qedro


def _complain(kind: str, message: object) -> None:
    lines = map(qedro_core.printable, str(message).split("\n"))
    click.echo(f"qedro: {kind}: " + "\n".join(lines), err=True)


def _reopen_closed_streams() -> None:
    """Python has None for a stream that was closed at the start. What goes there is thrown away."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: SIM115


@contextmanager
def _cleaning_up_when_stopped() -> Iterator[None]:
    """`timeout` and systemd stop a command with SIGTERM, which by itself would leave its drafts behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def main(arguments: Sequence[str] | None = None) -> int:
    _reopen_closed_streams()
    # Loading modules and building a record make many objects and no garbage, so few searches will do.
    gc.set_threshold(5_000_000)
    # On its way out, Python would search everything for cycles once more.
    atexit.register(gc.freeze)
    with warnings.catch_warnings(), _cleaning_up_when_stopped():
        warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
        warnings.simplefilter("always", qedro_core.PluginWarning)
        try:
            # On Windows, click would expand %NAME%, $NAME and * in every value, even between quotation marks.
            status = build().main(arguments, "qedro", standalone_mode=False, windows_expand_args=False)
        except qedro_core.QedroError as error:
            _complain("error", error)
            # A library's finalisers would report the same full disk again, each with a traceback.
            sys.unraisablehook = lambda _: None
            return error.exit_code
        except click.ClickException as error:
            error.show()
            return error.exit_code
        except (click.Abort, KeyboardInterrupt):
            return 128 + signal.SIGINT
        except MemoryError:
            _complain("error", "out of memory. Try --workers 1, or fewer files")
            return 1
        except OSError as error:
            _complain("error", f"cannot write the output: {error.strerror}" if not error.filename else error)
            # Python flushes stdout once more on its way out, and would complain again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
    return status if isinstance(status, int) else 0
