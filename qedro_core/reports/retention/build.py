"""Gathers the periods that each entry states, and that its pipelines report, for each kind of data."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from qedro_core.documents.registers.headings import is_one_of
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.lists import plain
from qedro_core.documents.words.period_parts import parts_of_period
from qedro_core.documents.words.periods import period as length_of
from qedro_core.documents.words.periods import periods_in
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.origins import Origin
from qedro_core.model.statements import Statements
from qedro_core.model.values import Period
from qedro_core.record.disputes import contradicting
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.retention import kind_of_data, periods_by_kind, periods_of
from qedro_core.reports.derived import derived_from
from qedro_core.reports.retention.view import Keeping, KindOfData, Reported, RetentionView, StatedPeriod


@dataclass
class _Said:
    """About one kind of data in one entry."""

    words: str | None
    stated: dict[str, Period] = field(default_factory=dict)
    reported: dict[tuple[Period, Origin], set[str]] = field(default_factory=lambda: defaultdict(set))
    datasets: set[str] = field(default_factory=set)
    without_period: set[str] = field(default_factory=set)
    """The datasets and declared activities that hold it, and have no period of their own."""


def retention_view(record: Record) -> RetentionView:
    names: dict[str, str | None] = {}
    kept: dict[str, list[Keeping]] = defaultdict(list)
    # Art. 30(2) asks a processor for no period, as its controller sets that.
    entries = [entry for entry in record.entries if entry.role == "controller" or entry.shown.of("retention")]
    for entry in entries:
        said = _said_in(entry, record.vocabulary)
        for kind, own in said.items():
            names.setdefault(kind, own.words)
            kept[kind].append(_keeping(entry, kind, own, list(filter(None, said)), record.vocabulary))
    return RetentionView(
        **derived_from(record, "ropa", "retention"),
        as_of=record.as_of,
        controller=record.controller,
        controllers=record.controllers,
        kinds=tuple(KindOfData(category=names[kind], entries=tuple(kept[kind])) for kind in sorted(kept)),
        processor_entries=len(record.entries) - len(entries),
        open_items=tuple(
            item for entry in entries for item in entry.all_open_items if item.field == "retention"
        ),
    )


def _said_in(entry: Entry, vocabulary: Vocabulary) -> dict[str, _Said]:
    said: dict[str, _Said] = {}

    def about(text: str | None) -> _Said:
        return said.setdefault(kind_of_data(text or "", vocabulary), _Said(text or None))

    def categories(statements: Statements) -> list[str]:
        return [value.text for value in statements.values(*CATEGORY_KEYS) if not value.says_none]

    for text in categories(entry.own):
        about(text)
    for holder in entry.processing(vocabulary).holders:
        if holder.holds_no_personal_data:
            continue
        periods = list(periods_of(holder.statements))
        held: list[str | None] = [*categories(holder.statements)]
        for category in held or ([] if categories(entry.own) else [None]):
            about(category).datasets.update([holder.name] if holder.is_dataset else ())
            if not any(own.category == category for own in periods):
                about(category).without_period.add(holder.name)
        for category, period, statement in periods:
            about(category).datasets.update([holder.name] if holder.is_dataset else ())
            if statement.origin.is_from_a_system:
                about(category).reported[period, statement.origin].add(holder.name)
            else:
                about(category).stated[period.text] = period
    for period in sorted(entry.own.typed("retention", Period), key=lambda own: not own.about):
        by_kind = [] if period.about else periods_by_kind(period.text, vocabulary)
        if by_kind and all(kind in said for kind, _ in by_kind):
            given = [(said[kind], Period(text, length=length_of(text))) for kind, text in by_kind]
        else:
            covered = [about(period.about)] if period.about else list(said.values()) or [about(None)]
            given = [(own, period) for own in covered]
        for own, kept in given:
            own.stated[kept.text] = kept
            own.without_period.clear()
    return said or {"": _Said(None)}


def _keeping(entry: Entry, kind: str, said: _Said, kinds: list[str], vocabulary: Vocabulary) -> Keeping:
    stated = [replace(own, about="") for own in said.stated.values()]

    def differs(period: Period) -> bool:
        if not stated or plain(period.text) in map(plain, said.stated):
            return False
        can_be_compared = period.length and any(periods_in(own.text) for own in stated)
        reported = [replace(period, about=kind)]
        return not can_be_compared or bool(contradicting("retention", stated, reported, kinds, vocabulary))

    return Keeping(
        entry=entry.id,
        title=entry.title,
        owner=entry.owner,
        has_ended=entry.has_ended,
        is_ours=entry.is_ours,
        periods=tuple(_stated(entry, list(said.stated))),
        start=None if stated else _column(entry, "start"),
        ground=None if stated else _column(entry, "ground"),
        reported=tuple(
            Reported(
                period=period.length or period.text,
                origin=origin,
                datasets=tuple(sorted(names)),
                differs=differs(period),
            )
            for (period, origin), names in said.reported.items()
        ),
        without_period=tuple(sorted(said.without_period)) if stated or said.reported else (),
        systems=tuple(dict.fromkeys(use.name for use in entry.systems)),
        datasets=tuple(sorted(said.datasets)),
    )


def _column(entry: Entry, kind: str) -> str | None:
    cells = entry.written.further.items()
    return next((text for heading, text in cells if is_one_of(heading, "retention_columns", kind)), None)


def _stated(entry: Entry, texts: list[str]) -> Iterator[StatedPeriod]:
    for text in texts:
        parts = parts_of_period(text)
        start, ground = parts or (None, None)
        yield StatedPeriod(
            text=text,
            start="; ".join(filter(None, (start, _column(entry, "start")))) or None,
            ground="; ".join(filter(None, (ground, _column(entry, "ground")))) or None,
            is_understood=parts is not None,
        )
