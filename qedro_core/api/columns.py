"""How each column of a register is read, for a form in which a person corrects that."""

from typing import NamedTuple

from qedro_core.documents.registers.detail_columns import DETAIL_COLUMNS
from qedro_core.documents.registers.headings import FURTHER, PROCESSORS, Headings
from qedro_core.documents.registers.layout import ROWS_SEARCHED
from qedro_core.documents.registers.register import COLUMN_FIELDS, Register, RegisterOptions, load_register
from qedro_core.documents.registers.spreadsheets import read_sheets
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.lists import plain
from qedro_core.errors import UsageError
from qedro_core.model.fields import BY_KEY, field_for
from qedro_core.model.paths import AnyPath, StrPath, path_of
from qedro_core.model.printing import capitalised
from qedro_core.stored.register_copy.placing import OWN_HEADINGS, heading_for
from qedro_core.stored.writing import drawing_with
from qedro_core.wording import labelled, say, translatable

_LABELS = {
    FURTHER: translatable("further information"),
    PROCESSORS: translatable("processors"),
    "owner": translatable("department, or who is in charge"),
    "reference": translatable("number or reference"),
    "model": translatable("AI model"),
    "id": translatable("your own id"),
    "transfer_recipient": translatable("recipient of a transfer"),
    "safeguard": translatable("safeguard of a transfer"),
    "status": translatable("status, such as 'ended'"),
    "active": translatable("whether it is active"),
    **OWN_HEADINGS,
}
_OF_A_NEW_REGISTER = (
    *("title", "owner", "purpose", "legal_basis", "subject_type", "data_category", "special_category"),
    *("recipients", "transfers", "retention", "security_measures", "systems"),
)
_LONGEST_EXAMPLE = 90


class ColumnRead(NamedTuple):
    heading: str
    field: str
    example: str


class ColumnsRead(NamedTuple):
    columns: list[ColumnRead]
    """One for each heading."""
    fields: dict[str, str]
    """What a column can be, with the labels."""
    rows: int
    doubts: list[str]
    """What was left out, or not understood."""
    missing: list[str]
    """The labels of the items of Art. 30 that have no column."""
    controllers: list[str]
    """Those that its rows name."""
    encoding: str | None
    error: UsageError | None
    """Why it gives no activities as it is read now."""


def register_columns(
    path: StrPath,
    *,
    columns: dict[str, str] | None = None,
    encoding: str | None = None,
    lang: str | None = None,
) -> ColumnsRead:
    """`columns` and `encoding` are as in the config. A file that is no spreadsheet raises UsageError."""
    options = RegisterOptions(columns or {}, encoding)
    try:
        register, error = load_register(path_of(path), options), None
    except UsageError as failure:
        register, error = Register(path_of(path), ()), failure
    read = _as_read(register) if register.rows or not error else _by_headings_alone(path_of(path), options)
    with drawing_with(lang, None):
        return ColumnsRead(
            read,
            dict(sorted(((key, _label(key)) for key in COLUMN_FIELDS), key=lambda pair: plain(pair[1]))),
            len(register.rows),
            [
                str(labelled(place, own.what)) if place else str(own.what)
                for own in register.doubts
                for place in [" ".join(filter(None, (own.sheet, own.address)))]
            ],
            list(dict.fromkeys(str(BY_KEY[own.field].title) for own in register.missing_columns)),
            list(
                dict.fromkeys(
                    filter(
                        is_answer,
                        (own for row in register.rows for own in row.statements.texts("controller")),
                    )
                )
            ),
            register.encoding,
            error,
        )


def register_headings(lang: str | None = None) -> list[str]:
    """Those of a new register, which are read without any setting."""
    with drawing_with(lang, None):
        return list(map(heading_for, _OF_A_NEW_REGISTER))


def _label(key: str) -> str:
    if key in DETAIL_COLUMNS:
        whose = say("recipient") if DETAIL_COLUMNS[key][0] == "recipient" else say("system")
        return capitalised(str(labelled(whose, field_for(key).title)))
    return capitalised(str(_LABELS.get(key) or field_for(key).title))


def _as_read(register: Register) -> list[ColumnRead]:
    examples: dict[str, str] = {}
    for row in register.rows:
        for cell in row.cells.cells if row.cells else ():
            examples.setdefault(cell.heading, _example(cell.value))
    headings, read = Headings(register.options.columns), dict[str, ColumnRead]()
    for own in (own for own in register.columns if own.heading):
        key = (
            PROCESSORS
            if own.field == "recipients" and headings.role_under(own.heading) == "processor"
            else own.field
        )
        read.setdefault(own.heading, ColumnRead(own.heading, key or FURTHER, examples.get(own.heading, "")))
    return list(read.values())


def _by_headings_alone(path: AnyPath, options: RegisterOptions) -> list[ColumnRead]:
    """The first of the fullest rows is taken for the headings."""
    sheets = [sheet for sheet in read_sheets(path, options.encoding) if not sheet.is_hidden]
    rows = [row for sheet in sheets for row in list(sheet.rows.values())[:ROWS_SEARCHED]]
    if not rows:
        return []
    top = max(range(len(rows)), key=lambda number: sum(map(bool, rows[number])))
    below, headings = dict(enumerate(rows[top + 1] if rows[top + 1 :] else ())), Headings(options.columns)
    read = {
        " ".join(text.split()): (headings.field(text) or FURTHER, _example(below.get(index, "")))
        for index, text in enumerate(rows[top])
        if text and isinstance(text, str)
    }
    return [ColumnRead(heading, *own) for heading, own in read.items()]


def _example(value: object) -> str:
    text = " ".join(value.split()) if isinstance(value, str) else ""
    return text if len(text) <= _LONGEST_EXAMPLE else f"{text[:_LONGEST_EXAMPLE]}…"
