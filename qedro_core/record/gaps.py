"""Decides what an entry still lacks. The open items and the scope's counts both come from here.

It says what is empty, and never what is lawful.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import holds_contact, says_none
from qedro_core.documents.words.citations import cites_article_9
from qedro_core.documents.words.countries import countries_in
from qedro_core.documents.words.periods import sets_a_time_limit
from qedro_core.documents.words.transfers import Fault, fault_of, names_recipient
from qedro_core.model.fields import PERSONAL
from qedro_core.model.findings import OpenItemKind
from qedro_core.model.values import NONE, Claim, Statement
from qedro_core.record import open_items as kinds
from qedro_core.record.holders import Holder
from qedro_core.record.retention import CATEGORY_KEYS, categories_without_period, stated_periods
from qedro_core.record.values import Activity, DeclaredActivity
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


@dataclass(frozen=True)
class Work:
    """What is judged: a purpose with its activities, or one activity by itself."""

    has_purpose: bool
    legal_bases: Sequence[Claim]
    activities: Sequence[Activity | DeclaredActivity]
    holders: Sequence[Holder]
    described: ConfigEntry
    """What a person stated about the whole purpose. It covers every activity and dataset."""
    own: Holder
    """The classification among those statements."""

    @property
    def is_for_others(self) -> bool:
        return self.described.text("role") == "processor"

    def values(self, *keys: str) -> list[str]:
        labels = (label for holder in (self.own, *self.holders) for label in holder.labels)
        return sorted({label.value for label in labels if label.key in keys} - {NONE})

    def statements(self, key: str) -> list[Statement]:
        return [self.described.statement(key), *(getattr(activity, key) for activity in self.activities)]


def gaps(work: Work, vocabulary: Vocabulary) -> Iterator[Gap]:
    # Art. 30(2) asks a processor for transfers and security measures, and not for the other items.
    if work.is_for_others:
        yield from _of_processor(work.described)
    else:
        yield from _of_purpose(work)
        yield from _of_data(work)
        yield from _of_sensitive_data(work, vocabulary)
        yield from _of_retention(work)
        yield from _unstated(work, "recipients")
        yield from _without_contact(work.described, "joint_controllers")
    yield from _unstated(work, "transfers")
    yield from _unstated(work, "security_measures")
    yield from _of_transfers(work, vocabulary)
    for key in _UNSTATED:
        own, *others = work.statements(key)
        if own.says_none and any(other.values and not other.says_none for other in others):
            what = translatable("The purpose states '{key}: none', but one of its activities lists some.")
            yield Gap(kinds.NONE_CONTRADICTED, what.filled(key=key), key)


def _of_processor(described: ConfigEntry) -> Iterator[Gap]:
    if not described.statement("on_behalf_of").entries:
        what = translatable("The controller on whose behalf this is done is not named.")
        yield Gap(kinds.NO_CONTROLLER_NAMED, what)
    yield from _without_contact(described, "on_behalf_of")
    if not described.text("description"):
        what = translatable("The processing that is done for the controller is not described.")
        yield Gap(kinds.NO_DESCRIPTION, what)


def _without_contact(described: ConfigEntry, key: str) -> Iterator[Gap]:
    for party in described.statement(key).entries:
        if says_none(party.get("contact", NONE)) and not holds_contact(party["name"]):
            what = translatable("No contact is given for {name}.", name=party["name"])
            yield Gap(kinds.NO_CONTROLLER_CONTACT, what, key)


def _of_purpose(work: Work) -> Iterator[Gap]:
    if not work.has_purpose:
        yield Gap(kinds.NO_PURPOSE, translatable("No purpose is stated."))
    if any(claim.value is None for claim in work.legal_bases):
        yield Gap(kinds.NO_LEGAL_BASIS, translatable("A legal basis is missing."))
    unnamed = (claim for claim in work.legal_bases if not (claim.names or claim.provenance.is_evidence))
    for text in dict.fromkeys(claim.value for claim in unnamed if claim.value):
        what = translatable("The legal basis '{text}' names none of those in Art. 6(1).", text=text)
        yield Gap(kinds.NO_LEGAL_BASIS, what)


def _needing_answers(work: Work) -> list[Holder]:
    """An unclassified dataset may hold no personal data, so it is first asked only for its categories."""
    return [
        holder
        for holder in work.holders
        if not holder.holds_no_personal_data
        and (
            holder.has_categories
            or work.own.has_categories
            or not holder.is_dataset
            or _is_only_called_personal(holder)
        )
    ]


def _is_only_called_personal(holder: Holder) -> bool:
    return any(label.key == PERSONAL.key and not label.withdrawn for label in holder.labels)


def _of_data(work: Work) -> Iterator[Gap]:
    personal = [holder for holder in (work.own, *work.holders) if not holder.holds_no_personal_data]
    if not any(holder.has_subjects for holder in personal):
        yield Gap(kinds.NO_SUBJECTS, translatable("Nothing is stated about whose data this is."))
    elif not work.own.has_subjects and (
        names := [holder.name for holder in _needing_answers(work) if not holder.has_subjects]
    ):
        what = translatable("Nothing is stated about whose data is in {holders}.", holders=some(names, 5))
        yield Gap(kinds.NO_SUBJECTS, what)
    if work.own.has_categories:
        return
    unclassified = [holder for holder in work.holders if not holder.is_classified]
    if not any(holder.has_categories for holder in personal):
        yield Gap(kinds.NO_CATEGORIES, translatable("Nothing is stated about the categories of data."))
        return
    if names := [holder.name for holder in unclassified if not holder.is_dataset]:
        what = translatable(
            "Nothing is stated about the categories of data for {activities}.", activities=some(names, 5)
        )
        yield Gap(kinds.NO_CATEGORIES, what)
    if names := [holder.name for holder in unclassified if holder.is_dataset]:
        what = translatable("Nobody has said what data is in {datasets}.", datasets=some(names, 5))
        yield Gap(kinds.UNCLASSIFIED_DATASETS, what)


def _of_sensitive_data(work: Work, vocabulary: Vocabulary) -> Iterator[Gap]:
    categories = work.values(*CATEGORY_KEYS)
    offences = [
        value
        for value in categories
        if _CRIMINAL_OFFENCES in (value, *vocabulary.named_in("data_category", value))
    ]
    special = {
        *work.values("special_category"),
        *(value for value in categories if vocabulary.named_in("special_category", value)),
    }
    # Registers often cite Art. 9 in the cell for the legal basis.
    beside_bases = (claim.value for claim in work.legal_bases if claim.value and cites_article_9(claim.value))
    conditions = (*work.described.statement("art9_condition").values, *beside_bases)
    if special and not any(vocabulary.named_in("art9_condition", text) for text in conditions):
        what = translatable(
            "A special category is processed ({categories}), and no Art. 9 condition is stated.",
            categories=some(field_values("data_category", sorted(special))),
        )
        yield Gap(kinds.NO_ART9_CONDITION, what)
    if offences and all(map(says_none, work.described.statement("art10_basis").values)):
        what = translatable("Data about criminal offences is processed, and no Art. 10 basis is stated.")
        yield Gap(kinds.NO_ART10_BASIS, what)


def _of_retention(work: Work) -> Iterator[Gap]:
    described, holders = work.described, _needing_answers(work)
    texts = stated_periods(described)
    texts += (
        label.value
        for holder in work.holders
        for label in holder.labels
        if label.key == "retention" and not (label.withdrawn or holder.holds_no_personal_data)
    )
    lacking = {holder.name: categories_without_period(holder, described) for holder in holders}
    names = [name for name, categories in lacking.items() if categories]
    # A category that only the purpose lists is in no dataset, so no dataset's period covers it.
    held = {label.value for holder in holders for label in holder.labels if label.key in CATEGORY_KEYS}
    uncovered = categories_without_period(work.own, described) - held - {None}
    categories = field_values("data_category", sorted(filter(None, uncovered.union(*lacking.values()))))
    if texts and names:
        what = translatable(
            "No retention period is stated for {categories} in {holders}.",
            categories=some(categories, 8) if categories else translatable("the data"),
            holders=some(names, 5),
        )
        yield Gap(kinds.NO_RETENTION, what)
    elif categories:
        what = translatable("No retention period is stated for {categories}.", categories=some(categories, 8))
        yield Gap(kinds.NO_RETENTION, what)
    elif not texts:
        yield Gap(kinds.NO_RETENTION, translatable("No retention period is stated."))
    for text in dict.fromkeys(texts):
        if not sets_a_time_limit(text):
            what = translatable(
                "The retention '{text}' gives no period, and no event that ends it.", text=text
            )
            yield Gap(kinds.RETENTION_NOT_A_PERIOD, what)


def _unstated(work: Work, key: str) -> Iterator[Gap]:
    kind, for_all, for_some = _UNSTATED[key]
    # "None" answers who gets the data. It is no description of how the data is protected.
    covers, *of_activities = (
        bool(statement.values) and not (key == "security_measures" and statement.says_none)
        for statement in work.statements(key)
    )
    if covers or (of_activities and all(of_activities)):
        return
    names = [
        activity.job if isinstance(activity, Activity) else activity.name
        for activity, stated in zip(work.activities, of_activities, strict=True)
        if not stated
    ]
    yield Gap(kind, for_some.filled(activities=some(names, 5)) if any(of_activities) else for_all)


def _of_transfers(work: Work, vocabulary: Vocabulary) -> Iterator[Gap]:
    transfers = [transfer for statement in work.statements("transfers") for transfer in statement.entries]
    destinations = [transfer["country"] for transfer in transfers]
    places = [place for place in work.values("residency") if _lacks_transfer(place, destinations, vocabulary)]
    if unplaced := [place for place in places if vocabulary.in_eea(place) is None]:
        what = translatable(
            "It is not known whether {places} is in the EEA, and no transfer there is listed.",
            places=some(unplaced),
        )
        yield Gap(kinds.RESIDENCY_UNPLACED, what)
    if outside := [place for place in places if vocabulary.in_eea(place) is False]:
        what = translatable(
            "Data sits outside the EEA ({places}), and no transfer there is listed.", places=some(outside)
        )
        yield Gap(kinds.RESIDENCY_OUTSIDE_EEA, what)
    for recipient in (entry for statement in work.statements("recipients") for entry in statement.entries):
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
