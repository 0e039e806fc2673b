"""The entries, as a list and one by one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.criteria import CRITERIA
from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.model import document as doc
from qedro_core.model.fields import DATA_KEYS, REMARK, field_for
from qedro_core.model.printing import capitalised
from qedro_core.record.as_json.entries import EntryJson, JobEvidence
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.processors import processors_of
from qedro_core.record.inbox.proposal import Proposal, lasting_name
from qedro_core.record.record import Record
from qedro_core.record.reviews.as_typed import as_typed
from qedro_core.record.reviews.history import PastStep, history_of
from qedro_core.reports.decisions_in_words import explained_in_words, what_was_done
from qedro_core.reports.dpia import OUTCOMES
from qedro_core.reports.inbox import title_among_namesakes
from qedro_core.reports.kinds import kind_for
from qedro_core.reports.purposes.entry_cells import approval_in_words, reading_position, shown_title
from qedro_core.reports.purposes.flow import flow_diagram
from qedro_core.reports.snapshot.items import AllItems, Item
from qedro_core.reports.snapshot.values import FieldShown, fields_of
from qedro_core.reports.surveys import reader_in_words, unknown_in_words
from qedro_core.wording import say

_MOST_DRAWN = 12


class EntryLine(NamedTuple):
    id: str
    lasting: str
    """It stays with the row when rows are sorted, which an id may not."""
    title: str
    reference: str | None
    owner: str | None
    company: str | None
    """The id of its legal entity, where the config has several."""
    is_row: bool
    has_ended: bool
    approval: str
    """`none`, `approved`, `changed` or `overdue`."""
    due: date | None
    open_items: int
    kinds: frozenset[int]
    """The ranks of the kinds of its open items."""
    proposals: int
    screening: str
    """The `outcome` of the view `dpia`."""
    screening_in_words: str
    criteria_met: int
    criteria_unanswered: int


class DecisionShown(NamedTuple):
    """A decision or an approval that was made."""

    id: str
    what: str
    by: str | None
    on: date | None
    can_be_withdrawn: bool
    entries: tuple[str, ...] = ()
    """Their titles, where it is not listed under one entry."""


class CriterionShown(NamedTuple):
    key: str
    label: str
    question: str
    answer: str
    """What a person said: `yes`, `no` or nothing."""
    state: str
    """`met`, `not met` or `unanswered`. The record itself can show that one is met."""
    grounds: str


class TableShown(NamedTuple):
    name: str
    holds: str
    columns: tuple[str, ...]


class EntryPage(NamedTuple):
    line: EntryLine
    seen: str
    fields: list[FieldShown]
    processors: tuple[str, ...]
    """The lines of the recipients' `text` that are processors."""
    further: dict[str, str]
    remarks: tuple[str, ...]
    ended: date | None
    approval: list[str]
    items: list[Item]
    explained: list[str]
    history: list[DecisionShown]
    """Newest first."""
    criteria: list[CriterionShown]
    jobs: tuple[JobEvidence, ...]
    flow: doc.Diagram | None
    tables: tuple[TableShown, ...] = ()
    """Those of its datasets that a survey shows."""
    readers: tuple[tuple[str, bool], ...] = ()
    """Each role that can read its data, in words, with whether nothing waits for the officer about it."""


def entry_lines(record: Record, items: AllItems, proposals: Iterable[Proposal]) -> Iterator[EntryLine]:
    waiting = Counter(entry.id for own in proposals for entry in own.entries)
    titles = {entry.id: shown_title(title_among_namesakes(entry, record)) for entry in record.entries}
    uses = Counter(titles.values())
    for entry in (
        own for own in record.entries if uses[titles[own.id]] > 1 and own.controller in record.controllers
    ):
        titles[entry.id] += f" ({record.controllers[entry.controller or ''].name or entry.controller})"
    for entry in sorted(
        record.entries, key=lambda own: reading_position(own.own.text("reference"), own.purpose, own.title)
    ):
        outcome, states = record.screening_of(entry), [own.state for own in entry.criteria]
        yield EntryLine(
            entry.id,
            lasting_name(record, entry),
            titles[entry.id],
            entry.own.text("reference"),
            entry.owner and own_words(entry.owner),
            entry.controller,
            entry.written.is_row,
            entry.has_ended,
            entry.approval.state,
            entry.approval.due,
            len(items.of_entries[entry.id]),
            items.ranks_of(entry.id),
            waiting[entry.id],
            outcome,
            capitalised(str(OUTCOMES[outcome])),
            states.count("met"),
            states.count("unanswered"),
        )


def entry_page(entry: Entry, line: EntryLine, record: Record, items: AllItems) -> EntryPage:
    listed, answers = record.json_of(entry), entry.criteria_answered
    return EntryPage(
        line,
        listed.seen,
        list(fields_of(entry, record)),
        tuple(as_typed("recipients", own, record.vocabulary) for own in processors_of(entry, record.review)),
        {_heading(key, entry): text for key, text in listed.further.items() if key != "controller"},
        entry.own.texts(REMARK),
        listed.ended,
        approval_in_words(entry.approval),
        items.in_words(items.of_entries[entry.id]),
        list(map(explained_in_words, listed.explained)),
        [step_shown(step) for step in reversed(history_of(entry, record.review, _of_parties(entry, record)))],
        [
            CriterionShown(
                own.criterion,
                capitalised(str(CRITERIA[own.criterion].label)),
                str(CRITERIA[own.criterion].question),
                answers.get(own.criterion, ""),
                own.state,
                " ".join(map(str, own.grounds)),
            )
            for own in entry.criteria
        ],
        listed.evidence,
        flow_diagram(listed) or _stated_flow(entry, listed),
        tuple(_tables(entry, record)),
        (
            *((reader_in_words(own), own.is_explained) for own in listed.readers),
            *((text, True) for text in unknown_in_words(listed.readers_unknown)),
        ),
    )


def _tables(entry: Entry, record: Record) -> Iterator[TableShown]:
    tables = record.surveys.surveys.tables
    for dataset in entry.datasets if tables else ():
        if table := tables.get(record.lineage.names[dataset.name]):
            said = (
                label_of(key, value.text)
                for key in DATA_KEYS
                for value in dataset.in_force(key)
                if not value.says_none
            )
            state = (
                [say("no personal data")]
                if dataset.holds_no_personal_data
                else [*said, *[say("unclassified")] * (not dataset.is_classified)]
            )
            yield TableShown(table.name, ", ".join(state), tuple(own.name for own in table.columns))


def _of_parties(entry: Entry, record: Record) -> Iterator[Decision]:
    """What was decided about its recipients and systems."""
    recipients = (record.known.find("recipient", use.name) for use in entry.recipients)
    systems = (record.known.find("system", use.name) for use in entry.systems)
    for known in dict.fromkeys((*recipients, *systems)):
        yield from known.review.said.decisions if known and known.review else ()


def _heading(key: str, entry: Entry) -> str:
    """Further information is a register's own column, or a field that an entry has no other place for."""
    return key if key in entry.written.further else capitalised(str(field_for(key).title))


def step_shown(step: PastStep, entries: tuple[str, ...] = ()) -> DecisionShown:
    if step.action == "explain":
        step = replace(step, subject=str(kind_for(step.subject or "")))
    is_final = step.is_withdrawn or step.action in ("withdraw", "edited")
    what = (
        say("Took back an earlier decision or approval.")
        if step.action == "withdraw"
        else what_was_done(step)
    )
    return DecisionShown(
        step.id, what, "Qedro" if step.action == "ask" else step.by, step.on, not is_final, entries
    )


def _stated_flow(entry: Entry, listed: EntryJson) -> doc.Diagram | None:
    """Where no job shows it: from the people whose data it is, through the activity, to its recipients."""
    people = [
        label_of("subject_type", own.text) for own in entry.shown.values("subject_type") if not own.says_none
    ]
    people, recipients = (
        list(dict.fromkeys(people)),
        list(dict.fromkeys(use.name for use in entry.recipients)),
    )
    if not (people or recipients) or max(len(people), len(recipients)) > _MOST_DRAWN:
        return None
    nodes = [
        doc.Node(shown_title(listed.title), "work"),
        *(doc.Node(own_words(name), "data") for name in (*people, *recipients)),
    ]
    edges = [(number, 0) if number <= len(people) else (0, number) for number in range(1, len(nodes))]
    caption = say("From the people whose data it is to those who receive it, as far as both are stated.")
    return doc.Diagram(say("Data flow"), nodes, edges, caption)
