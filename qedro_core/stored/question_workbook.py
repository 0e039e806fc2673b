"""Draws a workbook of questions: a first sheet with the instructions, the forms, and two hidden sheets."""

import io
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count
from typing import Any

from msgspec.structs import replace
from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from qedro_core.documents.reviews.stored_values import stored_content
from qedro_core.documents.reviews.workbook_cells import SIGNATURE
from qedro_core.documents.reviews.workbook_key import (
    CHOICES_MARKER,
    MARKER,
    RowKey,
    StoredState,
    WorkbookKey,
    cell_digest,
    key_rows,
)
from qedro_core.formats.parts.excel_text import ESCAPE_START, MOST_CHARACTERS, style_for
from qedro_core.formats.parts.sheet_sizes import height, line_count
from qedro_core.formats.parts.workbook import named_styles, set_up_page
from qedro_core.model.printing import printable
from qedro_core.reports.questions.forms import Form, FormColumn, QuestionBook
from qedro_core.wording import current_language, say, say_count

_START_WIDTHS = (26, 44, 40)
_HEADING_ROW = 3


def workbook_bytes(book: QuestionBook, day: date) -> bytes:
    return _Drawing(book, day).finish()


class _Drawing:
    def __init__(self, book: QuestionBook, day: date) -> None:
        self._book, self._day, self._workbook = book, day, Workbook()
        for style in named_styles():
            self._workbook.add_named_style(style)
        self._inputs: dict[str, str] = {}
        self._rows: dict[str, RowKey] = {}
        self._printed: set[str] = set()
        self._lists: dict[tuple[str, ...], str] = {}
        self._codes = (f"R{number}" for number in count(1))

    def finish(self) -> bytes:
        book = self._book
        self._start(self._workbook.worksheets[0])
        for form in book.forms:
            self._form(self._workbook.create_sheet(form.name), form)
        choices = self._hidden(CHOICES_MARKER)
        choices.append([CHOICES_MARKER])
        for column, values in enumerate(self._lists, 2):
            for row, value in enumerate(values, 1):
                self._text(choices.cell(row, column), value, "text")
        key = WorkbookKey(
            shown_on=self._day,
            language=current_language().code,
            inputs=self._inputs,
            rows=self._rows,
            shown=[(topic, StoredState.of(state)) for topic, state in book.shown.items()],
            contents={entry: stored_content(content) for entry, content in book.contents.items()},
            unclassified=book.unclassified,
            printed=sorted(self._printed),
            names=book.names,
            owner=book.owner or "",
            controller=book.controller,
        )
        sheet = self._hidden(MARKER)
        for cells in key_rows(key):
            sheet.append(cells)
        self._workbook.properties.title, self._workbook.properties.creator = (
            printable(book.title)[:250],
            "Qedro",
        )
        out = io.BytesIO()
        self._workbook.save(out)
        return out.getvalue()

    def _hidden(self, name: str) -> Any:
        sheet = self._workbook.create_sheet(name)
        sheet.sheet_state = "hidden"
        return sheet

    def _start(self, sheet: Any) -> None:
        sheet.title = say("Start here")
        _set_widths(sheet, _START_WIDTHS)
        self._across(sheet, 1, self._book.title, "title", _START_WIDTHS)
        for row, line in enumerate(self._book.instructions, 2):
            self._across(sheet, row, line, "instruction", _START_WIDTHS)
        labels = (say("Your name"), say("Today's date"))
        for row, label, role in zip((6, 7), labels, SIGNATURE, strict=True):
            self._inputs[label] = role
            self._text(sheet.cell(row, 1), label, "heading")
            sheet.cell(row, 2).style = "input-date" if role == "your-date" else "input"
            sheet.row_dimensions[row].height = height(1.4)
        self._printed.add(self._text(sheet.cell(7, 3), say("such as {day}", day=self._day), "plain"))
        for row, form in enumerate(self._book.forms, 9):
            rows = say_count("{count} row", "{count} rows", len(form.rows))
            self._printed.add(self._text(sheet.cell(row, 1), f"{form.name} ({rows})", "text"))
            self._printed.add(self._text(sheet.cell(row, 2), form.intro, "text"))
            sheet.merge_cells(start_row=row, end_row=row, start_column=2, end_column=3)
            sheet.row_dimensions[row].height = height(line_count(form.intro, sum(_START_WIDTHS[1:])))
        as_of = say("This workbook shows the record as it stood on {day}.", day=self._day)
        self._across(sheet, 10 + len(self._book.forms), as_of, "plain", _START_WIDTHS)
        set_up_page(sheet)

    def _form(self, sheet: Any, form: Form) -> None:
        columns = [*form.columns, FormColumn(say("Code"), 8, "code")]
        widths = [column.width for column in columns]
        _set_widths(sheet, widths)
        self._across(sheet, 1, form.name, "title", widths)
        self._across(sheet, 2, form.intro, "instruction", widths)
        for number, column in enumerate(columns, 1):
            self._printed.add(self._text(sheet.cell(_HEADING_ROW, number), column.heading, "heading"))
            self._inputs |= {column.heading: column.input} if column.input else {}
        # The filter's button takes a line of its own at the foot of a heading.
        lines = max(line_count(column.heading, column.width) for column in columns) + 1
        sheet.row_dimensions[_HEADING_ROW].height = height(lines)
        validations: dict[tuple[str, ...], DataValidation] = {}
        for number, row in enumerate(form.rows, _HEADING_ROW + 1):
            code, texts, printed, lines = next(self._codes), iter(row.texts), [], 2
            for place, column in enumerate(columns, 1):
                cell = sheet.cell(number, place)
                if column.input in ("", "code"):
                    text = code if column.input else next(texts)
                    printed.append(self._text(cell, text, "absent" if column.input else "text"))
                    lines = max(lines, line_count(text, column.width))
                    continue
                cell.style = "input-date" if column.input == "date" else "input"
                if choices := tuple(row.choices.get(column.input, ())):
                    if choices not in validations:
                        validations[choices] = self._drop_down(sheet, choices)
                    validations[choices].add(cell)
            sheet.row_dimensions[number].height = height(lines)
            self._rows[code] = replace(row.key, printed=tuple(printed))
        sheet.freeze_panes = f"B{_HEADING_ROW + 1}"
        sheet.auto_filter.ref = (
            f"A{_HEADING_ROW}:{get_column_letter(len(columns))}{_HEADING_ROW + len(form.rows)}"
        )
        sheet.print_title_rows = f"{_HEADING_ROW}:{_HEADING_ROW}"
        set_up_page(sheet)

    def _drop_down(self, sheet: Any, choices: tuple[str, ...]) -> DataValidation:
        """It refuses nothing, because a person may give several values or their own words."""
        letter = self._lists.setdefault(choices, get_column_letter(len(self._lists) + 2))
        cells = f"'{CHOICES_MARKER}'!${letter}$1:${letter}${len(choices)}"
        validation = DataValidation(type="list", formula1=cells, allow_blank=True, showErrorMessage=False)
        sheet.add_data_validation(validation)
        return validation

    def _across(self, sheet: Any, row: int, text: str, style: str, widths: Sequence[int]) -> None:
        self._printed.add(self._text(sheet.cell(row, 1), text, style))
        sheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=len(widths))
        scale = {"title": 1.6, "instruction": 1.2}.get(style, 1)
        sheet.row_dimensions[row].height = height(line_count(text, sum(widths) / scale) * scale)

    def _text(self, cell: Any, text: str, style: str) -> str:
        """Gives the digest of what was written."""
        written = "\n".join(_as_text(text))[:MOST_CHARACTERS]
        cell.value, cell.data_type = written or None, "s" if written else "n"
        cell.style = style_for(written, style)
        return cell_digest(written)


def _as_text(text: str) -> Iterator[str]:
    """Programs disagree on how to escape what looks like an escape, so it is written otherwise."""
    return (ESCAPE_START.sub("_\u2060", printable(line)) for line in text.split("\n"))


def _set_widths(sheet: Any, widths: Sequence[int]) -> None:
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
