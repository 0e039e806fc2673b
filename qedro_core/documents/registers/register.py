"""A register: the record that people keep by hand, as a spreadsheet or a document. It is only ever read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Literal, NamedTuple

from msgspec import Struct

from qedro_core.documents.details import WrittenDetails
from qedro_core.documents.entries import WrittenEntry, entries_in
from qedro_core.documents.field_shapes import field_shapes
from qedro_core.documents.registers.all_sheets import layout_of
from qedro_core.documents.registers.columns import NAMING_FIELDS
from qedro_core.documents.registers.context import entity_above, with_sections
from qedro_core.documents.registers.detail_columns import DETAIL_COLUMNS, RowDetails, find_detail_columns
from qedro_core.documents.registers.detail_sheets import DetailsList, list_in
from qedro_core.documents.registers.headings import FURTHER, PROCESSORS, Headings, language_of
from qedro_core.documents.registers.layout import (
    TRANSFER_PARTS,
    Column,
    Doubt,
    Layout,
    RegisterTable,
    WrittenRow,
)
from qedro_core.documents.registers.missing_columns import MissingColumn, missing_columns
from qedro_core.documents.registers.review_columns import (
    APPROVAL_COLUMNS,
    REVIEW_COLUMNS,
    find_review_columns,
)
from qedro_core.documents.registers.row_values import STATUS_COLUMNS, RowValues
from qedro_core.documents.registers.sheets import Sheet, cell_address, place_of_row
from qedro_core.documents.registers.spreadsheets import is_a_spreadsheet, read_sheets
from qedro_core.documents.shapes import Keys, MapOf, Shape, load
from qedro_core.documents.syntax import DocumentError, Parsed, errors_in
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.lists import letters_only
from qedro_core.errors import UsageError
from qedro_core.model.fields import fields
from qedro_core.model.findings import Subject
from qedro_core.model.paths import AnyPath
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.wording import say, translatable

COLUMN_FIELDS = (
    *dict.fromkeys(("id", *(known.key for known in fields("claim", "detail", on="row")))),
    *dict.fromkeys(
        (*(known.key for known in (*fields("classification"), *fields("stated", on="row"))), *TRANSFER_PARTS)
    ),
    PROCESSORS,
    *DETAIL_COLUMNS,
    *STATUS_COLUMNS,
    *REVIEW_COLUMNS,
    FURTHER,
)
"""What the config may map a heading to."""


class RegisterOptions(NamedTuple):
    columns: Mapping[str, str] = {}
    """Maps headings to fields, beyond the usual ones."""
    encoding: str | None = None
    vocabulary: Vocabulary | None = None
    for_authority: tuple[str, ...] = ()
    """The headings of further information that the authority's copy shows."""
    as_in_0_2: bool = False
    """Know only the headings and layouts of that release, to build the record of one of its seals again."""
    entities: tuple[str, ...] = ()
    """The names of the config's legal entities."""


class NotRead(Struct, frozen=True):
    """A part of a spreadsheet that no field was taken from."""

    kind: Literal["sheet", "column"]
    name: str

    def __str__(self) -> str:
        return (
            say("the sheet '{name}'", name=self.name)
            if self.kind == "sheet"
            else say("the column '{name}'", name=self.name)
        )


@dataclass(frozen=True)
class Register:
    path: AnyPath
    rows: tuple[WrittenEntry, ...]
    columns: tuple[Column, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    options: RegisterOptions = field(default_factory=RegisterOptions)
    encoding: str | None = None
    """That of a CSV file."""
    hidden_sheets: tuple[str, ...] = ()
    struck_cells: int = 0
    rows_left_out: int = 0
    rows_of_other_tables: tuple[str, ...] = ()
    """Of those, the first cell of each that was taken for a table of something else."""
    missing_columns: tuple[MissingColumn, ...] = ()
    details: tuple[WrittenDetails, ...] = ()
    """From its sheets that list recipients or systems."""
    columns_of_lists: tuple[Column, ...] = ()
    tables: tuple[RegisterTable, ...] = ()

    @property
    def not_read(self) -> tuple[NotRead, ...]:
        sheets = (NotRead("sheet", doubt.sheet) for doubt in self.doubts if doubt.sheet and not doubt.address)
        columns = (
            NotRead("column", column.heading)
            for column in self.columns
            if column.heading and not column.field
        )
        return tuple(dict.fromkeys((*sheets, *columns)))

    def likely_field(self, column: Column) -> str | None:
        """The field that a heading misspells, if the sheet has no column for it."""
        taken = {other.field for other in self.columns if other.sheet == column.sheet}
        spelt = re.sub(r"[\W_]+", "_", column.heading[:100].lower()).strip("_")
        missing = [key for key in COLUMN_FIELDS if key not in (*taken, FURTHER, PROCESSORS, *DETAIL_COLUMNS)]
        return None if column.field else next(iter(get_close_matches(spelt, missing, n=1, cutoff=0.85)), None)


def register_shape(vocabulary: Vocabulary) -> Shape:
    return Keys({"register": MapOf(Keys(field_shapes("row", vocabulary)))})


def load_register(path: AnyPath, options: RegisterOptions | None = None) -> Register:
    options = options or RegisterOptions()
    vocabulary = options.vocabulary or load_vocabulary(None)

    def shape(root: Parsed) -> Shape:
        if not isinstance(root.value, dict) or not any(
            key.lower().startswith("regist") for key in root.value
        ):
            raise DocumentError(
                0, "neither a JSON record from `qedro ropa` nor a register, which starts with 'register:'"
            )
        return register_shape(vocabulary)

    if not is_a_spreadsheet(path):
        rows = entries_in(load(path, shape).get("register"), path, "entry", "register")
        return Register(path, tuple(replace(row, place=str(path)) for row in rows), options=options)
    headings = Headings(options.columns, as_in_0_2=options.as_in_0_2)
    sheets = [sheet for sheet in read_sheets(path, options.encoding) if sheet.rows]
    with errors_in(path):
        layout = layout_of(sheets, headings)
        lists = [] if options.as_in_0_2 else _lists_beside(layout, sheets, path)
    if not options.as_in_0_2:
        find_review_columns(layout, headings)
        find_detail_columns(layout, headings)
    what = translatable("A field is set for the heading '{heading}', which the file does not have.")
    layout.doubts += (Doubt("", "", what.filled(heading=heading)) for heading in headings.never_met)
    missing = tuple(missing_columns(path, layout, headings))
    read = {column.sheet for column in layout.columns}
    struck = [doubt for sheet in sheets if sheet.name in read for doubt in _struck_out(sheet)]
    return Register(
        path,
        _entries(path, layout, missing, options, headings),
        tuple(layout.columns),
        (*layout.doubts, *struck),
        options,
        encoding=sheets[0].encoding,
        hidden_sheets=tuple(sheet.name for sheet in sheets if sheet.is_hidden),
        struck_cells=len(struck),
        rows_left_out=layout.rows_left_out,
        rows_of_other_tables=tuple(layout.rows_of_other_tables),
        missing_columns=missing,
        details=tuple(written for own in lists for written in own.details),
        columns_of_lists=tuple(column for own in lists for column in own.columns),
        tables=tuple(layout.tables),
    )


def _lists_beside(layout: Layout, sheets: Sequence[Sheet], path: AnyPath) -> list[DetailsList]:
    """The sheets that list recipients or systems. They no longer count among those that were not read."""
    with_activities = {column.sheet for column in layout.columns}
    others = (sheet for sheet in sheets if not (sheet.is_hidden or sheet.name in with_activities))
    lists = {sheet.name: found for sheet in others if (found := list_in(sheet, path))}
    layout.doubts = [doubt for doubt in layout.doubts if doubt.sheet not in lists]
    layout.doubts += (doubt for own in lists.values() for doubt in own.doubts)
    return list(lists.values())


def _struck_out(sheet: Sheet) -> Iterator[Doubt]:
    what = translatable("What is struck out in '{text}' was left out.")
    for number, texts in sheet.struck.items():
        for index, text in texts.items():
            yield Doubt(
                sheet.name, cell_address(index, number), what.filled(text=" ".join(text.split())[:60])
            )


def _entries(
    path: AnyPath,
    layout: Layout,
    missing: Sequence[MissingColumn],
    options: RegisterOptions,
    headings: Headings,
) -> tuple[WrittenEntry, ...]:
    day_first = language_of(column.heading for column in layout.columns) != "en"
    entries, vocabulary = [], options.vocabulary or load_vocabulary(None)
    shown = set(map(letters_only, options.for_authority))
    first_places: dict[tuple[str, str], str] = {}
    # Where a struck-out row and a current one have the same name, the current one keeps it.
    rows = layout.rows if options.as_in_0_2 else with_sections(layout, options.entities)
    for row in sorted(rows, key=lambda row: row.is_struck):
        place = place_of_row(path, row.sheet, row.number)
        row.cells += list(entity_above(row, () if options.as_in_0_2 else options.entities))
        with errors_in(place):
            read = RowValues(row, vocabulary, day_first=day_first, as_in_0_2=options.as_in_0_2)
        details = RowDetails(row, place, headings, vocabulary, day_first=day_first)
        layout.doubts += (*read.doubts, *details.doubts)
        texts = {key: values[0].text for key, values in read.values.items()}
        naming = (*NAMING_FIELDS, *["description"] * (texts.get("role") == "processor"))
        name = next((texts[key] for key in naming if key in texts), f"row {row.number}")
        key = (texts.get("controller", ""), name)
        if key in first_places and "id" in texts and not row.is_struck:
            raise UsageError(
                translatable(
                    "{place}: the id '{name}' is repeated (first at {first}): rename one",
                    place=place,
                    name=name,
                    first=first_places[key],
                )
            )
        read.values.pop("id", None)
        ids_in_0_2 = tuple(f"{name} (row {number})" for number in row.repeated_in)
        # One job or purpose may well have several rows.
        if key in first_places:
            read.values.setdefault("title", (Value(name),))
            name = f"{name} (row {row.number})"
        first_places.setdefault(key, place)
        unread = {field_key: cell.reason for field_key, cell in read.unread.items()}
        # They are the approval then, and no further information, unless the authority's copy is to show them.
        for cell in row.cells if read.review.approval else ():
            if cell.field in APPROVAL_COLUMNS and letters_only(cell.heading) not in shown:
                read.further.pop(cell.heading, None)
        for cell in (cell for cell in row.cells if cell.field in ("systems", "tables")):
            if letters_only(cell.heading) in shown and isinstance(cell.value, str):
                read.further[cell.heading] = cell.value
        entries.append(
            WrittenEntry(
                name,
                _statements(path, name, row, read, place),
                read.further,
                place,
                unread,
                read.sign_of_an_end,
                {own.field: own.advice for own in missing if own.sheet == row.sheet and own.is_said_once},
                read.unseen_in_0_2,
                ids_in_0_2,
                has_own_id="id" in texts,
                review=read.review,
                cells=row,
                details=tuple(details.written()),
            )
        )
    return tuple(entries)


def _statements(path: AnyPath, name: str, row: WrittenRow, read: RowValues, of_row: str) -> Statements:
    sheet = "'{}'!".format(row.sheet.replace("'", "''")) if row.sheet else ""
    return Statements(
        Statement(
            subject=Subject("entry", name),
            field=key,
            value=value,
            route="register",
            via=name,
            place=f"{path}, {sheet}{read.addresses[key]}" if key in read.addresses else of_row,
        )
        for key, values in read.values.items()
        for value in values
    )
