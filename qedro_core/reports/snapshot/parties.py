"""The recipients and systems, with what is known of each."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from qedro_core.documents.values import RECIPIENT_ROLES
from qedro_core.model.fields import DETAILS, DetailsKind
from qedro_core.model.printing import capitalised
from qedro_core.record.details.use import Use
from qedro_core.record.record import Record
from qedro_core.reports.details import DetailsJson, detail_in_words, details_of, systems_of
from qedro_core.reports.snapshot.plain import place_in_words
from qedro_core.reports.snapshot.values import FieldShown, ValueShown
from qedro_core.wording import say, translatable

_QUESTIONS = {
    "country": translatable("In which country does it process the data?"),
    "contract": translatable("For a processor: which contract under Art. 28 do you have with it?"),
    "safeguard": translatable(
        "Only outside the EEA: what covers the transfer, such as standard contractual clauses?"
    ),
    "other_names": translatable("How else do the entries spell it?"),
    "hosts": translatable("To which servers do jobs send its data?"),
    "tables": translatable(
        "Which tables of your databases belong to it? crm.* stands for a whole schema. An entry with this "
        "system gets them all, unless it names some of them itself."
    ),
    "provider": translatable("Which company runs it for you?"),
    "place": translatable("In which country is its data kept?"),
}


class PartyShown(NamedTuple):
    kind: DetailsKind
    name: str
    entries: tuple[str, ...]
    """The ids of those that name it."""
    is_a_processor: bool
    lacks_contract: bool
    details: dict[str, FieldShown]


def parties_of(record: Record) -> Iterator[PartyShown]:
    uses: list[tuple[str | None, Use]] = [(own.id, use) for own in record.current for use in own.recipients]
    uses += ((None, use) for use in record.unnamed_recipients)
    lacking = {use.name for _, use in uses if use.lacks_contract}
    differing: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    systems = [("system", use) for entry in record.current for use in entry.systems]
    for kind, use in (*(("recipient", use) for _, use in uses), *systems):
        for name, rivals in use.differing.items():
            differing[kind, use.name, name].update(dict.fromkeys(text for text, _ in rivals))
    for own in (*details_of("recipient", uses), *systems_of(record)):
        yield PartyShown(
            own.kind,
            own.name,
            own.entries,
            "processor" in own.values.get("role", ()),
            own.kind == "recipient" and own.name in lacking,
            {
                name: _detail(own, name, [*differing[own.kind, own.name, name]], record)
                for name in DETAILS[own.kind]
            },
        )


def _detail(party: DetailsJson, name: str, rivals: list[str], record: Record) -> FieldShown:
    """`rivals` are its texts where people differ about it."""
    field, known = DETAILS[party.kind][name], record.known.find(party.kind, party.name)
    texts = tuple(dict.fromkeys((*party.values.get(name, ()), *rivals)))
    if not field.holds_one_value:
        texts = known.texts(name) if known else ()
    places: dict[str, list[str]] = defaultdict(list)
    if known and known.review and (decided := known.review.decided.get(field.key)):
        origin = say(
            "decided by {by} on {on}", by=decided.by or say("no name"), on=decided.on or say("no date")
        )
        places.update({text: [origin] for text in texts})
    elif known:
        for written in (*known.listed, *known.in_entries):
            for value in written.values.get(name, ()):
                places[value.text].append(place_in_words(written.place))
    is_role = party.kind == "recipient" and name == "role"
    return FieldShown(
        name,
        capitalised(str(field.label)),
        tuple(
            ValueShown(detail_in_words(party.kind, name, text), tuple(dict.fromkeys(places[text]))[:3])
            for text in texts
        ),
        # Where the texts differ, none of them may stand in the form as if it held.
        text="\n".join(texts) if len(texts) < 2 or not field.holds_one_value else "",
        is_a_list=not field.holds_one_value,
        question=str(_QUESTIONS.get(name, "")),
        choices={role: str(label) for role, label in RECIPIENT_ROLES.items()} if is_role else {},
    )
