"""Brings the folder of reviews into the record, and accounts for everything in it that found no place."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path

from qedro_core.documents.config import Settings
from qedro_core.documents.reviews.values import GivenApproval, Reviews, Unclear
from qedro_core.model.fields import field_for
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.record.answers import Answers, answer_in_words, with_answered_controllers
from qedro_core.record.approvals import approval_of
from qedro_core.record.classification import Dataset
from qedro_core.record.content.of_entry import content_of_entry
from qedro_core.record.entry import Approval, Entry
from qedro_core.record.findings import REVIEW_NOT_USED
from qedro_core.record.open_items import ANSWER_UNCLEAR
from qedro_core.record.processing import Gap
from qedro_core.wording import translatable


class Review:
    """`settings` has the controllers as the answers left them."""

    def __init__(self, settings: Settings, today: date) -> None:
        self.answers = Answers(settings.reviews, settings.vocabulary)
        self.settings, self._of_controllers = with_answered_controllers(settings, self.answers)
        self._reviews, self._today = settings.reviews or Reviews(Path()), today
        self._approvals: dict[str, list[GivenApproval]] = defaultdict(list)
        self._refusals: dict[str | None, list[Unclear]] = defaultdict(list)
        for approval in self._reviews.approvals:
            self._approvals[approval.entry].append(approval)
        for unclear in (unclear for unclear in self._reviews.unclear if unclear.refused_on):
            self._refusals[unclear.entry].append(unclear)
        self._dealt_with = {seen for answer in self._reviews.answers for seen in answer.shown.seen}

    def approval(self, entry: Entry) -> Approval:
        ids, settings = entry.ids_in_reviews, self.settings
        given = [
            own for name in ids for own in self._approvals.get(name, ()) if not self._is_refused(own, ids)
        ]
        if not given:
            return Approval()
        controller = (
            settings.controllers.get(entry.controller or "") if settings.controllers else settings.controller
        )
        return approval_of(
            entry, content_of_entry(entry, controller, settings.vocabulary), given, settings, self._today
        )

    def _is_refused(self, approval: GivenApproval, ids: Iterable[str]) -> bool:
        """Whether somebody has since declined to confirm the entry.

        Days cannot order what happened on one.
        """
        return any(
            approval.on < day or (approval.on == day and refusal.id not in self._dealt_with)
            for name in ids
            for refusal in self._refusals.get(name, ())
            if (day := refusal.refused_on) and day <= self._today
        )

    def unclear(self, entries: Mapping[str, Entry]) -> tuple[dict[str, list[Gap]], list[OpenItem]]:
        """The gaps by entry, and the open items that belong to no entry.

        Each stays until somebody has dealt with it in a later workbook.
        """
        by_entry: dict[str, list[Gap]] = defaultdict(list)
        others = list(self._of_controllers)
        for unclear in {unclear.id + unclear.place: unclear for unclear in self._reviews.unclear}.values():
            what, entry = unclear.what.filled(place=unclear.place), entries.get(unclear.entry or "")
            if unclear.id in self._dealt_with:
                continue
            if entry and not entry.has_ended:
                by_entry[entry.id].append(Gap(ANSWER_UNCLEAR, what))
            else:
                others.append(ANSWER_UNCLEAR.of(None, what))
        return by_entry, others

    def not_used(self, entries: Mapping[str, Entry], datasets: Iterable[Dataset]) -> Iterator[Finding]:
        reviews = self._reviews
        known = {
            *(("entry", name) for name in entries),
            *(("dataset", name) for dataset in datasets for name in dataset.answered_as),
            *(("controller", name) for name in ("", *self.settings.controllers)),
        }
        for name in reviews.passed_over:
            what = translatable(
                "{place} is neither a workbook nor an approval, and was not read.", place=name
            )
            yield REVIEW_NOT_USED.about("place", name, what)
        for answer in self.answers.about_others(known):
            what = translatable(
                "{place}: this record has no '{subject}', so the answer {answer} about {field} is not used.",
                place=answer.place,
                subject=answer.topic.subject,
                answer=answer_in_words(answer),
                field=field_for(answer.topic.field).title,
            )
            yield REVIEW_NOT_USED.about("place", answer.place, what)
        for approval in reviews.approvals:
            if approval.entry not in entries:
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
