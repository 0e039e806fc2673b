"""A recipient's details go by its name. An edit that corrects that name would leave them behind."""

from collections.abc import Sequence

from qedro_core.errors import UsageError
from qedro_core.model.values import Value
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.reviews.as_typed import values_to_edit
from qedro_core.wording import translatable

_MAY_BE_THE_SAME = translatable(
    "'{new}' may be '{old}', and would not get its contract or its country. If it is, first give it this "
    "other name in the list of processors and systems. If not, first take '{old}' out, and save."
)


def replaced_recipient(record: Record, entry: Entry, recipients: Sequence[Value]) -> tuple[str, str] | None:
    """One with details that is taken out, and one that is put in and of which nothing is known.

    Names cannot tell whether they are one company, as "AWS" and "Amazon Web Services" are.
    """
    before = values_to_edit(entry, record.review, "recipients")
    staying = {record.known.find("recipient", own.name) for own in recipients}
    gone = (
        own.name
        for own in entry.recipients
        if own.written in before and record.known.find("recipient", own.name) not in staying
        if own.details.keys() - {"role", *own.written.parts}
    )
    unknown = (
        own.name
        for own in recipients
        if own not in before and not (own.says_none or own.parts.keys() - {"name"})
        if not ((known := record.known.find("recipient", own.name)) and known.is_kept)
    )
    return next(zip(gone, unknown, strict=False), None)


def refuse_a_replaced_recipient(record: Record, entry: Entry, recipients: Sequence[Value]) -> None:
    if replaced := replaced_recipient(record, entry, recipients):
        old, new = replaced
        raise UsageError(
            f"'{new}' may be '{old}', and would not get its contract or its country. If it is, first give "
            "--recipient with --set other_names=NAME. If not, first take the old one out of the entry",
            wording=_MAY_BE_THE_SAME.filled(new=new, old=old),
            field="recipients",
        )
