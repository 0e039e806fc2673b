"""The record at one moment and in one language, for a program that shows it page by page."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cached_property, wraps
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from qedro_core.documents.contacts import is_mail_address
from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.reviews.entry_names import EntryName
from qedro_core.documents.words.lists import plain
from qedro_core.formats.fragment import figure
from qedro_core.model.fields import REMARK
from qedro_core.model.findings import in_words, ordered, reasons
from qedro_core.model.paths import AnyPath, path_of
from qedro_core.record.entry import Approval, Entry
from qedro_core.record.findings import DECLARED_ACTIVITY
from qedro_core.record.inbox.of_suggestions import known_terms
from qedro_core.record.inbox.proposal import Proposal
from qedro_core.record.reading import EMPTY_SOURCE, NO_EVENTS, NOT_READ
from qedro_core.record.record import Record
from qedro_core.reports.context import Context
from qedro_core.reports.for_the_officer import has_pipelines
from qedro_core.reports.inbox import asked, decisions_made
from qedro_core.reports.purposes.entry_cells import approval_in_words
from qedro_core.reports.snapshot import searching
from qedro_core.reports.snapshot.entries import (
    DecisionShown,
    EntryLine,
    EntryPage,
    entry_lines,
    entry_page,
    step_shown,
)
from qedro_core.reports.snapshot.items import AllItems, Item, KindOfItem
from qedro_core.reports.snapshot.parties import PartyShown, parties_of
from qedro_core.reports.snapshot.proposals import ProposalShown, proposals_shown
from qedro_core.reports.snapshot.values import FieldShown, fields_of
from qedro_core.reports.status.build import falling_due
from qedro_core.reports.status.view import Due
from qedro_core.reports.surveys import survey_in_words
from qedro_core.stored.writing import drawing_with

P = ParamSpec("P")
T = TypeVar("T")


class Unread(NamedTuple):
    """A document or a source that the record lacks."""

    place: str
    why: str | None
    """None where only an engineer can mend it."""
    details: str
    """In English."""
    is_of_events: bool = False


class Company(NamedTuple):
    id: str
    """Empty where the config has only one."""
    name: str | None
    contact: str | None
    measures: tuple[str, ...]
    """Its general security measures."""
    approval: str
    """The state of their approval."""
    approval_in_words: list[str]


class Reachable(NamedTuple):
    """Where the officer or an owner gets messages."""

    addresses: tuple[str, ...] = ()
    language: str | None = None
    is_in_use: bool = True
    """False for an owner in the config who owns no entry."""


class Asked(NamedTuple):
    owner: str | None
    on: date
    due: date | None
    has_answered: bool
    files: tuple[str, ...]
    """The names of the workbooks."""


def _worded(method: "Callable[Concatenate[Snapshot, P], T]") -> "Callable[Concatenate[Snapshot, P], T]":
    @wraps(method)
    def in_its_language(self: "Snapshot", /, *arguments: P.args, **options: P.kwargs) -> T:
        with drawing_with(self.language, self._record.glossary):
            return method(self, *arguments, **options)

    return in_its_language


class Snapshot:
    """It never changes, and waits for no other call. Each part is worked out when it is first asked for."""

    def __init__(
        self, record: Record, proposals: Sequence[Proposal], context: Context, language: str
    ) -> None:
        self._record, self._proposals = record, proposals
        self._entries = {entry.id: entry for entry in record.entries}
        settings = record.review.settings
        self.language, self.as_of = language, record.as_of
        self.has_pipelines = has_pipelines(record.scope)
        self.has_surveys = bool(record.scope.surveys)
        last = record.scope.events_span.until
        self.last_event = last.date() if last and record.scope.events else None
        self.registers = tuple(register.path for register in settings.registers)
        self.reviews = settings.reviews.folder if settings.reviews else None
        self.officer = Reachable(*settings.notify.officer) if settings.notify else Reachable()
        self.event_files = tuple(
            Path(own) for own in context.inputs[len(settings.files) :] if "://" not in own
        )

    @cached_property
    @_worded
    def unread(self) -> list[Unread]:
        """While there is any, the record is only a part of itself."""
        record = self._record
        unread = [
            Unread(own.place, str(own.wording) if own.wording else None, own.cause, own.is_of_events)
            for own in record.unreadable
        ]
        for own in record.findings:
            # An empty folder may be a drive that is not mounted.
            is_empty = own.code in (EMPTY_SOURCE.code, NO_EVENTS.code) and own.subject_kind == "source"
            if is_empty or own.code == "unread-file":
                place = own.parameters.get("source", own.subject)
                unread.append(Unread(place, in_words(own), own.message, is_of_events=True))
        return unread

    @cached_property
    @_worded
    def not_checked(self) -> list[str]:
        """The checks that could not be made, and the events that could not be used."""
        record = self._record
        of_events = reasons(own for own in ordered(record.findings) if own.code in NOT_READ)
        return list(dict.fromkeys((*map(in_words, record.not_checked), *of_events)))

    @cached_property
    @_worded
    def why_no_mark(self) -> tuple[str, ...]:
        """Apart from the fact that people stated entries."""
        found = ordered(self._record.all_findings)
        return reasons(own for own in found if own.code != DECLARED_ACTIVITY.code)

    @cached_property
    @_worded
    def companies(self) -> list[Company]:
        record = self._record
        approvals = {own.entity: own.approval for own in record.general_measures}
        return [
            Company(
                key,
                own.name and own_words(own.name),
                own.contact,
                own.security_measures,
                approval.state,
                approval_in_words(approval),
            )
            for key, own in (record.controllers or {"": record.controller}).items()
            for approval in [approvals.get(key, Approval())]
        ]

    @cached_property
    @_worded
    def entries(self) -> dict[str, EntryLine]:
        """By id, in the order of the documents, with those that have ended."""
        return {line.id: line for line in entry_lines(self._record, self._items, self._proposals)}

    @_worded
    def entry(self, entry_id: str) -> EntryPage | None:
        entry = self._entries.get(entry_id)
        return entry_page(entry, self.entries[entry_id], self._record, self._items) if entry else None

    @_worded
    def flow_of(self, page: EntryPage) -> str:
        """The picture of its flow of data, as HTML. Empty if nothing is known of that."""
        return figure(page.flow) if page.flow else ""

    def seen(self, entry_id: str) -> str:
        return self._record.seen(self._entries[entry_id])

    @_worded
    def empty_fields(self) -> list[FieldShown]:
        """Those of a new entry."""
        return list(fields_of(None, self._record))

    @_worded
    def entries_with(self, text: str) -> set[str]:
        """The ids of those that have all of its words somewhere."""
        return {key for key, entry in self._entries.items() if searching.mentions(entry, text)}

    @cached_property
    @_worded
    def proposals(self) -> list[ProposalShown]:
        return list(proposals_shown(self._proposals, self._record))

    @cached_property
    @_worded
    def decided(self) -> list[DecisionShown]:
        """Newest first."""
        review = self._record.review
        titles = {review.entries[own.key]: self.entries[own.id].title for own in self._record.entries}

        def title_now(name: EntryName) -> str:
            found = review.found.get(name)
            return titles.get(found, str(name)) if found else str(name)

        return [step_shown(own.decision, own.entries) for own in decisions_made(self._record, title_now)]

    def ids_in(self, paths: Iterable[AnyPath]) -> list[str]:
        """Of the decisions and approvals in files that `decide` or `approve` wrote, for withdrawing them."""
        names, reviews = {path.name for path in paths}, self._record.review.reviews
        of_decisions = (own.id for own in reviews.decisions if own.place in names)
        return list(
            dict.fromkeys((*of_decisions, *(own.id for own in reviews.approvals if own.place in names)))
        )

    @cached_property
    @_worded
    def kinds(self) -> list[KindOfItem]:
        """Those of which something is open in an entry, the weightiest first."""
        return list(self._items.kinds())

    @cached_property
    @_worded
    def other_items(self) -> list[Item]:
        """Those that belong to no entry."""
        return self._items.in_words(self._items.others)

    @cached_property
    def due(self) -> list[Due]:
        return sorted(falling_due(self._record), key=lambda own: (own.on, own.kind, own.owner or ""))

    @cached_property
    def asked(self) -> list[Asked]:
        return [
            Asked(own.subject or None, own.on, own.due, has_answered, tuple(map(str, own.opened("values"))))
            for own, has_answered in asked(self._record)
        ]

    @cached_property
    def owners(self) -> dict[str, Reachable]:
        """Those of the entries and those of the config, each as the config spells it if it has them."""
        listed = self._record.review.settings.owners
        names = {
            name for entry in self._record.current for name in listed.named_in(entry.shown.texts("owner"))
        }
        in_use = {plain(name): name for name in sorted(names)}
        every = {plain(name): name for name in listed.contacts} | in_use
        return {every[key]: Reachable(*listed.contact_of(key), key in in_use) for key in sorted(every)}

    def mail_addresses_of(self, owner: str | None) -> list[str]:
        return list(filter(is_mail_address, self._record.review.settings.owners.addresses_of([owner or ""])))

    @cached_property
    def not_in_the_register(self) -> int:
        """How many rows have a decided value, or are new, that no register has yet."""

        def has_more(entry: Entry) -> bool:
            decided = {said.field for said in entry.written.statements if said.route == "decision"}
            return bool(decided - {REMARK, *(own.field for own in entry.decided if own.is_written)})

        return sum(has_more(entry) for entry in self._record.entries if entry.written.is_row)

    @cached_property
    @_worded
    def parties(self) -> list[PartyShown]:
        """The recipients, and then the systems."""
        return list(parties_of(self._record))

    @_worded
    def known_terms(self) -> list[str]:
        """The words with which she can say what a dataset holds."""
        return [label_of(*term) for term in known_terms(self._record)]

    @_worded
    def survey(self, path: str) -> list[str]:
        """What the survey in this file covers, and what it could not see. Empty if it was not read."""
        surveys = (own for own in self._record.scope.surveys if path_of(own.file) == path_of(path))
        return [text for own in surveys for text in survey_in_words(own, has_pipelines=self.has_pipelines)]

    @_worded
    def search(self, text: str) -> list[searching.SearchHit]:
        return list(searching.search(text, self._record, self.entries.values(), self.parties))

    @cached_property
    def _items(self) -> AllItems:
        return AllItems(self._record)
