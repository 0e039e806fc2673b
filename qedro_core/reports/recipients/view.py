"""The view of recipients and systems, and its document. It opens with what is not known."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from qedro_core.documents.glossary import own_words, value_in_words
from qedro_core.model import document as doc
from qedro_core.model.fields import DETAILS
from qedro_core.model.findings import Finding, OpenItem, in_words
from qedro_core.model.placing import Placing
from qedro_core.reports import cells
from qedro_core.reports.cells import column, listed
from qedro_core.reports.derived import Derived
from qedro_core.reports.details import DetailsJson, detail_cell
from qedro_core.reports.for_the_officer import for_the_officer
from qedro_core.reports.kinds import kind_in_words, rank_of
from qedro_core.reports.purposes.entry_cells import titles_apart
from qedro_core.wording import say, say_count

_DETAILS = ("role", "country", "contract", "contract_date", "safeguard")
_ORDER_OF_ROLES = ("processor", "joint controller", None, "third party", "internal")


class Disclosure(Struct, frozen=True, kw_only=True):
    """One recipient in one entry."""

    entry: str
    purpose: str | None
    title: str
    as_written: dict[str, str]
    """The `name` and the other parts that the entry itself gives."""
    role: str | None
    country: str | None
    contract: str | None
    contract_date: str | None
    safeguard: str | None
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
    other_names: tuple[str, ...]
    hosts: tuple[str, ...]
    values: dict[str, tuple[str, ...]]
    """Its role, country and so on. One has several texts where they differ between the entries."""
    lacks_contract: bool
    purposes: tuple[Disclosure, ...]
    """Empty if only a list has it."""


class OutsidePlace(Struct, frozen=True, kw_only=True):
    place: str
    entry: str
    title: str
    jobs: tuple[str, ...]
    datasets: tuple[str, ...]


class RecipientsView(Derived, frozen=True, kw_only=True):
    recipients: tuple[Recipient, ...]
    systems: tuple[DetailsJson, ...]
    outside_places: tuple[OutsidePlace, ...]
    """Jobs write to them, and their entry names no recipient that has this host."""
    findings: tuple[Finding, ...]
    open_items: tuple[OpenItem, ...]
    not_checked: tuple[Finding, ...]
    """The checks that could not be made. Each has the code that the check would give."""
    titles: dict[str, str]
    """Of the entries, by id."""
    not_settled: tuple[str, ...]
    """The ids of the entries that may be another controller's."""

    def document(self) -> doc.Document:
        limits = say(
            "Only a person can name a recipient. It may get fewer categories of data than are listed."
        )
        document = doc.Document(
            say("Recipients of personal data"),
            self._verdict(" ".join(self._sentences())),
            self._scope(limits),
            self,
            self._body,
            opens_with_verdict=True,
        )
        return for_the_officer(document, self.scope, has_signs=False)

    def _sentences(self) -> Iterator[str]:
        yield from dict.fromkeys(map(in_words, self.not_checked))
        if lacking := sum(own.lacks_contract for own in self.recipients):
            yield say_count(
                "No contract is stated for {count} processor.",
                "No contract is stated for {count} processors.",
                lacking,
            )
        if not self.not_checked:
            yield say_count(
                "The record names {count} recipient.",
                "The record names {count} recipients.",
                len(self.recipients),
            )

    def _body(self) -> list[doc.Block]:
        titles = {
            key: say("{entry} (controller not settled)", entry=title) if key in self.not_settled else title
            for key, title in titles_apart(self.titles).items()
        }
        others = (self._to_look_at(titles), self._places(titles), self._systems(titles))
        return [self._recipients(titles), *(table for table in others if table.rows)]

    def _recipients(self, titles: Mapping[str, str]) -> doc.Table:
        """A spreadsheet has a row for each entry that names a recipient."""
        columns = [
            column("recipient", say("recipient")),
            column("entry", say("entry"), filters=True),
            *(
                column(
                    name, DETAILS["recipient"][name].label, optional=name != "role", filters=name == "role"
                )
                for name in _DETAILS
            ),
            column("data_category", say("categories of data")),
            column("transfers", say("transfers outside the EEA")),
        ]
        recipients = sorted(self.recipients, key=_place_by_role)
        by_entry = [
            _row(own, [one] if one else [], titles) for own in recipients for one in own.purposes or [None]
        ]
        title, empty = say("Recipients"), say("No recipient is named.")
        return doc.Table(
            title,
            columns,
            [_row(own, own.purposes, titles) for own in recipients],
            empty=empty,
            main=True,
            as_grid=doc.Table(title, columns, by_entry, empty=empty, main=True),
        )

    def _to_look_at(self, titles: Mapping[str, str]) -> doc.Table:
        found: list[Finding | OpenItem] = [*self.findings, *self.open_items]
        rows = [
            doc.Row(
                [
                    kind_in_words(own),
                    f"{titles[own.subject]}: {in_words(own)}" if isinstance(own, OpenItem) else in_words(own),
                ],
                placing=Placing(filters={"entry": [titles[own.subject]]} if own.subject in titles else {}),
            )
            for own in sorted(found, key=rank_of)
        ]
        columns = [column("kind", say("kind")), column("finding", say("finding"))]
        return doc.Table(say("Findings and open items"), columns, rows)

    def _places(self, titles: Mapping[str, str]) -> doc.Table:
        columns = [
            column("place", say("place")),
            column("entry", say("entry"), filters=True),
            column("jobs", say("jobs")),
        ]
        rows = [doc.Row([own.place, titles[own.entry], doc.Items(own.jobs)]) for own in self.outside_places]
        intro = say(
            "Jobs write to these places, and no recipient of their entry has that host. Whose are they?"
        )
        return doc.Table(say("Places that may be recipients"), columns, rows, intro=intro)

    def _systems(self, titles: Mapping[str, str]) -> doc.Table:
        columns = [
            column("system", say("system")),
            column("entry", say("entry"), filters=True),
            *(column(name, DETAILS["system"][name].label) for name in ("provider", "place")),
        ]
        rows = [
            doc.Row(
                [
                    _name_cell(own),
                    _entries_cell(own.entries, titles),
                    *(
                        detail_cell("system", name, own.values.get(name, ()))
                        for name in ("provider", "place")
                    ),
                ]
            )
            for own in self.systems
        ]
        return doc.Table(say("Systems"), columns, rows)


def _place_by_role(recipient: Recipient) -> int:
    return min(map(_ORDER_OF_ROLES.index, recipient.values.get("role") or (None,)))


def _name_cell(known: Recipient | DetailsJson) -> doc.Cell:
    if not known.other_names:
        return own_words(known.name)
    others = doc.Absent(say("also called: {names}", names="; ".join(map(own_words, known.other_names))))
    return doc.Items([own_words(known.name), others], stacked=True)


def _entries_cell(ids: Sequence[str], titles: Mapping[str, str]) -> doc.Cell:
    no_entry = doc.Absent(say("named by no entry"), key="no-entry")
    return listed((titles[key] for key in dict.fromkeys(ids)), no_entry, stacked=True)


def _row(recipient: Recipient, own: Sequence[Disclosure], titles: Mapping[str, str]) -> doc.Row:
    categories: list[doc.Cell] = [
        value_in_words("data_category", text)
        for text in dict.fromkeys(text for one in own for text in one.categories)
    ]
    if count := len({name for one in own for name in one.unclassified}):
        unknown = say_count("{count} unclassified dataset", "{count} unclassified datasets", count)
        categories.append(doc.Absent(unknown, key="unclassified"))
    transfers = [text for one in own for text in one.transfers]
    transfers += (say("perhaps {transfer}", transfer=text) for one in own for text in one.other_transfers)
    has_none = own and all(one.no_transfer for one in own)
    lacks_contract = any(one.lacks_contract for one in own) if own else recipient.lacks_contract
    return doc.Row(
        [
            _name_cell(recipient),
            _entries_cell([one.entry for one in own], titles),
            *(_detail(recipient, own, name) for name in _DETAILS),
            listed(
                categories,
                cells.not_stated(),
                stacked=any("," in str(own) for own in categories if isinstance(own, str)),
            ),
            listed(dict.fromkeys(transfers), cells.none() if has_none else cells.not_stated(), stacked=True),
        ],
        placing=Placing(
            holds=[f"entry:{one.entry}" for one in own],
            problem=say("no contract is stated") if lacks_contract else "",
        ),
    )


def _detail(recipient: Recipient, own: Sequence[Disclosure], name: str) -> doc.Cell:
    texts = dict.fromkeys(getattr(one, name) for one in own) or dict.fromkeys(recipient.values.get(name, ()))
    cell = detail_cell("recipient", name, texts)
    if None in texts and len(texts) > 1:
        return doc.Items([cell, doc.Absent(say("not stated for every entry"))], stacked=True)
    return cell
