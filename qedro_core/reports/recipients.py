"""`ropa --view recipients`: who gets personal data, for what, and under which contract."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from qedro_core.documents.glossary import own_words, value_in_words
from qedro_core.documents.same_values import distinct
from qedro_core.documents.values import RECIPIENT_ROLES
from qedro_core.documents.words.countries import countries_in
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.transfers import names_recipient
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding, OpenItem, Subject, in_words, ordered
from qedro_core.model.placing import Placing
from qedro_core.model.statements import Statements
from qedro_core.model.values import NONE, Party, Transfer
from qedro_core.record.entry import Entry
from qedro_core.record.entry_checks import lacks_contract
from qedro_core.record.findings import EXPOSURE_UNCLEAR, NO_CONTRACT, OUTDATED_PRODUCER
from qedro_core.record.open_items import NO_RECIPIENTS, RECIPIENT_WITHOUT_TRANSFER, TO_CHECK
from qedro_core.record.record import Record
from qedro_core.record.retention import CATEGORY_KEYS
from qedro_core.reports import cells
from qedro_core.reports.cells import column, listed
from qedro_core.reports.derived import Derived, derived_from
from qedro_core.reports.purposes.entry_cells import titles_apart
from qedro_core.wording import say, say_count


class Disclosure(Struct, frozen=True, kw_only=True):
    """What one entry says about one recipient."""

    entry: str
    purpose: str | None
    title: str
    role: str | None
    country: str | None
    contract: str | None
    categories: tuple[str, ...]
    """Those of the jobs that name the recipient, or else of the whole entry. It may get fewer."""
    unclassified: tuple[str, ...]
    transfers: tuple[str, ...]
    """Those that name the recipient or its country."""
    other_transfers: tuple[str, ...]
    """Those of the entry that name no recipient, and so may be to this one."""
    no_transfer: bool
    """The entry states that it has none."""
    lacks_contract: bool
    """It is a processor, and nothing that Qedro understands says that there is a contract."""


class Recipient(Struct, frozen=True, kw_only=True):
    name: str
    purposes: tuple[Disclosure, ...]


class OutsidePlace(Struct, frozen=True, kw_only=True):
    place: str
    entry: str
    title: str
    jobs: tuple[str, ...]
    datasets: tuple[str, ...]


class RecipientsView(Derived, frozen=True, kw_only=True):
    recipients: tuple[Recipient, ...]
    outside_places: tuple[OutsidePlace, ...]
    """Jobs write to them, and their entry names no recipient."""
    findings: tuple[Finding, ...]
    open_items: tuple[OpenItem, ...]
    titles: dict[str, str]
    """Of the entries, by id."""

    def document(self) -> doc.Document:
        statement = say_count(
            "The record names {count} recipient.",
            "The record names {count} recipients.",
            len(self.recipients),
        )
        if unstated := sum(item.code == NO_RECIPIENTS.code for item in self.open_items):
            statement += " " + say_count(
                "For {count} entry the recipients are not stated in full.",
                "For {count} entries the recipients are not stated in full.",
                unstated,
            )
        limits = say(
            "Only a person can name a recipient. The categories are those of its jobs or its entry, "
            "and it may get fewer."
        )
        return doc.Document(
            say("Recipients of personal data"),
            self._verdict(statement),
            self._scope(limits),
            self,
            self._body,
        )

    def _body(self) -> list[doc.Block]:
        columns = [
            column("recipient", say("recipient")),
            column("entry", say("entry"), filters=True),
            column("role", say("role"), filters=True),
            column("country", say("country"), optional=True),
            column("contract", say("contract"), optional=True),
            column("data_category", say("categories of data")),
            column("transfers", say("transfers outside the EEA")),
        ]
        titles = titles_apart(self.titles)
        rows = [
            _row(recipient.name, own, titles[own.entry])
            for recipient in self.recipients
            for own in recipient.purposes
        ]
        tables = [doc.Table(say("Recipients"), columns, rows, empty=say("No recipient is named."), main=True)]
        to_look_at = list(map(cells.finding_row, self.findings))
        to_look_at += (
            doc.Row(
                [item.code, f"{titles[item.subject]}: {in_words(item)}"],
                placing=Placing(filters={"entry": [titles[item.subject]]}),
            )
            for item in self.open_items
        )
        if to_look_at:
            tables.append(
                doc.Table(
                    say("Findings and open items"),
                    [column("kind", say("kind")), column("finding", say("finding"))],
                    to_look_at,
                )
            )
        if self.outside_places:
            columns = [
                column("place", say("place")),
                column("entry", say("entry"), filters=True),
                column("jobs", say("jobs")),
            ]
            rows = [
                doc.Row([found.place, titles[found.entry], doc.Items(found.jobs)])
                for found in self.outside_places
            ]
            intro = say("Jobs write to these places, and their entry names no recipient. Whose are they?")
            tables.append(doc.Table(say("Places that may be recipients"), columns, rows, intro=intro))
        return list(tables)


def _row(name: str, own: Disclosure, title: str) -> doc.Row:
    categories: list[doc.Cell] = [value_in_words("data_category", value) for value in own.categories]
    if own.unclassified:
        unknown = say_count(
            "{count} unclassified dataset", "{count} unclassified datasets", len(own.unclassified)
        )
        categories.append(doc.Absent(unknown, key="unclassified"))
    transfers = [*own.transfers, *(say("perhaps {transfer}", transfer=text) for text in own.other_transfers)]
    return doc.Row(
        [
            own_words(name),
            title,
            str(RECIPIENT_ROLES[own.role]) if own.role else cells.not_stated(),
            own.country or cells.not_stated(),
            own.contract or cells.not_stated(),
            listed(categories, cells.not_stated()),
            listed(transfers, cells.none() if own.no_transfer else cells.not_stated(), stacked=True),
        ],
        placing=Placing(
            holds=[f"entry:{own.entry}"],
            problem=say("no contract is stated") if own.lacks_contract else "",
        ),
    )


def recipients_view(record: Record) -> RecipientsView:
    current = record.current
    names: dict[str, str] = {}
    disclosures: dict[str, list[Disclosure]] = defaultdict(list)
    for entry in current:
        for recipient in _recipients(entry.shown):
            key = letters_only(recipient.name) or recipient.name
            names.setdefault(key, recipient.name)
            disclosures[key].append(_disclosure(recipient, entry))
    asked = (NO_RECIPIENTS.code, RECIPIENT_WITHOUT_TRANSFER.code)
    may_hide_one = (EXPOSURE_UNCLEAR.code, OUTDATED_PRODUCER.code)
    return RecipientsView(
        **derived_from(record, "ropa", "recipients"),
        recipients=tuple(
            Recipient(name=names[key], purposes=tuple(disclosures[key])) for key in sorted(names)
        ),
        outside_places=tuple(place for entry in current for place in _outside_places(entry)),
        findings=(
            *(finding for finding in record.entry_findings if finding.code == NO_CONTRACT.code),
            *(finding for finding in ordered(record.findings) if finding.code in may_hide_one),
        ),
        open_items=tuple(
            item
            for entry in current
            for item in entry.all_open_items
            if item.code in asked
            or (item.code == TO_CHECK.code and item.field in ("recipients", "contract", "transfers"))
        ),
        titles={entry.id: entry.title for entry in current},
    )


def _recipients(statements: Statements) -> list[Party]:
    return [
        party
        for party in distinct(dict.fromkeys(statements.values("recipients")))
        if isinstance(party, Party)
    ]


def _disclosure(recipient: Party, entry: Entry) -> Disclosure:
    jobs = [runs for runs in entry.jobs if recipient in _recipients(runs.statements)]
    stated = (entry.own, *(activity.statements for activity in entry.declared))
    of_jobs_only = bool(jobs) and not any(recipient in _recipients(said) for said in stated)
    datasets = {name for runs in jobs for name in (*runs.reads, *runs.writes)}

    def is_covered(subject: Subject) -> bool:
        return not (of_jobs_only and subject.kind == "dataset") or subject.id in datasets

    categories = {found.value.text for found in entry.shown.of(*CATEGORY_KEYS) if is_covered(found.subject)}
    own, others = [], []
    countries = set(countries_in(recipient.parts.get("country", "")))
    for transfer in dict.fromkeys(entry.shown.typed("transfers", Transfer)):
        named = "recipient" in transfer.parts
        if names_recipient(transfer.parts, recipient.name) or (
            not named and countries.intersection(countries_in(transfer.country))
        ):
            own.append(transfer.text)
        elif not countries and not any(
            names_recipient(transfer.parts, other.name) for other in _recipients(entry.shown)
        ):
            others.append(transfer.text)
    return Disclosure(
        entry=entry.id,
        purpose=entry.purpose,
        title=entry.title,
        role=recipient.parts.get("role"),
        country=recipient.parts.get("country"),
        contract=recipient.parts.get("contract"),
        categories=tuple(sorted(categories - {NONE})),
        unclassified=tuple(
            held.name
            for held in entry.datasets
            if not held.is_classified and is_covered(Subject("dataset", held.name))
        ),
        transfers=tuple(own),
        other_transfers=tuple(others),
        no_transfer=entry.shown.says_none("transfers"),
        lacks_contract=lacks_contract(
            recipient.name, recipient.parts.get("role"), recipient.parts.get("contract"), entry.as_of
        ),
    )


def _outside_places(entry: Entry) -> Iterator[OutsidePlace]:
    if entry.own.lists_some("recipients"):
        return
    written: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for host, runs, dataset in entry.sent_outside:
        if not runs.statements.lists_some("recipients"):
            written[host].append((runs.job, dataset))
    for place, pairs in sorted(written.items()):
        jobs, datasets = (tuple(sorted(set(names))) for names in zip(*pairs, strict=True))
        yield OutsidePlace(place=place, entry=entry.id, title=entry.title, jobs=jobs, datasets=datasets)
