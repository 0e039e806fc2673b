"""The finished record, with what the views, lookups and workbooks are derived from."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from qedro_core.documents.config import Settings
from qedro_core.evidence.history import History
from qedro_core.model.findings import Finding
from qedro_core.record.classification import Classifier
from qedro_core.record.entries import build_entry, mark_findings
from qedro_core.record.entry_values import Entry
from qedro_core.record.gathering import Group
from qedro_core.record.review import Review
from qedro_core.record.values import Label
from qedro_core.reports.ropa.record import Record
from qedro_core.reports.ropa.scope import RecordScope


@dataclass
class Built:
    """The record, and what the views by entry are made from."""

    record: Record
    groups: list[Group]
    history: History
    review: Review
    classifier: Classifier
    today: date

    @property
    def scope(self) -> RecordScope:
        return self.record.scope

    @property
    def settings(self) -> Settings:
        return self.review.settings

    @cached_property
    def labels(self) -> dict[str, tuple[Label, ...]]:
        return {dataset.dataset: dataset.classification for dataset in self.record.datasets}

    @cached_property
    def entries(self) -> list[tuple[Entry, Group]]:
        """Those that have ended too."""
        return [(self.entry(group), group) for group in self.groups]

    def entry(self, group: Group) -> Entry:
        entry = build_entry(group, self.labels, self.settings, self.record.scope.events_span.until)
        return self.review.judged(entry, group, self.labels)

    def findings_by_entry(self) -> list[Finding]:
        """The record's findings, and those that also withhold the mark once it is seen by entry."""
        of_entries = (
            found for group in self.groups for found in mark_findings(group, self.settings.vocabulary)
        )
        return [*self.record.findings, *of_entries]
