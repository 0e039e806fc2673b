"""Reads a returned workbook into answers and approvals. Whatever else was typed into it is reported."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from qedro_core.documents.registers.sheets import Unread
from qedro_core.documents.registers.spreadsheets import read_sheets
from qedro_core.documents.reviews.first_format import FIRST_FORMAT
from qedro_core.documents.reviews.stored_values import restored_content
from qedro_core.documents.reviews.typed import NOT_UNDERSTOOD, Changed, TypedAnswers, UnclearAnswerError
from qedro_core.documents.reviews.values import Answer, FieldState, GivenApproval, Topic, Unclear
from qedro_core.documents.reviews.workbook_cells import Struck, Typed, TypedRow, comments, typed_rows
from qedro_core.documents.reviews.workbook_key import RowKey, read_key
from qedro_core.documents.syntax import DocumentError
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import (
    has_placeholder,
    is_answer,
    is_blank,
    only_objects,
    opens_with_a_denial,
    points_elsewhere,
    says_it_is_right,
    says_none,
)
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import clauses
from qedro_core.model.fields import PERSONAL, REMARK
from qedro_core.model.values import NONE, YES, NoneStated, Value
from qedro_core.wording import Message, drawing_in, say, translatable
from qedro_core.wording.locales import load_language

DATASET_FIELDS = (PERSONAL.key, "data_category", "special_category", "subject_type")
CONFIRMATION = "confirmation"
"""Stands for the field in a row that confirms an entry."""
_STRAY = translatable("{place}: '{text}' is not in a cell for answers, or its row was pulled apart.")
_COMMENT = translatable("{place} has a comment, which is no answer: '{text}'")
_STRUCK = translatable(
    "{place}: all or part of '{text}' is struck out. "
    "Write the whole of the right value, or 'none' if there is none."
)
_UNREAD = translatable("{place} cannot be read: {text}.")
_NO_ANSWER_YET = translatable("{place}: '{text}' is no answer yet.")
_CONTRADICTS = translatable("{place}: '{text}' contradicts another answer in the same workbook.")
_NO_DATE = translatable("{place}: '{text}' is no date that can be read in only one way.")
_UNSIGNED = translatable("{place} holds answers, and does not say who gave them or when.")
_NOT_CONFIRMED = translatable("{place}: '{text}' was typed, and the entry was not confirmed with 'yes'.")
_CONFIRMATION_UNSIGNED = translatable("{place}: the confirmation needs a name and a date.")
_CONFIRMATION_HELD = translatable(
    "{place}: the confirmation does not count until the rest of what was typed about this entry is clear."
)


class ReturnedWorkbook:
    """`name` is what messages call the file."""

    def __init__(self, path: Path, name: str, vocabulary: Vocabulary) -> None:
        self.unclear: list[Unclear] = []
        sheets = read_sheets(path)
        try:
            for sheet in sheets:
                sheet.check_limits()
            self._key, self._format = read_key(sheets)
        except DocumentError as error:
            raise error.located(path) from None
        self._name, self._shown = name, self._key.states()
        self._day_first = self._key.language != "en"
        self._typed = TypedAnswers(vocabulary, day_first=self._day_first)
        self._changes: dict[Topic, tuple[Changed, Typed]] = {}
        self._dealt_with: list[str] = []
        self._held: set[str] = set()
        rows = list(typed_rows(name, sheets, self._key))
        for comment in comments(name, sheets):
            self._report(None, comment, _COMMENT)
        self.is_untouched = not (rows or self.unclear)
        # In the order in which they were written, so that sorting changes no result.
        order = {code: place for place, code in enumerate(self._key.rows)}
        for row in sorted(rows, key=lambda row: order.get(row.code, -1)):
            self._read(row)
        self._by, self._on = self._signature(rows)
        self.answers = [self._answer(topic, *change) for topic, change in self._changes.items()]
        if self.answers and not (self._by and self._on):
            self.unclear.append(Unclear(entry=None, place=name, what=_UNSIGNED, shown_on=self._key.shown_on))
        self.approvals = [approval for row in rows for approval in self._confirmation(row)]

    def _report(self, row: RowKey | None, cell: Typed, what: Message, *, holds: bool = True) -> None:
        """A confirmation covers the answers beside it, so an unclear one holds the confirmation back."""
        kind, subject, _ = row.topic if row else ("", "", "")
        of_dataset = [entry for entry, names in self._key.unclassified.items() if subject in names]
        entries = [subject] if kind == "entry" else of_dataset if kind == "dataset" else []
        if holds:
            # What stands in no row, such as a comment, may be about any entry.
            self._held.update(entries if row else self._key.contents)
        entry, said = entries[0] if entries else None, what.filled(text=cell.text)
        self.unclear.append(Unclear(entry=entry, place=cell.place, what=said, shown_on=self._key.shown_on))

    def _read(self, row: TypedRow) -> None:
        for cell in row.stray:
            self._report(row.key, cell, _STRAY)
        if row.struck:
            self._read_struck(row, row.struck)
        for role, cell in list(row.inputs.items()):
            if isinstance(cell.value, Unread):
                self._report(row.key, row.inputs.pop(role), _UNREAD)
            elif self._is_no_answer_yet(cell.text):
                # An open question may stay open. A doubt about what the record says is no confirmation.
                self._report(row.key, row.inputs.pop(role), _NO_ANSWER_YET, holds=role == "correction")
        if row.key and row.key.topic.kind == "dataset":
            self._read_dataset(row.key, row.inputs)
        elif (row.key and (answer := row.inputs.get("answer"))) or (
            row.key and (answer := row.inputs.get("correction")) and not says_it_is_right(answer.text)
        ):
            self._change(row.key, answer)

    def _is_no_answer_yet(self, text: str) -> bool:
        """A placeholder after other words is kept with them, as in a register. 0.2.0 did not keep it."""
        start = text if self._format == FIRST_FORMAT else "".join(clauses(text)[:1])
        return (is_blank(text) or has_placeholder(start) or points_elsewhere(text)) and not says_it_is_right(
            text
        )

    def _read_struck(self, row: TypedRow, struck: Struck) -> None:
        """What is left of a value is its correction, unless one was typed beside it."""
        typed = row.inputs.get("correction")
        if typed and not says_it_is_right(typed.text):
            return
        with drawing_in(load_language(self._key.language)):
            from_a_system = say("{value} (from a system)", value="")
        left = "\n".join(line.removesuffix(from_a_system) for line in struck.left.splitlines())
        # A line such as "contact: 3 years" has parts, and cannot be read back once it has lost one.
        has_parts = ":" in struck.whole.text and (
            not {*struck.left.splitlines()} <= {"", *struck.whole.text.splitlines()}
            or bool(row.key and row.key.topic.field == "retention")
        )
        if row.key and struck.is_the_value and left.strip() and not has_parts:
            row.inputs["correction"] = Typed(left, struck.whole.place)
        else:
            self._report(row.key, struck.whole, _STRUCK)

    def _change(self, row: RowKey, cell: Typed) -> None:
        shown = self._shown.get(row.topic, FieldState())
        known = self._changes.get(row.topic)
        try:
            changed = self._typed.changed(row, cell.text, shown, known[0] if known else Changed(shown.stated))
        except UnclearAnswerError as error:
            self._report(row, cell, error.what)
            return
        # Where a later row replaces the value, an earlier answer must not vanish in it.
        if known and any(item not in changed.value for item in known[0].value if item not in shown.stated):
            self._report(row, cell, _CONTRADICTS)
        else:
            self._changes[row.topic] = changed, cell
            self._dealt_with += [row.part] if row.topic.field == REMARK and row.part else []

    def _read_dataset(self, row: RowKey, cells: dict[str, Typed]) -> None:
        def topic(field: str) -> Topic:
            return row.topic._replace(field=field)

        personal = cells.pop(PERSONAL.key, None)
        values: dict[str, tuple[Value, ...]] = {}
        if personal and says_none(personal.text):
            if not all(says_none(cell.text, key) for key, cell in cells.items()):
                for cell in (personal, *cells.values()):
                    self._report(row, cell, _CONTRADICTS)
                return
            cells, values = {}, dict.fromkeys(DATASET_FIELDS, ()) | {"subject_type": (NoneStated(NONE),)}
        elif personal and not says_it_is_right(personal.text):
            self._report(row, personal, NOT_UNDERSTOOD)
        elif personal:
            values = {PERSONAL.key: (Value(YES),)}
            if self._shown.get(topic("subject_type"), FieldState()).stated == (NoneStated(NONE),):
                values["subject_type"] = ()
        for field, value in values.items():
            shown = self._shown.get(topic(field), FieldState())
            if personal and (value or shown.stated or shown.reported):
                denied = tuple(item for item in shown.reported if item not in value)
                changed = Changed(value, denied=denied, denies_personal_data=value == (NoneStated(NONE),))
                self._changes[topic(field)] = changed, personal
        for field, cell in cells.items():
            self._change(replace(row, topic=topic(field)), cell)

    def _signature(self, rows: list[TypedRow]) -> tuple[str | None, date | None]:
        """The name and date on the first sheet, or else those that every confirmation has."""

        def typed(*roles: str) -> Typed | None:
            for role in roles:
                found = {row.inputs[role].text: row.inputs[role] for row in rows if role in row.inputs}
                if len(found) == 1:
                    return found.popitem()[1]
            return None

        name, day = typed("your-name", "name"), typed("your-date", "date")
        return _name_in(name), self._day(None, day) if day else None

    def _day(self, row: RowKey | None, cell: Typed) -> date | None:
        if not (day := date_of(cell.text, day_first=self._day_first)):
            self._report(row, cell, _NO_DATE, holds=False)
        return day

    def _answer(self, topic: Topic, changed: Changed, cell: Typed) -> Answer:
        shown = self._shown.get(topic, FieldState())
        return Answer(
            topic=topic,
            shown=replace(shown, seen=(*shown.seen, *self._dealt_with)) if topic.field == REMARK else shown,
            **changed._asdict(),
            by=self._by,
            on=self._on,
            place=cell.place,
            shown_on=self._key.shown_on,
            format=self._format,
        )

    def _confirmation(self, row: TypedRow) -> Iterator[GivenApproval]:
        if not (row.key and row.key.topic.field == CONFIRMATION and row.inputs):
            return
        entry, cell = row.key.topic.subject, row.inputs.get("confirm")
        by = _name_in(row.inputs["name"]) if "name" in row.inputs else self._by
        on = self._day(row.key, row.inputs["date"]) if "date" in row.inputs else self._on
        if not (cell and says_it_is_right(cell.text)):
            self._report(row.key, cell or next(iter(row.inputs.values())), _NOT_CONFIRMED)
            if cell and (opens_with_a_denial(cell.text) or only_objects(cell.text)):
                self.unclear[-1] = replace(self.unclear[-1], refused_on=on or self._key.shown_on)
        elif not (by and on):
            self._report(row.key, cell, _CONFIRMATION_UNSIGNED)
        elif entry in self._held:
            self._report(row.key, cell, _CONFIRMATION_HELD)
        else:
            subjects = {
                ("entry", entry),
                *(("dataset", name) for name in self._key.unclassified.get(entry, ())),
            }
            own = tuple(answer for answer in self.answers if answer.topic[:2] in subjects)
            content = restored_content(self._key.contents[entry])
            yield GivenApproval(entry, by, on, content, self._key.shown_on, cell.place, self._format, own)


def _name_in(cell: Typed | None) -> str | None:
    named = cell and is_answer(cell.text) and not says_it_is_right(cell.text)
    return " ".join(cell.text.split()) if cell and named else None
