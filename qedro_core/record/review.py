"""Brings the folder of reviews into the record, and accounts for everything in it that found no place."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from qedro_core.documents.config import Controller, Settings
from qedro_core.documents.reviews.values import GivenApproval, Reviews, Unclear
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.record.answers import Answers, answer_in_words, label_of_field
from qedro_core.record.approvals import approval_of
from qedro_core.record.entry_answers import Labels, answer_entry, ids_of, with_answered_controllers
from qedro_core.record.entry_content import entry_content
from qedro_core.record.entry_values import Entry
from qedro_core.record.findings import REVIEW_NOT_USED
from qedro_core.record.gaps import Gap
from qedro_core.record.gathering import Group
from qedro_core.record.open_items import ANSWER_UNCLEAR
from qedro_core.wording import translatable


class Review:
    """`settings` has the controllers as the answers left them. `open_items` are those of no entry."""

    def __init__(self, settings: Settings, today: date) -> None:
        self.answers = Answers(settings.reviews, settings.vocabulary)
        self.settings, self.open_items = with_answered_controllers(settings, self.answers)
        self._configured, self._today = settings, today
        self._approvals: dict[str, list[GivenApproval]] = defaultdict(list)
        self._refusals: dict[str | None, list[Unclear]] = defaultdict(list)
        self._dealt_with: set[str] = set()
        if reviews := settings.reviews:
            for approval in reviews.approvals:
                self._approvals[approval.entry].append(approval)
            for unclear in (unclear for unclear in reviews.unclear if unclear.refused_on):
                self._refusals[unclear.entry].append(unclear)
            self._dealt_with = {seen for answer in reviews.answers for seen in answer.shown.seen}

    def answer(
        self, groups: Sequence[Group], labels: Labels, of_datasets: Mapping[str, list[Gap]]
    ) -> list[Finding]:
        """Changes the groups. `of_datasets` has the open items about answers that classify a dataset."""
        if not (reviews := self.settings.reviews):
            return []
        findings = [
            finding
            for group in groups
            for finding in answer_entry(group, self.answers, labels, self.settings, self._today)
        ]
        for group in groups if of_datasets else ():
            datasets = sorted(group.datasets)
            group.reviewed.gaps += (gap for name in datasets for gap in of_datasets.get(name, ()))
        by_id = {name: group for group in groups for name in ids_of(group, self.settings)}
        self.open_items += self._unclear(reviews, by_id)
        return [*findings, *self._not_used(reviews, by_id)]

    def configured_controller(self, name: str) -> Controller:
        """As the config has it, before any answer."""
        return self._configured.controllers.get(name, self._configured.controller)

    def judged(self, entry: Entry, group: Group, labels: Labels) -> Entry:
        ids = ids_of(group, self.settings)
        given = [
            own for name in ids for own in self._approvals.get(name, ()) if not self._is_refused(own, ids)
        ]
        if not given:
            return entry
        content = entry_content(entry, group, labels, self.settings)
        return replace(entry, approval=approval_of(entry, content, given, labels, self.settings, self._today))

    def _is_refused(self, approval: GivenApproval, ids: list[str]) -> bool:
        """Whether somebody has since declined to confirm the entry.

        Days cannot order what happened on one.
        """
        return any(
            approval.on < day or (approval.on == day and refusal.id not in self._dealt_with)
            for name in ids
            for refusal in self._refusals.get(name, ())
            if (day := refusal.refused_on) and day <= self._today
        )

    def _unclear(self, reviews: Reviews, groups: Mapping[str, Group]) -> Iterator[OpenItem]:
        """Each goes to its entry, until somebody has dealt with it in a later workbook."""
        for unclear in {unclear.id + unclear.place: unclear for unclear in reviews.unclear}.values():
            what, group = unclear.what.filled(place=unclear.place), groups.get(unclear.entry or "")
            if unclear.id in self._dealt_with:
                continue
            if group and not group.has_ended:
                group.reviewed.gaps.append(Gap(ANSWER_UNCLEAR, what))
            else:
                yield ANSWER_UNCLEAR.of(None, what)

    def _not_used(self, reviews: Reviews, groups: Mapping[str, Group]) -> Iterator[Finding]:
        for name in reviews.passed_over:
            what = translatable(
                "{place} is neither a workbook nor an approval, and was not read.", place=name
            )
            yield REVIEW_NOT_USED.about("place", name, what)
        for answer in self.answers.never_asked_for():
            what = translatable(
                "{place}: this record has no '{subject}', so the answer {answer} about {field} is not used.",
                place=answer.place,
                subject=answer.topic.subject,
                answer=answer_in_words(answer),
                field=label_of_field(answer.topic.field),
            )
            yield REVIEW_NOT_USED.about("place", answer.place, what)
        for approval in reviews.approvals:
            if approval.entry not in groups:
                what = translatable("{place}: this record has no '{subject}', so its approval is not used.")
            elif approval.on > self._today:
                what = translatable(
                    "{place}: the approval of '{subject}' is dated {on}, which is after {today}, "
                    "and is refused.",
                    on=approval.on,
                    today=self._today,
                )
            else:
                continue
            yield REVIEW_NOT_USED.about(
                "place", approval.place, what.filled(place=approval.place, subject=approval.entry)
            )
