"""The proposals about values on which an entry and its jobs disagree."""

from collections.abc import Iterator
from dataclasses import dataclass

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.same_values import distinct
from qedro_core.documents.values import value_of
from qedro_core.model.fields import WEIGHTY_FIELDS
from qedro_core.model.findings import OpenItem
from qedro_core.model.values import Period, Value, Values
from qedro_core.record.disputes import disputed_values
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.of_owners import set_whole
from qedro_core.record.inbox.proposal import OWN_WORDS, Choices, Proposal, lasting_name, places_of, texts
from qedro_core.record.open_items import DISPUTED
from qedro_core.record.record import Record
from qedro_core.record.reviews.explanations import matter_of
from qedro_core.wording import translatable


@dataclass(frozen=True, kw_only=True)
class Dispute(Proposal):
    item: OpenItem
    reported: Values

    @property
    def choices(self) -> Choices:
        keep = translatable("Keep both values")
        return Choices(translatable("Take the job's value"), OWN_WORDS, keep, needs_reason_to_reject=True)

    def accept(self, draft: Draft) -> None:
        draft.set(draft.target(self.entries[0]), self.item.field, self.reported)

    def reword(self, draft: Draft, text: str) -> None:
        set_whole(draft, self.entries[0], self.item.field, draft.read(self.item.field, text))

    def reject(self, draft: Draft) -> None:
        draft.check_has_reason(f"{self.id} is a dispute, and the job's value stays: explain it with --reason")
        draft.explain(self.item, self.entries[0])


def open_disputes(record: Record) -> Iterator[Proposal]:
    for entry in record.current:
        for item in (item for item in entry.open_items if item.code == DISPUTED.code):
            key, stated = item.field, entry.own.values(item.field)
            reported, against = disputed_values(entry.processing(record.vocabulary), key, record.vocabulary)
            yield Dispute(
                kind="dispute",
                key=short_digest("dispute", lasting_name(record, entry), key),
                what=item.what,
                entries=(entry,),
                field=key,
                current=texts(stated),
                proposed=texts(values := _as_reported(key, stated, reported, against)),
                places=tuple(dict.fromkeys((*places_of(entry, key), *sorted(against.values())))),
                seen=matter_of(item, entry),
                is_weighty=key in WEIGHTY_FIELDS,
                item=item,
                reported=values,
            )


def _as_reported(key: str, stated: Values, reported: Values, against: dict[Value, str]) -> Values:
    """What the entry would say to agree with its jobs."""
    if key == "special_category":
        return distinct(value for value in (*stated, *against) if not value.says_none)
    if key == "retention" and all(value.about for value in stated):
        wrong = {value.about for value in against}
        return distinct((*(value for value in stated if value.about not in wrong), *against))
    lengths = (value.length or value.text if isinstance(value, Period) else value.text for value in reported)
    return distinct(value_of(key, text) for text in lengths)
