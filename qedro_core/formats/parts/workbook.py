"""Writes tables to sheets that print legibly and stay within Excel's limits."""

import io
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins

from qedro_core.formats.parts.cells import GridColumn, GridValue, grid, left_out, lines, origins_of
from qedro_core.formats.parts.excel_text import ESCAPE_START, MOST_CHARACTERS, style_for
from qedro_core.formats.parts.sheet_sizes import (
    MOST_LINES,
    UNITS_PER_CHARACTER,
    height,
    line_count,
    sheet_widths,
)
from qedro_core.model import document as doc
from qedro_core.model.printing import capitalised, printable
from qedro_core.wording import say, translatable

_MOST_ROWS = 1_000_000
_MOST_FROZEN_HEIGHT = 300
_CHARACTERS_IN_A_PART = 2000
_LONG_VALUES = translatable("Long values")


def named_styles() -> list[NamedStyle]:
    side = Side("thin", color="D0D5DB")
    rule = Border(side, side, side, side)

    def style(
        name: str,
        fill: str = "",
        *,
        ruled: bool = True,
        wrap: bool = True,
        number: str = "General",
        **font: Any,
    ) -> NamedStyle:
        return NamedStyle(
            name,
            Font(name="Calibri", **{"size": 10, **font}),
            PatternFill("solid", fgColor=fill) if fill else PatternFill(),
            rule if ruled else Border(),
            Alignment(horizontal="left", vertical="top", wrap_text=wrap),
            number,
        )

    return [
        style("title", ruled=False, size=15, bold=True),
        style("plain", ruled=False),
        style("earned", "DDF0E0", ruled=False, bold=True),
        style("neutral", "F2F4F7", ruled=False, bold=True),
        style("withheld", "FDF0D5", ruled=False, bold=True),
        style("reason", "FDF0D5", ruled=False),
        style("heading", "24364B", bold=True, color="FFFFFF"),
        style("text"),
        style("literal", number="@"),
        style("instruction", ruled=False, size=12),
        style("input", "FFF6C2", number="@"),
        style("input-date", "FFF6C2", number="yyyy-mm-dd"),
        style("clipped", wrap=False),
        style("asserted", "FDF0D5"),
        style("absent", italic=True, color="666666"),
        style("number", number="#,##0"),
        style("time", number="yyyy-mm-dd hh:mm"),
    ]


class Book:
    def __init__(self, footer: str) -> None:
        self._footer = printable(footer).replace("&", "&&")
        self._book = Workbook(write_only=True)
        for style in named_styles():
            self._book.add_named_style(style)
        self._long: list[doc.Row] = []
        self._spills = 0
        self._may_spill = True

    def finish(self, title: str) -> bytes:
        if self._long:
            columns = [doc.Column(label) for label in (say("value"), say("part"), say("text"))]
            self._may_spill = False
            self.table(
                doc.Table(str(_LONG_VALUES), columns, self._long),
                [(say("Values too long for one cell"), "title")],
            )
        self._book.properties.title, self._book.properties.creator = printable(title)[:250], "Qedro"
        out = io.BytesIO()
        self._book.save(out)
        return out.getvalue()

    def table(self, table: doc.Table, above: Sequence[tuple[str, str]]) -> None:
        columns = _with_minor_joined(grid(table))
        empty = [grid_column for grid_column in columns if left_out(grid_column.column, grid_column.cells)]
        # Long lists go to the right of the printed area: an annex prints them, one to a row.
        columns = sorted(
            (grid_column for grid_column in columns if not any(grid_column is other for other in empty)),
            key=lambda grid_column: grid_column.column.annexed,
        )
        notes = [table.intro if table.rows else table.empty]
        if unstated := [grid_column.column.label for grid_column in empty if _is_not_stated(grid_column)]:
            notes.append(say("Not stated for any row: {columns}.", columns=", ".join(unstated)))
        above = [*above, (printable(" ".join(filter(None, notes))), "plain")]
        for start in range(0, len(table.rows) or 1, _MOST_ROWS):
            rows = range(start, min(start + _MOST_ROWS, len(table.rows)))
            self._sheet(table.short or table.title, [line for line in above if line[0]], columns, rows)

    def _sheet(
        self, title: str, above: Sequence[tuple[str, str]], columns: list[GridColumn], rows: range
    ) -> None:
        sheet = self._book.create_sheet(re.sub(r"[\\/*?:\[\]']", " ", printable(title))[:29])
        headings = [_heading(grid_column) for grid_column in columns]
        widths = sheet_widths(columns, headings)
        for number, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width * UNITS_PER_CHARACTER
        printed = sum(not grid_column.column.annexed for grid_column in columns) or 1
        edge, header = get_column_letter(printed), len(above) + 1
        scales = [1.6 if style == "title" else 1 for _, style in above]
        page = sum(widths[:printed])
        heights = [
            height(line_count(text, page / scale) * scale)
            for (text, _), scale in zip(above, scales, strict=True)
        ]
        for number, points in enumerate(heights, 1):
            sheet.row_dimensions[number].height = points
            sheet.merged_cells.add(f"A{number}:{edge}{number}")
        # Frozen rows taller than the window would leave nothing to scroll.
        sheet.freeze_panes = f"A{header + 1}" if sum(heights) < _MOST_FROZEN_HEIGHT else "B1"
        sheet.auto_filter.ref = f"A{header}:{get_column_letter(len(columns) or 1)}{header + len(rows)}"
        sheet.print_area = f"A1:{edge}{header + len(rows)}"
        sheet.print_title_rows = f"{header}:{header}"
        set_up_page(sheet)
        sheet.oddFooter.center.text = self._footer or None
        for text, style in above:
            sheet.append([self._cell(sheet, text, style)])
        # The filter's button takes a line of its own at the foot of a heading.
        sheet.row_dimensions[header].height = height(max(map(line_count, headings, widths), default=1) + 1)
        sheet.append([self._cell(sheet, heading, "heading") for heading in headings])
        for number, row in enumerate(rows, header + 1):
            values = [
                self._fitted(grid_column, row, width)
                for grid_column, width in zip(columns, widths, strict=False)
            ]
            sheet.row_dimensions[number].height = height(max(count for _, count in values))
            sheet.append(
                [
                    self._cell(sheet, value, _style_of(grid_column, row))
                    for grid_column, (value, _) in zip(columns, values, strict=True)
                ]
            )

    def _fitted(self, grid_column: GridColumn, row: int, width: float) -> tuple[GridValue, int]:
        """The value and its lines. What no cell or row can hold goes to a sheet of its own."""
        value = grid_column.values[row]
        if not isinstance(value, str):
            return value, 1
        if grid_column.column.annexed:
            value = value.replace("\n", " ")
        count = 1 if grid_column.column.annexed else line_count(value, width)
        if (count > MOST_LINES or len(value) > MOST_CHARACTERS) and self._may_spill:
            value = self._spilled(value)
            count = 1 if grid_column.column.annexed else line_count(value, width)
        return value, count

    def _cell(self, sheet: Any, value: GridValue, style: str) -> Any:
        if isinstance(value, datetime):
            value = value.replace(tzinfo=None) if value.year > 1900 else lines(value)[0]
        if not isinstance(value, str):
            cell = WriteOnlyCell(sheet, value)
            cell.style = "time" if isinstance(value, datetime) else "number"
            return cell
        value = ESCAPE_START.sub("_x005F_", value) if "_x" in value else value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"
        cell.style = style_for(value, style)
        return cell

    def _spilled(self, text: str) -> str:
        self._spills += 1
        size = _CHARACTERS_IN_A_PART
        parts = (
            line[start : start + size] for line in text.split("\n") for start in range(0, len(line), size)
        )
        self._long += (doc.Row([self._spills, number, part]) for number, part in enumerate(parts, 1))
        return say(
            "{start} … (too long for a cell: in full as value {number} on the sheet '{sheet}')",
            start=text[:80],
            number=self._spills,
            sheet=_LONG_VALUES,
        )


def _is_not_stated(grid_column: GridColumn) -> bool:
    first = grid_column.cells[0] if grid_column.cells else None
    return isinstance(first, doc.Absent) and first.key == "not-stated"


def _with_minor_joined(columns: list[GridColumn]) -> list[GridColumn]:
    """Columns that few rows fill share one, so that the page stays legible."""
    minor = [grid_column for grid_column in columns if grid_column.column.minor]
    if not minor:
        return columns
    values: list[GridValue] = [
        "\n".join(
            f"{capitalised(grid_column.column.label)}: {grid_column.values[row]}"
            for grid_column in minor
            if not isinstance(grid_column.cells[row], doc.Absent)
        )
        for row in range(len(minor[0].cells))
    ]
    cells = [str(value) or doc.Absent(say("none"), key="none") for value in values]
    joined = GridColumn(
        doc.Column(say("further details"), optional=True), [value or say("none") for value in values], cells
    )
    return [
        joined if grid_column is minor[-1] else grid_column
        for grid_column in columns
        if grid_column is minor[-1] or not grid_column.column.minor
    ]


def _heading(grid_column: GridColumn) -> str:
    times = any(isinstance(value, datetime) for value in grid_column.values)
    return capitalised(printable(grid_column.column.label)) + " (UTC)" * times


def _style_of(grid_column: GridColumn, row: int) -> str:
    cell = grid_column.cells[row]
    if grid_column.column.annexed:
        return "clipped"
    if isinstance(cell, doc.Absent):
        return "absent"
    return (
        "asserted"
        if grid_column.column.sourced and not all(origin.is_evidence for origin in origins_of(cell))
        else "text"
    )


def set_up_page(sheet: Any) -> None:
    sheet.page_setup.orientation, sheet.page_setup.paperSize = "landscape", 9  # A4
    sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = 1, 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_margins = PageMargins(left=0.4, right=0.4, top=0.5, bottom=0.6, footer=0.3)
    sheet.oddFooter.left.text, sheet.oddFooter.right.text = (
        "&A",
        say("Page {page} of {pages}", page="&P", pages="&N"),
    )
    sheet.sheet_view.showGridLines = False
