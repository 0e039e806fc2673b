"""Sets aside the items and findings that the officer has explained, and the texts that she has checked."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from qedro_core.documents.glossary import FieldValue
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.model.fields import DATA_KEYS, WEIGHTY_FIELDS
from qedro_core.model.findings import Finding, OpenItem, Subject
from qedro_core.record.entry import Entry, Explained
from qedro_core.record.open_items import DISPUTED, TO_CHECK
from qedro_core.record.reviews.decided_values import key_of_returned
from qedro_core.record.reviews.decisions import Decisions, not_replaced
from qedro_core.record.reviews.subjects import SubjectReview
from qedro_core.record.to_check import HINTS
from qedro_core.wording import Shortlist

ItemOrFinding = TypeVar("ItemOrFinding", OpenItem, Finding)

# An entry's name may change, and runs go on, while the matter stays the same.
_NO_PART_OF_THE_MATTER = ("entry", "row", "place", "places")
WHAT_AN_ENTRY_DOES = ("purpose", *DATA_KEYS)


class Outdated(NamedTuple):
    """A reason that was given for something else than what the record says now."""

    decision: Decision
    found: OpenItem | Finding
    entry: Entry | None


def field_of(found: OpenItem | Finding) -> str:
    return found.field if isinstance(found, OpenItem) else ""


def text_to_check(item: OpenItem) -> str:
    """The text that an item `to-check` is about, with the translation or the words that raise the doubt."""
    texts = [own for key in ("text", "other") if isinstance(own := item.parameters.get(key), str)]
    return " / ".join(texts or item.aspects or ["none"])


def matter_of(found: OpenItem | Finding, entry: Entry | None) -> tuple[str, ...]:
    """What a person sees who explains it. None of Qedro's wording is in that, as releases change it."""
    texts = set(found.aspects)
    for key, value in found.parameters.items():
        for item in (
            () if key in _NO_PART_OF_THE_MATTER else value.items if isinstance(value, Shortlist) else [value]
        ):
            texts.update(
                [item] if isinstance(item, str) else [item.value] if isinstance(item, FieldValue) else ()
            )
    if entry:
        is_an_item = isinstance(found, OpenItem)
        texts.update(map(str, entry.shown.values(field_of(found))) if is_an_item else what_it_does(entry))
    return tuple(sorted(filter(None, texts)))


def what_it_does(entry: Entry) -> tuple[str, ...]:
    return tuple(sorted(set(map(str, entry.shown.values(*WHAT_AN_ENTRY_DOES)))))


def still_to_check(
    items: Iterable[OpenItem], review: SubjectReview, accepted: Collection[str]
) -> Iterator[OpenItem]:
    """`accepted` are the fields whose texts an approval accepts. Of each kind of hint, one is asked."""
    checked = {(own.field, own.subject) for own in review.said.decisions if own.action == "check"}
    checked.update(
        (own.field, value.text)
        for own in review.said.decisions
        if own.is_own_wording and own.field not in WEIGHTY_FIELDS
        for value in own.opened("values")
    )
    hinted: set[str] = set()
    for item in items:
        if item.code == TO_CHECK.code:
            is_accepted = item.field in accepted and item.field not in WEIGHTY_FIELDS
            if is_accepted or (item.field, text_to_check(item)) in checked or item.wording[0] in hinted:
                continue
            hinted.update(HINTS.intersection(item.wording))
        yield item


class Explanations:
    def __init__(self, decisions: Decisions, of_the_record: Sequence[Decision]) -> None:
        self.explained: dict[Subject, list[Explained]] = defaultdict(list)
        self.outdated: list[Outdated] = []
        self._decisions, self._of_the_record = decisions, of_the_record

    def left(
        self, found: Sequence[ItemOrFinding], entry: Entry | None, decisions: Sequence[Decision] | None
    ) -> list[ItemOrFinding]:
        """`decisions` are the entry's. A finding that withholds the mark always stays."""
        given = self._of_the_record if decisions is None else decisions
        reasons = not_replaced([own for own in given if own.action == "explain"])
        if not reasons:
            return list(found)
        by_matter: dict[tuple[str, str, str], list[Decision]] = defaultdict(list)
        for decision in reasons:
            by_matter[decision.code, decision.field, "" if entry else decision.subject].append(decision)
        left, used, first_left = [], set(), dict[tuple[str, str, str], ItemOrFinding]()
        for own in found:
            about = own.code, field_of(own), "" if entry else own.subject
            fitting = reversed(by_matter.get(about, ()))
            reason = next((reason for reason in fitting if _still_fits(reason, own, entry)), None)
            if reason and not (isinstance(own, Finding) and own.withholds):
                used.add(id(reason))
                self.explained[Subject(own.subject_kind, own.subject)].append(_explained(own, reason))
            else:
                left.append(own)
                first_left.setdefault(about, own)
        for reason in reasons:
            # A dispute is in the inbox by itself.
            is_over = (
                id(reason) in used
                or reason.code == DISPUTED.code
                or self._decisions.rejects(key_of_returned(reason))
            )
            now = first_left.get((reason.code, reason.field, "" if entry else reason.subject))
            if now and not is_over:
                self.outdated.append(Outdated(reason, now, entry))
        return left


def _still_fits(reason: Decision, found: OpenItem | Finding, entry: Entry | None) -> bool:
    """Two items about one field, such as two transfers, show the same values. A reason is for one of them."""
    return reason.seen == matter_of(found, entry) and reason.values in ((), matter_of(found, None))


def _explained(found: OpenItem | Finding, reason: Decision) -> Explained:
    return Explained(
        code=found.code,
        subject=found.subject,
        field=field_of(found) or None,
        message=found.message,
        wording=found.wording,
        parameters=found.parameters,
        reason=reason.reason,
        by=reason.by,
        on=reason.on,
        decision=reason.id,
    )
