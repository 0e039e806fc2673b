"""Deciding and approving. Each call writes new files into the folder of reviews, and changes none."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from qedro_core.api.choice import Choice
from qedro_core.api.options import one_or_more
from qedro_core.documents.reviews.approval_files import EntryToApprove
from qedro_core.errors import UsageError
from qedro_core.model.fields import DetailsKind
from qedro_core.model.paths import AnyPath
from qedro_core.record.entry import Entry
from qedro_core.record.entry_checks import missing_column_items
from qedro_core.record.finding_entries import find_entries, find_entry
from qedro_core.record.inbox import deciding, details
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.of_owners import FromAnOwner
from qedro_core.record.inbox.proposal import Proposal
from qedro_core.record.record import Record
from qedro_core.stored.reviews import write_reviews

# An open item names the first two. Approving is the answer to a change, and it covers no details.
_NOT_WORTH_A_WORD = ("text", "destination", "change", "recipient", "system")


@dataclass(frozen=True)
class Decided:
    paths: tuple[AnyPath, ...]
    """The files that were written."""
    ids: tuple[str, ...]
    """Of the new decisions, for withdrawing them."""
    approved: tuple[str, ...]
    """The ids of the entries whose changes were accepted."""
    passed_over: Mapping[str, str]
    """With `all_answers`: why each of these proposals needs a decision of its own, by id."""


def decide(
    record: Record, waiting: Sequence[Proposal], by: str, ids: Sequence[str], choice: Choice
) -> Decided:
    draft = Draft(record, by, " ".join((choice.get("reason") or "").split()))
    entry = find_entry(wanted, record.entries) if (wanted := choice.get("entry")) else None
    passed_over: dict[str, str] = {}
    if ids or choice.get("all_answers"):
        passed_over = _decide_proposals(draft, waiting, ids, entry, choice)
    elif withdrawn := one_or_more(choice.get("withdraw", ())):
        deciding.withdraw(draft, withdrawn)
    elif (title := choice.get("add")) is not None:
        deciding.add_entry(draft, title, choice.get("values") or {})
    elif name := choice.get("recipient") or choice.get("system"):
        kind: DetailsKind = "recipient" if choice.get("recipient") else "system"
        details.set_details(draft, kind, name, choice.get("values") or {})
    elif text := choice.get("general_measures"):
        details.set_general_measures(draft, text)
    else:
        deciding.check_seen(record, [entry] if entry else [], one_or_more(choice.get("seen", ())))
        if code := choice.get("explain"):
            deciding.explain(draft, code, entry, choice.get("about"))
        elif entry:
            end = {"ended": str(day)} if (day := choice.get("end")) else {}
            deciding.set_values(draft, entry, {**(choice.get("values") or {}), **end})
    return Decided(
        tuple(_write(draft)),
        tuple(dict.fromkeys(own.id for own in draft.decisions)),
        tuple(own.id for own in draft.to_approve),
        passed_over,
    )


def _decide_proposals(
    draft: Draft, waiting: Sequence[Proposal], ids: Sequence[str], entry: Entry | None, choice: Choice
) -> dict[str, str]:
    passed_over = {}
    chosen = deciding.chosen_proposals(ids, waiting)
    if choice.get("all_answers") and choice.get("reject"):
        chosen = [own for own in waiting if isinstance(own, FromAnOwner)]
    elif choice.get("all_answers"):
        for own in (own for own in waiting if isinstance(own, FromAnOwner)):
            if why := own.why_not_with_all(draft):
                passed_over[own.id] = (
                    f"{own.subject or (own.entry.id if own.entry else own.places[0])}: {why}"
                )
            else:
                chosen.append(own)
    if choice.get("accept") or entry:
        deciding.refuse_rivals(chosen)
    for proposal in deciding.in_order_of_deciding(chosen):
        draft.begin()
        if (text := choice.get("text")) is not None:
            proposal.reword(draft, text)
        elif choice.get("reject"):
            proposal.reject(draft)
        elif entry:
            proposal.accept_for(draft, entry)
        else:
            proposal.accept(draft)
    draft.finish()
    return passed_over


def approve(
    record: Record,
    proposals: Sequence[Proposal],
    by: str,
    wanted: Sequence[str],
    seen: Sequence[str],
    tell: Callable[[str], None],
) -> AnyPath:
    """Without `wanted`, every entry that has no waiting answer or dispute, and the general measures."""
    if not (current := record.current):
        raise UsageError("the record has no entry to approve")
    chosen = find_entries(wanted, current) or current
    deciding.check_seen(record, chosen, seen)
    waiting: dict[str, list[Proposal]] = defaultdict(list)
    for proposal in proposals:
        for entry in () if proposal.kind in _NOT_WORTH_A_WORD else proposal.entries:
            waiting[entry.id].append(proposal)
    draft = Draft(record, by)
    for entry in chosen:
        holding = [
            own.id
            for own in waiting[entry.id]
            if isinstance(own, FromAnOwner) or own.kind in ("dispute", "decision")
        ]
        if not wanted and holding:
            tell(f"{entry.id}: passed over, as these wait for you: {' '.join(holding)}")
        elif not wanted and not record.review.can_be_told_apart(entry.key):
            tell(f"{entry.id}: passed over, as another row has the same name, owner and cells")
        else:
            for item in entry.open_items:
                tell(f"{entry.id}: {item.code}: {item.message}")
            for own in waiting[entry.id]:
                about = ", ".join(filter(None, (own.kind, own.subject, own.field)))
                tell(f"{entry.id}: {own.id} waits ({about})")
            for said in record.review.of_entry(entry.key).newly_edited:
                tell(f"{entry.id}: an edit of its cell settles the answer in {said.place}")
            draft.to_approve.append(entry)
    for item in missing_column_items(draft.to_approve):
        tell(f"{item.code}: {item.message}")
    if not draft.to_approve:
        raise UsageError("every entry was passed over, so nothing was approved: see `qedro inbox`")
    for measures in () if wanted else record.general_measures:
        details.approve_general_measures(draft, measures)
    return _write(draft)[-1]


def approve_measures(record: Record, by: str) -> AnyPath:
    if not record.general_measures:
        raise UsageError(
            "no controller has general security measures: give it 'security_measures' in the config"
        )
    draft = Draft(record, by)
    for measures in record.general_measures:
        details.approve_general_measures(draft, measures)
    return _write(draft)[0]


def _write(draft: Draft) -> list[AnyPath]:
    record, review = draft.record, draft.record.review
    to_approve = {}
    for entry in draft.to_approve:
        subject = review.of_entry(entry.key)
        is_in_the_register = entry.written.place not in {own.place for own in subject.said.decisions}
        added = (own.id for own in subject.said.decisions if own.action == "add" and is_in_the_register)
        # What the row itself notes must hold again if a backup without that note is put back.
        overtaken = (own for own in subject.overtaken if own not in entry.written.review.taken_over)
        settled = tuple(dict.fromkeys((*overtaken, *added)))
        to_approve[entry.id] = EntryToApprove(draft.name_of(entry), record.content_of(entry), settled)
    return write_reviews(
        review.reviews.folder, draft.by, record.as_of, draft.time, draft.decisions, to_approve
    )
