"""A JSON report that a user kept, opened to be compared with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from qedro_core.errors import UsageError
from qedro_core.reports.base import GENERATOR


def checked_header(name: str, saved: Any) -> dict[str, Any]:
    header = saved.get("qedro") if isinstance(saved, dict) else None
    if not isinstance(header, dict):
        raise UsageError(f"{name} is not a JSON report: write one with --out FILE.json")
    if header.get("generator") != GENERATOR:
        raise UsageError(f"{name} was written by another program: write it again with this `qedro`")
    if header.get("schema") != 1:
        raise UsageError(
            f"{name} has schema {header.get('schema')}, and this version reads schema 1: upgrade Qedro"
        )
    return header


@contextmanager
def reading_record(name: str) -> Iterator[None]:
    """Anybody may have edited the file, so what goes wrong while it is read is the file's fault."""
    try:
        yield
    except KeyError as error:
        raise UsageError(f"{name} is not a whole record: {error} is missing") from None
    except (AttributeError, TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{name} is not a whole record: a value has the wrong type ({error})") from None
