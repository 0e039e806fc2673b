"""The rules for when two values of a field are the same, from the strictest to the most lenient."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import partial

from qedro_core.documents.reviews.first_format import pieces_in_0_2
from qedro_core.documents.same_values import identity
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import opens_with_a_denial, says_none
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.lists import as_words, plain
from qedro_core.documents.words.periods import period
from qedro_core.documents.words.same_text import comparable_words, items_in, unmatched
from qedro_core.model.content import ContentValue
from qedro_core.model.values import NONE, Value

ContentValues = Sequence[ContentValue]
Unmatched = tuple[list[ContentValue], list[ContentValue]]
Sameness = Callable[[ContentValues, ContentValues], Unmatched]
"""Takes the earlier and the later values of one field, and gives those of each that the other lacks."""


def spelling(value: ContentValue) -> str:
    """The text, with one spelling for each period."""
    if value.field not in ("retention", "periods"):
        return value.text
    category, _, kept = value.text.partition(": ")
    return f"{category}: {period(kept)}" if period(kept) else period(value.text) or value.text


def same_by(key: Callable[[ContentValue], Hashable]) -> Sameness:
    def sameness(old: ContentValues, new: ContentValues) -> Unmatched:
        before, after = ({key(value): value for value in values} for values in (old, new))
        gone = [value for name, value in before.items() if name not in after]
        return gone, [value for name, value in after.items() if name not in before]

    return sameness


same_value = same_by(spelling)

same_value_and_origin = same_by(lambda value: (spelling(value), value.origin))


def same_term(vocabulary: Vocabulary) -> Sameness:
    """Case, spaces and the language of a label do not matter."""
    return same_by(lambda value: identity(value.field, Value(value.text), vocabulary))


def same_as_approved_in_0_2(vocabulary: Vocabulary, unseen: Collection[tuple[str, str]]) -> Sameness:
    """As `same_term`, but a person's words may have been read otherwise. `unseen` is that of the row."""

    def sameness(old: ContentValues, new: ContentValues) -> Unmatched:
        key = (old or new)[0].field

        def pieces(*texts: str) -> set[str]:
            return pieces_in_0_2(key, texts, vocabulary)

        before, after = (pieces(*(value.text for value in own)) for own in (old, new))
        passed_over = pieces(*(text for field, text in unseen if field == key))
        if key == "legal_basis":  # The bases that a text names stand beside it, and only follow from it.
            terms = {*vocabulary.term(key).values}
            passed_over |= terms if before - terms and before - terms == after - terms else set()

        def lacking(values: ContentValues, others: set[str], own: set[str]) -> list[ContentValue]:
            return [
                value
                for value in values
                if value.is_evidence or (pieces(value.text) & own) - others - passed_over
            ]

        gone, added = same_term(vocabulary)(old, new)
        return lacking(gone, after, before), lacking(added, before, after)

    return sameness


def same_in_another_release(vocabulary: Vocabulary) -> Sameness:
    """What a system reported must be the same value. What a person wrote must be the same words.

    Another release may cut those into other values, and may understand more or fewer of them.
    """

    def sameness(old: ContentValues, new: ContentValues) -> Unmatched:
        gone: list[ContentValue] = []
        added: list[ContentValue] = []
        for origin in dict.fromkeys(value.origin for value in (*old, *new)):
            first, second = ([value for value in own if value.origin == origin] for own in (old, new))
            is_reported = origin and origin.is_from_a_system
            left, right = same_value(first, second) if is_reported else _same_words(first, second, vocabulary)
            gone += left
            added += right
        return gone, added

    return sameness


def by_single_category(
    sides: Iterable[Iterable[ContentValue]], vocabulary: Vocabulary
) -> list[list[ContentValue]]:
    """Each side with one retention for each category, in the spelling of the first side that has it.

    The categories of a retention are a person's text too, which another release may cut elsewhere.
    """
    spellings: dict[object, str] = {}

    def single(value: ContentValue) -> Iterable[ContentValue]:
        if value.field != "retention" or not value.about:
            yield value
            return
        # One release may take "werden nicht erhoben" for a category, and another for none.
        for item in () if says_none(value.about, "special_category") else items_in(value.about):
            words = comparable_words(_as_understood("data_category", vocabulary, item))
            yield value._replace(about=spellings.setdefault(words, item))

    return [[own for value in side for own in single(value)] for side in sides]


def _same_words(old: ContentValues, new: ContentValues, vocabulary: Vocabulary) -> Unmatched:
    key = (old or new)[0].field
    both_deny = old and new and all(value.says_none or says_none(value.text, key) for value in (*old, *new))
    if both_deny and NONE in (old[0].text, new[0].text):
        return [], []  # One of the releases did not keep the words in which that was said.
    # Releases differ in which denials they take for "none". A text that is no denial never was one.
    old = [
        value._replace(text=NONE) if value.says_none and not _may_be_a_denial(value) else value
        for value in old
    ]

    def lacking(read: Callable[[str], str]) -> Unmatched:
        before, after = ({value: read(value.text) for value in own} for own in (old, new))
        left, right = unmatched(list(before.values()), list(after.values()))
        return [own for own in before if before[own] in left], [own for own in after if after[own] in right]

    understood = partial(_as_understood, key, vocabulary)
    return min(lacking(str), lacking(understood), key=lambda outcome: sum(map(len, outcome)))


def _may_be_a_denial(value: ContentValue) -> bool:
    return opens_with_a_denial(value.text) or bool(as_words("answers", "none").match(plain(value.text)))


def _as_understood(field: str, vocabulary: Vocabulary, text: str) -> str:
    """With one spelling for each period, date and term, as a release may rewrite these."""

    def spelt(item: str) -> str:
        # "No" is also Norway, and a longer denial may have an exception.
        if field != "residency" and item.isalpha() and says_none(item):
            return NONE
        day = None if item.isdigit() else date_of(item)
        return period(item) or (day and day.isoformat()) or vocabulary.value_called(field, item)

    return whole if (whole := spelt(text)) != text else "; ".join(map(spelt, items_in(text)))
