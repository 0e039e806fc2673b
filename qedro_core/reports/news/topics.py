"""All that a person could be told about a record. The memory of what was told decides what is new."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from pathlib import PureWindowsPath
from typing import Literal

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.record.entry import Approval, Change, Entry
from qedro_core.record.findings import DECLARED_ACTIVITY, SOURCE_CUT_SHORT
from qedro_core.record.inbox.of_changes import ChangedEntry
from qedro_core.record.inbox.of_owners import FromAnOwner
from qedro_core.record.inbox.proposal import Proposal, lasting_name
from qedro_core.record.reading import NOT_READ, QUIET_SOURCE
from qedro_core.record.record import Record
from qedro_core.record.sensitive_data import listed_in, sensitive_values_in
from qedro_core.reports.for_the_officer import has_pipelines
from qedro_core.reports.inbox import not_answered

NewsKind = Literal[
    "change", "unapproved", "due", "overdue", "workbook", "proposal",
    "no record", "out of date", "unread events", "quiet", "no mark",
]  # fmt: skip

_LONGEST_NOTICE = timedelta(days=30)


@dataclass(frozen=True)
class NewsItem:
    kind: NewsKind
    ids: frozenset[str]
    """It is new to whoever has not been told one of these."""
    entry: Entry | None = None
    owners: tuple[str, ...] = ()
    """Those who are told beside the officer."""
    name: str | None = None
    """The owner of a workbook, or the controller whose general security measures are meant."""
    day: date | None = None
    change: Change | None = None
    sensitive: tuple[str, ...] = ()
    """The special categories, or offences, that it brings into its entry."""
    proposal: Proposal | None = None
    codes: tuple[str, ...] = ()


def _ids(*values: object) -> frozenset[str]:
    return frozenset([short_digest(*values)])


NO_RECORD = NewsItem("no record", _ids("no record"))
OUT_OF_DATE = NewsItem("out of date", _ids("out of date"))
SUMMARY = _ids("summary")
"""Among what an address has been told, once it has had its first message about a record."""


def topics_of(record: Record, proposals: Iterable[Proposal]) -> list[NewsItem]:
    return [
        *_of_approvals(record),
        *_unapproved(record),
        *_of_proposals(record, proposals),
        *_of_evidence(record),
    ]


def owners_of(entry: Entry, record: Record) -> tuple[str, ...]:
    return record.review.settings.owners.named_in(entry.shown.texts("owner"))


def _name_of(entry: Entry, record: Record) -> str:
    """That in its first approval, if it has one, since it may have been renamed since."""
    given = record.review.of_entry(entry.key).said.approvals
    first = min(given, key=lambda own: (own.on, own.place), default=None)
    return (first and first.name.permanent_id) or lasting_name(record, entry)


def _of_approvals(record: Record) -> Iterator[NewsItem]:
    for entry in (entry for entry in record.current if entry.approval.on):
        approval, name, owners = entry.approval, _name_of(entry, record), owners_of(entry, record)
        for change in approval.changes:
            ids = _ids("change", name, approval.on, approval.by, change)
            is_a_category = change.change == "added" and change.field in CATEGORY_KEYS
            terms = listed_in(change.field, change.value, record.vocabulary) if is_a_category else ()
            yield NewsItem(
                "change", ids, entry, owners, day=approval.on, change=change, sensitive=tuple(sorted(terms))
            )
        if kind := _how_due(approval, record.as_of):
            yield NewsItem(kind, _ids(kind, name, approval.due), entry, owners, day=approval.due)
    for measures in record.general_measures:
        if kind := _how_due(measures.approval, record.as_of):
            day = measures.approval.due
            yield NewsItem(kind, _ids(kind, "measures", measures.entity, day), name=measures.name, day=day)
    for own in (own for own in not_answered(record) if own.is_overdue):
        owners = record.review.settings.owners.named_in(filter(None, [own.owner]))
        yield NewsItem("workbook", _ids("workbook", own), owners=owners, name=own.owner, day=own.due)


def _unapproved(record: Record) -> Iterator[NewsItem]:
    """No approval watches these. So a new one is told, and so is each kind of sensitive data in it."""
    for entry in (entry for entry in record.current if entry.approval.state == "none"):
        name, owners = _name_of(entry, record), owners_of(entry, record)
        yield NewsItem("unapproved", _ids("unapproved", name), entry, owners)
        said = entry.shown.of(*CATEGORY_KEYS)
        for term in sorted({term for own in said for term in sensitive_values_in(own, record.vocabulary)}):
            yield NewsItem("unapproved", _ids("unapproved", name, term), entry, owners, sensitive=(term,))


def _how_due(approval: Approval, today: date) -> NewsKind | None:
    if not (approval.on and approval.due):
        return None
    if approval.due < today:
        return "overdue"
    # With a short period, the reminder must not come on the day of the approval.
    return "due" if approval.due - today <= min(_LONGEST_NOTICE, (approval.due - approval.on) / 4) else None


def _of_proposals(record: Record, proposals: Iterable[Proposal]) -> Iterator[NewsItem]:
    """A proposal is new again when it has gained something, and not when it has only lost something."""
    entries = {entry.id: entry for entry in record.entries}
    name_of = cache(lambda key: _name_of(entries[key], record) if key else "")
    name_now = cache(lambda key: lasting_name(record, entries[key]))
    # A stale approval is told with what has changed.
    for proposal in (own for own in proposals if not isinstance(own, ChangedEntry)):
        ids: dict[str, set[str]] = defaultdict(set)
        for part in proposal.parts or [proposal]:
            keys = [entry.id for entry in part.entries]
            # That it reaches a further entry is no news for the owners of the others.
            shown = {"", *part.proposed, *part.seen}.difference(map(name_now, keys))
            for key in keys or [""]:
                ids[key].update(short_digest(part.key, name_of(key), text) for text in shown or [""])
        for key, own in ids.items():
            entry = entries.get(key)
            owners = owners_of(entry, record) if entry and not isinstance(proposal, FromAnOwner) else ()
            yield NewsItem("proposal", frozenset(own), entry, owners, proposal=proposal)


def _of_evidence(record: Record) -> Iterator[NewsItem]:
    if not has_pipelines(record.scope):
        return
    # That people state entries is how an honest record is, and a run that is under way mends itself.
    found = [
        own
        for own in record.all_findings
        if own.withholds and own.code != DECLARED_ACTIVITY.code
        if not (own.code == SOURCE_CUT_SHORT.code and own.subject in record.lineage.may_still_run)
    ]
    codes = sorted({own.code for own in found})
    for quiet in (own for own in found if own.code == QUIET_SOURCE.code):
        # Its path depends on the working directory.
        last = quiet.parameters.get("last")
        yield NewsItem(
            "quiet", _ids("quiet", last or PureWindowsPath(quiet.subject).name), day=last and last.date()
        )
    if unread := [code for code in codes if code in NOT_READ and code != QUIET_SOURCE.code]:
        yield NewsItem("unread events", frozenset(map(short_digest, unread)))
    if codes:
        yield NewsItem("no mark", _ids("no mark"), codes=tuple(codes))
