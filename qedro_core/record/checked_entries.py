"""Gives the entries their open items, approvals and screening, and applies the officer's reasons."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property, partial

from qedro_core.documents.settings import Controller
from qedro_core.model.findings import Finding
from qedro_core.record.building_entries import Entries
from qedro_core.record.classification import Dataset
from qedro_core.record.content.of_entry import content_of_entry
from qedro_core.record.coverage import controller_open_items
from qedro_core.record.details.checks import findings_of_unnamed, open_items_of_lists
from qedro_core.record.entry import Change, Entry
from qedro_core.record.entry_checks import (
    entry_findings,
    missing_column_items,
    open_items_of,
    other_table_items,
    with_open_items,
)
from qedro_core.record.general_measures import GeneralMeasures
from qedro_core.record.processing import Gap
from qedro_core.record.record import ByEntry
from qedro_core.record.reviews.approvals import approval_of, changes_since, fields_accepted
from qedro_core.record.reviews.decided_entries import field_state
from qedro_core.record.reviews.explanations import Explanations, still_to_check, text_to_check
from qedro_core.record.reviews.given_approvals import given_approvals
from qedro_core.record.reviews.review import Review
from qedro_core.record.reviews.review_items import review_gaps
from qedro_core.record.screening import Screening, needs_no_assessment
from qedro_core.wording import translatable


class CheckedEntries:
    """Each part is worked out when it is first asked for, since the view by job mostly needs none."""

    def __init__(self, entries: Entries, review: Review, newest_event: datetime | None) -> None:
        self._entries, self._review, self._settings = entries, review, review.settings
        self._newest_event = newest_event
        self.explanations = Explanations(review.decisions, review.of_the_record.decisions)

    @cached_property
    def own(self) -> tuple[Entry, ...]:
        return tuple(map(self._checked, self._entries.own))

    def by_entry(self, measures: tuple[GeneralMeasures, ...], controllers: list[Controller]) -> ByEntry:
        settings, review, findings = self._settings, self._review, self._findings()
        seen = {own.subject for own in review.of_the_record.decisions if own.action == "check"}
        to_check = [
            *other_table_items(settings.registers),
            *(item for own in measures for item in own.open_items()),
        ]
        current = [entry for entry in self.own if not entry.has_ended]
        open_items = [
            *missing_column_items(self.own),
            *(item for item in to_check if text_to_check(item) not in seen),
            *open_items_of_lists(self._entries.known, current, settings.vocabulary),
            *dict.fromkeys(item for own in controllers for item in controller_open_items(own)),
            *review.open_items(),
        ]
        left = self.explanations.left(open_items, None, None)
        return ByEntry(self.own, findings, tuple(left), self.explanations)

    def _findings(self) -> tuple[Finding, ...]:
        of_entries = (
            found for entry in self.own for found in entry_findings(entry, self._settings.vocabulary)
        )
        return self.unexplained((*of_entries, *findings_of_unnamed(self._entries.unnamed)))

    @cached_property
    def _screening(self) -> Screening:
        return Screening(self._entries.own, self._settings.vocabulary)

    @cached_property
    def _gaps_of_datasets(self) -> dict[str, list[Gap]]:
        return {name: list(self._of_dataset(dataset)) for name, dataset in self._entries.datasets.items()}

    def _of_dataset(self, dataset: Dataset) -> Iterator[Gap]:
        for gap in review_gaps(dataset.review, dataset.review.documents, dataset.vocabulary):
            what = translatable("{dataset}: {problem}", dataset=dataset.name, problem=gap.what)
            yield gap._replace(what=what, field="data_category")

    def _checked(self, entry: Entry) -> Entry:
        review, vocabulary = self._review.of_entry(entry.key), self._settings.vocabulary
        accepted: set[str] = set()
        since_approvals: list[tuple[date, Change]] = []
        if given := given_approvals(entry, self._review):
            content = content_of_entry(entry, self._settings)
            entry = replace(entry, approval=approval_of(entry, content, given, self._review))
            accepted = fields_accepted(content, given, vocabulary)
            since_approvals += (
                (approval.on, change)
                for approval in (given if entry.shown.of("dpia") else ())
                for change in changes_since(approval, entry, content, given, self._settings)
            )
        state = partial(field_state, entry, review)
        of_reviews = (
            *review_gaps(review, lambda key: state(key).reported, vocabulary),
            *(gap for dataset in entry.datasets for gap in self._gaps_of_datasets[dataset.name]),
            *self._entries.tables.gaps(entry),
        )
        items = list(
            still_to_check(
                open_items_of(entry, of_reviews, self._settings, self._newest_event), review, accepted
            )
        )
        left = self.explanations.left(items, entry, review.said.decisions)
        entry = with_open_items(
            entry, left, [item for item in items if item not in left] if left != items else ()
        )
        return replace(
            entry,
            criteria=tuple(self._screening.of(entry)),
            needs_no_assessment=needs_no_assessment(
                entry, review.said.decisions, since_approvals, vocabulary
            ),
        )

    def unexplained(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        every = list(findings)
        if not any(own.action == "explain" for own in self._review.decisions.standing):
            return tuple(every)
        entries = {entry.id: entry for entry in self.own}
        by_entry: dict[str | None, list[Finding]] = defaultdict(list)
        for finding in every:
            is_of_one = finding.subject_kind == "entry" and finding.subject in entries
            by_entry[finding.subject if is_of_one else None].append(finding)
        left: set[int] = set()
        for name, own in by_entry.items():
            entry = entries[name] if name else None
            decisions = self._review.of_entry(entry.key).said.decisions if entry else None
            left.update(map(id, self.explanations.left(own, entry, decisions)))
        return tuple(finding for finding in every if id(finding) in left)
