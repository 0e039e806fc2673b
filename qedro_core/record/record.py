"""The finished record. Every view, lookup, workbook and seal is drawn from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.attempts import Failure
from qedro_core.documents.glossary import Glossary
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.settings import Controller
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.content import ContentValue
from qedro_core.model.findings import Finding, OpenItem, Subject
from qedro_core.model.identity import Name
from qedro_core.record.as_json.activities import Activity, DeclaredActivity
from qedro_core.record.as_json.entries import EntryJson, entry_json
from qedro_core.record.as_json.values import DatasetJson
from qedro_core.record.content.of_entry import content_of_entry
from qedro_core.record.details.checks import nothing_checked, recipients_not_checked
from qedro_core.record.details.known import AllKnown
from qedro_core.record.details.use import Use
from qedro_core.record.entry import Entry
from qedro_core.record.findings import DPIA_INDICATED
from qedro_core.record.general_measures import GeneralMeasures
from qedro_core.record.lineage import Lineage
from qedro_core.record.reading import PROBLEM_KINDS
from qedro_core.record.record_scope import RecordScope
from qedro_core.record.reviews.explanations import Explanations
from qedro_core.record.reviews.history import history_of
from qedro_core.record.reviews.review import Review
from qedro_core.record.screening import ScreeningOutcome, outcome_of, screening_not_made
from qedro_core.record.suggestions.suggester import by_use
from qedro_core.record.surveys.checks import SurveyChecks
from qedro_core.wording import translatable


class Organisation(NamedTuple):
    """All legal entities, also where the record is that of only one."""

    controllers: Mapping[str, Controller]
    default: str | None
    main: Controller
    """The default one, or the only one."""
    languages: Mapping[str, str]
    """Of those that have their own."""


class ByEntry(NamedTuple):
    entries: tuple[Entry, ...]
    findings: tuple[Finding, ...]
    open_items: tuple[OpenItem, ...]
    explanations: Explanations


@dataclass(frozen=True, kw_only=True)
class Record:
    as_of: date
    controller: Controller
    controllers: dict[str, Controller]
    """The legal entities that it covers, by id."""
    organisation: Organisation
    by_entry: Callable[[], ByEntry]
    """Always gives the same. Checking the entries takes time, and the view by job does without."""
    activities: tuple[Activity, ...]
    declared: tuple[DeclaredActivity, ...]
    datasets: tuple[DatasetJson, ...]
    lineage: Lineage
    surveys: SurveyChecks
    findings: tuple[Finding, ...]
    known: AllKnown
    unnamed_recipients: tuple[Use, ...]
    """Those that a list has, and that no entry names."""
    general_measures: tuple[GeneralMeasures, ...]
    scope: RecordScope
    glossary: Glossary
    review: Review
    unreadable: tuple[Failure, ...]
    """Why each document was left out that could not be read."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Every entry of the record, including those that have ended."""
        return self.by_entry().entries

    @property
    def entry_findings(self) -> tuple[Finding, ...]:
        """Those that only the views by entry have."""
        return self.by_entry().findings

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        return *self.findings, *self.entry_findings

    @property
    def open_items(self) -> tuple[OpenItem, ...]:
        """Those that belong to no entry."""
        return self.by_entry().open_items

    @property
    def explanations(self) -> Explanations:
        return self.by_entry().explanations

    @property
    def vocabulary(self) -> Vocabulary:
        return self.glossary.vocabulary

    @property
    def entity(self) -> str | None:
        """The legal entity that it is limited to, where the organisation has others."""
        is_whole = len(self.controllers) == len(self.organisation.controllers)
        return None if is_whole else next(iter(self.controllers))

    def covers(self, entity: str) -> bool:
        """False only for a legal entity of the organisation that it leaves out."""
        return entity in self.controllers or entity not in self.organisation.controllers

    @property
    def current(self) -> list[Entry]:
        """The entries that have not ended."""
        return [entry for entry in self.entries if not entry.has_ended]

    @property
    def datasets_to_classify(self) -> list[Name]:
        """Those in view, with the most used first. For one legal entity, only those of its entries."""
        names = (own.dataset for own in self.datasets) if self.entity else map(str, self.lineage.in_view)
        return [
            self.lineage.names[name] for name in by_use({*names, *self.scope.unclassified}, self.activities)
        ]

    @property
    def not_checked(self) -> tuple[Finding, ...]:
        """The checks that could not be made. Each has the code that the check would give."""
        outcomes = {entry.id: self.screening_of(entry) for entry in self.current}
        found = [
            *recipients_not_checked(self.current, self.unnamed_recipients, self.known),
            *screening_not_made(outcomes),
            *self.surveys.not_checked(self.current),
        ]
        if not self.entries:
            found += nothing_checked(
                translatable("The record has no entry, so nothing was checked."), ["record"]
            )
        if unread := sorted({own.code for own in self.findings if own.code in PROBLEM_KINDS}):
            found += nothing_checked(
                translatable("Some reports of the data pipelines could not be read."), unread
            )
        return tuple(found)

    def screening_of(self, entry: Entry) -> ScreeningOutcome:
        explained = self.explanations.explained.get(Subject("entry", entry.id), ())
        return outcome_of(entry, is_explained=any(own.code == DPIA_INDICATED.code for own in explained))

    def json_of(self, entry: Entry) -> EntryJson:
        return replace(
            entry_json(entry, self.vocabulary, has_entities=bool(self.organisation.controllers)),
            explained=tuple(self.explanations.explained.get(Subject("entry", entry.id), ())),
            history=history_of(entry, self.review),
            seen=self.seen(entry),
        )

    def seen(self, entry: Entry) -> str:
        """It changes with any value of the entry, and not when its row is moved or its jobs run again."""
        content = {(value.field, value.text) for value in self.content_of(entry)}
        content.update((own.field, str(own.value)) for own in entry.own if own.field != "reference")
        return short_digest(sorted(content))[:8]

    def content_of(self, entry: Entry) -> list[ContentValue]:
        """What an approval of the entry would cover."""
        return content_of_entry(entry, self.review.settings)
