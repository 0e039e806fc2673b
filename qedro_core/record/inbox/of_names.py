"""The proposals to keep a recipient or a system once. They are guesses from the entries' texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.party_names import (
    likely_name,
    name_key,
    names_nothing,
    role_called,
    role_hinted_in,
    stem_and_legal_form,
)
from qedro_core.errors import UsageError
from qedro_core.model.fields import DetailsKind
from qedro_core.model.values import Value
from qedro_core.record.details.known import Known
from qedro_core.record.details.use import Use
from qedro_core.record.entry import Entry, each_entry_once
from qedro_core.record.inbox.details import add_to_detail, set_detail
from qedro_core.record.inbox.draft import Draft
from qedro_core.record.inbox.proposal import Choices, Proposal, places_of
from qedro_core.record.record import Record
from qedro_core.wording import translatable

_OF_ONE = {
    "recipient": translatable(
        "These texts seem to name one recipient. Accepting keeps it once, with these details. "
        "You may give another name or role instead."
    ),
    "system": translatable(
        "These texts seem to name one system. Accepting keeps it once. You may give another name instead."
    ),
}
_OF_MANY = {
    "recipient": translatable("These recipients seem to be internal. Accepting gives each that role."),
    "system": translatable("The entries name these systems. Accepting keeps each once, under its name."),
}


class _Guess(NamedTuple):
    known: Known
    """As it would be kept."""
    texts: tuple[str, ...]
    role: str | None
    entries: tuple[Entry, ...]
    joins: bool
    """It takes several names for one."""

    @property
    def key(self) -> str:
        # That two names are not one stays true, whatever their roles turn out to be.
        asked = "joins" if self.joins else self.role
        return short_digest(self.known.kind, sorted(set(map(name_key, self.texts))), asked)


@dataclass(frozen=True, kw_only=True)
class ToKeep(Proposal):
    guesses: tuple[_Guess, ...]

    @property
    def choices(self) -> Choices:
        reword = (
            translatable("Another name, or a role")
            if self.kind == "recipient"
            else translatable("Another name")
        )
        return Choices(reword=reword if len(self.guesses) == 1 else None)

    def accept(self, draft: Draft) -> None:
        for guess in self.guesses:
            _keep(draft, guess, guess.key)

    def reject(self, draft: Draft) -> None:
        draft.add("reject", settles=[own.key for own in self.guesses], values=self.current)

    def reword(self, draft: Draft, text: str) -> None:
        """The text is a role, or else the name."""
        guess, *others = self.guesses
        if others or not is_answer(text):
            raise UsageError(
                f"{self.id} cannot be reworded so: use --{self.kind} NAME --set instead",
                wording=translatable("'{text}' is no name.", text=text),
            )
        if self.kind == "recipient" and (role := role_called(text)):
            _keep(draft, guess._replace(role=role), guess.key)
            return
        known = draft.record.known.find(guess.known.kind, text) or Known(
            guess.known.kind, " ".join(text.split())
        )
        joined = replace(known, in_entries=[*known.in_entries, *guess.known.in_entries])
        # What the text hints at does not overrule what is stated of another.
        role = None if known.is_kept else guess.role
        _keep(draft, guess._replace(known=joined, role=role), guess.key)


def _keep(draft: Draft, guess: _Guess, key: str) -> None:
    known = guess.known
    has_already = set(map(name_key, (known.name, *known.other_names)))
    if others := [text for text in guess.texts if name_key(text) not in has_already]:
        add_to_detail(draft, known, "other_names", others, settles=[key])
    if guess.role:
        set_detail(draft, known, "role", [Value(guess.role)], settles=[key])
    if not (others or guess.role):
        draft.add("keep", about=known.kind, subject=known.name, settles=[key])


def names_to_keep(record: Record) -> Iterator[Proposal]:
    kinds: tuple[DetailsKind, ...] = ("recipient", "system")
    for kind in kinds:
        guesses = list(_guesses(record, kind))
        # A register names hundreds of these, and there is nothing to weigh about any one.
        plain = [own for own in guesses if not own.joins and own.role in (None, "internal")]
        yield from (
            _proposal(kind, [own]) for own in guesses if own.joins or own.role not in (None, "internal")
        )
        if plain:
            yield _proposal(kind, plain)


def _proposal(kind: DetailsKind, guesses: Sequence[_Guess]) -> Proposal:
    first, is_one = guesses[0], len(guesses) == 1
    entries = each_entry_once(entry for own in guesses for entry in own.entries)
    role = [f"recipient_role: {first.role}"] if first.role else []
    return ToKeep(
        kind=kind,
        key=first.key if is_one else short_digest("names", kind),
        what=(_OF_ONE if is_one else _OF_MANY)[kind],
        entries=entries,
        subject=first.known.name if is_one else None,
        current=tuple(text for own in guesses for text in own.texts),
        proposed=(*[f"{kind}: {first.known.name}"] * is_one, *role),
        places=tuple(dict.fromkeys(place for entry in entries for place in places_of(entry, f"{kind}s"))),
        is_weighty=first.role not in (None, "internal"),
        guesses=tuple(guesses),
    )


def _guesses(record: Record, kind: DetailsKind) -> Iterator[_Guess]:
    uses: dict[Known, list[tuple[Entry, Use]]] = {
        known: [] for known in record.known.all(kind) if known.is_kept
    }
    for entry in record.current:
        for use in entry.recipients if kind == "recipient" else entry.systems:
            if (known := record.known.find(kind, use.name)) and (
                known.is_kept or not names_nothing(use.name)
            ):
                uses.setdefault(known, []).append((entry, use))
    by_stem: dict[str, list[Known]] = defaultdict(list)
    for known in uses:
        by_stem[stem_and_legal_form(known.name)[0]].append(known)

    def is_a_new_system(known: Known) -> bool:
        return kind == "system" and not (known.is_kept or any(use.may_mean for _, use in uses[known]))

    is_settled = record.review.decisions.settling
    for alike in by_stem.values():
        forms = {stem_and_legal_form(known.name)[1] for known in alike} - {""}
        may_be_one = len(alike) > 1 and len(forms) < 2 and sum(known.is_kept for known in alike) < 2
        if may_be_one and not is_settled((joined := _guess(record, alike, uses)).key):
            yield joined
            continue
        for known in alike:
            guess = _guess(record, [known], uses)
            if (guess.role or is_a_new_system(known)) and not is_settled(guess.key):
                yield guess


def _guess(record: Record, alike: list[Known], uses: dict[Known, list[tuple[Entry, Use]]]) -> _Guess:
    found = [pair for known in alike for pair in uses[known]]
    kind = alike[0].kind
    texts = tuple(dict.fromkeys(use.written.name for _, use in found))
    roles = {use.role or role_hinted_in(use.written.text) for _, use in found} - {None}
    lacks_one = kind == "recipient" and not all(use.role or use.differing for _, use in found)
    if not (known := next((own for own in alike if own.is_kept), None)):
        name = max((likely_name(own.name) for own in alike), key=len)
        # That name must not take in a text which was not proposed.
        known = Known(kind, name if record.known.find(kind, name) in (None, *alike) else alike[0].name)
    return _Guess(
        replace(known, in_entries=[written for own in alike for written in own.in_entries]),
        texts,
        roles.pop() if lacks_one and len(roles) == 1 else None,
        each_entry_once(entry for entry, _ in found),
        joins=len(alike) > 1,
    )
