"""Reads a workbook of questions as plain data."""

import json
import zlib
from base64 import b32decode
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook

KEY_SHEET = "qedro-questions"


def key_of(book: Workbook) -> dict[str, Any]:
    """The hidden sheet, which says what each row asks. Each part begins with a letter that is no data."""
    _, *parts = book[KEY_SHEET].iter_rows(values_only=True)
    return json.loads(zlib.decompress(b32decode("".join(text[1:] for _, text in parts))))


def contents_of(path: Path) -> dict[str, Any]:
    book = load_workbook(path, read_only=True)
    sheets = {sheet.title: list(sheet.values) for sheet in book if sheet.title != KEY_SHEET}
    contents = {"sheets": sheets, "version": book[KEY_SHEET]["B1"].value, "key": key_of(book)}
    book.close()
    return contents
