"""The proposals, each with the ways in which it can be decided."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from qedro_core.documents.glossary import label_of
from qedro_core.model.fields import WEIGHTY_FIELDS, field_for
from qedro_core.model.identity import Name
from qedro_core.model.printing import capitalised
from qedro_core.model.values import NONE
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.of_owners import FromAnOwner
from qedro_core.record.inbox.of_suggestions import Suggested
from qedro_core.record.inbox.proposal import LASTING_PART_OF_AN_ID, Proposal
from qedro_core.record.record import Record
from qedro_core.reports.inbox import KINDS, WHAT_TO_DO, proposed_in_words
from qedro_core.reports.snapshot.plain import place_in_words, with_titles

_IN_A_SYSTEM = ("classification", "table", "reader")
_NEVER_ROUTINE = (
    "change",
    "dispute",
    "renamed",
    "decision",
    "purpose",
    "text",
    "classification",
    "reader",
    "table",
)


class ProposalShown(NamedTuple):
    id: str
    matter: str
    """The part of the id that stays when the proposal changes."""
    kind: str
    kind_in_words: str
    what_to_do: str
    """With all of its kind."""
    entries: tuple[str, ...]
    """Their ids."""
    subject: str | None
    field: str | None
    """Its label."""
    what: str
    current: tuple[str, ...]
    proposed: tuple[str, ...]
    by: str | None
    on: date | None
    places: tuple[str, ...]
    is_from_an_owner: bool
    is_routine: bool
    """It is about no transfer or sensitive data, and needs no look of its own for another reason."""
    accept: str | None
    reword: str | None
    reject: str | None
    """What each of these three is called, or None if it cannot be done. `reword` says what the text is."""
    needs_reason_to_reject: bool
    takes_a_row: bool
    name: str = ""
    """Its subject, without the system where that is a table or a role."""
    system: str = ""
    parts: tuple["ProposalShown", ...] = ()
    """Those that it stands for, if it is a group."""
    terms: tuple[str, ...] = ()
    """For a guess of personal data: its values, in the words that `decide` takes."""


def proposals_shown(proposals: Iterable[Proposal], record: Record) -> Iterator[ProposalShown]:
    draft = Draft(record, "")
    for own in proposals:
        choices = own.choices
        accept, reword, reject = (str(name) if name else None for name in choices[:3])
        needs_a_look = own.is_weighty or own.field in WEIGHTY_FIELDS or own.kind in _NEVER_ROUTINE
        current, proposed = (
            tuple(proposed_in_words(own.kind, own.field, text) for text in texts)
            for texts in (own.current, own.proposed)
        )
        system, name = Name.parse(own.subject or "") if own.kind in _IN_A_SYSTEM else ("", own.subject or "")
        yield ProposalShown(
            own.id,
            own.id[:LASTING_PART_OF_AN_ID],
            own.kind,
            capitalised(str(KINDS[own.kind])),
            str(WHAT_TO_DO[own.kind]),
            tuple(entry.id for entry in own.entries),
            own.subject,
            capitalised(str(field_for(own.field).title)) if own.field else None,
            with_titles(capitalised(str(own.what)) if own.kind == "text" else str(own.what), own.entries),
            current,
            proposed,
            own.by,
            own.on,
            tuple(map(place_in_words, own.places)),
            isinstance(own, FromAnOwner),
            not (needs_a_look or (isinstance(own, FromAnOwner) and own.why_not_with_all(draft))),
            accept,
            reword,
            reject,
            choices.needs_reason_to_reject,
            choices.takes_a_row,
            name,
            system,
            tuple(proposals_shown(own.parts, record)) if own.parts else (),
            tuple(label_of(*term) for term in own.terms if term[1] != NONE)
            if isinstance(own, Suggested)
            else (),
        )
