"""Turns the cells of one activity into the values that the config would give it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from qedro_core.documents.entries import STATEMENT_SHAPES, split_values
from qedro_core.documents.registers.layout import Cell, Doubt, WrittenRow
from qedro_core.documents.registers.sheets import Unread
from qedro_core.documents.shapes import Shape
from qedro_core.documents.syntax import DocumentError, Node
from qedro_core.documents.words.answers import is_answer, is_placeholder, says_none, says_yes
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import plain
from qedro_core.documents.words.transfers import says_no_transfer, split_transfers, third_countries_in
from qedro_core.wording import Message, translatable

DATES = ("introduced", "last_changed", "ended")
TRANSFER_PARTS = {"transfers": "country", "transfer_recipient": "recipient", "safeguard": "safeguard"}
_CLASSIFYING = ("data_category", "special_category", "subject_type", "residency")
_LISTS = ("recipients", "security_measures", "art9_condition", "joint_controllers", "on_behalf_of", "inputs")
_PROCESSOR = re.compile(r"processor|auftragsverarbeit\w+|sous.traitant")
_CONTROLLER = re.compile(r"(?:joint )?controller|(?:gemeinsam )?verantwortlich\w*|responsable.*")
_ITEM_END = re.compile(r"\n|;(?![^()]{0,200}\))")


class RowValues:
    """A cell that cannot be understood is kept as further information, with a doubt."""

    def __init__(self, row: WrittenRow, shapes: Mapping[str, Shape], *, day_first: bool) -> None:
        self.values: dict[str, Any] = {}
        self.further: dict[str, str] = {}
        self.unread: dict[str, Unread] = {}
        self.doubts: list[Doubt] = []
        self._row, self._shapes, self._day_first = row, shapes, day_first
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
            if value := self._value(key, cells):
                self.values[key] = value
        if "on_behalf_of" in self.values and self.values["on_behalf_of"].entries:
            self.values.setdefault("role", "processor")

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

    def _value(self, key: str, cells: list[Cell]) -> Any:
        texts = list(dict.fromkeys(str(cell.value) for cell in cells))
        if key == "transfers":
            return self._transfers(cells)
        if key == "retention":
            return _retention([cell for cell in cells if not is_placeholder(str(cell.value))])
        if key in _CLASSIFYING:
            values = (
                value
                for cell in cells
                for item in ([str(cell.value)] if cell.is_one_value else _items(str(cell.value)))
                for value in ([item] if cell.is_one_value else split_values(key, item))
            )
            return tuple(dict.fromkeys(values))
        if key == "dpia_criteria":
            return self._criteria(cells)
        if key in (*DATES, "role"):
            for cell in (cell for cell in cells if cell.value != texts[0]):
                self._contradicts(cell)
            return self._date_or_role(cells[0]) if is_answer(texts[0]) else None
        if key in (*_LISTS, "includes"):
            items = [
                item
                for text in texts
                for item in _items(text.replace(",", ";") if key == "includes" else text)
            ]
            return self._shapes[key].read(Node([Node(item, 0) for item in items], 0), key)
        answers = [text for text in texts if key == "id" or not is_placeholder(text)]
        return self._shapes[key].read(Node("; ".join(" ".join(text.split()) for text in answers), 0), key)

    def _criteria(self, cells: list[Cell]) -> Any:
        try:
            return self._shapes["dpia_criteria"].read(
                Node([Node(str(cell.value).replace("\n", ";"), 0) for cell in cells], 0), ""
            )
        except DocumentError:
            for cell in cells:
                self._set_aside(
                    cell,
                    translatable("'{text}' names no criteria for an impact assessment.", text=cell.value),
                )
            return None

    def _date_or_role(self, cell: Cell) -> str | None:
        text = str(cell.value)
        if cell.field == "role":
            roles = {"processor": _PROCESSOR, "controller": _CONTROLLER}
            value = next((role for role, pattern in roles.items() if pattern.fullmatch(plain(text))), None)
            what = translatable("'{text}' is neither controller nor processor.", text=text)
        else:
            day = date_of(text, day_first=self._day_first or self._row.is_form)
            value = day.isoformat() if day else None
            what = translatable("'{text}' is no date that can be read in only one way.", text=text)
        if value is None:
            self._set_aside(cell, what)
        return value

    def _transfers(self, cells: list[Cell]) -> Any:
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
        nodes = [
            Node({key: Node(text, 0) for key, text in transfer.items()}, 0)
            for transfer in transfers or [{"country": denial} for denial in denials[:1]]
        ]
        return STATEMENT_SHAPES["transfers"].read(Node(nodes, 0), "transfers")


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


def _retention(cells: list[Cell]) -> dict[str, str] | tuple[str, ...]:
    texts = ["; ".join(filter(None, map(str.strip, str(cell.value).splitlines()))) for cell in cells]
    if all(cell.about for cell in cells):
        return {cell.about: text for cell, text in zip(cells, texts, strict=True)}
    return tuple(dict.fromkeys(texts))
