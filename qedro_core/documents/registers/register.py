"""A register: the record that people keep by hand, as a spreadsheet or a document. It is only ever read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from qedro_core.documents.entries import WrittenEntry, entries_in
from qedro_core.documents.field_shapes import field_shapes
from qedro_core.documents.registers.columns import NAMING_FIELDS
from qedro_core.documents.registers.file_formats import other_format
from qedro_core.documents.registers.forms import read_forms
from qedro_core.documents.registers.headings import FURTHER, Headings, is_one_of
from qedro_core.documents.registers.layout import Column, Doubt, Layout, WrittenRow
from qedro_core.documents.registers.missing_columns import MissingColumn, missing_columns
from qedro_core.documents.registers.other_tables import LEAST_ITEMS
from qedro_core.documents.registers.row_values import STATUS_COLUMNS, TRANSFER_PARTS, RowValues
from qedro_core.documents.registers.sheets import Sheet, column_letters
from qedro_core.documents.registers.spreadsheets import SUFFIXES, read_sheets
from qedro_core.documents.registers.tables import OTHER_TABLE, read_tables
from qedro_core.documents.shapes import Keys, MapOf, Shape, load
from qedro_core.documents.syntax import DocumentError, Node, read_bytes
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.lists import letters_only, plain
from qedro_core.errors import UsageError
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.wording import say, translatable

COLUMN_FIELDS = (
    *dict.fromkeys(("id", *(known.key for known in fields("claim", "detail", on="row")))),
    *dict.fromkeys(
        (*(known.key for known in (*fields("classification"), *fields("stated", on="row"))), *TRANSFER_PARTS)
    ),
    *STATUS_COLUMNS,
    FURTHER,
)
"""What the config may map a heading to."""

_NOT_ENGLISH = re.compile(r"zweck|verarbeitung|finalite|traitement")


class RegisterOptions(NamedTuple):
    columns: Mapping[str, str] = {}
    """Maps headings to fields, beyond the usual ones."""
    encoding: str | None = None
    vocabulary: Vocabulary | None = None
    as_in_0_2: bool = False
    """Know only the headings and layouts of that release, to build the record of one of its seals again."""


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
    encoding: str | None = None
    """That of a CSV file."""
    hidden_sheets: tuple[str, ...] = ()
    struck_cells: int = 0
    rows_left_out: int = 0
    rows_of_other_tables: tuple[str, ...] = ()
    """Of those, the first cell of each that was taken for a table of something else."""
    missing_columns: tuple[MissingColumn, ...] = ()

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
        missing = [key for key in COLUMN_FIELDS if key not in (*taken, FURTHER)]
        return None if column.field else next(iter(get_close_matches(spelt, missing, n=1, cutoff=0.85)), None)


def register_shape(vocabulary: Vocabulary) -> Shape:
    return Keys({"register": MapOf(Keys(field_shapes("row", vocabulary)))})


def load_register(path: Path, options: RegisterOptions | None = None) -> Register:
    options = options or RegisterOptions()
    vocabulary = options.vocabulary or load_vocabulary(None)

    def shape(root: Node) -> Shape:
        if not isinstance(root.value, dict) or not any(
            key.lower().startswith("regist") for key in root.value
        ):
            raise DocumentError(
                0, "neither a JSON record from `qedro ropa` nor a register, which starts with 'register:'"
            )
        return register_shape(vocabulary)

    if not _is_a_spreadsheet(path):
        rows = entries_in(load(path, shape).get("register"), path, "entry", "register")
        return Register(path, tuple(replace(row, place=str(path)) for row in rows))
    headings = Headings(options.columns, as_in_0_2=options.as_in_0_2)
    sheets = [sheet for sheet in read_sheets(path, options.encoding) if sheet.rows]
    try:
        layout = _layout(sheets, headings)
    except DocumentError as error:
        raise error.located(path) from None
    what = translatable("The config maps the heading '{heading}', which the file does not have.")
    layout.doubts += (Doubt("", "", what.filled(heading=heading)) for heading in headings.never_met)
    missing = tuple(missing_columns(path, layout, headings))
    read = {column.sheet for column in layout.columns}
    struck = [doubt for sheet in sheets if sheet.name in read for doubt in _struck_out(sheet)]
    return Register(
        path,
        _entries(path, layout, missing, options),
        tuple(layout.columns),
        (*layout.doubts, *struck),
        options.columns,
        encoding=sheets[0].encoding,
        hidden_sheets=tuple(sheet.name for sheet in sheets if sheet.is_hidden),
        struck_cells=len(struck),
        rows_left_out=layout.rows_left_out,
        rows_of_other_tables=tuple(
            doubt.what.values["text"] for doubt in layout.doubts if doubt.what.text == OTHER_TABLE.text
        ),
        missing_columns=missing,
    )


def _is_a_spreadsheet(path: Path) -> bool:
    """Excel saves "Unicode text" as .txt, with tabs. YAML has none."""
    if path.suffix.lower() in (".yaml", ".yml", ".json", ".toml", *SUFFIXES):
        return path.suffix.lower() in SUFFIXES
    data = read_bytes(path)
    is_table = not re.search(rb"(?im)\A\W*[{\[]|^\W*regist\w*\W*:", data) and path.suffix.lower() == ".txt"
    return is_table or data.startswith((b"PK\3", b"\xd0\xcf")) or bool(other_format(data))


def _struck_out(sheet: Sheet) -> Iterator[Doubt]:
    what = translatable("What is struck out in '{text}' was left out.")
    for number, texts in sheet.struck.items():
        for index, text in texts.items():
            yield Doubt(
                sheet.name, f"{column_letters(index)}{number}", what.filled(text=" ".join(text.split())[:60])
            )


def _layout(sheets: list[Sheet], headings: Headings) -> Layout:
    found = {
        sheet.name: layout
        for sheet in sheets
        if not sheet.is_hidden and (layout := read_forms(sheet, headings) or read_tables(sheet, headings))
    }
    if not found:
        for sheet in (sheet for sheet in sheets if not sheet.is_hidden):
            sheet.check_limits()
        hidden = " Its hidden sheets are not read." * any(sheet.is_hidden for sheet in sheets)
        raise DocumentError(
            0,
            "no row of headings names the activity or its purpose, and one more field. Map its headings "
            "in the config: 'register: {path: FILE, columns: {HEADING: title, HEADING: purpose}}'." + hidden,
        )
    whole, others = Layout(), set() if headings.as_in_0_2 else _of_something_else(found)
    for sheet in sheets:
        if (layout := found.get(sheet.name)) and sheet.name not in others:
            sheet.check_limits()
            whole.extend(layout)
        elif layout:
            what = translatable(
                "The sheet seems to list something else, and was not read. If it lists activities, "
                "give it the columns 'Processing activity' and 'Purpose'."
            )
            whole.doubts.append(Doubt(sheet.name, "", what))
        elif sheet.is_hidden:
            whole.doubts.append(Doubt(sheet.name, "", translatable("The sheet is hidden, and was not read.")))
        else:
            what = translatable("The sheet has no headings of a register, and was not read.")
            whole.doubts.append(Doubt(sheet.name, "", what))
    whole.rows = _with_lists_joined(whole.rows)
    return whole


def _of_something_else(layouts: Mapping[str, Layout]) -> set[str]:
    """Beside a register, a list of systems or providers also has names, but hardly an item of Art. 30."""
    counts = {
        name: len({column.field for column in own.columns} & BY_KEY.keys()) for name, own in layouts.items()
    }
    forms = {name for own in layouts.values() for row in own.rows if row.is_form for name in _names_of(row)}
    most = max(counts.values())

    def lists_activities(layout: Layout) -> bool:
        headings = {column.field: column.heading for column in layout.columns}
        return (
            ("purpose" in headings and is_one_of(headings.get("title"), "sheets", "activities"))
            or "on_behalf_of" in headings
            or any(
                row.texts("role") == ["processor"] or forms.intersection(_names_of(row))
                for row in layout.rows
            )
        )

    return {
        name
        for name, count in counts.items()
        if (count < LEAST_ITEMS and 2 * count < most)
        or (count < most and is_one_of(name, "sheets", "others"))
        if not lists_activities(layouts[name])
    }


def _names_of(row: WrittenRow) -> list[str]:
    return list(
        map(letters_only, (*row.texts("title"), *(f"reference {text}" for text in row.texts("reference"))))
    )


def _with_lists_joined(rows: list[WrittenRow]) -> list[WrittenRow]:
    """A sheet that lists the forms repeats their names or numbers.

    Its row only adds what the form leaves out.
    """
    forms = {name: row for row in rows if row.is_form for name in _names_of(row)}
    kept = []
    for row in rows:
        form = None if row.is_form else next(filter(None, map(forms.get, _names_of(row))), None)
        if form:
            stated = {cell.field for cell in form.cells} - {None}
            form.cells += (cell for cell in row.cells if cell.field not in stated and not row.is_struck)
            form.has_struck_name |= row.has_struck_name
        else:
            kept.append(row)
    return kept


def _entries(
    path: Path, layout: Layout, missing: Sequence[MissingColumn], options: RegisterOptions
) -> tuple[WrittenEntry, ...]:
    day_first = any(_NOT_ENGLISH.search(plain(column.heading)) for column in layout.columns)
    entries, vocabulary = [], options.vocabulary or load_vocabulary(None)
    first_places: dict[tuple[str, str], str] = {}
    # Where a struck-out row and a current one have the same name, the current one keeps it.
    for row in sorted(layout.rows, key=lambda row: row.is_struck):
        place = f"{path}, sheet '{row.sheet}', row {row.number}" if row.sheet else f"{path}:{row.number}"
        try:
            read = RowValues(row, vocabulary, day_first=day_first, as_in_0_2=options.as_in_0_2)
        except DocumentError as error:
            raise UsageError(f"{place}: {error.message}") from None
        layout.doubts += read.doubts
        texts = {key: values[0].text for key, values in read.values.items()}
        naming = (*NAMING_FIELDS, *["description"] * (texts.get("role") == "processor"))
        name = next((texts[key] for key in naming if key in texts), f"row {row.number}")
        key = (texts.get("controller", ""), name)
        if key in first_places and "id" in texts and not row.is_struck:
            raise UsageError(
                f"{place}: the id '{name}' is repeated (first at {first_places[key]}): rename one"
            )
        read.values.pop("id", None)
        ids_in_0_2 = tuple(f"{name} (row {number})" for number in row.repeated_in)
        # One job or purpose may well have several rows.
        if key in first_places:
            read.values.setdefault("title", (Value(name),))
            name = f"{name} (row {row.number})"
        first_places.setdefault(key, place)
        unread = {field_key: cell.reason for field_key, cell in read.unread.items()}
        entries.append(
            WrittenEntry(
                name,
                _statements(path, name, row, read, place),
                read.further,
                place,
                unread,
                read.sign_of_an_end,
                {own.field: own.advice for own in missing if own.sheet == row.sheet and own.may_be_unknown},
                read.unseen_in_0_2,
                ids_in_0_2,
            )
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
