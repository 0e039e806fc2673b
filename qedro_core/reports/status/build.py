"""Counts what is stated, checked, open and overdue, and finds what falls due."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from qedro_core.model.findings import Finding, OpenItem
from qedro_core.record.entry import Entry
from qedro_core.record.findings import APPROVAL_CHANGED, APPROVAL_OVERDUE, NOT_APPROVED
from qedro_core.record.record import Record
from qedro_core.reports.derived import derived_from
from qedro_core.reports.diff.comparison import Comparison
from qedro_core.reports.inbox import not_answered
from qedro_core.reports.kinds import kind_of, rank_of
from qedro_core.reports.status.view import DAYS_AHEAD, Changes, Counts, Department, Due, OpenKind, StatusView

OF_APPROVALS = (NOT_APPROVED.code, APPROVAL_CHANGED.code, APPROVAL_OVERDUE.code)


def status_view(record: Record, comparison: Comparison | None = None) -> StatusView:
    by_department: dict[tuple[str | None, str | None], list[Entry]] = defaultdict(list)
    for entry in record.entries:
        # One that has ended counts only with what is still open about it.
        if not entry.has_ended or entry.open_items:
            by_department[entry.controller, entry.owner].append(entry)
    departments = [
        Department(controller=entity, owner=owner, counts=_counts(entries, record.as_of))
        for (entity, owner), entries in by_department.items()
    ]
    departments.sort(
        key=lambda own: (-own.counts.overdue, -own.counts.open_items, own.owner or "", own.controller or "")
    )
    return StatusView(
        **derived_from(record, "ropa", "status"),
        as_of=record.as_of,
        controller=record.controller,
        controllers=record.controllers,
        total=_counts(record.entries, record.as_of, len(record.open_items)),
        departments=tuple(departments),
        due=tuple(sorted(falling_due(record), key=lambda own: (own.on, own.kind, own.owner or ""))),
        weightiest=tuple(_by_kind(record)),
        not_checked=record.not_checked,
        changes=_changes(comparison) if comparison else None,
    )


def _changes(comparison: Comparison) -> Changes:
    of_substance = tuple(own for own in comparison.findings if own.is_of_substance)
    others = len(comparison.findings) - len(of_substance)
    return Changes(since=comparison.before, of_substance=of_substance, others=others)


def _counts(entries: Sequence[Entry], today: date, further_items: int = 0) -> Counts:
    current = [entry for entry in entries if not entry.has_ended]
    stated = [entry for entry in current if not entry.not_stated]
    return Counts(
        entries=len(current),
        stated=len(stated),
        checked=sum(entry.approval.state == "approved" for entry in current),
        stated_and_checked=sum(entry.approval.state == "approved" for entry in stated),
        open_items=sum(len(entry.open_items) for entry in entries) + further_items,
        overdue=sum(bool(entry.approval.due and entry.approval.due < today) for entry in current),
    )


def falling_due(record: Record) -> Iterator[Due]:
    """What is overdue is due too."""
    last_day = min(record.as_of, date.max - timedelta(DAYS_AHEAD)) + timedelta(DAYS_AHEAD)
    reviews: dict[tuple[date, str | None], list[str]] = defaultdict(list)
    for entry in record.current:
        if entry.approval.due and entry.approval.due <= last_day:
            reviews[entry.approval.due, entry.owner].append(entry.title)
    for (day, owner), titles in reviews.items():
        yield Due(kind="review", on=day, owner=owner, entries=tuple(titles))
    for measures in record.general_measures:
        if measures.approval.due and measures.approval.due <= last_day:
            yield Due(kind="general measures", on=measures.approval.due, owner=measures.name)
    owners = {entry.owner for entry in record.current}
    for asked in not_answered(record):
        if asked.due and asked.due <= last_day and (not record.entity or asked.owner in owners):
            yield Due(kind="answers", on=asked.due, owner=asked.owner)


def _by_kind(record: Record) -> Iterator[OpenKind]:
    titles = {entry.id: entry.title for entry in record.entries}
    entries_of: dict[tuple[str, str], list[str]] = defaultdict(list)
    for entry in record.entries:
        for subject in (("entry", entry.id), *(("job", runs.job) for runs in entry.jobs)):
            entries_of[subject].append(entry.id)
    found: list[OpenItem | Finding] = [
        *record.open_items,
        *(item for entry in record.entries for item in entry.open_items),
        *(own for own in record.all_findings if not own.withholds),
    ]
    by_rank: dict[int, list[OpenItem | Finding]] = defaultdict(list)
    for own in found:
        by_rank[rank_of(own)].append(own)
    for _, alike in sorted(by_rank.items()):
        # What a register has no column for is one item about many entries.
        ids = (key for own in alike for key in entries_of.get((own.subject_kind, own.subject), own.aspects))
        entries = tuple(titles[key] for key in dict.fromkeys(ids) if key in titles)
        of_controllers = sum(own.subject_kind == "controller" and own.code in OF_APPROVALS for own in alike)
        yield OpenKind(
            general_measures=of_controllers,
            codes=tuple(dict.fromkeys(own.code for own in alike)),
            count=len(alike),
            entries=entries,
            message=alike[0].message,
            kind=kind_of(alike[0]),
        )
