"""Decides what an entry still lacks. The open items and the scope's counts both come from here.

It says what is empty, and never what is lawful.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import holds_contact, says_none
from qedro_core.documents.words.citations import cites_article_9
from qedro_core.documents.words.countries import countries_in
from qedro_core.documents.words.periods import sets_a_time_limit
from qedro_core.documents.words.transfers import Fault, fault_of, names_recipient
from qedro_core.model.fields import PERSONAL, fields
from qedro_core.model.findings import OpenItemKind
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE, Party, Transfer
from qedro_core.record import open_items as kinds
from qedro_core.record.holders import Holder
from qedro_core.record.merge import Merged
from qedro_core.record.retention import CATEGORY_KEYS, categories_without_period
from qedro_core.wording import Message, some, translatable

_CRIMINAL_OFFENCES = "criminal-offences"
_UNSTATED = {
    "recipients": (
        kinds.NO_RECIPIENTS,
        translatable("Nothing is stated about recipients."),
        translatable("Nothing is stated about recipients for {activities}."),
    ),
    "transfers": (
        kinds.NO_TRANSFERS,
        translatable("Nothing is stated about transfers outside the EEA."),
        translatable("Nothing is stated about transfers outside the EEA for {activities}."),
    ),
    "security_measures": (
        kinds.NO_SECURITY_MEASURES,
        translatable("Nothing is stated about security measures."),
        translatable("Nothing is stated about security measures for {activities}."),
    ),
}
_TRANSFER_FAULTS: dict[Fault, Message] = {
    "no-country": translatable("A transfer is stated as '{country}', which names no country."),
    "missing": translatable("The transfer to {country} names no safeguard, adequacy decision or derogation."),
    "void": translatable("The transfer to {country} rests on a safeguard that is no longer valid."),
    "no-adequacy-decision": translatable(
        "The transfer to {country} rests on an adequacy decision, and none is known for that place."
    ),
    "framework-not-named": translatable(
        "The transfer to {country} rests on an adequacy decision. For the United States it covers only "
        "recipients under the Data Privacy Framework, which is not named."
    ),
}


class Gap(NamedTuple):
    kind: OpenItemKind
    what: Message
    field: str | None = None
    """The field that would answer it, where that is not the usual one for its kind."""
    aspects: tuple[str, ...] = ()


@dataclass(frozen=True)
class Processing:
    """What is judged: an entry with its parts, or one job by itself."""

    merged: Merged
    part_names: Sequence[str]
    holders: Sequence[Holder]
    """Its datasets and declared activities."""
    whole: Holder
    """What a person stated about all of it. That covers every part and dataset."""
    has_purpose: bool

    def texts(self, *keys: str) -> list[str]:
        said = (holder.statements for holder in (self.whole, *self.holders))
        return sorted({text for statements in said for text in statements.texts(*keys)} - {NONE})


def gaps(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    own = processing.merged.own
    # Art. 30(2) asks a processor for transfers and security measures, and not for the other items.
    if own.text("role") == "processor":
        yield from _of_processor(processing.merged)
    else:
        yield from _of_purpose(processing, vocabulary)
        yield from _of_data(processing)
        yield from _of_sensitive_data(processing, vocabulary)
        yield from _of_retention(processing)
        yield from _unstated(processing, "recipients")
        yield from _without_contact(processing.merged.shown, "joint_controllers")
    yield from _unstated(processing, "transfers")
    yield from _unstated(processing, "security_measures")
    yield from _of_transfers(processing, vocabulary)
    for key in (known.key for known in fields("stated")):
        if own.says_none(key) and processing.merged.shown.lists_some(key):
            what = translatable("The purpose states '{key}: none', but one of its activities lists some.")
            yield Gap(kinds.NONE_CONTRADICTED, what.filled(key=key), key)


def _of_processor(merged: Merged) -> Iterator[Gap]:
    if not merged.is_covered(lambda said: said.lists_some("on_behalf_of")):
        what = translatable("The controller on whose behalf this is done is not named.")
        yield Gap(kinds.NO_CONTROLLER_NAMED, what)
    yield from _without_contact(merged.shown, "on_behalf_of")
    if not merged.is_covered(lambda said: said.of("description")):
        what = translatable("The processing that is done for the controller is not described.")
        yield Gap(kinds.NO_DESCRIPTION, what)


def _without_contact(shown: Statements, key: str) -> Iterator[Gap]:
    for party in shown.typed(key, Party):
        if says_none(party.parts.get("contact", NONE)) and not holds_contact(party.name):
            what = translatable("No contact is given for {name}.", name=party.name)
            yield Gap(kinds.NO_CONTROLLER_CONTACT, what, key)


def lacks_a_basis(merged: Merged) -> bool:
    return not merged.is_covered(lambda said: said.of("legal_basis"))


def _of_purpose(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    if not processing.has_purpose:
        yield Gap(kinds.NO_PURPOSE, translatable("No purpose is stated."))
    if lacks_a_basis(processing.merged):
        yield Gap(kinds.NO_LEGAL_BASIS, translatable("A legal basis is missing."))
    bases = processing.merged.shown.of("legal_basis")
    for text in sorted({basis.value.text for basis in bases if not basis.origin.is_evidence}):
        if not vocabulary.named_in("legal_basis", text):
            what = translatable("The legal basis '{text}' names none of those in Art. 6(1).", text=text)
            yield Gap(kinds.NO_LEGAL_BASIS, what)


def _needing_answers(processing: Processing) -> list[Holder]:
    """An unclassified dataset may hold no personal data, so it is first asked only for its categories."""
    return [
        holder
        for holder in processing.holders
        if not holder.holds_no_personal_data
        and (
            holder.has_categories
            or processing.whole.has_categories
            or not holder.is_dataset
            or holder.in_force(PERSONAL.key)
        )
    ]


def _of_data(processing: Processing) -> Iterator[Gap]:
    personal = [
        holder for holder in (processing.whole, *processing.holders) if not holder.holds_no_personal_data
    ]
    if not any(holder.has_subjects for holder in personal):
        yield Gap(kinds.NO_SUBJECTS, translatable("Nothing is stated about whose data this is."))
    elif not processing.whole.has_subjects and (
        names := [holder.name for holder in _needing_answers(processing) if not holder.has_subjects]
    ):
        what = translatable("Nothing is stated about whose data is in {holders}.", holders=some(names, 5))
        yield Gap(kinds.NO_SUBJECTS, what, aspects=tuple(names))
    if processing.whole.has_categories:
        return
    unclassified = [holder for holder in processing.holders if not holder.is_classified]
    if not any(holder.has_categories for holder in personal):
        yield Gap(kinds.NO_CATEGORIES, translatable("Nothing is stated about the categories of data."))
        return
    if names := [holder.name for holder in unclassified if not holder.is_dataset]:
        what = translatable(
            "Nothing is stated about the categories of data for {activities}.", activities=some(names, 5)
        )
        yield Gap(kinds.NO_CATEGORIES, what, aspects=tuple(names))
    if names := [holder.name for holder in unclassified if holder.is_dataset]:
        what = translatable("Nobody has said what data is in {datasets}.", datasets=some(names, 5))
        yield Gap(kinds.UNCLASSIFIED_DATASETS, what, aspects=tuple(names))


def _of_sensitive_data(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    def has_condition(said: Statements) -> bool:
        # Registers often cite Art. 9 in the cell for the legal basis.
        texts = (*said.texts("art9_condition"), *filter(cites_article_9, said.texts("legal_basis")))
        return any(vocabulary.named_in("art9_condition", text) for text in texts)

    if special := [
        found
        for found in _categories_not_covered(processing, has_condition)
        if found.field == "special_category" or vocabulary.named_in("special_category", found.value.text)
    ]:
        texts = sorted({found.value.text for found in special})
        what = translatable(
            "A special category is processed ({categories}), and no Art. 9 condition is stated.",
            categories=some(field_values("data_category", texts)),
        )
        yield Gap(kinds.NO_ART9_CONDITION, what, aspects=(*texts, *_datasets_in(special)))
    without_basis = _categories_not_covered(
        processing, lambda said: not all(map(says_none, said.texts("art10_basis")))
    )
    if offences := [
        found
        for found in without_basis
        if _CRIMINAL_OFFENCES in (found.value.text, *vocabulary.named_in("data_category", found.value.text))
    ]:
        what = translatable("Data about criminal offences is processed, and no Art. 10 basis is stated.")
        yield Gap(kinds.NO_ART10_BASIS, what, aspects=_datasets_in(offences))


def _datasets_in(statements: list[Statement]) -> tuple[str, ...]:
    return tuple(sorted({found.subject.id for found in statements if found.subject.kind == "dataset"}))


def _categories_not_covered(processing: Processing, covers: Callable[[Statements], bool]) -> list[Statement]:
    """What a declared activity says covers its own data, and what every job says covers the datasets."""
    merged = processing.merged
    if merged.is_covered(covers):
        return []
    declared = [holder for holder in processing.holders if not holder.is_dataset]
    of_jobs = merged.parts[: len(merged.parts) - len(declared)]
    holders = [processing.whole, *(holder for holder in declared if not covers(holder.statements))]
    holders += (
        () if all(map(covers, of_jobs)) else (holder for holder in processing.holders if holder.is_dataset)
    )
    return [
        found
        for holder in holders
        for found in holder.statements.of(*CATEGORY_KEYS)
        if not found.value.says_none
    ]


def _of_retention(processing: Processing) -> Iterator[Gap]:
    own, holders = processing.merged.own, _needing_answers(processing)
    texts = list(own.texts("retention"))
    texts += (
        found.value.text
        for holder in processing.holders
        for found in holder.statements.of("retention")
        if not (found.withdrawn or holder.holds_no_personal_data)
    )
    lacking = {holder.name: categories_without_period(holder, own) for holder in holders}
    names = [name for name, categories in lacking.items() if categories]
    # A category that only the purpose lists is in no dataset, so no dataset's period covers it.
    held = {text for holder in holders for text in holder.statements.texts(*CATEGORY_KEYS)}
    uncovered = categories_without_period(processing.whole, own) - held - {None}
    categories = field_values("data_category", sorted(filter(None, uncovered.union(*lacking.values()))))
    aspects = (*names, *(category.value for category in categories))
    if texts and names:
        what = translatable(
            "No retention period is stated for {categories} in {holders}.",
            categories=some(categories, 8) if categories else translatable("the data"),
            holders=some(names, 5),
        )
        yield Gap(kinds.NO_RETENTION, what, aspects=aspects)
    elif categories:
        what = translatable("No retention period is stated for {categories}.", categories=some(categories, 8))
        yield Gap(kinds.NO_RETENTION, what, aspects=aspects)
    elif not texts:
        yield Gap(kinds.NO_RETENTION, translatable("No retention period is stated."))
    for text in dict.fromkeys(texts):
        if not sets_a_time_limit(text):
            what = translatable(
                "The retention '{text}' gives no period, and no event that ends it.", text=text
            )
            yield Gap(kinds.RETENTION_NOT_A_PERIOD, what)


def _unstated(processing: Processing, key: str) -> Iterator[Gap]:
    kind, for_all, for_some = _UNSTATED[key]
    # "None" answers who gets the data. It is no description of how the data is protected.
    covers, *of_parts = (
        said.lists_some(key) or (key != "security_measures" and said.says_none(key))
        for said in (processing.merged.own, *processing.merged.parts)
    )
    if covers or (of_parts and all(of_parts)):
        return
    names = dict.fromkeys(
        name for name, stated in zip(processing.part_names, of_parts, strict=True) if not stated
    )
    yield Gap(
        kind, for_some.filled(activities=some(names, 5)) if any(of_parts) else for_all, aspects=tuple(names)
    )


def _of_transfers(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    shown = processing.merged.shown
    transfers = [transfer.parts for transfer in shown.typed("transfers", Transfer)]
    destinations = [transfer["country"] for transfer in transfers]
    places = [
        place for place in processing.texts("residency") if _lacks_transfer(place, destinations, vocabulary)
    ]

    def with_their_datasets(chosen: list[str]) -> tuple[str, ...]:
        said = (found for holder in processing.holders for found in holder.statements.of("residency"))
        return *chosen, *_datasets_in([found for found in said if found.value.text in chosen])

    if unplaced := [place for place in places if vocabulary.in_eea(place) is None]:
        what = translatable(
            "It is not known whether {places} is in the EEA, and no transfer there is listed.",
            places=some(unplaced),
        )
        yield Gap(kinds.RESIDENCY_UNPLACED, what, aspects=with_their_datasets(unplaced))
    if outside := [place for place in places if vocabulary.in_eea(place) is False]:
        what = translatable(
            "Data sits outside the EEA ({places}), and no transfer there is listed.", places=some(outside)
        )
        yield Gap(kinds.RESIDENCY_OUTSIDE_EEA, what, aspects=with_their_datasets(outside))
    for recipient in dict.fromkeys(party.parts for party in shown.values("recipients") if party.parts):
        own = [
            transfer["country"]
            for transfer in transfers
            if "recipient" not in transfer or names_recipient(transfer, recipient["name"])
        ]
        if "country" in recipient and _lacks_transfer(recipient["country"], own, vocabulary):
            what = (
                translatable(
                    "The recipient {name} is in {country}, which is not known to be in the EEA, "
                    "and no transfer there is listed."
                )
                if _lacks_transfer(recipient["country"], destinations, vocabulary)
                else translatable(
                    "The recipient {name} is in {country}, "
                    "and the transfers there name only other recipients."
                )
            )
            yield Gap(
                kinds.RECIPIENT_WITHOUT_TRANSFER,
                what.filled(name=recipient["name"], country=recipient["country"]),
            )
    for country, fault in dict.fromkeys((transfer["country"], fault_of(transfer)) for transfer in transfers):
        if fault:
            yield Gap(kinds.TRANSFER_WITHOUT_SAFEGUARD, _TRANSFER_FAULTS[fault].filled(country=country))


def _lacks_transfer(residency: str, destinations: list[str], vocabulary: Vocabulary) -> bool:
    """A transfer counts if it names the place by value, meaning or country."""
    if vocabulary.in_eea(residency) or residency.lower() == NONE:
        return False
    names = {residency.lower(), (vocabulary.meaning("residency", residency.lower()) or residency).lower()}
    country = vocabulary.country_of(residency)
    return not any(
        "global" in names or destination.lower() in names or country in countries_in(destination)
        for destination in destinations
    )
