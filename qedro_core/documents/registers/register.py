"""A register: the record that people keep by hand, as a spreadsheet or a document. It is only ever read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from msgspec import Struct

from qedro_core.documents.entries import WrittenEntry, entries_in
from qedro_core.documents.field_shapes import field_shapes
from qedro_core.documents.registers.forms import read_forms
from qedro_core.documents.registers.headings import FURTHER, Headings
from qedro_core.documents.registers.layout import Column, Doubt, Layout, WrittenRow
from qedro_core.documents.registers.row_values import TRANSFER_PARTS, RowValues
from qedro_core.documents.registers.spreadsheets import SUFFIXES, read_sheets
from qedro_core.documents.registers.tables import NAMING_FIELDS, read_table
from qedro_core.documents.shapes import Keys, MapOf, Shape, load
from qedro_core.documents.syntax import DocumentError, Node
from qedro_core.documents.words.lists import letters_only, plain
from qedro_core.errors import UsageError
from qedro_core.model.fields import fields
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.wording import say, translatable

_ROW = field_shapes("row", (known.key for known in fields("classification")))
REGISTER = Keys({"register": MapOf(Keys(_ROW))})
COLUMN_FIELDS = tuple(dict.fromkeys(("id", *_ROW, *TRANSFER_PARTS, FURTHER)))
"""What the config may map a heading to."""

_NOT_ENGLISH = re.compile(r"zweck|verarbeitung|finalite|traitement")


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
    path: Path
    rows: tuple[WrittenEntry, ...]
    columns: tuple[Column, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    mapped: Mapping[str, str] = field(default_factory=dict)
    for_authority: tuple[str, ...] = ()
    """The headings of further information that the authority's copy shows."""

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
        missing = [key for key in _ROW if key not in taken]
        return None if column.field else next(iter(get_close_matches(spelt, missing, n=1, cutoff=0.85)), None)


def load_register(path: Path, columns: Mapping[str, str] | None = None) -> Register:
    """`columns` maps headings to fields, beyond the usual ones."""
    if path.suffix.lower() not in SUFFIXES:
        rows = entries_in(load(path, _shape).get("register"), path, "entry", "register")
        return Register(path, tuple(replace(row, place=str(path)) for row in rows))
    headings = Headings(columns or {})
    layout = _layout(path, headings)
    what = translatable("The config maps the heading '{heading}', which the file does not have.")
    layout.doubts += (Doubt("", "", what.filled(heading=heading)) for heading in headings.never_met)
    return Register(path, _entries(path, layout), tuple(layout.columns), tuple(layout.doubts), columns or {})


def _shape(root: Node) -> Shape:
    if not isinstance(root.value, dict) or not any(key.lower().startswith("regist") for key in root.value):
        raise DocumentError(
            0, "neither a JSON record from `qedro ropa` nor a register, which starts with 'register:'"
        )
    return REGISTER


def _layout(path: Path, headings: Headings) -> Layout:
    whole, found = Layout(), False
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    for sheet in sheets:
        try:
            layout = read_forms(sheet, headings) or read_table(sheet, headings)
        except DocumentError as error:
            raise error.located(path) from None
        if layout:
            found = True
            whole.rows += layout.rows
            whole.columns += layout.columns
            whole.doubts += layout.doubts
        else:
            what = translatable("The sheet has no headings of a register, and was not read.")
            whole.doubts.append(Doubt(sheet.name, "", what))
    if not found:
        raise UsageError(
            f"{path} has no row of headings that names the activity or its purpose, and one more field. "
            "Map its headings in the config: 'register: "
            "{path: FILE, columns: {HEADING: title, HEADING: purpose}}'"
        )
    whole.rows = _with_lists_joined(whole.rows)
    return whole


def _with_lists_joined(rows: list[WrittenRow]) -> list[WrittenRow]:
    """A sheet that lists the forms repeats their names or numbers.

    Its row only adds what the form leaves out.
    """

    def names_of(row: WrittenRow) -> list[str]:
        return [*row.texts("title"), *(f"reference {text}" for text in row.texts("reference"))]

    forms = {letters_only(name): row for row in rows if row.is_form for name in names_of(row)}
    kept = []
    for row in rows:
        form = (
            None
            if row.is_form
            else next(filter(None, (forms.get(letters_only(name)) for name in names_of(row))), None)
        )
        if form:
            stated = {cell.field for cell in form.cells} - {None}
            form.cells += (cell for cell in row.cells if cell.field not in stated)
        else:
            kept.append(row)
    return kept


def _entries(path: Path, layout: Layout) -> tuple[WrittenEntry, ...]:
    day_first = any(_NOT_ENGLISH.search(plain(column.heading)) for column in layout.columns)
    entries = []
    first_places: dict[tuple[str, str], str] = {}
    for row in layout.rows:
        place = f"{path}, sheet '{row.sheet}', row {row.number}" if row.sheet else f"{path}:{row.number}"
        try:
            read = RowValues(row, day_first=day_first)
        except DocumentError as error:
            raise UsageError(f"{place}: {error.message}") from None
        layout.doubts += read.doubts
        texts = {key: values[0].text for key, values in read.values.items()}
        name = next((texts[key] for key in NAMING_FIELDS if key in texts), f"row {row.number}")
        key = (texts.get("controller", ""), name)
        if key in first_places and "id" in texts:
            raise UsageError(
                f"{place}: the id '{name}' is repeated (first at {first_places[key]}): rename one"
            )
        read.values.pop("id", None)
        # One job or purpose may well have several rows.
        if key in first_places:
            read.values.setdefault("title", (Value(name),))
            name = f"{name} (row {row.number})"
        first_places.setdefault(key, place)
        unread = {field_key: cell.reason for field_key, cell in read.unread.items()}
        entries.append(
            WrittenEntry(name, _statements(path, name, row, read, place), read.further, place, unread)
        )
    return tuple(entries)


def _statements(path: Path, name: str, row: WrittenRow, read: RowValues, of_row: str) -> Statements:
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
