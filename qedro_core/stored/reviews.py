"""Writes the files of a round of review: workbooks of questions, and approvals. It replaces nobody's work."""

import gc
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from itertools import count
from pathlib import Path

from qedro_core.documents.reviews.approval_files import approval_text
from qedro_core.documents.reviews.values import short_digest
from qedro_core.documents.reviews.workbooks import ReturnedWorkbook
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.errors import QedroError, has_lock_file
from qedro_core.model.content import ContentValue
from qedro_core.reports.questions.forms import QuestionBook
from qedro_core.stored.writing import StrPath, write_files
from qedro_core.wording import say

_MOST_NAME_BYTES = 60


def write_question_books(
    books: Iterable[QuestionBook], folder: Path, day: date, vocabulary: Vocabulary
) -> list[Path]:
    from qedro_core.stored.question_workbook import workbook_bytes

    contents: dict[StrPath, bytes] = {}
    taken: set[str] = set()

    def is_free(path: Path) -> bool:
        # Windows and macOS take names that differ in case for one.
        return path.name.casefold() not in taken and (
            not os.path.lexists(path) or _is_untouched(path, vocabulary)
        )

    for book in books:
        stem = f"{day}-{_for_a_name(say('questions'))}-{_for_a_name(book.owner or say('no owner'))}"
        path = _first(folder, stem, ".xlsx", is_free)
        taken.add(path.name.casefold())
        contents[path] = workbook_bytes(book, day)
        gc.collect(0)  # A workbook of openpyxl is all cycles.
    write_files(contents)
    return list(map(Path, contents))


def write_approval(folder: Path, by: str, day: date, contents: Mapping[str, Iterable[ContentValue]]) -> Path:
    text = approval_text(by, day, contents)
    # With the digest in its name, two people who approve at the same moment never get the same file.
    about = _for_a_name(min(contents)) if len(contents) == 1 else "entries"
    stem = f"{day}-approval-{about}-{short_digest(text)[:6]}"
    path = _first(folder, stem, ".yaml", lambda path: not os.path.lexists(path))
    write_files({path: text.encode()})
    return path


def _first(folder: Path, stem: str, suffix: str, is_free: Callable[[Path], bool]) -> Path:
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(filter(is_free, paths))


def _is_untouched(path: Path, vocabulary: Vocabulary) -> bool:
    """A workbook that is open may hold answers that have not been saved yet."""
    if has_lock_file(path):
        return False
    try:
        return path.is_file() and ReturnedWorkbook(path, path.name, vocabulary).is_untouched
    except QedroError:
        return False


def _for_a_name(text: str) -> str:
    short = re.sub(r"[\W_]+", "-", text.lower()).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
    return short.strip("-") or "unnamed"
