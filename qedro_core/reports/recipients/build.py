"""Gathers what each entry says about each recipient."""

from collections import defaultdict

from qedro_core.documents.words.countries import countries_in
from qedro_core.documents.words.transfers import names_recipient
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.findings import Subject, ordered
from qedro_core.model.values import NONE, Transfer
from qedro_core.record import open_items as kinds
from qedro_core.record.details.use import Use
from qedro_core.record.entry import Entry
from qedro_core.record.findings import DPIA_INDICATED, EXPOSURE_UNCLEAR, NO_CONTRACT, OUTDATED_PRODUCER
from qedro_core.record.record import Record
from qedro_core.reports.derived import derived_from
from qedro_core.reports.details import details_of, systems_of
from qedro_core.reports.recipients.view import Disclosure, OutsidePlace, Recipient, RecipientsView

_ASKED = (
    kinds.NO_RECIPIENTS,
    kinds.RECIPIENT_WITHOUT_TRANSFER,
    kinds.RECIPIENT_NOT_NAMED,
    kinds.DETAILS_DIFFER,
    kinds.NO_TRANSFERS,
    kinds.TRANSFER_WITHOUT_SAFEGUARD,
    kinds.RESIDENCY_OUTSIDE_EEA,
)


def recipients_view(record: Record) -> RecipientsView:
    current = record.current
    disclosures: dict[str, list[Disclosure]] = defaultdict(list)
    for entry in current:
        for use in entry.recipients:
            disclosures[use.name].append(_disclosure(use, entry))
    named = [(entry.id, use) for entry in current for use in entry.recipients]
    uses = (*named, *((None, use) for use in record.unnamed_recipients))
    lacking = {use.name for _, use in uses if use.lacks_contract}
    may_hide_one = (EXPOSURE_UNCLEAR.code, OUTDATED_PRODUCER.code)
    return RecipientsView(
        **derived_from(record, "ropa", "recipients"),
        recipients=tuple(
            Recipient(
                name=own.name,
                other_names=own.other_names,
                hosts=own.hosts,
                values=own.values,
                lacks_contract=own.name in lacking,
                purposes=tuple(disclosures[own.name]),
            )
            for own in details_of("recipient", uses)
        ),
        systems=tuple(systems_of(record)),
        outside_places=tuple(
            OutsidePlace(
                place=own.name, entry=entry.id, title=entry.title, jobs=own.jobs, datasets=own.datasets
            )
            for entry in current
            for own in entry.without_recipient
            if own.is_a_host
        ),
        findings=(
            *(finding for finding in record.entry_findings if finding.code == NO_CONTRACT.code),
            *(finding for finding in ordered(record.findings) if finding.code in may_hide_one),
        ),
        open_items=tuple(
            item
            for entry in current
            for item in entry.all_open_items
            if any(item.code == kind.code for kind in _ASKED)
            or (item.code == kinds.TO_CHECK.code and item.field in ("recipients", "contract", "transfers"))
        ),
        not_checked=tuple(own for own in record.not_checked if own.code != DPIA_INDICATED.code),
        titles={entry.id: entry.title for entry in current},
        not_settled=tuple(entry.id for entry in current if not entry.is_ours),
    )


def _disclosure(use: Use, entry: Entry) -> Disclosure:
    datasets = entry.datasets_for(use)

    def is_covered(subject: Subject) -> bool:
        return subject.kind != "dataset" or subject.id in datasets

    categories = {found.value.text for found in entry.shown.of(*CATEGORY_KEYS) if is_covered(found.subject)}
    own, others = [], []
    countries = set(countries_in(use.details.get("country", "")))
    for transfer in dict.fromkeys(entry.shown.typed("transfers", Transfer)):
        if _is_to(use, transfer) or (
            "recipient" not in transfer.parts and countries.intersection(countries_in(transfer.country))
        ):
            own.append(transfer.text)
        elif not countries and not any(_is_to(other, transfer) for other in entry.recipients):
            others.append(transfer.text)
    return Disclosure(
        entry=entry.id,
        purpose=entry.purpose,
        title=entry.title,
        as_written=dict(use.written.parts) or {"name": use.written.text},
        **{
            name: use.details.get(name)
            for name in ("role", "country", "contract", "contract_date", "safeguard")
        },
        categories=tuple(sorted(categories - {NONE})),
        unclassified=tuple(
            held.name for held in entry.datasets if not held.is_classified and held.name in datasets
        ),
        transfers=tuple(own),
        other_transfers=tuple(others),
        no_transfer=entry.shown.says_none("transfers"),
        lacks_contract=use.lacks_contract,
    )


def _is_to(use: Use, transfer: Transfer) -> bool:
    return any(names_recipient(transfer.parts, name) for name in use.names)
