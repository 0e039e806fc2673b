"""Finds what the cells of one activity say for each field."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from qedro_core.documents.criteria import criteria_in
from qedro_core.documents.field_shapes import field_written_on
from qedro_core.documents.registers.context import end_above, processors_title_above
from qedro_core.documents.registers.detail_columns import DETAIL_COLUMNS
from qedro_core.documents.registers.headings import role_in_heading
from qedro_core.documents.registers.layout import TRANSFER_PARTS, Doubt, RegisterCell, WrittenRow
from qedro_core.documents.registers.review_columns import APPROVAL_COLUMNS, REVIEW_COLUMNS, row_review
from qedro_core.documents.registers.sheets import UnreadCell
from qedro_core.documents.registers.under_headings import leaves_transfers_open, with_their_headings
from qedro_core.documents.syntax import DocumentError
from qedro_core.documents.values import Written, read_values, refused_text
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_answer, is_blank, says_none, says_yes
from qedro_core.documents.words.dates import date_of, without_dates
from qedro_core.documents.words.lists import any_of, as_words, consists_of, items, plain
from qedro_core.model.fields import CATEGORY_KEYS, Field
from qedro_core.model.values import NONE, YES, Day, Value
from qedro_core.wording import Message, translatable

STATUS_COLUMNS = ("status", "active")
_ID = Field("id", "id", "code", kind="detail")
_PROCESSOR = re.compile(r"processor|auftragsverarbeit\w+|sous.traitant")
_CONTROLLER = re.compile(r"(?:joint )?controller|(?:gemeinsam )?verantwortlich\w*|responsable.*")


class RowValues:
    """A date or a role that cannot be understood is kept as further information, with a doubt."""

    def __init__(self, row: WrittenRow, vocabulary: Vocabulary, *, day_first: bool, as_in_0_2: bool) -> None:
        self.values: dict[str, tuple[Value, ...]] = {}
        self.addresses: dict[str, str] = {}
        """Of each field's cells."""
        self.further: dict[str, str] = {}
        self.unread: dict[str, UnreadCell] = {}
        self.doubts: list[Doubt] = []
        self.unseen_in_0_2: set[tuple[str, str]] = set()
        self.sign_of_an_end: str | None = None
        self._row, self._vocabulary, self._day_first = row, vocabulary, day_first
        self._as_in_0_2, self._may_be_by_row = as_in_0_2, not (row.is_form or as_in_0_2)
        by_field: dict[str, list[RegisterCell]] = defaultdict(list)
        self.review = row_review(row.cells, day_first=day_first, is_form=row.is_form)
        for cell in row.cells:
            if cell.field in REVIEW_COLUMNS:
                if cell.field in APPROVAL_COLUMNS:
                    self._keep(cell)
                continue
            key = "transfers" if cell.field in TRANSFER_PARTS else cell.field
            if isinstance(cell.value, UnreadCell):
                self.unread[cell.heading if key in (None, *STATUS_COLUMNS, *DETAIL_COLUMNS) else str(key)] = (
                    cell.value
                )
                self.doubts.append(Doubt(row.sheet, cell.address, cell.value.in_words))
            elif key and key not in (*STATUS_COLUMNS, *DETAIL_COLUMNS):
                by_field[key].append(cell)
            else:
                self._keep(cell)
        for key, cells in by_field.items():
            own = cells if as_in_0_2 else with_their_headings(row, key, cells)
            if own:
                self._read(_ID if key == "id" else field_written_on("row", key), own)
        if "role" not in self.values and any(party.parts for party in self.values.get("on_behalf_of", ())):
            self.values["role"], self.addresses["role"] = (
                (Value("processor"),),
                self.addresses["on_behalf_of"],
            )
        for title in () if as_in_0_2 or "role" in self.values else processors_title_above(row):
            what = translatable("it stands under '{title}', and no column gives its role", title=title)
            self.unread["role"] = UnreadCell(what)
        if ("role", "processor") in self.unseen_in_0_2:
            # An approval covers the description only of a processor's entry.
            described = (("description", value.text) for value in self.values.get("description", ()))
            self.unseen_in_0_2.update((("role", "controller"), *described))
        self._read_status()
        approvers = [cell for cell in row.cells if cell.field == "approved_by" and is_answer(str(cell.value))]
        for cell in () if self.review.approval else approvers[:1]:
            what = translatable(
                "This is taken for no approval. That needs a name, a date, "
                "and a status that plainly leaves it standing."
            )
            self.doubts.append(Doubt(row.sheet, cell.address, what))

    def _read(self, field: Field, cells: list[RegisterCell]) -> None:
        key, known = field.key, [cell for cell in cells if not cell.is_new]
        try:
            values = self._values(field, cells)
            is_same = known == cells or field.form in ("day", "criteria")
            seen = values if is_same else self._values(field, known) if known else ()
        except ValueError as error:
            raise DocumentError(0, f"{key} {error}", refused_text(key, error)) from None
        if all(cell.field == "safeguard" or is_blank(str(cell.value)) for cell in cells):
            seen = ()  # 0.2.0 left out a safeguard with no country.
        self.unseen_in_0_2.update((key, str(value)) for value in values if value not in seen)
        if all(value.says_none for value in values) and self._are_not_the_whole_item(key, cells):
            self.unseen_in_0_2.add((key, NONE))
        elif key == "ended" and values and not (self._as_in_0_2 or self._are_of_the_whole(cells)):
            self.sign_of_an_end = str(cells[0].value)
        elif values:
            self.values[key] = values
            self.addresses[key] = ", ".join(dict.fromkeys(cell.address for cell in cells))

    def _are_not_the_whole_item(self, key: str, cells: list[RegisterCell]) -> bool:
        if key not in ("recipients", "transfers"):
            return False
        said = [cell for cell in cells if not is_blank(str(cell.value))]
        if self._may_be_by_row and self._row.repeated_in and not self._are_in_every_row(said):
            return True
        if key in self._row.blank_for_a_category and not self._as_in_0_2:
            return True
        if key == "recipients":
            return self._name_only_some(cells)
        return not self._as_in_0_2 and leaves_transfers_open(self._row, cells)

    def _are_in_every_row(self, cells: list[RegisterCell]) -> bool:
        """Of those that repeat the activity for another category."""
        return {*map(str, (self._row.number, *self._row.repeated_in))} <= {cell.row for cell in cells}

    def _name_only_some(self, cells: list[RegisterCell]) -> bool:
        """ "None" under the internal recipients, or under the processors, says nothing about the others."""
        has_roles = not self._as_in_0_2 and all(role_in_heading(cell.heading) for cell in cells)
        return (
            has_roles or "recipients" in self._row.empty or any(is_blank(str(cell.value)) for cell in cells)
        )

    def _are_of_the_whole(self, cells: list[RegisterCell]) -> bool:
        """Under a group's heading, an end may be that of a contract. In one row, it may be a category's."""
        is_grouped = any(cell.is_new and (cell.field == "ended" or " / " in cell.heading) for cell in cells)
        return not is_grouped and (self._row.is_form or self._are_in_every_row(cells))

    def _read_status(self) -> None:
        """Only a status that is understood ends the entry. Any other sign of an end raises a question."""
        in_brackets = rf"[\[(] ?{any_of('status', 'ended')}\b"
        signs = [name for name in self._row.texts("title") if re.search(in_brackets, plain(name))]
        signs += () if self._as_in_0_2 else end_above(self._row)
        cells = [
            cell for cell in self._row.cells if cell.field in STATUS_COLUMNS and not is_blank(str(cell.value))
        ]
        ends = list(map(_end_in, cells))
        signs += (
            str(cell.value)
            for cell, end in zip(cells, ends, strict=True)
            if end
            or any(
                as_words("status", kind).search(plain(str(cell.value))) for kind in ("ended", "perhaps_ended")
            )
        )
        if ends and all(ends) and self._are_of_the_whole(cells):
            self.values.setdefault("ended", (max(filter(None, ends), key=str),))
        elif self._row.is_struck:
            self.values.setdefault("ended", (Value(YES),))
        elif signs or self._row.has_struck_name:
            self.sign_of_an_end = "".join(signs[:1])

    def _keep(self, cell: RegisterCell) -> None:
        texts = (*self.further.get(cell.heading, "").split("; "), *str(cell.value).split("; "))
        self.further[cell.heading] = "; ".join(filter(None, dict.fromkeys(texts)))

    def _contradicts(self, cell: RegisterCell) -> None:
        self._set_aside(
            cell, translatable("'{text}' contradicts another cell of this activity.", text=cell.value)
        )

    def _set_aside(self, cell: RegisterCell, why: Message) -> None:
        self._keep(cell)
        self.doubts.append(Doubt(self._row.sheet, cell.address, why))
        self.unread[cell.heading] = UnreadCell(
            translatable("{cell} is unclear: '{text}'", cell=cell.address, text=cell.value)
        )

    def _values(self, field: Field, cells: list[RegisterCell]) -> tuple[Value, ...]:
        texts = list(dict.fromkeys(cell.value for cell in cells if isinstance(cell.value, str)))
        if field.form == "criteria":
            return tuple(Value(answer, criterion) for criterion, answer in self._criteria(cells).items())
        if field.form in ("day", "role"):
            for cell in (cell for cell in cells if cell.value != texts[0]):
                self._contradicts(cell)
            return self._date_or_role(cells[0]) if is_answer(texts[0]) else ()
        written: Sequence[Written] = texts
        if field.form == "transfers":
            written = self._transfers(cells)
        elif field.form == "periods":
            written = list(self._periods(cells))
        elif field.holds_one_value:
            written = ["; ".join(self._lines(field, texts))]
        elif field.form == "codes":
            lists = (text.replace(",", ";") if field.key == "includes" else text for text in texts)
            written = [item for text in lists for item in items(text)]
        return read_values(field, written, self._vocabulary)

    def _lines(self, field: Field, texts: list[str]) -> list[str]:
        if field.form == "entity":  # Its lines keep a name apart from an address.
            return [
                ", ".join(filter(None, (line.strip(" ,") for line in text.splitlines()))) for text in texts
            ]
        return [text for text in texts if field is _ID or not is_blank(text)]

    def _periods(self, cells: list[RegisterCell]) -> Iterator[Written]:
        """Where the activity takes a row for each category, each keeps the retention of its own row."""
        by_row: dict[str, list[str]] = defaultdict(list)
        for cell in self._row.cells:
            if cell.field in CATEGORY_KEYS and isinstance(cell.value, str) and self._may_be_by_row:
                values = read_values(field_written_on("row", cell.field), [cell.value], self._vocabulary)
                by_row[cell.row] += (value.text for value in values if not value.says_none)
        is_by_row = len(by_row) > 1 and (self._row.repeated_in or len({cell.row for cell in cells}) > 1)
        for cell in cells:
            text = str(cell.value)
            if is_by_row and by_row.get(cell.row):
                yield from ({"about": category, "value": text} for category in by_row[cell.row])
                whole = read_values(field_written_on("row", "retention"), [text], self._vocabulary)
                self.unseen_in_0_2.update(("retention", value.text) for value in whole)
            else:
                yield {"about": str(cell.about), "value": text} if all(own.about for own in cells) else text

    def _criteria(self, cells: list[RegisterCell]) -> dict[str, str]:
        try:
            return criteria_in([" ".join(str(cell.value).replace("\n", ";").split()) for cell in cells]) or {}
        except ValueError:
            for cell in cells:
                self._set_aside(
                    cell,
                    translatable("'{text}' names no criteria for an impact assessment.", text=cell.value),
                )
            return {}

    def _date_or_role(self, cell: RegisterCell) -> tuple[Value, ...]:
        text = str(cell.value)
        if cell.field == "role":
            if role := role_in(text):
                return (Value(role),)
            what = translatable("'{text}' is neither controller nor processor.", text=text)
        elif day := date_of(text, day_first=self._day_first or self._row.is_form):
            return (Day.of(day),)
        elif cell.field == "ended" and says_yes(text):
            return (Value(YES),)
        else:
            what = translatable("'{text}' is no date that can be read in only one way.", text=text)
        self._set_aside(cell, what)
        return ()

    def _transfers(self, cells: list[RegisterCell]) -> list[Written]:
        """The country, the recipient and the safeguard may share a cell, or have a column each."""
        groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for cell in cells:
            groups[cell.about or cell.row][TRANSFER_PARTS[str(cell.field)]].append(str(cell.value))
        transfers: list[Written] = []
        denials: list[Written] = []
        for parts in groups.values():
            places = parts.pop("country", [])
            others = {
                key: "; ".join(own)
                for key, texts in parts.items()
                if (own := [text for text in texts if not is_blank(text)])
            }
            said = [place for place in places if not is_blank(place)]
            if all(says_none(text, "transfers") for text in (*said, *others.values())):
                denials += places
                continue
            # A "yes" in one column adds nothing to the country in the next. A "no" does, and is kept.
            named = [place for place in said if not says_yes(place)] or said[:1] or places[:1]
            if any(says_none(place, "transfers") for place in named):
                is_contradicted = all(says_none(place, "transfers") for place in named)
                named = ["; ".join(said if is_contradicted else named)]
            elif not any(map(is_answer, said)) or says_yes(named[0]):
                named = (
                    [others.pop("recipient")] if "recipient" in others else named or [others.pop("safeguard")]
                )
            transfers += ({"country": place, **others} for place in named)
        return transfers or denials


def role_in(text: str) -> str | None:
    roles = {"processor": _PROCESSOR, "controller": _CONTROLLER}
    return next((role for role, pattern in roles.items() if pattern.fullmatch(plain(text))), None)


def _end_in(status: RegisterCell) -> Value | None:
    """The day on which it ended, or `yes` if the status gives none that can be read in only one way."""
    text = str(status.value)
    if status.field == "active" and (says_none(text) or plain(text) in ("0", "falsch", "faux")):
        return Value(YES)
    words, days = without_dates(plain(text))
    is_said = as_words("status", "ended").search(words)
    if not (
        is_said and len(days) < 2 and consists_of(words, any_of("status", "ended"), "am|on|le|seit|since|zum")
    ):
        return None
    return Day.of(days[0]) if days and "/" not in text else Value(YES)
