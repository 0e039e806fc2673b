"""Lists all that waits for the officer, the weightiest first."""

from typing import get_args

from qedro_core.model.fields import WEIGHTY_FIELDS
from qedro_core.record.inbox.of_changes import changed_entries, new_measures
from qedro_core.record.inbox.of_decisions import returned_decisions
from qedro_core.record.inbox.of_destinations import destinations
from qedro_core.record.inbox.of_disputes import open_disputes
from qedro_core.record.inbox.of_names import names_to_keep
from qedro_core.record.inbox.of_owners import of_owners
from qedro_core.record.inbox.of_rows import purposes_without_a_row, renamed_rows, unknown_approvers
from qedro_core.record.inbox.of_suggestions import classifications
from qedro_core.record.inbox.of_surveys import tables_without_an_entry, unexplained_roles
from qedro_core.record.inbox.of_texts import unclear_texts
from qedro_core.record.inbox.proposal import Proposal, ProposalKind
from qedro_core.record.record import Record

_KINDS = get_args(ProposalKind)
_SOURCES = (
    *(of_owners, returned_decisions, renamed_rows, purposes_without_a_row),
    *(changed_entries, open_disputes, unclear_texts, classifications, unknown_approvers),
    *(new_measures, destinations, names_to_keep, tables_without_an_entry, unexplained_roles),
)


def proposals_of(record: Record) -> list[Proposal]:
    found = {proposal.id: proposal for source in _SOURCES for proposal in source(record)}
    return sorted(found.values(), key=_place_in_the_inbox)


def _place_in_the_inbox(proposal: Proposal) -> tuple[object, ...]:
    """A question about a transfer or about sensitive data comes before the owners' everyday answers."""
    is_weighty = proposal.is_weighty or proposal.field in WEIGHTY_FIELDS
    kind = _KINDS.index(proposal.kind)
    rank = min(kind, _KINDS.index("ended")) if is_weighty else kind
    title = proposal.entries[0].title if proposal.entries else proposal.subject or ""
    return rank, kind, not is_weighty, -len(proposal.entries), title, proposal.field or "", proposal.id
