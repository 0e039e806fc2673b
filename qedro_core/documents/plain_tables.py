"""Reads a CSV file that a query wrote, and that has a few columns with fixed headings."""

from collections.abc import Iterator, Mapping, Sequence

from qedro_core.documents.registers.layout import ROWS_SEARCHED
from qedro_core.documents.registers.sheets import UNDER_NO_HEADING
from qedro_core.documents.registers.spreadsheets import CsvText
from qedro_core.documents.syntax import DocumentError, first_bytes
from qedro_core.documents.words.lists import letters_only
from qedro_core.errors import UsageError
from qedro_core.model.paths import AnyPath
from qedro_core.wording import some, translatable

_MOST_BYTES = 256 << 20
_OTHER_HEADINGS = {
    "table": ("table name", "dataset", "Tabelle"),
    "column": ("column name", "Spalte", "colonne"),
    "label": ("tag", "étiquette"),
    "role": ("role name", "grantee", "Rolle"),
    "action": ("privilege", "Aktion"),
    "last seen": ("zuletzt gesehen", "dernier accès"),
}
# So the vendors' tools write a cell with no value.
_NULL = ("null", r"\n")


def read_export(path: AnyPath) -> bytes:
    """A program wrote it, so it may be larger than what people write."""
    data = first_bytes(path, _MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        limit = translatable("the limit of {size} MiB", size=_MOST_BYTES >> 20)
        raise UsageError(translatable("{path} is over {limit}: split it", path=str(path), limit=limit))
    return data


def rows_in(
    data: bytes, needed: Sequence[str], optional: Sequence[str], encoding: str | None = None
) -> Iterator[tuple[int, Mapping[str, str]]]:
    """Each row's line, and its cells by these headings. Raises DocumentError."""
    keys = {letters_only(text): key for key in (*needed, *optional) for text in (key, *_OTHER_HEADINGS[key])}
    rows = CsvText(data, encoding, lambda text: keys.get(letters_only(text))).rows()
    headings: list[str] = []
    places: dict[str, int] = {}
    for _, (_, headings) in zip(range(ROWS_SEARCHED), rows, strict=False):
        found = (keys.get(letters_only(text)) for text in headings)
        places = {key: place for place, key in reversed(list(enumerate(found))) if key}
        if places.keys() >= {*needed}:
            break
    else:
        what = translatable("no row has the headings {headings}", headings=some((*needed, *optional), None))
        raise DocumentError(0, what)
    for line, cells in rows:
        if any(cells[len(headings) :]):
            raise DocumentError(line, UNDER_NO_HEADING)
        if cells == headings or not any(cells):  # Two exports may have been joined.
            continue
        texts = {key: "".join(cells[place : place + 1]) for key, place in places.items()}
        row = {key: text for key, text in texts.items() if text and text.lower() not in _NULL}
        for key in (key for key in needed if key not in row):
            raise DocumentError(line, translatable("the cell under '{heading}' is empty", heading=key))
        yield line, row
