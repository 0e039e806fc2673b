"""All that a person could be told about a record. The memory of what was told decides what is new."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Literal

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.record.entry import Approval, Change, Entry
from qedro_core.record.findings import DECLARED_ACTIVITY
from qedro_core.record.inbox.of_owners import FromAnOwner
from qedro_core.record.inbox.of_values import Changed, lasting_name
from qedro_core.record.inbox.proposal import Proposal
from qedro_core.record.reading import NOT_READ, QUIET_SOURCE
from qedro_core.record.record import Record
from qedro_core.reports.for_the_officer import has_pipelines
from qedro_core.reports.inbox import not_answered

Kind = Literal[
    "change", "due", "overdue", "workbook", "proposal", "no record", "unread events", "quiet", "no mark"
]  # fmt: skip

_LONGEST_NOTICE = timedelta(days=30)


@dataclass(frozen=True)
class Topic:
    kind: Kind
    ids: frozenset[str]
    """It is new to whoever has not been told one of these."""
    entry: Entry | None = None
    owners: tuple[str, ...] = ()
    """Those who are told beside the officer, in each spelling by which the config may know them."""
    name: str | None = None
    """The owner of a workbook, or the controller whose general security measures are meant."""
    day: date | None = None
    change: Change | None = None
    proposal: Proposal | None = None
    codes: tuple[str, ...] = ()


def _ids(*values: object) -> frozenset[str]:
    return frozenset([short_digest(*values)])


NO_RECORD = Topic("no record", _ids("no record"))
SUMMARY = _ids("summary")
"""Among what an address has been told, once it has had its first message about a record."""


def topics_of(record: Record, proposals: Iterable[Proposal]) -> list[Topic]:
    return [*_of_approvals(record), *_of_proposals(record, proposals), *_of_evidence(record)]


def owners_of(entry: Entry) -> tuple[str, ...]:
    return tuple(dict.fromkeys((entry.owner, *entry.shown.texts("owner")))) if entry.owner else ()


def _of_approvals(record: Record) -> Iterator[Topic]:
    for entry in (entry for entry in record.current if entry.approval.on):
        approval, name, owners = entry.approval, lasting_name(record, entry), owners_of(entry)
        for change in approval.changes:
            ids = _ids("change", name, approval.on, approval.by, change)
            yield Topic("change", ids, entry, owners, day=approval.on, change=change)
        if kind := _how_due(approval, record.as_of):
            yield Topic(kind, _ids(kind, name, approval.due), entry, owners, day=approval.due)
    for measures in record.general_measures:
        if kind := _how_due(measures.approval, record.as_of):
            day = measures.approval.due
            yield Topic(kind, _ids(kind, "measures", measures.entity, day), name=measures.name, day=day)
    for own in (own for own in not_answered(record) if own.is_overdue):
        owners = (own.owner,) if own.owner else ()
        yield Topic("workbook", _ids("workbook", own), owners=owners, name=own.owner, day=own.due)


def _how_due(approval: Approval, today: date) -> Kind | None:
    if not (approval.on and approval.due):
        return None
    if approval.due < today:
        return "overdue"
    # With a short period, the reminder must not come on the day of the approval.
    return "due" if approval.due - today <= min(_LONGEST_NOTICE, (approval.due - approval.on) / 4) else None


def _of_proposals(record: Record, proposals: Iterable[Proposal]) -> Iterator[Topic]:
    """A proposal is new again when it has gained something, and not when it has only lost something."""
    entries = {entry.id: entry for entry in record.entries}
    name_of = cache(lambda key: lasting_name(record, entries[key]) if key else "")
    # A stale approval is told with what has changed.
    for proposal in (own for own in proposals if not isinstance(own, Changed)):
        ids: dict[str, set[str]] = defaultdict(set)
        for part in proposal.parts or [proposal]:
            keys = [entry.id for entry in part.entries]
            # That it reaches a further entry is no news for the owners of the others.
            shown = {"", *part.proposed, *part.seen}.difference(map(name_of, keys))
            for key in keys or [""]:
                ids[key].update(short_digest(part.key, name_of(key), text) for text in shown or [""])
        for key, own in ids.items():
            entry = entries.get(key)
            owners = owners_of(entry) if entry and not isinstance(proposal, FromAnOwner) else ()
            yield Topic("proposal", frozenset(own), entry, owners, proposal=proposal)


def _of_evidence(record: Record) -> Iterator[Topic]:
    if not has_pipelines(record.scope):
        return
    # That people state entries is how an honest record is.
    found = [
        own
        for own in (*record.findings, *record.entry_findings)
        if own.withholds and own.code != DECLARED_ACTIVITY.code
    ]
    codes = sorted({own.code for own in found})
    for quiet in (own for own in found if own.code == QUIET_SOURCE.code):
        last = quiet.parameters.get("last")
        yield Topic("quiet", _ids("quiet", quiet.subject, last), day=last and last.date())
    if unread := [code for code in codes if code in NOT_READ and code != QUIET_SOURCE.code]:
        yield Topic("unread events", frozenset(map(short_digest, unread)))
    if codes:
        yield Topic("no mark", _ids("no mark"), codes=tuple(codes))
