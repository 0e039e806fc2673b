"""A recipient's details go by its name. An edit that corrects that name would leave them behind."""

from difflib import SequenceMatcher

from qedro_core.documents.words.party_names import has_name, likely_name, stem_and_legal_form
from qedro_core.errors import UsageError
from qedro_core.model.values import Values
from qedro_core.record.entry import Entry
from qedro_core.record.record import Record
from qedro_core.record.reviews.as_typed import values_to_edit
from qedro_core.wording import translatable

_LEAST_LIKENESS = 0.8
_MAY_BE_THE_SAME = translatable(
    "'{new}' may be '{old}', and would not get its contract or its country. If it is, first give it this "
    "other name in the list of processors and systems. If not, first take '{old}' out, and save."
)


def refuse_a_lost_name(record: Record, entry: Entry, recipients: Values, box: str) -> None:
    before = values_to_edit(entry, record.review, "recipients")
    gone = (own for own in entry.recipients if own.written in before and own.written not in recipients)
    for old in (own for own in gone if own.details.keys() - {"role", *own.written.parts}):
        for new in (own.name for own in recipients if own not in before):
            known = record.known.find("recipient", new)
            has_details = known and (known.name == old.name or known.listed or known.decided("country"))
            if not has_details and _are_alike(old.written.name, new):
                raise UsageError(
                    f"'{new}' may be '{old.name}', and would not get its contract or its country. If it is, "
                    "first set its other_names with --recipient. If not, first take the old one out",
                    wording=_MAY_BE_THE_SAME.filled(new=new, old=old.name),
                    field=box,
                )


def _are_alike(old: str, new: str) -> bool:
    stems = (stem_and_legal_form(own)[0][:200] for own in (old, new))
    is_inside = has_name(new, likely_name(old)) or has_name(old, likely_name(new))
    return is_inside or SequenceMatcher(None, next(stems), next(stems)).ratio() >= _LEAST_LIKENESS
