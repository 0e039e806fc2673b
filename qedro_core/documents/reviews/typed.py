"""Turns what a person typed into a workbook's cell into the new value of its field."""

from typing import NamedTuple

from qedro_core.documents.criteria import yes_or_no
from qedro_core.documents.entries import ANSWER, activity_shapes
from qedro_core.documents.registers.layout import Cell, WrittenRow
from qedro_core.documents.registers.row_values import RowValues
from qedro_core.documents.reviews.items import (
    Item,
    Items,
    holds_one_text,
    items_of,
    text_of,
    value_of,
    without,
)
from qedro_core.documents.reviews.values import REMARK, Shown
from qedro_core.documents.reviews.workbook_key import RowKey
from qedro_core.documents.syntax import DocumentError
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import (
    is_answer,
    is_no_whole_value,
    only_objects,
    says_it_is_right,
    says_none,
)
from qedro_core.documents.words.periods import period, periods_in
from qedro_core.model.fields import BY_KEY
from qedro_core.model.values import NONE
from qedro_core.wording import Message, translatable

STILL_GOING_ON = "no"
"""The answer to "Has it ended?" that is no date."""
_ONLY_AGREES = translatable("{place}: '{text}' agrees, but does not say what the answer is.")
_NO_WHOLE_VALUE = translatable(
    "{place}: '{text}' does not say what the whole value is. Write all of it, or 'none' if there is none."
)
NOT_UNDERSTOOD = translatable("{place}: '{text}' was not understood as an answer to that question.")


class UnclearAnswerError(Exception):
    def __init__(self, what: Message) -> None:
        self.what = what


class Changed(NamedTuple):
    """The members of an `Answer` that follow from what was typed."""

    value: Items
    dropped: Items = ()
    denied: Items = ()
    parts: tuple[str, ...] = ()
    denies_personal_data: bool = False


class TypedAnswers:
    def __init__(self, vocabulary: Vocabulary, *, day_first: bool) -> None:
        self._vocabulary, self._day_first = vocabulary, day_first
        self._shapes = activity_shapes(vocabulary.classification)
        self._shapes |= dict.fromkeys((REMARK, "name", "contact"), ANSWER)

    def changed(self, row: RowKey, text: str, shown: Shown, so_far: Changed) -> Changed:
        """Several rows of a workbook may speak of one field. `so_far` is what the earlier ones made of it."""
        key = row.topic.field
        if key == "dpia_criteria":
            return self._with_criterion(row.part, text, so_far)
        if says_it_is_right(text) and key != REMARK:
            raise UnclearAnswerError(_ONLY_AGREES)
        if key != REMARK and (only_objects(text) or (row.mode == "replace" and is_no_whole_value(text))):
            raise UnclearAnswerError(_NO_WHOLE_VALUE)
        try:
            if row.mode == "part":
                changed = self._with_part(key, row.part, " ".join(text.split()), shown, so_far)
            elif row.mode == "add" and not holds_one_text(key):
                changed = so_far._replace(value=self._added(key, self._items(key, text), shown, so_far))
            else:
                changed = self._replaced(key, self._items(key, text), shown, corrects=row.mode == "replace")
            value_of(key, changed.value)
        except DocumentError:
            raise UnclearAnswerError(NOT_UNDERSTOOD) from None
        return changed

    def _items(self, key: str, text: str) -> Items:
        """Read as a register's cell is, so that the answer is the same once it has been copied there."""
        if key == "ended" and says_none(text):
            return (STILL_GOING_ON,)
        if (value := self._vocabulary.value_called(key, text)) != text:
            return (value,)
        cell = Cell(key, "", text, "A1")
        read = RowValues(WrittenRow("", 1, [cell]), self._shapes, day_first=self._day_first)
        items = items_of(key, read.values.get(key))
        needs_a_name = key in ("name", "contact", "owner", "description")
        if read.unread or not items or (needs_a_name and not is_answer(text)):
            raise UnclearAnswerError(NOT_UNDERSTOOD)
        return tuple(value for item in items for value in self._in_the_vocabulary(key, item))

    def _in_the_vocabulary(self, key: str, item: Item) -> Items:
        """A person who picks "Kontaktdaten" from a list means the value `contact`."""
        if not isinstance(item, str) or item == NONE:
            return (item,)
        value = self._vocabulary.value_called(key, item)
        if key in self._vocabulary.classification and self._vocabulary.lacks(key, value):
            if named := self._vocabulary.named_in(key, item):
                return named
            raise UnclearAnswerError(NOT_UNDERSTOOD)
        return (value,)

    def _added(self, key: str, typed: Items, shown: Shown, so_far: Changed) -> Items:
        kept = tuple(item for item in so_far.value if item != NONE)
        if typed != (NONE,):
            return (*kept, *without(key, typed, kept, self._vocabulary))
        # Beside what single activities list, "none" means that there are no others.
        listed = without(key, shown.of_activities, (NONE, *so_far.dropped), self._vocabulary)
        return kept or (listed if key in BY_KEY and BY_KEY[key].kind == "statement" else ()) or typed

    def _replaced(self, key: str, typed: Items, shown: Shown, *, corrects: bool) -> Changed:
        if not corrects:
            return Changed(typed)
        texts = [text_of(key, item) for item in typed]
        named = [value for text in texts for value in self._vocabulary.named_in(key, text)]
        named += (
            spelt for text in texts for spelt in periods_in(text) if period(spelt) and key == "retention"
        )
        dropped, denied = (
            without(key, items, (*typed, *named), self._vocabulary)
            for items in (shown.of_activities, shown.reported)
        )
        return Changed(typed, dropped, denied)

    def _with_criterion(self, criterion: str, text: str, so_far: Changed) -> Changed:
        try:
            answer = {"about": criterion, "value": yes_or_no(text)}
        except ValueError:
            raise UnclearAnswerError(NOT_UNDERSTOOD) from None
        others = (item for item in so_far.value if isinstance(item, dict) and item["about"] != criterion)
        return Changed((*others, answer), parts=(*so_far.parts, criterion))

    def _with_part(self, key: str, part: str, text: str, shown: Shown, so_far: Changed) -> Changed:
        """`part` is a category for a retention, and otherwise the value that lacks a safeguard or a
        contact.
        """
        if key == "retention":
            others = (item for item in so_far.value if isinstance(item, dict) and item["about"] != part)
            return so_far._replace(
                value=(*others, {"about": part, "value": text}), parts=(*so_far.parts, part)
            )

        def completed(item: Item) -> Item:
            if isinstance(item, str):
                return f"{item}, {text}"
            return item | {"safeguard" if key == "transfers" else "contact": text}

        of_activities = tuple(item for item in shown.of_activities if text_of(key, item) == part)
        own = tuple(completed(item) if text_of(key, item) == part else item for item in so_far.value)
        added = without(key, map(completed, of_activities), own, self._vocabulary)
        kept = tuple(item for item in own if item != NONE)
        return Changed((*kept, *added), (*so_far.dropped, *of_activities), so_far.denied)
