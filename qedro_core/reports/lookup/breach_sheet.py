"""The fact sheet for a breach (Art. 33(3)), and its document."""

from collections.abc import Iterator

from msgspec import Struct

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY, DATA_KEYS
from qedro_core.model.findings import Finding, OpenItem, in_words
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.as_json.values import Label
from qedro_core.reports import cells
from qedro_core.reports.cells import column, line, line_if, list_line
from qedro_core.reports.details import DetailsJson, details_facts
from qedro_core.reports.for_the_officer import for_the_officer
from qedro_core.reports.lookup.breach_copies import Copy, Lead, copies_diagram, copies_table, leads_table
from qedro_core.reports.lookup.holdings import (
    blanks,
    copies_out_of_view,
    earlier_runs_line,
    exposures_table,
    labels_cell,
)
from qedro_core.reports.lookup.notifying import Notifier, TimeLimit, notifier_in_words, time_limit_lines
from qedro_core.reports.lookup.sheet import LookupSheet
from qedro_core.reports.purposes.entry_cells import field_cell, owner_cell, shown_title, title_of
from qedro_core.reports.record_cells import general_measures_facts
from qedro_core.wording import say, say_count, some, translatable_count

_MOST_IN_THE_HEAD = 10
_NOT_STATED = {
    "recipients": translatable_count(
        "{count} other entry does not state its recipients in full: {entries}.",
        "{count} other entries do not state their recipients in full: {entries}.",
    ),
    "systems": translatable_count(
        "{count} other entry does not state its systems: {entries}.",
        "{count} other entries do not state their systems: {entries}.",
    ),
}


class EntryLead(Struct, frozen=True, kw_only=True):
    """What a person stated for a whole entry. It is no fact about the affected dataset that it uses."""

    entry: str
    title: str
    classification: tuple[Label, ...]


class BreachSheet(LookupSheet, frozen=True, kw_only=True):
    affected: tuple[str, ...]
    controllers: tuple[Controller, ...]
    classification: tuple[Label, ...]
    """Of what is affected, with special categories first."""
    purposes: tuple[EntryJson, ...]
    datasets: tuple[Copy, ...]
    leads: tuple[Lead, ...]
    entry_leads: tuple[EntryLead, ...]
    findings: tuple[Finding, ...]
    cite_article_9: tuple[str, ...]
    """The titles of those of its entries that cite a condition of Art. 9(2), and so count as sensitive."""
    to_check: tuple[OpenItem, ...]
    """The texts about its entries' data and people of which Qedro is not sure."""
    must_notify: tuple[Notifier, ...]
    time_limit: TimeLimit | None
    details: tuple[DetailsJson, ...]
    """Of the recipients and systems that were asked for."""
    named_as: dict[str, tuple[str, ...]]
    """By the id of an entry, the texts in which it names one of those, or seems to."""
    possible_entries: tuple[EntryJson, ...]
    not_stated: dict[str, tuple[str, ...]]
    """Under `recipients` or `systems`, the titles of the other entries that do not state these in full."""
    since_ignored: bool
    hours_to_notify: int = 72

    def document(self) -> doc.Document:
        statement = say(
            "Notify the supervisory authority within 72 hours of becoming aware of the breach, "
            "unless it is unlikely to result in a risk to people (Art. 33(1))."
        )
        limits = say(
            "This sheet gathers what is known about the data. It does not say what the breach reached, "
            "and it is not the notification. Backups and other copies may be missing."
        )
        if "recipients" in self.not_stated:
            by_kind = say("An entry that names only a kind of recipient cannot be found by a company's name.")
            limits = f"{limits} {by_kind}"
        title = say("Fact sheet for a breach (GDPR Art. 33)")
        document = doc.Document(
            title,
            self._verdict(statement),
            self._scope(limits),
            self,
            self._body,
            list(filter(None, self._head())),
        )
        return for_the_officer(document, self.scope)

    def _head(self) -> Iterator[doc.Line | None]:
        yield self._not_read_line()
        yield line("affected", say("affected"), doc.Items(list(map(own_words, self.affected)), stacked=True))
        yield from time_limit_lines(self.time_limit)
        yield line_if("must_notify", say("who must notify"), self._who_must_notify())
        for key, label in (
            ("special_category", say("special categories")),
            ("data_category", say("categories of data")),
            ("subject_type", say("data subjects")),
        ):
            cell = labels_cell(self.classification, key)
            if key == "special_category" and isinstance(cell, doc.Absent) and self.cite_article_9:
                names = some(map(shown_title, self.cite_article_9))
                cell = say(
                    "Take the data as sensitive: a condition of Art. 9(2) is cited for {entries}.",
                    entries=names,
                )
            if key != "special_category" and self.named_as and isinstance(cell, doc.Items):
                cell = _first_of(cell)
            yield line(key, label, cell)
        unknown = list(self._unknown())
        yield list_line("unknown", say("not known"), unknown)
        stated = [
            say(
                "As a lead, and not as a fact about the dataset: the entry '{entry}' states {values}.",
                entry=shown_title(lead.title),
                values=some([label_of(label.key, label.value) for label in lead.classification], None),
            )
            for lead in self.entry_leads
        ]
        yield list_line("entry_leads", say("stated for its entries"), stated)
        for controller in self.controllers:
            yield line(
                "controller",
                say("controller"),
                own_words(controller.name) if controller.name else cells.not_stated(),
            )
            yield line(
                "dpo",
                say("data protection officer"),
                own_words(controller.dpo) if controller.dpo else cells.not_stated(),
            )
            yield (
                None
                if controller.dpo
                else line_if("contact", say("contact"), controller.contact or controller.address)
            )
        for entry in self.purposes:
            if entry.role == "processor":
                lead = say(
                    "We are a processor for '{entry}'. Tell without undue delay (Art. 33(2))",
                    entry=title_of(entry),
                )
                yield line(
                    "on_behalf_of",
                    say("controller to notify"),
                    doc.Items([field_cell(entry, "on_behalf_of")], lead=lead),
                )
        counts = [
            sum(copy.relation == relation for copy in self.datasets)
            for relation in ("upstream", "downstream")
        ]
        copies = say("{upstream} upstream, {downstream} downstream", upstream=counts[0], downstream=counts[1])
        yield line("copies", say("related datasets"), copies if self.datasets else cells.no_lineage())
        yield earlier_runs_line(self.since_ignored)

    def _who_must_notify(self) -> doc.Cell | None:
        if self.must_notify:
            return doc.Items(list(map(notifier_in_words, self.must_notify)), stacked=True)
        return (
            None if self.purposes else say("Not known, as no entry of this record is known to be affected.")
        )

    def _unknown(self) -> Iterator[str]:
        if self.possible_entries:
            titles = some(map(title_of, self.possible_entries), 5, separator="; ")
            yield say(
                "These may be affected too, and their data is not counted above: {entries}.", entries=titles
            )
        for key, own in self.not_stated.items():
            if own:
                yield str(
                    _NOT_STATED[key].filled(
                        count=len(own), entries=some(map(shown_title, own), separator="; ")
                    )
                )
        affected = [
            copy for copy in self.datasets if copy.relation == "affected" and not copy.holds_no_personal_data
        ]
        if names := [copy.dataset for copy in affected if copy.unclassified]:
            yield say("Nobody has said what data is in {datasets}.", datasets=some(names, 5))
            held = dict.fromkeys(
                label_of(key, label.value)
                for key in DATA_KEYS
                for lead in self.leads
                for label in lead.classification
                if label.key == key and label.value != "none"
            )
            if held:
                yield say(
                    "As a lead, and not as a fact: it is made from data that holds {values}.",
                    values=some(held, None),
                )
        if names := [
            copy.dataset
            for copy in affected
            if all(label.key != "subject_type" for label in copy.classification)
        ]:
            yield say("Nothing is stated about whose data is in {holders}.", holders=some(names, 5))
        if names := [copy.dataset for copy in affected if not copy.entries]:
            yield say(
                "No entry of this record uses {datasets}, so its purposes are not known.",
                datasets=some(names, 5),
            )
        if count := sum(copy.unclassified for copy in self.datasets if copy.relation != "affected"):
            yield say_count(
                "{count} related dataset is unclassified.",
                "{count} related datasets are unclassified.",
                count,
            )
        yield from (
            *copies_out_of_view(self.scope),
            *self._jobs_to_check_in_words(),
            *self.readers.unknown_in_words(),
        )
        yield from (*map(in_words, self.to_check), *map(in_words, self.findings))

    def _body(self) -> list[doc.Block]:
        # Where the data of whole entries is affected, each says what it holds.
        keys = (
            *(DATA_KEYS if self.named_as else ()),
            "recipients",
            "transfers",
            "systems",
            "security_measures",
        )
        columns = [
            column("entry", say("entry")),
            column("owner", say("owner"), filters=True),
            column("named_as", say("found by"), optional=True),
            column("ended", say("note"), optional=True),
            *(
                column(key, BY_KEY[key].title, optional=key in ("special_category", "systems"))
                for key in keys
            ),
        ]
        rows = [
            doc.Row(
                [
                    title_of(entry),
                    owner_cell(entry),
                    self._named_as(entry),
                    say("It has ended, and data may remain.") if entry.ended else cells.none(),
                    *(field_cell(entry, key) for key in keys),
                ],
                placing=Placing(
                    key=f"entry:{entry.id}",
                    about=[
                        f"dataset:{copy.dataset}"
                        for copy in self.datasets
                        if copy.relation == "affected" and entry.id in copy.entries
                    ],
                ),
            )
            for entry in self.purposes
        ]
        purposes = doc.Table(
            say("Purposes and owners"),
            columns,
            rows,
            "cards" if self.named_as else "grid",
            empty=say("No entry of this record uses it."),
            main=not self.datasets,
        )
        to_add = blanks(
            say("What only a person can add"),
            say("what happened, and when we became aware of it"),
            say("approximate number of people"),
            say("approximate number of records"),
            say("likely consequences"),
            say("measures taken or proposed"),
            say("whether the people must be told (Art. 34)"),
        )
        of_lineage = [
            copies_table(self.datasets),
            *leads_table(self.leads),
            copies_diagram(self.datasets),
            *self.readers.tables(),
            *exposures_table(list(self.datasets)),
        ]
        return [
            *filter(None, map(details_facts, self.details)),
            purposes,
            *self._possible(),
            *(of_lineage if self.datasets else ()),
            *self._jobs_to_check_table(),
            *(facts for controller in self.controllers for facts in general_measures_facts(controller)),
            to_add,
        ]

    def _named_as(self, entry: EntryJson) -> doc.Cell:
        return cells.listed(map(own_words, self.named_as.get(entry.id, ())), cells.none(), stacked=True)

    def _possible(self) -> list[doc.Table]:
        columns = [
            column("entry", say("entry")),
            column("owner", say("owner"), filters=True),
            column("named_as", say("found by")),
            *(column(key, BY_KEY[key].title, optional=key == "special_category") for key in DATA_KEYS),
        ]
        rows = [
            doc.Row(
                [
                    title_of(entry),
                    owner_cell(entry),
                    self._named_as(entry),
                    *(field_cell(entry, key) for key in DATA_KEYS),
                ]
            )
            for entry in self.possible_entries
        ]
        intro = say("These texts resemble the name. Ask the owners whether they mean the same.")
        return [doc.Table(say("Possibly affected"), columns, rows, "cards", intro=intro)] if rows else []


def _first_of(cell: doc.Items) -> doc.Items:
    """Many entries have pages of categories, which would push what is not known out of sight."""
    if (more := len(cell.items) - _MOST_IN_THE_HEAD) < 2:
        return cell
    rest = doc.Absent(say("{count} more stand with the entries below", count=more), key="more")
    return doc.Items([*cell.items[:_MOST_IN_THE_HEAD], rest])
