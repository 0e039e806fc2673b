"""Works out how long each category of data in an entry is kept."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.lists import items, plain
from qedro_core.documents.words.periods import is_spelt_plainly, length_in_minutes
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE, Period
from qedro_core.record.holders import Holder
from qedro_core.record.merge import Merged


class StatedPeriod(NamedTuple):
    """With no `category` it covers data of no stated category."""

    category: str | None
    period: Period
    statement: Statement


def periods_of(statements: Statements) -> Iterator[StatedPeriod]:
    """Of one holder. A period that is given for a column covers the categories of that column."""
    for found in statements.of("retention"):
        if not isinstance(found.value, Period) or found.withdrawn:
            continue
        categories = (
            [found.value.about]
            if found.value.about
            else [
                other.value.text
                for other in statements.of(*CATEGORY_KEYS)
                if not other.value.says_none and found.column in (None, other.column)
            ]
        )
        yield from (StatedPeriod(category or None, found.value, found) for category in categories or [""])


def kind_of_data(text: str, vocabulary: Vocabulary) -> str:
    """A term's name and its labels are one kind. Other words are one only if they are the same."""
    called = (term for key in CATEGORY_KEYS if (term := vocabulary.value_called(key, text)) != text)
    return plain(next(called, text))


def periods_by_kind(text: str, vocabulary: Vocabulary) -> list[tuple[str, str]]:
    """Each kind with its period, for a text such as "Rechnungen: 10 Jahre; Verträge: 6 Jahre"."""
    pieces = [item.partition(": ") for item in items(text)]
    is_such_a_list = all(kept for *_, kept in pieces)
    return [(kind_of_data(name, vocabulary), kept) for name, _, kept in pieces if is_such_a_list]


def categories_without_period(holder: Holder, of_entry: Statements) -> set[str | None]:
    """None stands for data of no stated category."""
    stated = {period.about for period in of_entry.values("retention")}
    if holder.holds_no_personal_data or "" in stated:
        return set()
    covered = {kept.category for kept in periods_of(holder.statements)} | stated
    if own := {found.value.text for found in holder.statements.of(*CATEGORY_KEYS) if not found.withdrawn} - {
        NONE
    }:
        return {category for category in own if category not in covered}
    # Where only the purpose lists categories, periods for those are all that can be asked for.
    return set() if covered else {None}


class Retention(Struct, frozen=True, kw_only=True):
    """With no `category` it covers data of no stated category. With no `period` nobody gave one."""

    category: str | None
    period: str | None
    provenance: Origin
    is_period: bool
    as_written: str | None = None
    """The person's own words for a period, such as "24 Monate" for `2 years`."""


def retention_by_category(merged: Merged, holders: Sequence[Holder]) -> tuple[Retention, ...]:
    """A category is also listed with no period if one of its holders has none."""
    categories: list[str | None] = list({*merged.shown.texts(*CATEGORY_KEYS)} - {NONE})
    found = [kept for holder in holders for kept in periods_of(holder.statements)]
    found += (
        StatedPeriod(category, said.value, said)
        for said in merged.own.of("retention")
        if isinstance(said.value, Period)
        for category in ([said.value.about] if said.value.about else categories or [None])
    )
    periods: dict[tuple[str | None, str], Retention] = {}
    # The strongest origin first, so that a period which a person only repeats stays evidence.
    for category, period, said in sorted(found, key=lambda kept: -kept.statement.origin.strength):
        if (category, text := period.length or period.text) not in periods:
            periods[category, text] = Retention(
                category=category, period=text, provenance=said.origin, is_period=bool(period.length)
            )
        if period.length and not said.origin.is_from_a_system and not is_spelt_plainly(period.text):
            words = (*(periods[category, text].as_written or "").split("; "), period.text)
            periods[category, text] = replace(
                periods[category, text], as_written="; ".join(filter(None, dict.fromkeys(words)))
            )
    uncovered = set(categories) - {category for category, _ in periods}
    uncovered.update(*(categories_without_period(holder, merged.own) for holder in holders))
    missing = [
        Retention(category=category, period=None, provenance=Origin.ABSENT, is_period=False)
        for category in uncovered - {None}
    ]
    return tuple(sorted([*periods.values(), *missing], key=_position))


def _position(kept: Retention) -> tuple[object, ...]:
    """By category, and then the shortest first."""
    text = kept.period or ""
    minutes = length_in_minutes(text) if kept.is_period else 0
    return kept.category is None, kept.category or "", not text, not kept.is_period, minutes, text
