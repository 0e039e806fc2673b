"""Chooses the comparison that two documents call for."""

from collections.abc import Iterable

from qedro_core.errors import UsageError
from qedro_core.reports.base import Header
from qedro_core.reports.diff.comparison import Compared, Comparison
from qedro_core.reports.diff.differences import Difference
from qedro_core.reports.diff.drift import drift, earlier_bases
from qedro_core.reports.diff.records import changes
from qedro_core.reports.diff.remainder import with_shared_keys
from qedro_core.reports.diff.sides import Side, record_side
from qedro_core.reports.purposes.copy_contents import is_a_copy

_UNMATCHED = ("no-activity", "no-row")


def build_comparison(before: Side, after: Side) -> Comparison:
    records = before.kind == after.kind == "record"
    if records and before.view != after.view:
        raise UsageError(
            f"{before.name} is a record of the view '{before.view}', and {after.name} of '{after.view}': "
            "write both with the same --view"
        )
    if records and is_a_copy(before.saved) != is_a_copy(after.saved):
        copy = before if is_a_copy(before.saved) else after
        raise UsageError(
            f"{copy.name} is a copy for the authority, and holds less than the other: "
            "write both with --view purposes"
        )
    found: Iterable[Difference]
    if records:
        old, new = with_shared_keys(before.saved, after.saved)
        # Each was checked whole, so that an error names the record that lacks something.
        if old is not before.saved:
            found = changes(record_side(before.name, old), record_side(after.name, new))
        else:
            found = changes(before, after)
    elif before.kind == after.kind:
        found = changes(before, after)
    elif before.kind == "register":
        found = drift(before, after, register_first=True)
    else:
        found = drift(after, before, register_first=False)
    return Comparison(
        qedro=Header(projection="diff", view=before.view or after.view),
        before=_compared(before),
        after=_compared(after),
        same_source=before.source == after.source if records else None,
        same_window=before.window == after.window if records else None,
        notes=tuple(
            earlier_bases(before, after) if before.kind == "register" else earlier_bases(after, before)
        )
        if before.kind != after.kind
        else (),
        findings=tuple(
            sorted(
                found, key=lambda difference: (not difference.loses_evidence, difference.code in _UNMATCHED)
            )
        ),
    )


def _compared(side: Side) -> Compared:
    return Compared(
        name=side.name,
        kind=side.kind,
        complete=side.complete,
        source=side.source,
        window=side.window,
        entries=len(side.entries),
        not_read=side.not_read,
        follows_from_events=side.follows_from_events,
    )
