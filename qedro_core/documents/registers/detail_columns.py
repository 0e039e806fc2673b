"""The columns in which a row gives its systems, and details of these and of its recipients."""

from collections import defaultdict
from collections.abc import Iterator

from qedro_core.documents.details import SECTIONS, WrittenDetails, read_detail
from qedro_core.documents.field_shapes import field_written_on
from qedro_core.documents.registers.headings import PROCESSORS, Headings, is_one_of, patterns
from qedro_core.documents.registers.layout import Doubt, Layout, RegisterCell, WrittenRow
from qedro_core.documents.values import read_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import says_none
from qedro_core.documents.words.party_names import may_list_several, names_nothing
from qedro_core.model.fields import DETAILS, OF_A_CONTRACT, DetailsKind
from qedro_core.model.values import Value
from qedro_core.wording import translatable

DETAIL_COLUMNS = {
    known.key: (kind, name)
    for kind, own in DETAILS.items()
    for name, known in own.items()
    if known.key in patterns("detail_columns")
}
NOT_UNDERSTOOD = translatable("'{text}' was not understood under '{heading}'.")


def find_detail_columns(layout: Layout, headings: Headings) -> None:
    """A heading such as "Empfänger Rolle" begins like one for recipients, and is none."""
    layout.give_fields(
        {
            (column.sheet, column.heading): key
            for column in layout.columns
            if column.field in (None, "recipients") and not headings.mapped(column.heading)
            for key in reversed(patterns("detail_columns"))
            if is_one_of(column.heading, "detail_columns", key)
        }
    )


class RowDetails:
    """A cell is about the one recipient or system that the row names. A contract is about its processors."""

    def __init__(
        self, row: WrittenRow, place: str, headings: Headings, vocabulary: Vocabulary, *, day_first: bool
    ) -> None:
        self.doubts: list[Doubt] = []
        self._row, self._place, self._vocabulary = row, place, vocabulary
        self._values: dict[tuple[DetailsKind, str], dict[str, tuple[Value, ...]]] = defaultdict(dict)
        self._processors: list[str] = []
        for cell in (cell for cell in row.cells if cell.field == "recipients"):
            if role := headings.role_under(cell.heading):
                for name in self._names_in(cell):
                    self._add("recipient", name, "role", (Value(role),))
                    self._processors += [name] * (role == "processor")
        for cell in (own for own in row.cells if own.field in DETAIL_COLUMNS and isinstance(own.value, str)):
            self._read(cell, day_first=day_first)

    def written(self) -> Iterator[WrittenDetails]:
        return (WrittenDetails(kind, name, own, self._place) for (kind, name), own in self._values.items())

    def _add(self, kind: DetailsKind, name: str, key: str, values: tuple[Value, ...]) -> None:
        known = self._values[kind, name]
        known[key] = tuple(dict.fromkeys((*known.get(key, ()), *values)))

    def _names_in(self, cell: RegisterCell) -> list[str]:
        texts = [cell.value] if isinstance(cell.value, str) else []
        values = read_values(field_written_on("row", str(cell.field)), texts, self._vocabulary)
        names = (value.text for value in values if not value.says_none)
        return [name for name in names if not (names_nothing(name) or says_none(name, PROCESSORS))]

    def _read(self, cell: RegisterCell, *, day_first: bool) -> None:
        kind, key = DETAIL_COLUMNS[str(cell.field)]
        try:
            values = read_detail(kind, key, str(cell.value), day_first=day_first)
        except ValueError:
            what = NOT_UNDERSTOOD.filled(text=cell.value, heading=cell.heading)
            self.doubts.append(Doubt(self._row.sheet, cell.address, what))
            return
        cells = (own for own in self._row.cells if own.field == SECTIONS[kind])
        names = list(dict.fromkeys(name for own in cells for name in self._names_in(own)))
        if key in OF_A_CONTRACT:
            names = self._processors or [""]
        elif values and (len(names) > 1 or any(map(may_list_several, names))):
            what = translatable("'{text}' was not used, as the row names several that it could be about.")
            self.doubts.append(Doubt(self._row.sheet, cell.address, what.filled(text=cell.value)))
            return
        for name in names if values else ():
            self._add(kind, name, key, values)
