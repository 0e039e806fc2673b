"""Waits for a database no longer than the timeout, and gives its errors without secrets."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

from qedro_core.errors import QedroError
from qedro_core.sources.servers import message_without_secrets, timeout_seconds
from qedro_core.sources.sql.address import DatabaseAddress
from qedro_core.sources.sql.connection import secrets

T = TypeVar("T")

_MOMENT_SECONDS = 2


def answers_of(steps: Generator[T, None, None], address: DatabaseAddress) -> Generator[T, None, None]:
    """`steps` talks to the database at this address, and yields whenever that has answered."""
    label, hidden, seconds = address.label, secrets(address), timeout_seconds()
    try:
        yield from _without_long_waits(steps, seconds)
    except Empty:
        raise QedroError(
            f"cannot read {label}: the database sent nothing for {seconds:g} seconds. "
            "If it is only slow, and the table is not locked, raise QEDRO_API_TIMEOUT"
        ) from None
    except QedroError:
        raise
    except Exception as error:  # Each driver has error classes of its own.
        original = getattr(error, "orig", None) or error
        why = message_without_secrets(str(original), hidden) or type(original).__name__
        raise QedroError(f"cannot read {label}: {why}") from None


def _without_long_waits(steps: Generator[T, None, None], seconds: float) -> Iterator[T]:
    """Raises Empty. No setting makes every driver give up, so a thread does the waiting."""
    wanted: SimpleQueue[bool] = SimpleQueue()
    answers: SimpleQueue[list[T] | Exception] = SimpleQueue()

    def fetch() -> None:
        try:
            with closing(steps):
                while wanted.get():
                    answers.put(list(islice(steps, 1)))
        except Exception as error:
            answers.put(error)

    Thread(target=fetch, daemon=True).start()
    try:
        while True:
            wanted.put(True)
            # The driver's own error names the cause better, so it gets a moment to come first.
            answer = answers.get(timeout=seconds + _MOMENT_SECONDS)
            if isinstance(answer, Exception):
                raise answer
            if not answer:
                return
            yield from answer
    finally:
        wanted.put(False)
