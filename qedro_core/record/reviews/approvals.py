"""Judges whether an entry is still what somebody approved."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.glossary import FieldValue
from qedro_core.documents.reviews.decision_files import Decision
from qedro_core.documents.reviews.first_format import FIRST_FORMAT
from qedro_core.documents.reviews.values import FORMAT, GivenApproval
from qedro_core.documents.same_values import content_texts, identities
from qedro_core.documents.settings import Settings
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import day_after
from qedro_core.model.content import ContentValue
from qedro_core.model.fields import (
    CLASSIFIED_COLUMNS,
    NAMED_TABLES,
    OUTSIDE_HOSTS,
    UNEXPLAINED_READERS,
    field_for,
)
from qedro_core.model.findings import Finding
from qedro_core.model.values import Value
from qedro_core.record import findings as kinds
from qedro_core.record.content.comparison import compare_content
from qedro_core.record.content.of_entry import (
    approved_fields,
    without_idle_none,
)
from qedro_core.record.content.sameness import Sameness, same_as_approved_in_0_2, same_term
from qedro_core.record.entry import Approval, Change, Entry
from qedro_core.record.reviews.review import Review
from qedro_core.record.surveys.grants import texts_that_include
from qedro_core.wording import Message, some, translatable

_OF_SURVEYS = (UNEXPLAINED_READERS.key, CLASSIFIED_COLUMNS.key)
_CHANGES = {
    "added": translatable("{field}: '{value}' is new"),
    "removed": translatable("{field}: '{value}' is gone"),
}


class _Holders(NamedTuple):
    """An entry's jobs and datasets in the window or named by it, and those whose tags a job has deleted."""

    present: Collection[str]
    untagged: Collection[str]

    def lost_sight_of(self, value: ContentValue) -> bool:
        """Whether the value has merely left the window."""
        if value.is_evidence:
            is_deleted = any(own in self.untagged for own in value.held_by)
            return not (is_deleted and all(own in self.present for own in value.held_by))
        return bool(value.held_by) and not any(own in self.present for own in value.held_by)


def approval_of(
    entry: Entry, content: Sequence[ContentValue], given: Sequence[GivenApproval], review: Review
) -> Approval:
    """Of several approvals, those count that saw the entry last, or were given after them."""
    settings = review.settings
    last_shown, given_on = max((approval.shown_on, approval.on) for approval in given)
    judged = [
        (changes_since(approval, entry, content, given, settings), approval)
        for approval in given
        if approval.shown_on == last_shown or approval.on > given_on
    ]
    changes, last = max(
        judged, key=lambda pair: (not pair[0], pair[1].on, pair[1].time, pair[1].by, -len(pair[0]))
    )
    accepting = (review.decisions.settling(answer.id) for answer in last.answers)
    return replace(
        standing_of(last, changes, review),
        confirmed_by=_confirmed_before(last, entry, review),
        accepted_by=", ".join(dict.fromkeys(own.by for own in accepting if own)) or None,
    )


def standing_of(given: GivenApproval | Decision, changes: tuple[Change, ...], review: Review) -> Approval:
    """Of an approval, after these changes and the time that has passed."""
    due = day_after(review.settings.review_every, given.on)
    return Approval(
        state="changed" if changes else "overdue" if review.today > due else "approved",
        by=given.by,
        on=given.on,
        due=due,
        changes=changes,
        place=given.place,
    )


def changes_since(
    approval: GivenApproval,
    entry: Entry,
    content: Sequence[ContentValue],
    given: Sequence[GivenApproval],
    settings: Settings,
) -> tuple[Change, ...]:
    # 0.2.0 made an entry of each row that repeats the activity, and each was approved by itself.
    of_rows = {
        own.name.old_id: own
        for own in sorted(given, key=lambda own: (own.shown_on, own.on))
        if entry.written.ids_in_0_2 and own.format == approval.format == FIRST_FORMAT
    }
    together = (of_rows | {approval.name.old_id: approval}).values()
    approved = [value for own in together for value in _approved(own, entry, settings)]
    holders = _Holders(
        {
            *(runs.job for runs in entry.jobs),
            *(held.name for held in entry.datasets),
            *(own.text for own in approved if own.field == NAMED_TABLES.key),
        },
        {held.name for held in entry.datasets if held.tags_were_deleted},
    )
    sameness = same_term(settings.vocabulary)
    if approval.format == FIRST_FORMAT:
        sameness = same_as_approved_in_0_2(settings.vocabulary, entry.written.unseen_in_0_2)
    covered = [value for value in content if _is_covered(value, approval, settings)]
    changes = tuple(_changes(approved, covered, holders, settings.vocabulary, sameness))
    # Nothing else shows that a row was edited after the approval in its own columns.
    if approval.source == "register" and (day := entry.day("last_changed")) and day > approval.on:
        return *changes, Change(field="last_changed", value=day.isoformat(), change="added")
    return changes


def _is_covered(value: ContentValue, approval: GivenApproval, settings: Settings) -> bool:
    """What an approval could not have covered is no change to it."""
    if value.field == OUTSIDE_HOSTS.key:
        return approval.format == FORMAT
    if value.field == "controller" and not (settings.controllers or settings.is_before_decisions):
        return any(own.field == "controller" for own in approval.content) or any(
            own.topic.field == "controller" for own in approval.answers
        )
    return not (approval.source == "register" and value.field == "purpose" and value.held_by)


def _confirmed_before(approval: GivenApproval, entry: Entry, review: Review) -> str | None:
    """The owner whose confirmation came in the same round as the officer's approval."""
    confirmations = [
        own
        for own in review.of_entry(entry.key).said.approvals
        if own.source == "workbook"
        and own.on <= approval.on < day_after(review.settings.review_every, own.on)
    ]
    is_hers = approval.source == "file" and confirmations
    return max(confirmations, key=lambda own: own.on).by if is_hers else None


def fields_accepted(
    content: Sequence[ContentValue], given: Sequence[GivenApproval], vocabulary: Vocabulary
) -> set[str]:
    """Those in which people have written nothing but what the officer approved."""
    written = [value for value in content if not value.is_evidence]
    accepted: set[str] = set()
    for approval in (own for own in given if own.source == "file"):
        changes = compare_content(approval.content, written, same_term(vocabulary))
        accepted |= {value.field for value in written} - {change.field for change in changes if change.added}
    return accepted


def _approved(approval: GivenApproval, entry: Entry, settings: Settings) -> list[ContentValue]:
    """The content as it was shown, with the answers of the same workbook."""
    content, vocabulary = list(approval.content), settings.vocabulary
    for answer in approval.answers:
        kind, subject, key = answer.topic
        holders = (subject,) if kind == "dataset" else ()
        texts = list(content_texts(key, answer.value, vocabulary))
        if key == "controller":
            named = settings.controllers.get(settings.controller_id(texts[0]) or "")
            texts = [named.name] if named and named.name else []
        elif key not in approved_fields(entry.role, vocabulary):
            continue
        replaced = {*content_texts(key, answer.shown.stated, vocabulary)}
        dropped = {*content_texts(key, (*answer.dropped, *answer.denied), vocabulary)}
        kept = [
            value
            for value in content
            if value.field == key
            and not (value.text in replaced and value.held_by == holders)
            and not (value.text in dropped and (kind == "entry" or value.held_by == holders))
        ]
        added = (ContentValue(key, text, held_by=holders) for text in texts)
        content = [value for value in content if value.field != key]
        content += without_idle_none((*kept, *added), vocabulary)
    return content


def _changes(
    approved: Sequence[ContentValue],
    now: Sequence[ContentValue],
    holders: _Holders,
    vocabulary: Vocabulary,
    sameness: Sameness,
) -> Iterator[Change]:
    yield from _new_in_surveys(approved, now)
    approved, now = (
        [own for own in values if own.field not in (*_OF_SURVEYS, NAMED_TABLES.key)]
        for values in (approved, now)
    )
    for change in compare_content(approved, now, sameness):
        for value in change.added:
            if not any(_covers(whole, value, vocabulary) for whole in change.before):
                yield Change(field=value.field, value=value.text, change="added")
        for value in change.gone:
            is_spelt_out = value.held_by and any(_covers(value, new, vocabulary) for new in change.after)
            if not (holders.lost_sight_of(value) or is_spelt_out):
                yield Change(field=value.field, value=value.text, change="removed")


def _new_in_surveys(approved: Sequence[ContentValue], now: Sequence[ContentValue]) -> Iterator[Change]:
    """A right that was taken away or explained, or a column that is gone, needs no new approval."""
    for key in _OF_SURVEYS:
        known = {own.text for own in approved if own.field == key}
        for value in now:
            if value.field == key and known.isdisjoint(texts_that_include(value.text)):
                yield Change(field=key, value=value.text, change="added")


def _covers(whole: ContentValue, part: ContentValue, vocabulary: Vocabulary) -> bool:
    """A period for the whole entry, or for a whole dataset, covers each category in it."""
    if whole.field != "retention" or (whole.held_by and {*whole.held_by}.isdisjoint(part.held_by)):
        return False
    periods = Value(whole.text), Value(part.text.partition(": ")[2])
    return len(identities(whole.field, periods, vocabulary)) == 1


def change_in_words(change: Change) -> Message:
    return _CHANGES[change.change].filled(
        field=field_for(change.field).title, value=FieldValue(change.field, change.value)
    )


def approval_findings(entry: Entry) -> Iterator[Finding]:
    approval = entry.approval
    values = {"entry": entry.id, "by": approval.by, "on": approval.on}
    if approval.state == "none":
        yield kinds.NOT_APPROVED.about(
            "entry", entry.id, translatable("Nobody has approved '{entry}'.", entry=entry.id)
        )
    elif approval.state == "changed":
        what = translatable("'{entry}' has changed since {by} approved it on {on}: {changes}.")
        changes = some(map(change_in_words, approval.changes), 8, separator="; ")
        yield kinds.APPROVAL_CHANGED.about("entry", entry.id, what.filled(changes=changes, **values))
    elif approval.state == "overdue":
        what = translatable("{by} approved '{entry}' on {on}, and its review was due on {due}.")
        yield kinds.APPROVAL_OVERDUE.about("entry", entry.id, what.filled(due=approval.due, **values))
