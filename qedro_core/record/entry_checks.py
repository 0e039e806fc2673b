"""The open items and findings of one entry."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import chain

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.registers.register import Register
from qedro_core.documents.settings import Settings
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.periods import periods_in
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.model.findings import OPEN_ITEM_KINDS, Finding, OpenItem, Subject
from qedro_core.model.statements import Statement
from qedro_core.record.as_json.values import claim_in
from qedro_core.record.details.checks import contract_findings, gaps_of_details
from qedro_core.record.disputes import disputes
from qedro_core.record.entry import Entry
from qedro_core.record.findings import (
    CONFIG_DISAGREES,
    DECLARED_ACTIVITY,
    NOT_DECLARED,
    RAN_AFTER_END,
    RULE_UNUSED,
    SILENT_ENTRY,
)
from qedro_core.record.gaps import gaps
from qedro_core.record.hidden_rules import hidden_rule_gaps
from qedro_core.record.open_items import (
    ANSWER_UNCLEAR,
    MAY_HAVE_ENDED,
    NO_ENTITY,
    TO_CHECK,
    UNKNOWN_DATASETS,
    UNREADABLE_CELL,
)
from qedro_core.record.processing import Gap
from qedro_core.record.retention import periods_of
from qedro_core.record.reviews.decided_rows import says_it_goes_on
from qedro_core.record.screening import dpia_findings
from qedro_core.record.to_check import hints_to_check, paperwork_to_check
from qedro_core.record.translation_checks import translations_to_check
from qedro_core.record.vocabulary_checks import is_unrecognised, unrecognised
from qedro_core.wording import Message, some, translatable

_A_YEAR = timedelta(days=365)
_OF_A_WHOLE = [field.key for field in fields("stated") if "job" not in field.written_on]
_DECLARED_ACTIVITY_LACKS = {
    "purpose": translatable("The declared activity '{name}' has no purpose."),
    "legal_basis": translatable("The declared activity '{name}' has no legal basis."),
}


def open_items_of(
    entry: Entry, of_reviews: Iterable[Gap], settings: Settings, newest_event: datetime | None
) -> list[OpenItem]:
    gaps = dict.fromkeys(_gaps_of(entry, of_reviews, settings, newest_event))
    return [gap.kind.of(entry.id, gap.what, field=gap.field, aspects=gap.aspects) for gap in gaps]


def with_open_items(entry: Entry, items: Sequence[OpenItem], explained: Sequence[OpenItem]) -> Entry:
    missing = [key for key in entry.written.without_column if not entry.shown.of(key)]
    apart = tuple(item for item in items if item.field in missing and item.is_blank)
    return replace(
        entry,
        open_items=tuple(item for item in items if item not in apart),
        without_column=apart,
        explained_blanks=tuple(item for item in explained if item.is_blank),
    )


def missing_column_items(entries: Iterable[Entry]) -> Iterator[OpenItem]:
    """One for each item that a register has no column for. Its code is the one that the rows would have."""
    ids: dict[tuple[str, Message], list[str]] = defaultdict(list)
    for entry in entries:
        for item in entry.without_column:
            ids[item.code, entry.written.without_column[item.field]].append(entry.id)
    return (OPEN_ITEM_KINDS[code].of(None, advice, aspects=own) for (code, advice), own in ids.items())


def other_table_items(registers: Iterable[Register]) -> Iterator[OpenItem]:
    """That a row belongs to a table of something else is a guess, and an activity may be lost by it."""
    what = translatable(
        "{name}: Qedro took these rows for a table of something else, and left them out: {rows}. "
        "Move that table to a sheet of its own."
    )
    for register in (register for register in registers if register.rows_of_other_tables):
        rows = register.rows_of_other_tables
        yield TO_CHECK.of(None, what.filled(name=register.path.name, rows=some(rows, 20)), aspects=rows)


def _gaps_of(
    entry: Entry, of_reviews: Iterable[Gap], settings: Settings, newest_event: datetime | None
) -> Iterable[Gap]:
    if entry.has_ended:
        day = () if entry.day("ended") else [Gap(MAY_HAVE_ENDED, translatable("It has ended. On which day?"))]
        return *day, *(gap for gap in of_reviews if gap.kind is ANSWER_UNCLEAR)
    processing = entry.processing(settings.vocabulary)
    hidden = chain(*(runs.hidden for runs in entry.jobs), *(dataset.hidden for dataset in entry.datasets))
    return (
        *gaps(processing, settings.vocabulary),
        *gaps_of_details(entry, settings.vocabulary),
        *paperwork_to_check(entry.shown, entry.as_of),
        *translations_to_check(entry.shown, settings.translations, entry.as_of),
        *hints_to_check(processing, entry.written.further, settings.vocabulary),
        *disputes(processing, settings.vocabulary),
        *_questions(entry, newest_event),
        *hidden_rule_gaps(entry.controller, entry.shown, hidden, settings),
        *of_reviews,
    )


def _questions(entry: Entry, newest_event: datetime | None) -> Iterator[Gap]:
    """The open items that are about the entry itself, and not about an item of Art. 30."""
    if not entry.is_ours:
        named = entry.own.text("controller")
        what = (
            translatable("Its controller '{name}' is none of your legal entities.", name=named)
            if named
            else translatable("Nobody has said which legal entity is its controller.")
        )
        yield Gap(NO_ENTITY, what)
    goes_on = entry.declared or any(
        says_it_goes_on(decided) and entry.as_of - decided.on < _A_YEAR for decided in entry.decided
    )
    if not goes_on and entry.last_run and newest_event and newest_event - entry.last_run >= _A_YEAR:
        yield Gap(
            MAY_HAVE_ENDED, translatable("It last ran on {day}. Has it ended?", day=entry.last_run.date())
        )
    if not goes_on and (sign := entry.written.sign_of_an_end) is not None:
        what = translatable("The register says '{text}'. Has it ended?", text=sign)
        yield Gap(MAY_HAVE_ENDED, what if sign else translatable("Its name is struck out. Has it ended?"))
    for job in (runs.job for runs in entry.jobs if runs.activity.has_unknown_datasets):
        yield Gap(
            UNKNOWN_DATASETS, translatable("Nobody has said which data {job} reads and writes.", job=job)
        )
    answered = {decided.field for decided in entry.decided}
    for key, reason in entry.written.unread.items():
        if key not in answered:
            label = BY_KEY[key].label if key in BY_KEY else key
            what = translatable(
                "The register's cell for {field} cannot be read: {reason}.", field=label, reason=reason
            )
            yield Gap(UNREADABLE_CELL, what, key if key in BY_KEY else None)


def end_findings(entry: Entry) -> Iterator[Finding]:
    if entry.ran_after_its_end:
        what = translatable(
            "'{entry}' is said to have ended on {ended}, and ran at {time}.",
            entry=entry.key.name,
            ended=entry.day("ended"),
            time=entry.last_run,
        )
        if not entry.day("ended"):
            what = translatable(
                "'{entry}' is said to have ended, and ran at {time}.",
                entry=entry.key.name,
                time=entry.last_run,
            )
        yield RAN_AFTER_END.about("entry", entry.id, what)


def declared_findings(activity: WrittenEntry, entry: Entry, vocabulary: Vocabulary) -> Iterator[Finding]:
    name, said = activity.id, activity.statements
    what = translatable("The activity '{name}' is declared by hand and has no lineage.", name=name)
    yield DECLARED_ACTIVITY.about("activity", name, what)
    if entry.written.is_row:
        return  # What a row lacks is an open item, for its owner.
    for key, lacks in _DECLARED_ACTIVITY_LACKS.items():
        found = claim_in(said, key, vocabulary)
        if found.value is None or not is_answer(found.value):
            fix = translatable("Add '{key}:' to its entry.", key=key)
            yield NOT_DECLARED.about("activity", name, lacks.filled(name=name), fix=fix, aspects=[key])
        elif found.unrecognised:
            yield unrecognised("activity", name, key, found.value, vocabulary)
    yield from _unrecognised(
        Subject("activity", name), said.of(*vocabulary.classification, *_OF_A_WHOLE), vocabulary
    )


def _unrecognised(
    subject: Subject, statements: Iterable[Statement], vocabulary: Vocabulary
) -> Iterator[Finding]:
    for found in statements:
        if not found.value.about and is_unrecognised(found, vocabulary):
            yield unrecognised(*subject, found.field, found.value.text, vocabulary)


def entry_findings(entry: Entry, vocabulary: Vocabulary) -> Iterator[Finding]:
    """Those that only the views by entry have."""
    if entry.is_silent:
        what = translatable("The entry '{entry}' is described, and has no run in the window.", entry=entry.id)
        yield SILENT_ENTRY.about("entry", entry.id, what)
    if not entry.written.is_row:
        checked = entry.written.statements.of(
            *vocabulary.classification, *(field.key for field in fields("stated"))
        )
        yield from _unrecognised(Subject("entry", entry.id), checked, vocabulary)
    if not entry.has_ended:
        yield from (*_retention_findings(entry, vocabulary), *contract_findings(entry), *dpia_findings(entry))


def _retention_findings(entry: Entry, vocabulary: Vocabulary) -> Iterator[Finding]:
    """What is wrong with the retention that is stated for a whole entry."""
    if not (periods := entry.own.values("retention")):
        return
    for category in (period.about for period in periods if period.about and not entry.is_silent):
        if category not in entry.shown.texts(*vocabulary.classification):
            what = translatable(
                "{entry} gives a retention for '{category}', which is not among its categories.",
                entry=entry.id,
                category=category,
            )
            fix = translatable("Check its spelling, or add it under 'data_category'.")
            yield RULE_UNUSED.about("entry", entry.id, what, fix=fix)
    # A text that names a period is held against the events as a dispute.
    if in_words := [period for period in periods if not periods_in(period.text)]:
        emitted = {
            kept.category
            for held in entry.datasets
            for kept in periods_of(held.statements)
            if kept.statement.origin.is_evidence
        }
        for period in (
            period for period in in_words if period.about in emitted or (emitted and not period.about)
        ):
            what = translatable(
                "{entry}: its events give a retention, and the entry states '{text}'; both are shown."
            )
            if not any(period.text in held.statements.texts("retention") for held in entry.datasets):
                yield CONFIG_DISAGREES.about("entry", entry.id, what.filled(entry=entry.id, text=period.text))
