"""What a program with an interface of its own needs beside a snapshot: words, HTML and files."""

import os
from datetime import date
from pathlib import Path
from typing import NamedTuple

from qedro_core.documents.registers.spreadsheets import sheets_in
from qedro_core.documents.reviews.workbooks import ReturnedWorkbook
from qedro_core.documents.syntax import check_size
from qedro_core.documents.vocabulary import load_vocabulary
from qedro_core.documents.words.answers import is_answer
from qedro_core.errors import IS_OPEN, cannot_write, has_lock_file
from qedro_core.formats.fragment import fragment
from qedro_core.model.paths import StrPath, path_of
from qedro_core.stored.writing import Described, checked_language, context_in, drawing_with, write_files
from qedro_core.wording import Message, drawing_in, say
from qedro_core.wording.locales import load_language


class Workbook(NamedTuple):
    owner: str | None
    language: str
    is_untouched: bool


def in_words(value: Message | date | int, lang: str | None = None) -> str:
    """A message, a day or a number in a language."""
    with drawing_in(load_language(checked_language(lang))):
        return str(value) if isinstance(value, Message) else say("{day}", day=value)


def as_html(report: Described, lang: str | None = None) -> tuple[str, str]:
    """The report's title, and the rest of it as HTML for a page of one's own."""
    context = context_in(report)
    with drawing_with(lang or context.language, context.glossary):
        document = report.document()
        return document.title, fragment(document)


def is_name(text: str) -> bool:
    """Whether `decide` and `approve` take it for the name of a person."""
    return is_answer(text)


def read_workbook(content: bytes, name: str) -> Workbook:
    """Whose workbook of questions it is. Raises UsageError if the folder of reviews could not take it."""
    path = Path(name)
    book = ReturnedWorkbook(sheets_in(check_size(content, path), path), path, name, load_vocabulary(None))
    return Workbook(book.owner or None, book.language, book.is_untouched)


def write_file(path: StrPath, content: bytes) -> None:
    """Whole or not at all. It never replaces a file that Excel or LibreOffice has open."""
    check_not_open(path)
    write_files({path: content})


def check_not_open(path: StrPath) -> None:
    """Raises QedroError if Excel or LibreOffice has left the sign that the file is open."""
    if isinstance(own := path_of(path), Path) and os.path.lexists(own) and has_lock_file(own):
        raise cannot_write(path, IS_OPEN)
