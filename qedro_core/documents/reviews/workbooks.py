"""Reads a returned workbook into answers and approvals. Whatever else was done to it is reported."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Literal

from msgspec.structs import replace

from qedro_core.documents.registers.sheets import Sheet, UnreadCell
from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.documents.reviews.first_format import FIRST_FORMAT
from qedro_core.documents.reviews.stored_values import restored_content
from qedro_core.documents.reviews.typed import (
    NOT_UNDERSTOOD,
    Changed,
    TypedAnswers,
    UnclearAnswerError,
    begins_as_no_answer,
)
from qedro_core.documents.reviews.values import (
    FORMAT,
    Answer,
    FieldState,
    GivenApproval,
    NewProcessing,
    Returned,
    Reviews,
    Topic,
    Unclear,
)
from qedro_core.documents.reviews.workbook_cells import Struck, Typed, TypedRow, typed_rows
from qedro_core.documents.reviews.workbook_key import CONFIRMATION, NEW, RowKey, read_key
from qedro_core.documents.syntax import errors_in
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
from qedro_core.model.fields import PERSONAL, REMARK
from qedro_core.model.paths import AnyPath
from qedro_core.model.values import NONE, YES, NoneStated, Value
from qedro_core.wording import Message, drawing_in, say, translatable
from qedro_core.wording.locales import load_language

DATASET_FIELDS = (PERSONAL.key, "data_category", "special_category", "subject_type")
_STRAY = translatable("{place}: '{text}' is not in a cell for answers, or its row was pulled apart.")
_COMMENT = translatable("{place} has a comment, which is no answer: '{text}'")
_STRUCK = translatable(
    "{place}: all or part of '{text}' is struck out. "
    "Write the whole of the right value, or 'none' if there is none."
)
_TAKEN_AWAY = translatable("{place}: '{text}' was cleared, written over or deleted, and has no correction.")
_ROWS_DELETED = translatable("{place}: the rows that showed what the record says about '{text}' are gone.")
_UNREAD = translatable("{place} cannot be read: {text}.")
_NO_ANSWER_YET = translatable("{place}: '{text}' is no answer yet.")
_CONTRADICTS = translatable("{place}: '{text}' contradicts another answer in the same workbook.")
_NO_DATE = translatable("{place}: '{text}' is no date that can be read in only one way.")
_TOO_EARLY = translatable("{place}: '{text}' is before {day}, when the workbook was written.")
_UNSIGNED = translatable("{place} holds answers, and does not say who gave them or when.")
_NOT_CONFIRMED = translatable("{place}: '{text}' was typed, and the entry was not confirmed with 'yes'.")
_CONFIRMATION_UNSIGNED = translatable("{place}: the confirmation needs a name and a date.")
_KINDS: dict[Message, Literal["remark", "objection"]] = {
    _STRAY: "remark",
    _COMMENT: "remark",
    _STRUCK: "objection",
    _TAKEN_AWAY: "objection",
    _ROWS_DELETED: "objection",
}


class ReturnedWorkbook:
    """`name` is what messages call the file."""

    def __init__(self, sheets: list[Sheet], path: AnyPath, name: str, vocabulary: Vocabulary) -> None:
        with errors_in(path):
            for sheet in sheets:
                sheet.check_limits()
            self._key, self._format = read_key(sheets)
        self._name, self._shown = name, self._key.states()
        self.owner, self.language = self._key.owner, self._key.language
        self._day_first = self._key.language != "en"
        self._typed = TypedAnswers(vocabulary, day_first=self._day_first)
        self._changes: dict[Topic, tuple[Changed, Typed]] = {}
        self._unclear: list[Unclear] = []
        self._new: list[NewProcessing] = []
        self._dealt_with: list[str] = []
        self._held: set[str] = set()
        self._was_held: set[str] = set()
        every_row = list(typed_rows(name, sheets, self._key))
        self._names = self._key.names or self._old_names(every_row)
        # In the order in which they were written, so that sorting changes no result.
        order = {code: place for place, code in enumerate(self._key.rows)}
        rows = sorted((row for row in every_row if row.was_typed_in), key=lambda row: order.get(row.code, -1))
        self._report_what_is_gone(every_row)
        for row in rows:
            self._read(row)
        self._by, self._on = self._signature(rows)
        self._answers = [self._answer(topic, *change) for topic, change in self._changes.items()]
        if self._answers and not (self._by and self._on):
            self._note(None, Typed("", name), _UNSIGNED)
        approvals = [approval for row in rows for approval in self._confirmation(row)]
        self.is_untouched = not (rows or self._unclear)
        self.reviews = Reviews(
            path.parent,
            answers=tuple(self._answers),
            approvals=tuple(approvals),
            unclear=tuple(replace(own, by=self._by, on=self._on) for own in self._unclear),
            new=tuple(replace(own, by=self._by, on=self._on) for own in self._new),
            returned=() if self.is_untouched else (Returned(self._key.owner, self._key.shown_on),),
        )

    def _old_names(self, rows: list[TypedRow]) -> dict[str, EntryName]:
        """The formats 1 and 2 know an entry by its id. Its title and its owner stand in the rows."""
        titles = {
            row.key.topic.subject: title.text
            for row in rows
            if row.key and row.key.topic.kind == "entry" and (title := row.texts.get(row.key.printed[0]))
        }
        owners = {
            topic.subject: ", ".join(map(str, shown.documents))
            for topic, shown in self._shown.items()
            if topic.field == "owner"
        }
        return {
            entry: EntryName(old_id=entry, title=titles.get(entry, ""), owner=owners.get(entry, ""))
            for entry in self._key.contents
        }

    def _entries_of(self, row: RowKey | None) -> list[str]:
        kind, subject, _ = row.topic if row else ("", "", "")
        of_dataset = [entry for entry, names in self._key.unclassified.items() if subject in names]
        return [subject] if kind == "entry" and subject else of_dataset if kind == "dataset" else []

    def _note(self, row: RowKey | None, cell: Typed, what: Message) -> None:
        entry = next(iter(self._entries_of(row)), None)
        is_a_field = row and row.topic.kind == "entry" and row.topic.field not in (CONFIRMATION, NEW, REMARK)
        self._unclear.append(
            Unclear(
                kind=_KINDS.get(what, "unclear"),
                entry=entry,
                name=self._names.get(entry or ""),
                field=row.topic.field if row and is_a_field else "",
                shown=self._shown.get(row.topic, FieldState()) if row else FieldState(),
                place=cell.place,
                what=what.filled(text=cell.text),
                shown_on=self._key.shown_on,
                format=self._format,
            )
        )

    def _report(self, row: RowKey | None, cell: Typed, what: Message) -> None:
        """A confirmation covers all that stands beside it, so this holds it back."""
        self._note(row, cell, what)
        self._held.update(self._entries_of(row))
        self._was_held.update(self._entries_of(row))

    def _report_what_is_gone(self, rows: list[TypedRow]) -> None:
        """An owner who clears a value or deletes its row does not agree with it."""
        by_code = {row.code: row for row in rows}
        showing: dict[str, list[tuple[RowKey, TypedRow | None]]] = defaultdict(list)
        for code, key in self._key.rows.items():
            if key.shows_a_value:
                showing[key.topic.subject].append((key, by_code.get(code)))
        for entry, own in showing.items():
            if not any(row for _, row in own):
                name = Typed(str(self._names[entry]), self._name)
                self._note(RowKey(Topic("entry", entry, CONFIRMATION)), name, _ROWS_DELETED)
                self._held.add(entry)
                continue
            for key, row in own:
                shown = self._shown.get(key.topic, FieldState())
                values = dict.fromkeys(map(str, (*shown.stated, *shown.of_activities, *shown.reported)))
                if values and not (row and (key.printed[2] in row.texts or _says_what_is_wrong(row))):
                    place = next(iter(row.texts.values())).place if row else self._name
                    self._note(key, Typed("; ".join(values), place), _TAKEN_AWAY)
                    self._held.add(entry)

    def _read(self, row: TypedRow) -> None:
        self._was_held.update(self._key.contents if row.comments or (row.stray and not row.key) else ())
        if row.is_added:
            title, *rest = row.stray
            self._add_new(title, {"description": "; ".join(cell.text for cell in rest)})
        for cell, what in (
            *((cell, _STRAY) for cell in row.stray if not row.is_added),
            *((cell, _COMMENT) for cell in row.comments),
        ):
            self._report_beside(row, cell, what)
        if row.struck:
            self._read_struck(row, row.struck)
        if row.key and row.key.topic.field == NEW:
            if cells := list(row.inputs.values()):
                self._add_new(cells[0], {role: cell.text for role, cell in row.inputs.items()})
            return
        for role, cell in list(row.inputs.items()):
            if isinstance(cell.value, UnreadCell):
                self._report_beside(row, row.inputs.pop(role), _UNREAD)
            elif role == REMARK and (says_none(cell.text) or says_it_is_right(cell.text)):
                del row.inputs[role]
            elif role != REMARK and self._is_no_answer_yet(cell.text):
                # The earlier formats let an open question stay open beside a confirmation.
                holds = role == "correction" or self._format == FORMAT
                (self._report if holds else self._note)(row.key, row.inputs.pop(role), _NO_ANSWER_YET)
        if row.key:
            self._read_inputs(row.key, row.inputs)

    def _read_inputs(self, row: RowKey, inputs: dict[str, Typed]) -> None:
        if row.topic.kind == "dataset":
            self._read_dataset(row, inputs)
        elif row.topic.field == CONFIRMATION:
            if remark := inputs.pop(REMARK, None):
                self._change(RowKey(row.topic._replace(field=REMARK), "add"), remark)
                self._held.add(row.topic.subject)
            if (running := inputs.pop("running", None)) and not says_it_is_right(running.text):
                self._change(RowKey(row.topic._replace(field="ended"), "running"), running)
        elif (answer := inputs.get("answer")) or (
            (answer := inputs.get("correction")) and not says_it_is_right(answer.text)
        ):
            self._change(row, answer)

    def _report_beside(self, row: TypedRow, cell: Typed, what: Message) -> None:
        """What stands in no row is about the entry that it stands beside. If there is none, it may be any."""
        if row.key:
            self._report(row.key, cell, what)
            return
        named = {
            key.topic.subject
            for key in self._key.rows.values()
            if key.topic.kind == "entry" and key.topic.subject and key.printed[0] in row.texts
        }
        self._note(RowKey(Topic("entry", min(named), CONFIRMATION)) if len(named) == 1 else None, cell, what)
        self._held.update(named or self._key.contents)
        self._was_held.update(self._key.contents)

    def _add_new(self, first: Typed, texts: dict[str, str]) -> None:
        given = {"title": first.text, **texts}
        # "None" is how people answer whether there is anything new.
        if not all(says_none(text) or is_blank(text) for text in given.values()):
            given |= {"owner": self._key.owner, "controller": self._key.controller}
            given["owner"] = given["owner"] or _only(name.owner for name in self._names.values())
            kept = {key: text for key, text in given.items() if text}
            self._new.append(NewProcessing(texts=kept, place=first.place, shown_on=self._key.shown_on))

    def _is_no_answer_yet(self, text: str) -> bool:
        if self._format != FIRST_FORMAT:
            return begins_as_no_answer(text)
        return (is_blank(text) or has_placeholder(text) or points_elsewhere(text)) and not says_it_is_right(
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
            self._report_beside(row, struck.whole, _STRUCK)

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
                self._changes[topic(field)] = Changed(value, denied=denied), personal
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
            self._note(row, cell, _NO_DATE)
        elif day < self._key.shown_on and self._format == FORMAT:
            self._note(row, cell, _TOO_EARLY.filled(day=self._key.shown_on))
            return None
        return day

    def _answer(self, topic: Topic, changed: Changed, cell: Typed) -> Answer:
        shown = self._shown.get(topic, FieldState())
        return Answer(
            topic=topic,
            name=self._names.get(topic.subject) if topic.kind == "entry" else None,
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
            self._note(row.key, cell or next(iter(row.inputs.values())), _NOT_CONFIRMED)
            if cell and (opens_with_a_denial(cell.text) or only_objects(cell.text)):
                day = on or self._key.shown_on
                self._unclear[-1] = replace(self._unclear[-1], kind="objection", refused_on=day)
        elif not (by and on):
            self._note(row.key, cell, _CONFIRMATION_UNSIGNED)
        else:
            subjects = {
                ("entry", entry),
                *(("dataset", name) for name in self._key.unclassified.get(entry, ())),
            }
            yield GivenApproval(
                name=self._names[entry],
                by=by,
                on=on,
                content=restored_content(self._key.contents[entry]),
                shown_on=self._key.shown_on,
                place=cell.place,
                format=self._format,
                source="workbook",
                answers=tuple(answer for answer in self._answers if answer.topic[:2] in subjects),
                is_held=entry in self._held,
                was_held=entry in self._was_held,
            )


def _says_what_is_wrong(row: TypedRow) -> bool:
    correction = row.inputs.get("correction")
    return bool(row.struck or row.stray or (correction and not says_it_is_right(correction.text)))


def _only(texts: Iterable[str]) -> str:
    distinct = set(texts)
    return distinct.pop() if len(distinct) == 1 else ""


def _name_in(cell: Typed | None) -> str | None:
    named = cell and is_answer(cell.text) and not says_it_is_right(cell.text)
    return " ".join(cell.text.split()) if cell and named else None
