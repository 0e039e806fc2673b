"""Finds what the cells of one activity say for each field."""

import re
from collections import defaultdict
from collections.abc import Sequence

from qedro_core.documents.criteria import criteria_in
from qedro_core.documents.registers.layout import Cell, Doubt, WrittenRow
from qedro_core.documents.registers.sheets import Unread
from qedro_core.documents.syntax import DocumentError
from qedro_core.documents.values import Written, read_values, split_values, value_of
from qedro_core.documents.words.answers import is_answer, is_placeholder, says_none, says_yes
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import plain
from qedro_core.documents.words.transfers import says_no_transfer, split_transfers, third_countries_in
from qedro_core.model.fields import REMARK, Field, field_for
from qedro_core.model.values import Day, Value
from qedro_core.wording import Message, translatable

TRANSFER_PARTS = {"transfers": "country", "transfer_recipient": "recipient", "safeguard": "safeguard"}
_ID = Field("id", "id", "code", kind="detail")
_PROCESSOR = re.compile(r"processor|auftragsverarbeit\w+|sous.traitant")
_CONTROLLER = re.compile(r"(?:joint )?controller|(?:gemeinsam )?verantwortlich\w*|responsable.*")
_ITEM_END = re.compile(r"\n|;(?![^()]{0,200}\))")


class RowValues:
    """A cell that cannot be understood is kept as further information, with a doubt."""

    def __init__(self, row: WrittenRow, *, day_first: bool) -> None:
        self.values: dict[str, tuple[Value, ...]] = {}
        self.addresses: dict[str, str] = {}
        """Of each field's cells."""
        self.further: dict[str, str] = {}
        self.unread: dict[str, Unread] = {}
        self.doubts: list[Doubt] = []
        self._row, self._day_first = row, day_first
        by_field: dict[str, list[Cell]] = defaultdict(list)
        for cell in row.cells:
            key = "transfers" if cell.field in TRANSFER_PARTS else cell.field
            if isinstance(cell.value, Unread):
                self.unread[key or cell.heading] = cell.value
                what = translatable("It cannot be read: {reason}.", reason=cell.value.reason)
                self.doubts.append(Doubt(row.sheet, cell.address, what))
            elif key:
                by_field[key].append(cell)
            else:
                self._keep(cell)
        for key, cells in by_field.items():
            try:
                values = self._values(_ID if key == "id" else field_for(key), cells)
            except ValueError as error:
                raise DocumentError(0, f"{key} {error}") from None
            if values:
                self.values[key] = values
                self.addresses[key] = ", ".join(dict.fromkeys(cell.address for cell in cells))
        if "role" not in self.values and any(party.parts for party in self.values.get("on_behalf_of", ())):
            self.values["role"], self.addresses["role"] = (
                (Value("processor"),),
                self.addresses["on_behalf_of"],
            )

    def _keep(self, cell: Cell) -> None:
        self.further[cell.heading] = "; ".join(
            filter(None, (self.further.get(cell.heading), str(cell.value)))
        )

    def _contradicts(self, cell: Cell) -> None:
        self._set_aside(
            cell, translatable("'{text}' contradicts another cell of this activity.", text=cell.value)
        )

    def _set_aside(self, cell: Cell, why: Message) -> None:
        self._keep(cell)
        self.doubts.append(Doubt(self._row.sheet, cell.address, why))
        self.unread[cell.heading] = Unread(
            translatable("{cell} is unclear: '{text}'", cell=cell.address, text=cell.value)
        )

    def _values(self, field: Field, cells: list[Cell]) -> tuple[Value, ...]:
        key, texts = field.key, list(dict.fromkeys(str(cell.value) for cell in cells))
        if field.form == "transfers":
            return read_values(field, self._transfers(cells))
        if field.form == "periods":
            return _retention([cell for cell in cells if not is_placeholder(str(cell.value))])
        if field.form == "terms":
            return tuple(dict.fromkeys(value_of(key, text) for cell in cells for text in _terms(key, cell)))
        if field.form == "criteria":
            return tuple(Value(answer, criterion) for criterion, answer in self._criteria(cells).items())
        if field.form in ("day", "role"):
            for cell in (cell for cell in cells if cell.value != texts[0]):
                self._contradicts(cell)
            return self._date_or_role(cells[0]) if is_answer(texts[0]) else ()
        if field.form == "entity":  # Its lines keep a name apart from an address.
            texts = [
                ", ".join(filter(None, (line.strip(" ,") for line in text.splitlines()))) for text in texts
            ]
        if field.holds_one_value or key == REMARK:
            return read_values(
                field,
                [
                    "; ".join(
                        " ".join(text.split())
                        for text in texts
                        if key in ("id", "controller") or not is_placeholder(text)
                    )
                ],
            )
        lists = (text.replace(",", ";") if key == "includes" else text for text in texts)
        return read_values(field, [item for text in lists for item in _items(text)])

    def _criteria(self, cells: list[Cell]) -> dict[str, str]:
        try:
            return criteria_in([" ".join(str(cell.value).replace("\n", ";").split()) for cell in cells]) or {}
        except ValueError:
            for cell in cells:
                self._set_aside(
                    cell,
                    translatable("'{text}' names no criteria for an impact assessment.", text=cell.value),
                )
            return {}

    def _date_or_role(self, cell: Cell) -> tuple[Value, ...]:
        text = str(cell.value)
        if cell.field == "role":
            roles = {"processor": _PROCESSOR, "controller": _CONTROLLER}
            if role := next(
                (role for role, pattern in roles.items() if pattern.fullmatch(plain(text))), None
            ):
                return (Value(role),)
            what = translatable("'{text}' is neither controller nor processor.", text=text)
        elif day := date_of(text, day_first=self._day_first or self._row.is_form):
            return (Day(day.isoformat(), day=day),)
        else:
            what = translatable("'{text}' is no date that can be read in only one way.", text=text)
        self._set_aside(cell, what)
        return ()

    def _transfers(self, cells: list[Cell]) -> Sequence[Written]:
        """The country, the recipient and the safeguard may share a cell, or have a column each."""
        groups: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
        for cell in (cell for cell in cells if not is_placeholder(str(cell.value))):
            groups[cell.about or re.sub(r"\D", "", cell.address)][TRANSFER_PARTS[str(cell.field)]].append(
                cell
            )
        transfers: list[dict[str, str]] = []
        denials: list[str] = []
        for parts in groups.values():
            of_places = parts.pop("country", [])
            places = [str(cell.value) for cell in of_places]
            denials += filter(says_no_transfer, places)
            others = {key: "; ".join(str(cell.value) for cell in found) for key, found in parts.items()}
            named = [place for place in places if not (says_no_transfer(place) or says_yes(place))]
            if not named and not says_none(others.get("recipient", "none")):
                named = [others.pop("recipient")]
            named = named or list(filter(says_yes, places))[:1]
            transfers += (_transfer(place, others) for text in named for place in split_transfers(text))
            for cell in of_places if named else ():
                if says_no_transfer(str(cell.value)):
                    self._contradicts(cell)
            for cell in () if named else (cell for found in parts.values() for cell in found):
                self._keep(cell)
        transfers = [transfer for transfer in transfers if not says_no_transfer(transfer["country"])]
        return transfers or denials[:1]


def _transfer(place: str, others: dict[str, str]) -> dict[str, str]:
    """A safeguard that names countries holds only for those."""
    pieces = split_transfers(others.get("safeguard", ""))
    own = set(third_countries_in(place))
    fitting = [
        piece for piece in pieces if not (own and (named := set(third_countries_in(piece)))) or own & named
    ]
    return {"country": place, **others, "safeguard": "; ".join(fitting)}


def _items(text: str) -> list[str]:
    items = (re.sub(r"^\s*[-*•\u2013]\s*", "", item).strip() for item in _ITEM_END.split(text))
    return list(filter(None, items))


def _terms(key: str, cell: Cell) -> list[str]:
    text = str(cell.value)
    return (
        [text] if cell.is_one_value else [term for item in _items(text) for term in split_values(key, item)]
    )


def _retention(cells: list[Cell]) -> tuple[Value, ...]:
    texts = ["; ".join(filter(None, map(str.strip, str(cell.value).splitlines()))) for cell in cells]
    if all(cell.about for cell in cells):
        by_category = {cell.about: text for cell, text in zip(cells, texts, strict=True)}
        return tuple(value_of("retention", text, category) for category, text in by_category.items())
    return tuple(value_of("retention", text) for text in dict.fromkeys(texts))
