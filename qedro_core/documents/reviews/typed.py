"""Turns what a person typed into a workbook's cell into the new value of its field."""

import re
from typing import NamedTuple

from qedro_core.documents.criteria import yes_or_no
from qedro_core.documents.field_shapes import field_written_on
from qedro_core.documents.reviews.values import FieldState
from qedro_core.documents.reviews.workbook_key import RowKey
from qedro_core.documents.same_values import without
from qedro_core.documents.values import read_values, value_of, with_parts
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import (
    has_placeholder,
    is_answer,
    is_blank,
    is_no_whole_value,
    only_objects,
    opens_with_a_denial,
    points_elsewhere,
    says_it_is_right,
    says_none,
)
from qedro_core.documents.words.dates import date_of, without_dates
from qedro_core.documents.words.lists import any_of, clauses, consists_of, plain
from qedro_core.documents.words.periods import periods_in
from qedro_core.model.fields import REMARK, field_for
from qedro_core.model.values import NONE, YES, Day, Period, Value, Values
from qedro_core.wording import Message, translatable

STILL_GOING_ON = Value("no")
"""The answer to "Has it ended?" that is no date."""
_ONLY_AGREES = translatable("{place}: '{text}' agrees, but does not say what the answer is.")
_NO_WHOLE_VALUE = translatable(
    "{place}: '{text}' does not say what the whole value is. Write all of it, or 'none' if there is none."
)
NOT_UNDERSTOOD = translatable("{place}: '{text}' was not understood as an answer to that question.")


def begins_as_no_answer(text: str) -> bool:
    """A placeholder after other words is kept with them, as in a register."""
    start = "".join(clauses(text)[:1])
    return (is_blank(text) or has_placeholder(start) or points_elsewhere(text)) and not says_it_is_right(text)


class UnclearAnswerError(Exception):
    def __init__(self, what: Message) -> None:
        self.what = what


class Changed(NamedTuple):
    """The members of an `Answer` that follow from what was typed."""

    value: Values
    dropped: Values = ()
    denied: Values = ()
    parts: tuple[str, ...] = ()


class TypedAnswers:
    def __init__(self, vocabulary: Vocabulary, *, day_first: bool) -> None:
        self._vocabulary, self._day_first = vocabulary, day_first

    def changed(self, row: RowKey, text: str, shown: FieldState, so_far: Changed) -> Changed:
        """Several rows of a workbook may speak of one field. `so_far` is what the earlier ones made of it."""
        key = row.topic.field
        if key == "dpia_criteria":
            return _with_criterion(row.part, text, so_far)
        if row.mode == "running":
            return Changed((self._end(text),))
        if says_it_is_right(text) and key != REMARK:
            raise UnclearAnswerError(_ONLY_AGREES)
        if key != REMARK and (only_objects(text) or (row.mode == "replace" and is_no_whole_value(text))):
            raise UnclearAnswerError(_NO_WHOLE_VALUE)
        if row.mode == "part":
            return self._with_part(key, row.part, " ".join(text.split()), shown, so_far)
        typed = self._values(key, text)
        if row.mode == "add" and not field_for(key).holds_one_value:
            return so_far._replace(value=self._added(key, typed, shown, so_far))
        return self._corrected(key, typed, shown) if row.mode == "replace" else Changed(typed)

    def _end(self, text: str) -> Value:
        """From an answer to "Is it still running?" that is no "yes". A further word may say otherwise."""
        if day := date_of(text, day_first=self._day_first):
            return Day.of(day)
        words, days = without_dates(plain(text))
        rest = re.sub(r"\b(?:am|on|le|seit|since|depuis|zum)\b", " ", words)
        is_said = all(says_none(own) or consists_of(own, any_of("status", "ended")) for own in clauses(rest))
        # A month stands for its first day there, and with slashes the day may be the month.
        is_whole_day = len(days) == 1 and "/" not in text and len(re.findall(r"\d+", text)) > 1
        if not (is_said and (is_whole_day if days else rest == words)):
            raise UnclearAnswerError(NOT_UNDERSTOOD)
        return Day.of(days[0]) if days else Value(YES)

    def _values(self, key: str, text: str) -> Values:
        """Read as a register's cell is, so that the answer is the same once it has been copied there."""
        field = field_written_on("row", key)
        if key == "ended":
            if day := date_of(text, day_first=self._day_first):
                return (Day.of(day),)
            values: Values = (STILL_GOING_ON,) if opens_with_a_denial(text) else ()
        elif (term := self._vocabulary.value_called(key, text)) != text:
            return (value_of(key, term),)
        else:
            needs_a_name = key in ("owner", "description", "purpose", "legal_basis")
            values = (
                () if needs_a_name and not is_answer(text) else read_values(field, [text], self._vocabulary)
            )
        if not values:
            raise UnclearAnswerError(NOT_UNDERSTOOD)
        return tuple(self._in_the_vocabulary(key, value) for value in values)

    def _in_the_vocabulary(self, key: str, value: Value) -> Value:
        """A person who picks "Kontaktdaten" from a list means the value `contact`."""
        term = self._vocabulary.value_called(key, value.text)
        is_unknown = key in self._vocabulary.classification and self._vocabulary.lacks(key, term)
        if is_unknown and not self._vocabulary.named_in(key, value.text):
            raise UnclearAnswerError(NOT_UNDERSTOOD)
        return value if term == value.text or value.parts else value_of(key, term)

    def _added(self, key: str, typed: Values, shown: FieldState, so_far: Changed) -> Values:
        kept = tuple(value for value in so_far.value if not value.says_none)
        if [value.text for value in typed] != [NONE]:
            return (*kept, *without(key, typed, kept, self._vocabulary))
        # Beside what single activities list, "none" means that there are no others.
        listed = without(key, shown.of_activities, (*typed, *so_far.dropped), self._vocabulary)
        return kept or (listed if field_for(key).kind == "stated" else ()) or typed

    def _corrected(self, key: str, typed: Values, shown: FieldState) -> Changed:
        named = [term for value in typed for term in self._vocabulary.named_in(key, value.text)]
        named += (spelt for value in typed if isinstance(value, Period) for spelt in periods_in(value.text))
        kept = (*typed, *map(Value, named))
        dropped, denied = (
            without(key, values, kept, self._vocabulary) for values in (shown.of_activities, shown.reported)
        )
        return Changed(typed, dropped, denied)

    def _with_part(self, key: str, part: str, text: str, shown: FieldState, so_far: Changed) -> Changed:
        """`part` is a category for a retention, and otherwise the value that lacks a safeguard or a
        contact.
        """
        if key == "retention":
            others = (value for value in so_far.value if value.about not in ("", part))
            return so_far._replace(value=(*others, value_of(key, text, part)), parts=(*so_far.parts, part))

        def completed(value: Value) -> Value:
            if not value.parts:
                return value_of(key, f"{value.text}, {text}")
            return with_parts(key, value.parts | {"safeguard" if key == "transfers" else "contact": text})

        of_activities = tuple(value for value in shown.of_activities if value.text == part)
        own = tuple(completed(value) if value.text == part else value for value in so_far.value)
        added = without(key, map(completed, of_activities), own, self._vocabulary)
        kept = tuple(value for value in own if not value.says_none)
        return Changed((*kept, *added), (*so_far.dropped, *of_activities), so_far.denied)


def _with_criterion(criterion: str, text: str, so_far: Changed) -> Changed:
    try:
        answer = Value(yes_or_no(text), criterion)
    except ValueError:
        raise UnclearAnswerError(NOT_UNDERSTOOD) from None
    others = (value for value in so_far.value if value.about != criterion)
    return Changed((*others, answer), parts=(*so_far.parts, criterion))
