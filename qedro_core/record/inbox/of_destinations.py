"""The proposals about a host or a legal entity that gets an entry's data, and is none of its recipients."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.party_names import name_key, stem_and_legal_form
from qedro_core.errors import UsageError
from qedro_core.model.findings import OpenItem
from qedro_core.model.values import Party
from qedro_core.record.details.known import Known
from qedro_core.record.details.use import host_of, is_among_hosts
from qedro_core.record.entry import Destination, Entry
from qedro_core.record.inbox.details import add_to_detail
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.proposal import Choices, Proposal, lasting_name, texts
from qedro_core.record.open_items import RECIPIENT_NOT_NAMED
from qedro_core.record.record import Record
from qedro_core.wording import translatable

_SHORTEST_NAME = 4


@dataclass(frozen=True, kw_only=True)
class WithoutRecipient(Proposal):
    destination: Destination
    items: tuple[OpenItem, ...]
    """One for each of its entries."""

    @property
    def choices(self) -> Choices:
        accept = translatable("Accept") if self.proposed else None
        return Choices(accept, translatable("The recipient's name"), needs_reason_to_reject=True)

    def accept(self, draft: Draft) -> None:
        if not self.proposed:
            raise UsageError(f"{self.id} has no recipient to accept: name it with --text")
        self.reword(draft, self.proposed[0])

    def reword(self, draft: Draft, text: str) -> None:
        """The text is the recipient's name."""
        if not is_answer(name := " ".join(text.split())):
            raise UsageError(
                f"'{text}' names no recipient: give its name, or --reject with a --reason",
                wording=translatable("'{text}' is no name.", text=text),
            )
        all_known, place = draft.record.known, self.destination.name
        known = all_known.find("recipient", name) or Known("recipient", name)
        if self.destination.is_a_host and not is_among_hosts(place, known.texts("hosts")):
            add_to_detail(draft, known, "hosts", [host_of(place)])
        elif not self.destination.is_a_host and name_key(place) != name_key(known.name):
            add_to_detail(draft, known, "other_names", [place])
        if self.destination.is_a_host and all_known.as_listed(known, None).role == "internal":
            return
        for entry in self.entries:
            if all(use.key != name_key(known.name) for use in entry.recipients):
                target = draft.target(entry)
                named = [value for value in draft.now(target, "recipients") if not value.says_none]
                draft.set(target, "recipients", list(dict.fromkeys((*named, Party(known.name)))))

    def reject(self, draft: Draft) -> None:
        draft.check_has_reason(
            f"{self.id} is about what jobs reported, and that stays: explain it with --reason"
        )
        for entry, item in zip(self.entries, self.items, strict=True):
            draft.explain(item, entry)


def destinations(record: Record) -> Iterator[Proposal]:
    alike: dict[str, list[tuple[Entry, Destination, OpenItem]]] = defaultdict(list)
    for entry in record.current:
        by_name = {own.name: own for own in entry.without_recipient}
        for item in (item for item in entry.open_items if item.code == RECIPIENT_NOT_NAMED.code):
            alike[item.aspects[0]].append((entry, by_name[item.aspects[0]], item))
    for name, found in alike.items():
        entries, (_, destination, item) = tuple(entry for entry, *_ in found), found[0]
        guesses = _owners_of(name, found, record) if destination.is_a_host else {name}
        yield WithoutRecipient(
            kind="destination",
            key=short_digest("destination", name),
            what=translatable(
                "{doubt} Say who the recipient is. It is added where it is missing.",
                doubt=item.what,
            ),
            entries=entries,
            subject=name,
            field="recipients",
            current=texts(value for entry in entries for value in entry.shown.values("recipients")),
            proposed=tuple(guesses) if len(guesses) == 1 else (),
            places=tuple(dict.fromkeys(job for _, own, _ in found for job in own.jobs)),
            seen=tuple(sorted(lasting_name(record, entry) for entry in entries)),
            is_weighty=True,
            destination=destination,
            items=tuple(item for *_, item in found),
        )


def _owners_of(place: str, found: list[tuple[Entry, Destination, OpenItem]], record: Record) -> set[str]:
    """Whoever is known to have the host, or has a name like it, or is named by the rule of its jobs."""
    stems = {use.name: stem_and_legal_form(use.name)[0] for entry, *_ in found for use in entry.recipients}
    return (
        {known.name for known in record.known.all("recipient") if is_among_hosts(place, known.texts("hosts"))}
        or {
            name
            for name, stem in stems.items()
            if len(stem) >= _SHORTEST_NAME and stem in letters_only(place)
        }
        or {
            use.name
            for entry, destination, _ in found
            for runs in entry.jobs
            if runs.job in destination.jobs
            for use in entry.recipients
            if use.written in runs.statements.values("recipients")
        }
    )
