"""An entry's processors. They are no field of their own, but those of its recipients that have this role."""

from qedro_core.documents.registers.headings import PROCESSORS
from qedro_core.documents.words.answers import says_none
from qedro_core.errors import UsageError
from qedro_core.model.values import Value, Values
from qedro_core.record.details.known import Known
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.details import check_holds_for_all, set_detail
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.reviews.as_typed import values_to_edit
from qedro_core.record.reviews.review import Review
from qedro_core.wording import translatable

_ROLE = Value("processor")
_HAS_ANOTHER_ROLE = translatable(
    "'{name}' has another role in the record. To change that, open it in the list of processors and systems."
)
_IS_A_PROCESSOR = translatable(
    "'{name}' is a processor in the record, so name it among the processors. "
    "To change its role, open it in the list of processors and systems."
)


def processors_of(entry: Entry, review: Review) -> Values:
    """Among the recipients that people stated."""
    processors = {use.written for use in entry.recipients if use.role == _ROLE.text}
    return tuple(own for own in values_to_edit(entry, review, "recipients") if own in processors)


def with_processors(draft: Draft, entry: Entry | None, others: Values | None, processors: Values) -> Values:
    """All recipients. Without `others`, those that are no processors stay. A new one is given its role."""
    review = draft.record.review
    stated, before = (
        (values_to_edit(entry, review, "recipients"), processors_of(entry, review)) if entry else ((), ())
    )
    if others is None:
        others = tuple(own for own in stated if own not in before)
    for own in (own for own in others if own in before or own not in stated):
        if own not in processors and draft.record.known.role_in(entry, own) == _ROLE.text:
            raise UsageError(
                f"'{own}' is a processor: name it among these, or change its role with --recipient",
                wording=_IS_A_PROCESSOR.filled(name=own.text),
                field="recipients",
            )
    # That it has no processor does not say that it has no recipient.
    named = [own for own in processors if not (own.says_none or says_none(own.text, PROCESSORS))]
    for name in dict.fromkeys(own.name for own in named if own not in before):
        _make_a_processor(draft, name)
    wanted = [*(own for own in others if not (named and own.says_none)), *named]
    return tuple(dict.fromkeys((*(own for own in stated if own in wanted), *wanted)))


def _make_a_processor(draft: Draft, name: str) -> None:
    record = draft.record
    known = record.known.find("recipient", name) or Known("recipient", name)
    decided = known.decided("role")
    roles = known.documents("role") if decided is None else decided
    if any(role != _ROLE for role in roles):
        raise UsageError(
            f"'{known.name}' has another role: change that with --recipient",
            wording=_HAS_ANOTHER_ROLE.filled(name=known.name),
            field=PROCESSORS,
        )
    if not decided:
        check_holds_for_all(record)
        # Other entries may come to rely on it, and it must outlast the rows that say the same.
        draft.begin()
        set_detail(draft, known, "role", [_ROLE], seen=(), is_own_wording=True)
