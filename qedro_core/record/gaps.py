"""Decides what an entry still lacks. The open items and the scope's counts both come from here.

It says what is empty, and never what is lawful.
"""

from collections.abc import Callable, Iterator, Sequence

from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import holds_contact, says_none
from qedro_core.documents.words.countries import countries_in, is_in_eea
from qedro_core.documents.words.doubts import reason_to_ask
from qedro_core.documents.words.periods import sets_a_time_limit
from qedro_core.documents.words.places import countries_of
from qedro_core.documents.words.transfers import Fault, fault_of, may_be_to
from qedro_core.model.fields import BY_KEY, CATEGORY_KEYS, DATA_KEYS, PERSONAL, fields
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE, Party, Transfer
from qedro_core.record import open_items as kinds
from qedro_core.record.holders import Holder
from qedro_core.record.merge import Merged
from qedro_core.record.processing import Gap, Processing
from qedro_core.record.retention import categories_without_period
from qedro_core.record.sensitive_data import (
    OFFENCES,
    cited_conditions,
    names_only_categories,
    sensitive_values_in,
)
from qedro_core.record.to_check import none_to_check, texts_to_check
from qedro_core.wording import Message, some, translatable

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


def gaps(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    own = processing.merged.own
    # Art. 30(2) asks a processor for transfers and security measures, and not for the other items.
    if own.text("role") == "processor":
        yield from _of_processor(processing.merged)
    else:
        yield from _of_purpose(processing)
        yield from _of_data(processing)
        yield from _of_sensitive_data(processing, vocabulary)
        yield from _of_retention(processing)
        yield from _unstated(processing, "recipients")
        yield from _without_contact(processing.merged.shown, "joint_controllers")
    yield from _unstated(processing, "transfers")
    if not processing.has_general_measures:
        yield from _unstated(processing, "security_measures")
    yield from _of_transfers(processing, vocabulary)
    yield from texts_to_check(processing, vocabulary)
    for key in (known.key for known in fields("stated")):
        if own.says_none(key) and processing.merged.shown.lists_some(key):
            what = translatable("The purpose states '{key}: none', but one of its activities lists some.")
            yield Gap(kinds.NONE_CONTRADICTED, what.filled(key=key), key)
    yield from _none_beside_datasets(processing)


def _none_beside_datasets(processing: Processing) -> Iterator[Gap]:
    """A special category that a job reported is a dispute instead."""
    what = translatable("{field}: the entry states none, but {datasets} is said to hold some.")
    for key in filter(processing.merged.own.says_none, DATA_KEYS):
        said = [
            found
            for holder in processing.holders
            if holder.is_dataset and not holder.holds_no_personal_data
            for found in holder.statements.of(key)
            if not (found.value.says_none or found.withdrawn)
        ]
        if said and not (key == "special_category" and all(found.origin.is_evidence for found in said)):
            names = tuple(sorted({found.subject.id for found in said}))
            yield Gap(
                kinds.NONE_CONTRADICTED,
                what.filled(field=BY_KEY[key].label, datasets=some(names, 5)),
                key,
                names,
            )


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


def _of_purpose(processing: Processing) -> Iterator[Gap]:
    if not processing.has_purpose:
        yield Gap(kinds.NO_PURPOSE, translatable("No purpose is stated."))
    if lacks_a_basis(processing.merged):
        yield Gap(kinds.NO_LEGAL_BASIS, translatable("A legal basis is missing."))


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
        what = translatable("Nothing is stated about whose data this is.")
        yield none_to_check(processing, "subject_type") or Gap(kinds.NO_SUBJECTS, what)
    elif not processing.whole.has_subjects and (
        names := [holder.name for holder in _needing_answers(processing) if not holder.has_subjects]
    ):
        what = translatable("Nothing is stated about whose data is in {holders}.", holders=some(names, 5))
        yield Gap(kinds.NO_SUBJECTS, what, aspects=tuple(names))
    if processing.whole.has_categories:
        return
    unclassified = [holder for holder in processing.holders if not holder.is_classified]
    if not any(holder.has_categories for holder in personal):
        what = translatable("Nothing is stated about the categories of data.")
        yield none_to_check(processing, "data_category") or Gap(kinds.NO_CATEGORIES, what)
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
        # A condition that is not understood is a text to check, and may well be one.
        return said.lists_some("art9_condition") or bool(cited_conditions(said, vocabulary))

    uncovered = _categories_not_covered(processing, has_condition)
    if special := [found for found in uncovered if sensitive_values_in(found, vocabulary) - {OFFENCES}]:
        texts = sorted({found.value.text for found in special})
        is_sure = any(
            found.origin.is_from_a_system or names_only_categories(found.value.text, vocabulary)
            for found in special
        )
        what = (
            translatable("A special category is processed ({categories}), and no Art. 9 condition is stated.")
            if is_sure
            else translatable(
                "'{categories}' seems to name a special category, and no Art. 9 condition is stated."
            )
        ).filled(categories=some(field_values("data_category", texts)))
        yield Gap(kinds.NO_ART9_CONDITION, what, aspects=(*texts, *_datasets_in(special)))
    without_basis = _categories_not_covered(
        processing, lambda said: not all(map(says_none, said.texts("art10_basis")))
    )
    if offences := [found for found in without_basis if OFFENCES in sensitive_values_in(found, vocabulary)]:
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
        ()
        if of_jobs and all(map(covers, of_jobs))
        else (holder for holder in processing.holders if holder.is_dataset)
    )
    return [
        found
        for holder in holders
        for found in holder.statements.of(*CATEGORY_KEYS)
        if not found.value.says_none
    ]


def _of_retention(processing: Processing) -> Iterator[Gap]:
    own, holders = processing.merged.own, _needing_answers(processing)
    held_for = [
        found
        for holder in processing.holders
        for found in holder.statements.of("retention")
        if not (found.withdrawn or holder.holds_no_personal_data)
    ]
    has_some = held_for or own.of("retention")
    lacking = {holder.name: categories_without_period(holder, own) for holder in holders}
    names = [name for name, categories in lacking.items() if categories]
    # A category that only the purpose lists is in no dataset, so no dataset's period covers it.
    held = {text for holder in holders for text in holder.statements.texts(*CATEGORY_KEYS)}
    uncovered = categories_without_period(processing.whole, own) - held - {None}
    categories = field_values("data_category", sorted(filter(None, uncovered.union(*lacking.values()))))
    aspects = (*names, *(category.value for category in categories))
    if has_some and names:
        what = translatable(
            "No retention period is stated for {categories} in {holders}.",
            categories=some(categories, 8) if categories else translatable("the data"),
            holders=some(names, 5),
        )
        yield Gap(kinds.NO_RETENTION, what, aspects=aspects)
    elif categories:
        what = translatable("No retention period is stated for {categories}.", categories=some(categories, 8))
        yield Gap(kinds.NO_RETENTION, what, aspects=aspects)
    elif not has_some:
        yield Gap(kinds.NO_RETENTION, translatable("No retention period is stated."))
    for text in dict.fromkeys(found.value.text for found in held_for if found.origin.is_from_a_system):
        if not sets_a_time_limit(text) or reason_to_ask("retention", text):
            what = translatable("A system gives the retention '{text}', which is no period.", text=text)
            yield Gap(kinds.RETENTION_NOT_A_PERIOD, what)


def _unstated(processing: Processing, key: str) -> Iterator[Gap]:
    kind, for_all, for_some = _UNSTATED[key]
    if processing.merged.is_covered(lambda said: said.of(key)):
        return
    of_parts = [bool(said.of(key)) for said in processing.merged.parts]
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
        place for place in processing.texts("residency") if lacks_transfer(place, destinations, vocabulary)
    ]

    def with_their_datasets(chosen: list[str]) -> tuple[str, ...]:
        said = (found for holder in processing.holders for found in holder.statements.of("residency"))
        return *chosen, *_datasets_in([found for found in said if found.value.text in chosen])

    if unplaced := [place for place in places if vocabulary.in_eea(place) is None]:
        what = translatable(
            "It is not known whether {places} is in the EEA, or covered by a listed transfer.",
            places=some(unplaced),
        )
        yield Gap(kinds.RESIDENCY_UNPLACED, what, aspects=with_their_datasets(unplaced))
    if outside := [place for place in places if vocabulary.in_eea(place) is False]:
        what = translatable(
            "Data sits outside the EEA ({places}), and no transfer there is listed.", places=some(outside)
        )
        yield Gap(kinds.RESIDENCY_OUTSIDE_EEA, what, aspects=with_their_datasets(outside))
    for recipient in dict.fromkeys(
        party.parts for party in shown.values("recipients") if "country" in party.parts
    ):
        yield from recipient_without_transfer(
            [recipient["name"]], recipient["country"], shown.typed("transfers", Transfer), vocabulary
        )
    names = [party.name for party in shown.typed("recipients", Party)]
    for country, fault in dict.fromkeys((own["country"], fault_of(own, names)) for own in transfers):
        if fault and fault != "not-understood":
            yield Gap(kinds.TRANSFER_WITHOUT_SAFEGUARD, _TRANSFER_FAULTS[fault].filled(country=country))


def recipient_without_transfer(
    names: Sequence[str], country: str, transfers: Sequence[Transfer], vocabulary: Vocabulary
) -> Iterator[Gap]:
    """`names` are those of one recipient."""
    own = [transfer.country for transfer in transfers if may_be_to(transfer.parts, names)]
    if lacks_transfer(country, own, vocabulary):
        what = (
            translatable(
                "The recipient {name} is in {country}, which is not known to be in the EEA, "
                "and no transfer there is listed."
            )
            if lacks_transfer(country, [transfer.country for transfer in transfers], vocabulary)
            else translatable(
                "The recipient {name} is in {country}, and the transfers there name only other recipients."
            )
        )
        yield Gap(kinds.RECIPIENT_WITHOUT_TRANSFER, what.filled(name=names[0], country=country))


def lacks_transfer(residency: str, destinations: list[str], vocabulary: Vocabulary) -> bool:
    """A transfer counts if it names the place by value, meaning or country."""
    if vocabulary.in_eea(residency) or residency.lower() == NONE:
        return False
    names = {residency.lower(), (vocabulary.meaning("residency", residency.lower()) or residency).lower()}
    if any("global" in names or destination.lower() in names for destination in destinations):
        return False
    countries = {
        code
        for code in (vocabulary.country_of(residency), *countries_of(residency))
        if code and not is_in_eea(code)
    }
    return not countries or not countries <= {code for text in destinations for code in countries_in(text)}
