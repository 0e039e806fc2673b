"""Reads a sheet that has a row for each activity."""

from dataclasses import replace
from itertools import pairwise

from qedro_core.documents.registers.columns import as_a_processors, columns_of, header_rows
from qedro_core.documents.registers.footers import MOST_ROWS_APART, below_the_table, footers, is_a_total
from qedro_core.documents.registers.headings import Headings, is_one_of
from qedro_core.documents.registers.layout import (
    TAKEN_FOR_A_TITLE,
    Column,
    Doubt,
    Layout,
    RegisterCell,
    RegisterTable,
    WrittenRow,
)
from qedro_core.documents.registers.other_tables import rows_of_other_tables
from qedro_core.documents.registers.sheets import (
    UNDER_NO_HEADING,
    CellContent,
    Sheet,
    UnreadCell,
    cell_address,
    column_letters,
)
from qedro_core.documents.syntax import DocumentError
from qedro_core.documents.words.lists import letters_only
from qedro_core.model.fields import BY_KEY, CATEGORY_KEYS
from qedro_core.wording import Message, translatable

_FOOTER = translatable("'{text}' was taken for a total or a footer, and is no activity.")
_SET_APART = translatable("'{text}' stands apart below the table, has no name, and is no activity.")
_OTHER_TABLE = translatable("'{text}' was taken for a row of another table, and is no activity.")
# Rows that differ in one of these are not one activity.
_OF_THE_WHOLE = (
    "id",
    "title",
    "job",
    "purpose",
    "reference",
    "owner",
    "controller",
    "role",
    "ended",
    "status",
)
_LEAST_HEADINGS = 3
_MOST_TITLES = 100


def read_tables(sheet: Sheet, headings: Headings) -> Layout | None:
    """A further row of other headings begins another table."""
    if not (header := header_rows(sheet, headings)) or headings.as_in_0_2:
        return _read_table(sheet, headings)
    foreign = dict.fromkeys(rows_of_other_tables(sheet, header, headings))
    doubts = [_left_out(sheet, number, _OTHER_TABLE) for number in foreign]
    own = replace(sheet, rows={number: row for number, row in sheet.rows.items() if number not in foreign})
    if layout := _read_each_table(own, header, headings):
        texts = [doubt.what.values["text"] for doubt in doubts]
        layout.extend(Layout(doubts=doubts, rows_left_out=len(doubts), rows_of_other_tables=texts))
    return layout


def _read_each_table(sheet: Sheet, header: list[int], headings: Headings) -> Layout | None:
    starts = [number for number, row in sheet.rows.items() if heads_a_table(row, headings)]
    others = [
        lower
        for upper, lower in pairwise(starts)
        if sheet.rows[lower] != sheet.rows[upper] and not {upper, lower} <= {*header}
    ]
    whole = Layout()
    for start, end in pairwise((0, *others, max(sheet.rows) + 1)):
        rows = {number: row for number, row in sheet.rows.items() if start <= number < end}
        if not (layout := _read_table(replace(sheet, rows=rows), headings)):
            return _read_table(sheet, headings) if others else None
        whole.extend(layout)
    return whole


def heads_a_table(row: list[CellContent], headings: Headings) -> bool:
    """The heading of the names stands near the start of the row, with mostly known ones beside it."""
    if not any(headings.mapped(text) == "title" or is_one_of(text, "fields", "title") for text in row[:3]):
        return False
    fields = [headings.field(text) for text in row if text]
    return len({*fields} - {None}) >= _LEAST_HEADINGS and 2 * fields.count(None) < len(fields)


def _read_table(sheet: Sheet, headings: Headings) -> Layout | None:
    if not (header := header_rows(sheet, headings)):
        return None
    columns, new = columns_of(sheet, header, headings)
    of_processor = as_a_processors(sheet, columns, headings)
    layout = Layout(columns=of_processor or columns)
    new |= {column.place for column in layout.columns if column not in columns}
    naming = {column.field for column in layout.columns} & {"id", "title", "job"} or {"purpose"}
    if of_processor and not any(column.field in naming for column in of_processor):
        naming = {"description"}
    body = [number for number, row in sheet.rows.items() if all(row != sheet.rows[own] for own in header)]
    layout.doubts += (_left_out(sheet, number, TAKEN_FOR_A_TITLE) for number in body if number < header[0])
    above_the_headings = tuple(
        tuple(map(str, filter(None, sheet.rows[number]))) for number in body if number < header[0]
    )
    body = [number for number in body if number > header[0]]
    names = [index for index, column in enumerate(layout.columns) if column.field in naming]
    at_the_foot = footers(sheet, body, layout.columns, names)
    strays = (
        {}
        if headings.as_in_0_2
        else below_the_table(sheet, [own for own in body if own not in at_the_foot], layout.columns, naming)
    )
    titles: tuple[str, ...] = ()
    outer_titles: tuple[str, ...] = ()
    titles_in_a_row = 0
    for number in body:
        if len(sheet.rows[number]) > len(layout.columns) and not sheet.name:
            raise DocumentError(number, UNDER_NO_HEADING)
        row, own = _row(sheet, number, layout.columns, new, names)
        row.titles, row.above_the_headings = titles, above_the_headings
        row.outer_titles = outer_titles
        is_named = any(cell.field in naming for cell in own)
        if own and (number in at_the_foot or is_a_total(own)):
            layout.doubts.append(_left_out(sheet, number, _FOOTER))
            layout.rows_left_out += 1
        elif own and number in strays:
            layout.doubts.append(_left_out(sheet, number, _SET_APART))
            layout.rows_left_out += 1
            if layout.rows and strays[number]:
                layout.rows[-1].cells += _in_doubt(own, layout.rows[-1], number)
        elif len(own) == 1 and (number in sheet.banners or not (is_named or _continues(own[0]))):
            if not (isinstance(own[0].value, str) and own[0].value.rstrip(".").isdigit()):
                layout.doubts.append(_left_out(sheet, number, TAKEN_FOR_A_TITLE))
                outer_titles = titles[:titles_in_a_row] or outer_titles
                titles_in_a_row += 1
                titles = (str(own[0].value), *titles[:_MOST_TITLES])
        elif layout.rows and not is_named and _is_more_of_the_row_above(own, row.cells, naming):
            above = layout.rows[-1]
            if own and above.is_struck:  # Only its first category is struck out.
                gone = {cell_address(index, above.number) for index in sheet.struck[above.number]}
                above.cells = [
                    cell for cell in above.cells if cell.field in naming or cell.address not in gone
                ]
                above.is_struck = False
            given = {cell.field for cell in row.cells}
            if given & naming and any(cell.field == "data_category" for cell in own):
                above.blank_for_a_category |= {"recipients", "transfers"} - given
            above.cells += own if headings.as_in_0_2 else _with_merged_cells(own, row.cells)
        elif layout.rows and not headings.as_in_0_2 and _repeats(layout.rows[-1], row):
            # One category of an activity may be struck out, and the others go on.
            if layout.rows[-1].is_struck and not row.is_struck:
                layout.rows[-1] = row
            elif layout.rows[-1].is_struck == row.is_struck:
                layout.rows[-1].cells += row.cells
                layout.rows[-1].repeated_in.append(number)
        elif own:
            layout.rows.append(row)
            titles_in_a_row = 0
    width = max(len(sheet.rows[number]) for number in (*header, *body))
    last_row = max((int(cell.row) for row in layout.rows for cell in row.cells), default=header[-1])
    table = RegisterTable(sheet.name, header, list(layout.columns), width, last_row, sheet.struck)
    table.free_until = min(strays) - MOST_ROWS_APART - 1 if strays else None
    layout.tables.append(table)
    for row in layout.rows:
        row.table = table
        filled = {cell.column for cell in row.cells}
        row.empty = {column.field for column in layout.columns if column.field and column.place not in filled}
        row.blank_headings = {column.heading for column in layout.columns if column.place not in filled}
        if of_processor:
            row.cells.append(RegisterCell("role", "", "processor", f"A{row.number}", is_new=True))
    if not layout.rows:
        layout.doubts.append(Doubt(sheet.name, f"A{header[-1]}", translatable("No activity was found.")))
    return layout


def _row(
    sheet: Sheet, number: int, columns: list[Column], new: set[str], names: list[int]
) -> tuple[WrittenRow, list[RegisterCell]]:
    """With those of its cells that no merged cell above has given it."""
    values: dict[int, CellContent] = {index: value for index, value in enumerate(sheet.rows[number]) if value}
    gone = {index: text for index, text in sheet.struck.get(number, {}).items() if index not in values}
    row = WrittenRow(sheet.name, number)
    row.has_struck_name = any(index in gone for index in names) and not any(
        index in values for index in names
    )
    row.is_struck = row.has_struck_name and len(gone) > len(values)
    # Without its name, the row would become a part of the one above.
    values |= {
        index: text
        for index, text in gone.items()
        if row.is_struck or (row.has_struck_name and index in names)
    }
    cells = {}
    for index, value in sorted(values.items()):
        letters = column_letters(index)
        key, heading = (columns[index].field, columns[index].heading) if index < len(columns) else (None, "")
        cells[index] = RegisterCell(
            key, heading or letters, value, f"{letters}{number}", is_new=letters in new
        )
    row.cells = list(cells.values())
    return row, [cell for index, cell in cells.items() if (number, index) not in sheet.carried]


def _in_doubt(cells: list[RegisterCell], above: WrittenRow, number: int) -> list[RegisterCell]:
    what = translatable(
        "row {number} stands apart below it, and may or may not belong to it", number=str(number)
    )
    keys = dict.fromkeys(cell.field for cell in cells if cell.field in BY_KEY)
    return [RegisterCell(key, "", UnreadCell(what), f"A{above.number}", is_new=True) for key in keys]


def _continues(cell: RegisterCell) -> bool:
    """Alone in its row, a number or a department heads a section. Another value adds to the row above."""
    return cell.field not in (None, "reference", "owner", "controller")


def _is_more_of_the_row_above(
    own: list[RegisterCell], cells: list[RegisterCell], naming: set[str | None] | set[str]
) -> bool:
    under_a_merged_name = any(cell.field in naming for cell in cells)
    starts_anew = ("reference",) if under_a_merged_name else ("reference", "purpose")
    return not any(cell.field in starts_anew for cell in own)


def _with_merged_cells(own: list[RegisterCell], cells: list[RegisterCell]) -> list[RegisterCell]:
    """A period that is merged down holds for the row's category too, and a safeguard for its country."""
    fields = {cell.field for cell in own}
    shared = [*["retention"] * bool(fields & {*CATEGORY_KEYS}), *["safeguard"] * ("transfers" in fields)]
    return [
        cell if cell in own else cell._replace(is_new=True)
        for cell in cells
        if cell in own or cell.field in shared
    ]


def _repeats(earlier: WrittenRow, row: WrittenRow) -> bool:
    """Whether the row gives the same activity again for another category of data, as in the ICO's layout."""

    def said(own: WrittenRow, key: str) -> set[str]:
        return set(map(letters_only, own.texts(key)))

    adds = any(said(row, key) - said(earlier, key) for key in ("data_category", "subject_type"))
    return (
        bool(row.texts("data_category") and earlier.texts("data_category"))
        and (adds or bool(earlier.repeated_in))
        and all(said(row, key) in (said(earlier, key), set()) for key in _OF_THE_WHOLE)
    )


def _left_out(sheet: Sheet, number: int, what: Message) -> Doubt:
    own = [
        (index, value)
        for index, value in enumerate(sheet.rows[number])
        if value and (number, index) not in sheet.carried
    ]
    index, text = own[0] if own else next(iter(sheet.struck.get(number, {}).items()), (0, ""))
    return Doubt(sheet.name, cell_address(index, number), what.filled(text=" ".join(str(text).split())[:60]))
