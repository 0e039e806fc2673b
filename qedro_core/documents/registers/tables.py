"""Reads a sheet that has a row for each activity."""

from collections.abc import Sequence
from itertools import zip_longest

from qedro_core.documents.registers.headings import FURTHER, Headings
from qedro_core.documents.registers.layout import ROWS_SEARCHED, Cell, Column, Doubt, Layout, WrittenRow
from qedro_core.documents.registers.sheets import CellContent, Sheet, column_letters
from qedro_core.documents.syntax import DocumentError
from qedro_core.wording import translatable

NAMING_FIELDS = ("id", "title", "job", "purpose")
_ONE_COLUMN_EACH = (
    "id",
    "title",
    "job",
    "reference",
    "controller",
    "role",
    "introduced",
    "last_changed",
    "ended",
)


def read_table(sheet: Sheet, headings: Headings) -> Layout | None:
    if not (header := _header_rows(sheet, headings)):
        return None
    layout = Layout(columns=_columns(sheet, header, headings))
    fields = {column.field for column in layout.columns}
    naming = fields & {"id", "title", "job"} or {"purpose"}
    for number, values in sheet.rows.items():
        if number in header or any(values == sheet.rows[row] for row in header):
            continue
        if number < header[0]:
            layout.doubts.append(_left_out(sheet, number))
            continue
        if len(values) > len(layout.columns) and not sheet.name:
            raise DocumentError(
                number, "a value stands under no heading: add one, or quote a value that holds the separator"
            )
        cells = {
            index: _cell(layout.columns, index, value, number) for index, value in enumerate(values) if value
        }
        own = [cell for index, cell in cells.items() if (number, index) not in sheet.carried]
        is_named = any(cell.field in naming for cell in own)
        if len(own) == 1 and (number in sheet.banners or not (is_named or _continues(own[0]))):
            if not (isinstance(own[0].value, str) and own[0].value.rstrip(".").isdigit()):
                layout.doubts.append(_left_out(sheet, number))
        elif layout.rows and not is_named and _is_more_of_the_row_above(own, list(cells.values()), naming):
            layout.rows[-1].cells += own
        elif own:
            layout.rows.append(WrittenRow(sheet.name, number, list(cells.values())))
    if not layout.rows:
        layout.doubts.append(Doubt(sheet.name, f"A{header[-1]}", translatable("No activity was found.")))
    return layout


def _continues(cell: Cell) -> bool:
    """Alone in its row, a number or a department heads a section. Another value adds to the row above."""
    return cell.field not in (None, "reference", "owner", "controller")


def _is_more_of_the_row_above(own: list[Cell], cells: list[Cell], naming: set[str | None] | set[str]) -> bool:
    under_a_merged_name = any(cell.field in naming for cell in cells)
    starts_anew = ("reference",) if under_a_merged_name else ("reference", "purpose")
    return not any(cell.field in starts_anew for cell in own)


def _left_out(sheet: Sheet, number: int) -> Doubt:
    own = [
        (index, value)
        for index, value in enumerate(sheet.rows[number])
        if value and (number, index) not in sheet.carried
    ]
    index, text = own[0] if own else (0, "")
    what = translatable(
        "'{text}' was taken for a title, and is no activity.", text=" ".join(str(text).split())[:60]
    )
    return Doubt(sheet.name, f"{column_letters(index)}{number}", what)


def _cell(columns: list[Column], index: int, value: CellContent, number: int) -> Cell:
    letters = column_letters(index)
    column = columns[index] if index < len(columns) else None
    return Cell(
        column.field if column else None, (column and column.heading) or letters, value, f"{letters}{number}"
    )


def _header_rows(sheet: Sheet, headings: Headings) -> list[int]:
    """The row with the most known headings, and the rows of headings right above and below it."""
    first_rows = list(sheet.rows)[:ROWS_SEARCHED]
    fields = {
        number: [headings.field(value) for value in sheet.rows[number] if value] for number in first_rows
    }
    if not fields:
        return []
    best = max(fields, key=lambda number: len(set(filter(None, fields[number]))))
    header = [best]
    earlier, later = first_rows[: first_rows.index(best)], first_rows[first_rows.index(best) + 1 :]
    for above in earlier[-1:]:
        values, known = list(filter(None, sheet.rows[above])), sum(map(bool, fields[above]))
        is_near = known > 2 or (known and above == best - 1)
        if len(values) > 1 and is_near and not any(str(value).endswith(":") for value in values):
            header.insert(0, above)
    for below in later[: 3 - len(header)]:
        pairs = list(zip_longest(sheet.rows[header[-1]], sheet.rows[below], fillvalue=""))
        merged_down = any((below, index) in sheet.carried for index in range(len(pairs)))
        if not (merged_down or _heads_groups(pairs) or _repeats_headings(pairs, headings)):
            break
        header.append(below)
    found = {key for number in header for key in fields[number] if key}
    return header if len(found) > 1 and found & set(NAMING_FIELDS) else []


def _repeats_headings(pairs: list[tuple[CellContent, CellContent]], headings: Headings) -> bool:
    """Whether the lower row says the upper one's headings in other words.

    An activity's values never all do.
    """
    fields = [(headings.field(upper), headings.field(lower)) for upper, lower in pairs if lower]
    known = [(upper, lower) for upper, lower in fields if lower or upper in NAMING_FIELDS]
    return (
        len(known) > 2
        and len(known) * 2 > len(fields)
        and all(upper in (None, lower) for upper, lower in known)
    )


def _heads_groups(pairs: list[tuple[CellContent, CellContent]]) -> bool:
    """Whether the row has "intern" and "extern" under one "Empfänger", and nothing under the other
    headings.
    """
    filled = [index for index, (_, lower) in enumerate(pairs) if lower]
    without_heading = [index for index in filled if not pairs[index][0]]
    return bool(without_heading) and all(
        index - 1 in filled if index in without_heading else index + 1 in without_heading for index in filled
    )


def _columns(sheet: Sheet, header: list[int], headings: Headings) -> list[Column]:
    columns: list[Column] = []
    group = ""
    mapped = {headings.mapped(value) for number in header for value in sheet.rows[number] if value}
    for index, values in enumerate(zip_longest(*(sheet.rows[number] for number in header), fillvalue="")):
        top, *lower = (value if isinstance(value, str) else "" for value in values)
        own = [text for text in lower if text and text != top]
        # A heading over several columns is written only above the first of them.
        group = (top or group) if own else ""
        texts = list(dict.fromkeys(filter(None, (top or group, *own))))
        key = _field(texts, headings)
        gives_way = key in mapped and not any(map(headings.mapped, texts))
        if key in _ONE_COLUMN_EACH and (gives_way or any(column.field == key for column in columns)):
            key = None
        heading = " / ".join(" ".join(text.split()) for text in texts)
        columns.append(Column(sheet.name, column_letters(index), heading, key))
    return columns


def _field(texts: Sequence[str], headings: Headings) -> str | None:
    if mapped := next(filter(None, map(headings.mapped, (" ".join(texts), *reversed(texts)))), None):
        return None if mapped == FURTHER else mapped
    found = list(filter(None, map(headings.field, texts)))
    # "Name" under "Recipients" is no activity's name.
    if len(found) > 1 and found[-1] in ("title", "description") and found[0] not in NAMING_FIELDS:
        return found[0]
    return found[-1] if found else None
