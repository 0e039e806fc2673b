"""The proposals to approve again what has changed."""

from collections.abc import Iterator
from dataclasses import dataclass

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.model.fields import WEIGHTY_FIELDS
from qedro_core.record.general_measures import GeneralMeasures
from qedro_core.record.inbox.details import approve_general_measures
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.proposal import Choices, Proposal, lasting_name
from qedro_core.record.record import Record
from qedro_core.record.reviews.approvals import change_in_words
from qedro_core.wording import some, translatable

_APPROVE_OR_NOT = Choices(translatable("Approve it as it stands"), reject=translatable("Leave it unapproved"))


@dataclass(frozen=True, kw_only=True)
class ChangedEntry(Proposal):
    @property
    def choices(self) -> Choices:
        return _APPROVE_OR_NOT

    def accept(self, draft: Draft) -> None:
        draft.to_approve.append(self.entries[0])


def changed_entries(record: Record) -> Iterator[Proposal]:
    for entry in (entry for entry in record.current if entry.approval.state == "changed"):
        approval = entry.approval
        keys = list(dict.fromkeys(change.field for change in approval.changes))
        gone, added = (
            tuple(
                own.value if len(keys) == 1 else f"{own.field}: {own.value}"
                for own in approval.changes
                if own.change == way
            )
            for way in ("removed", "added")
        )
        key = short_digest("change", lasting_name(record, entry), approval.on, sorted(gone), sorted(added))
        what = translatable(
            "It has changed since {by} approved it on {on}: {changes}. Accepting approves it as it stands.",
            by=approval.by,
            on=approval.on,
            changes=some(map(change_in_words, approval.changes), None, separator="; "),
        )
        values = {change.value for change in approval.changes}
        places = (own.place for own in entry.shown.of(*keys) if own.value.text in values)
        if not record.review.decisions.rejects(key):
            yield ChangedEntry(
                kind="change",
                key=key,
                what=what,
                entries=(entry,),
                field=keys[0] if len(keys) == 1 else None,
                current=gone,
                proposed=added,
                places=tuple(dict.fromkeys(filter(None, (*places, approval.place)))),
                is_weighty=any(own in WEIGHTY_FIELDS for own in keys),
            )


@dataclass(frozen=True, kw_only=True)
class NewMeasures(Proposal):
    measures: GeneralMeasures

    @property
    def choices(self) -> Choices:
        return _APPROVE_OR_NOT

    def accept(self, draft: Draft) -> None:
        approve_general_measures(draft, self.measures)


def new_measures(record: Record) -> Iterator[Proposal]:
    for measures in (own for own in record.general_measures if own.approval.state == "changed"):
        key = short_digest("measures", measures.entity, measures.approval.on, measures.texts)
        if not record.review.decisions.rejects(key):
            yield NewMeasures(
                kind="change",
                key=key,
                what=translatable(
                    "{doubt} Accepting approves them as they stand.", doubt=measures.state_in_words
                ),
                subject=measures.name,
                field="security_measures",
                current=tuple(own.value for own in measures.approval.changes if own.change == "removed"),
                proposed=tuple(own.value for own in measures.approval.changes if own.change == "added"),
                places=tuple(filter(None, [measures.approval.place])),
                measures=measures,
            )
