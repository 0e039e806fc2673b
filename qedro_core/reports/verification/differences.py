"""Says where the facts of a sealed record differ from those that its events and documents give."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial

from qedro_core.documents.glossary import Glossary
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import begins_with_a_denial, says_none
from qedro_core.documents.words.dates import date_of
from qedro_core.documents.words.periods import period
from qedro_core.documents.words.same_text import items_in, unmatched, words_of
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE
from qedro_core.record.scope import Span
from qedro_core.reports.record_facts import Holder, HolderKey, Json, RecordFacts, Value, facts_of
from qedro_core.reports.spellings import Spellings
from qedro_core.reports.verification.sentences import holder_in_words, values_differ
from qedro_core.wording import Message, translatable

_IN_EVERY_SEAL = {
    *("legitimate_interest", "art9_condition", "art10_basis", "recipients", "transfers"),
    *("security_measures", "joint_controllers", "on_behalf_of", "dpia"),
}
"""The statements that the first release with seals had. A record that lacks one has lost it."""

_Unequal = tuple[tuple[Value, ...], tuple[Value, ...]]
"""The values that only the sealed record has, and those that only its events and documents give."""


def differences(sealed: Json, rebuilt: Json, glossary: Glossary) -> list[Message]:
    """Both are the JSON of a record, in the same view. Empty if the sealed one follows."""
    # A later release may know that two names are one dataset, or prefer another of them.
    spellings = Spellings(rebuilt)
    new, old = (facts_of(spellings.respelt(record), glossary.further_shown) for record in (rebuilt, sealed))
    found = list(_of_the_whole(old, new))
    for key in old.holders | new.holders:
        found += _of_a_holder(key, old.holders.get(key), new.holders.get(key), glossary.vocabulary)
    return found


def _of_the_whole(old: RecordFacts, new: RecordFacts) -> Iterator[Message]:
    if old.has_mark and not new.has_mark:
        yield translatable("The sealed record has the mark, but its events and documents do not earn it.")
    elif new.has_mark and not old.has_mark:
        yield translatable("The sealed record lacks the mark, although its events and documents earn it.")
    sealed, rebuilt = (
        Span(*(datetime.fromisoformat(end) if end else None for end in facts.window)) for facts in (old, new)
    )
    if sealed != rebuilt:
        what = translatable("The sealed record covers {sealed}, but its events and options give {rebuilt}.")
        yield what.filled(sealed=sealed, rebuilt=rebuilt)


def _of_a_holder(
    key: HolderKey, old: Holder | None, new: Holder | None, vocabulary: Vocabulary
) -> Iterator[Message]:
    if old and not new:
        what = translatable("{subject} is in the sealed record, but its events and documents do not give it.")
        yield what.filled(subject=holder_in_words(key, old))
    elif new and not old:
        what = translatable("{subject} is missing from the sealed record. Its events and documents give it.")
        yield what.filled(subject=holder_in_words(key, new))
    elif old and new:
        added_later = new.statements - old.statements - _IN_EVERY_SEAL
        kept = [value for value in new.values if value.field not in added_later]
        # A period that was changed for twenty categories is one sentence.
        alike: dict[tuple[str, _Unequal], list[str]] = defaultdict(list)
        for field, about, unequal in _unequal(old.values, kept, vocabulary):
            alike[field, unequal].append(about)
        for (field, unequal), abouts in alike.items():
            yield values_differ(holder_in_words(key, new), field, abouts, *unequal)


def _unequal(
    old: list[Value], new: list[Value], vocabulary: Vocabulary
) -> Iterator[tuple[str, str, _Unequal]]:
    """For each field and what it is said of, the values that differ."""
    if set(old) == set(new):
        return
    shown: dict[tuple[str, object], str] = {}
    groups: dict[tuple[str, object], tuple[list[Value], list[Value]]] = defaultdict(lambda: ([], []))
    for side, values in enumerate((old, new)):
        for value in values:
            for name, about in _said_of(value, vocabulary):
                shown[value.field, name] = about
                groups[value.field, name][side].append(value._replace(about=""))
    for (field, name), (sealed, rebuilt) in groups.items():
        only_sealed: list[Value] = []
        only_rebuilt: list[Value] = []
        for origin in dict.fromkeys(value.origin for value in (*sealed, *rebuilt)):
            first, second = ([value for value in own if value.origin == origin] for own in (sealed, rebuilt))
            left, right = _left_over(field, origin, first, second, vocabulary)
            only_sealed += left
            only_rebuilt += right
        if only_sealed or only_rebuilt:
            yield field, shown[field, name], (tuple(only_sealed), tuple(only_rebuilt))


def _said_of(value: Value, vocabulary: Vocabulary) -> list[tuple[object, str]]:
    """What the value is about: as it is compared, and as it is shown."""
    if value.field != "retention" or not value.about:
        return [(value.about, value.about)]
    # The categories of a retention are a person's text too, which another release may split elsewhere.
    return [
        (words_of(_as_understood("data_category", vocabulary, item)), item) for item in items_in(value.about)
    ]


def _left_over(
    field: str, origin: str, sealed: list[Value], rebuilt: list[Value], vocabulary: Vocabulary
) -> _Unequal:
    """What a system reported must be the same value. What a person wrote must be the same text."""
    if origin in (Origin.FACET, Origin.CATALOG):
        return _without_a_match(
            sealed, rebuilt, lambda text: (field == "retention" and period(text)) or text, _not_in_both
        )
    if [value.text for value in sealed] == [NONE] and rebuilt and all(value.says_none for value in rebuilt):
        return (), ()  # The sealing release did not keep the words in which that was said.
    # Releases differ in which denials they take for "none". A text that is no denial never was one.
    sealed = [
        value._replace(text=NONE) if value.says_none and not begins_with_a_denial(value.text) else value
        for value in sealed
    ]
    as_written = _without_a_match(sealed, rebuilt, str, unmatched)
    as_understood = _without_a_match(sealed, rebuilt, partial(_as_understood, field, vocabulary), unmatched)
    return min(as_written, as_understood, key=lambda outcome: sum(map(len, outcome)))


def _without_a_match(
    sealed: list[Value],
    rebuilt: list[Value],
    read: Callable[[str], str],
    compare: Callable[[list[str], list[str]], tuple[set[str], set[str]]],
) -> _Unequal:
    old, new = ({value: read(value.text) for value in own} for own in (sealed, rebuilt))
    left, right = compare(list(old.values()), list(new.values()))
    only_sealed = tuple(value for value in old if old[value] in left)
    return only_sealed, tuple(value for value in new if new[value] in right)


def _not_in_both(first: list[str], second: list[str]) -> tuple[set[str], set[str]]:
    return {*first} - {*second}, {*second} - {*first}


def _as_understood(field: str, vocabulary: Vocabulary, text: str) -> str:
    """With one spelling for each period, date and term, as a release may rewrite these."""

    def spelt(item: str) -> str:
        # "No" is also Norway, and a longer denial may have an exception.
        if field != "residency" and item.isalpha() and says_none(item):
            return NONE
        day = None if item.isdigit() else date_of(item)
        return period(item) or (day and day.isoformat()) or vocabulary.value_called(field, item)

    return whole if (whole := spelt(text)) != text else "; ".join(map(spelt, items_in(text)))
