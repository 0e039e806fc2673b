"""Reads a sheet that lists recipients or systems, with one in each row."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from qedro_core.documents.details import WrittenDetails, read_detail
from qedro_core.documents.registers.detail_columns import NOT_UNDERSTOOD
from qedro_core.documents.registers.headings import is_one_of, language_of, patterns
from qedro_core.documents.registers.layout import ROWS_SEARCHED, Column, Doubt
from qedro_core.documents.registers.sheets import (
    CellContent,
    Sheet,
    UnreadCell,
    cell_address,
    column_letters,
    place_of_row,
)
from qedro_core.documents.registers.spreadsheets import read_sheets
from qedro_core.documents.words.answers import is_answer
from qedro_core.errors import UsageError
from qedro_core.model.fields import DETAILS, DetailsKind
from qedro_core.model.paths import AnyPath
from qedro_core.model.values import Value
from qedro_core.wording import labelled, translatable

_OF_BOTH = ("controller", "other_names", "hosts")


@dataclass
class DetailsList:
    details: list[WrittenDetails] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)


def load_list(path: AnyPath, kind: DetailsKind) -> DetailsList:
    """A file that the config names as the list of this kind."""
    whole = DetailsList()
    for sheet in (sheet for sheet in read_sheets(path, None) if not sheet.is_hidden):
        if found := list_in(sheet, path, kind):
            whole.details += found.details
            whole.columns += found.columns
            whole.doubts += found.doubts
    if not whole.columns:
        details = ", ".join(DETAILS[kind])
        raise UsageError(
            translatable(
                "{path}: no row of headings has 'Name' and one more, such as: {details}",
                path=str(path),
                details=details,
            )
        )
    for doubt in whole.doubts[:1]:
        place = f"{path}, {' '.join(filter(None, (doubt.sheet, doubt.address)))}"
        raise UsageError(labelled(place, doubt.what))
    return whole


def list_in(sheet: Sheet, path: AnyPath, kind: DetailsKind | None = None) -> DetailsList | None:
    """Without a `kind`, the sheet's name or the heading of its names must say what it lists."""
    # A list of systems also has a column of providers.
    kinds: tuple[DetailsKind, ...] = ("system", "recipient")
    of_sheet = next((own for own in kinds if is_one_of(sheet.name, "lists", own, "kind")), None)
    if kind and of_sheet not in (None, kind):
        return None
    said = kind or of_sheet
    for number, row in list(sheet.rows.items())[:ROWS_SEARCHED]:
        for own in [said] if said else kinds:
            keys = _keys(row, own, is_said=bool(said))
            if "name" in keys and len({*keys} - {None, "controller"}) > 1:
                sheet.check_limits()
                return _read(sheet, path, own, number, keys)
    return None


def _keys(row: list[CellContent], kind: DetailsKind, *, is_said: bool) -> list[str | None]:
    def first(*names: str) -> int | None:
        return next((index for index, text in enumerate(row) if is_one_of(text, "lists", *names)), None)

    places = {
        "name": first(kind, "kind"),
        **{key: first(key) for key in _OF_BOTH},
        **{key: first(kind, key) for key in patterns("lists", kind) if key != "kind"},
    }
    # To the right of "Name", a heading such as "Sub-processors" is about somebody else.
    if (plain := first("name")) is not None and (places["name"] is None or plain < places["name"]):
        places["name"] = plain if is_said else None
    by_place = {index: key for key, index in reversed(places.items())}
    return [by_place.get(index) for index in range(len(row))]


def _read(sheet: Sheet, path: AnyPath, kind: DetailsKind, top: int, keys: list[str | None]) -> DetailsList:
    headings = [" ".join(str(text).split()) for text in sheet.rows[top]]
    found = DetailsList(
        columns=[
            Column(sheet.name, column_letters(index), heading, f"{kind}_{key}" if key else None)
            for index, (heading, key) in enumerate(zip(headings, keys, strict=True))
        ]
    )
    lists_processors = kind == "recipient" and any(
        is_one_of(text, "role_columns", "processor") for text in (sheet.name, headings[keys.index("name")])
    )
    day_first = language_of(headings) != "en"
    for number, row in sheet.rows.items():
        if number <= top or row == sheet.rows[top]:
            continue
        cells = {key: cell for key, cell in zip(keys, row, strict=False) if key and cell}
        name, values = " ".join(str(cells.get("name", "")).split()), dict[str, tuple[Value, ...]]()
        for key, cell in cells.items():
            address = cell_address(keys.index(key), number)
            if isinstance(cell, UnreadCell):
                found.doubts.append(Doubt(sheet.name, address, cell.in_words))
            elif key in DETAILS[kind]:
                try:
                    values[key] = read_detail(kind, key, cell, day_first=day_first)
                except ValueError:
                    what = NOT_UNDERSTOOD.filled(text=cell, heading=headings[keys.index(key)])
                    found.doubts.append(Doubt(sheet.name, address, what))
        if any(values.values()) and not is_answer(name):
            what = translatable("The row has no name, and was not used.")
            found.doubts.append(Doubt(sheet.name, cell_address(keys.index("name"), number), what))
        if lists_processors and "role" not in cells:
            values["role"] = (Value("processor"),)
        if isinstance(cells.get("name"), str) and is_answer(name):
            entity = cells.get("controller")
            found.details.append(
                WrittenDetails(
                    kind,
                    name,
                    {key: own for key, own in values.items() if own},
                    place_of_row(path, sheet.name, number),
                    entity if isinstance(entity, str) and is_answer(entity) else None,
                    tuple(_further(row, keys, headings)),
                )
            )
    return found


def _further(
    row: list[CellContent], keys: list[str | None], headings: list[str]
) -> Iterable[tuple[str, str]]:
    return (
        ("".join(headings[index : index + 1]), cell)
        for index, cell in enumerate(row)
        if cell and isinstance(cell, str) and not any(keys[index : index + 1])
    )
