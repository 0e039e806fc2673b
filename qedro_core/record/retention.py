"""Works out how long each category of data in an entry is kept."""

from collections.abc import Iterable, Iterator, Sequence

from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.words.periods import length_in_minutes, period
from qedro_core.model.origins import Origin
from qedro_core.model.values import NONE
from qedro_core.record.entry_values import Retention
from qedro_core.record.holders import Holder, Labels
from qedro_core.record.values import Classified, Label

CATEGORY_KEYS = ("data_category", "special_category")


def retention_by_category(
    holders: Sequence[Holder], classification: Iterable[Classified], described: ConfigEntry
) -> tuple[Retention, ...]:
    """A category is also listed with no period if one of its holders has none."""
    categories: Sequence[str | None] = sorted(_categories(classification))
    found = [kept for holder in holders for kept in periods_of_holder(holder.labels)]
    stated = described.values.get("retention", ())
    if isinstance(stated, dict):
        found += ((category, text, Origin.DECLARED) for category, text in stated.items() if text)
    else:
        found += ((category, text, Origin.DECLARED) for text in stated for category in categories or [None])
    periods: dict[tuple[str | None, str], Retention] = {}
    # The strongest origin first, so that a period which a person only repeats stays evidence.
    for category, text, origin in sorted(found, key=lambda kept: (-kept[2].strength, kept[1])):
        spelt = period(text)
        retention = Retention(
            category=category, period=spelt or text, provenance=origin, is_period=bool(spelt)
        )
        periods.setdefault((category, spelt or text), retention)
    uncovered = set(categories) - {category for category, _ in periods}
    uncovered.update(*(categories_without_period(holder, described) for holder in holders))
    missing = [
        Retention(category=category, period=None, provenance=Origin.ABSENT, is_period=False)
        for category in uncovered - {None}
    ]
    return tuple(
        sorted(
            [*periods.values(), *missing],
            key=lambda kept: (kept.category is None, kept.category or "", _shortest_first(kept)),
        )
    )


def stated_periods(described: ConfigEntry) -> list[str]:
    """What a person wrote as the retention, whether for the whole entry or by category."""
    stated = described.values.get("retention", ())
    return list(filter(None, stated.values() if isinstance(stated, dict) else stated))


def categories_without_period(holder: Holder, described: ConfigEntry) -> set[str | None]:
    """None stands for data of no stated category."""
    stated = described.values.get("retention", ())
    if holder.holds_no_personal_data or (stated and not isinstance(stated, dict)):
        return set()
    covered = {category for category, _, _ in periods_of_holder(holder.labels)}
    covered.update(category for category in stated if stated[category])
    if own := _categories([label for label in holder.labels if not label.withdrawn]):
        return {category for category in own if category not in covered}
    # Where only the purpose lists categories, periods for those are all that can be asked for.
    return set() if covered else {None}


def _categories(labels: Iterable[Classified | Label]) -> set[str]:
    return {label.value for label in labels if label.key in CATEGORY_KEYS and label.value != NONE}


def _shortest_first(retention: Retention) -> tuple[bool, bool, int, str]:
    text = retention.period or ""
    return not text, not retention.is_period, length_in_minutes(text) if retention.is_period else 0, text


def periods_of_holder(labels: Labels) -> Iterator[tuple[str | None, str, Origin]]:
    for kept in labels:
        if isinstance(kept, Classified) and kept.category:
            yield kept.category, kept.value, kept.provenance
        elif kept.key == "retention" and not kept.withdrawn:
            column = getattr(kept, "column", None)
            categories: list[str | None] = [
                label.value
                for label in labels
                if label.key in CATEGORY_KEYS
                and label.value != NONE
                and column in (None, getattr(label, "column", None))
            ]
            yield from ((category, kept.value, kept.provenance) for category in categories or [None])
