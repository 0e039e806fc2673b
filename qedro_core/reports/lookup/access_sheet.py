"""The worksheet for an access request (Art. 15): what is done with some people's data, and where it is."""

from collections.abc import Sized

from msgspec import Struct

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY
from qedro_core.model.placing import Placing
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.reports import cells, record_cells
from qedro_core.reports.cells import column, line, line_if, list_line, listed
from qedro_core.reports.for_the_officer import for_the_officer, has_pipelines
from qedro_core.reports.lookup.holdings import (
    Holding,
    blanks,
    copies_out_of_view,
    data_cell,
    earlier_runs_line,
    exposures_table,
    labels_cell,
    owners_cell,
)
from qedro_core.reports.lookup.sheet import LookupSheet
from qedro_core.reports.purposes.entry_cells import field_cell, owner_cell, shown_title, title_of
from qedro_core.reports.record_cells import one_of_several, owner_named
from qedro_core.wording import say, say_count, some

_ITEMS = (
    "purpose",
    "legal_basis",
    "legitimate_interest",
    "special_category",
    "data_category",
    "recipients",
    "transfers",
    "retention",
)


class System(Struct, frozen=True, kw_only=True):
    """A register's row, a declared activity, or an entry whose datasets do not name these people."""

    name: str
    entry: str
    owner: str | None
    ended: bool
    datasets: tuple[str, ...] = ()
    """Those that its jobs use."""
    has_jobs: bool = False
    categories: tuple[str, ...] = ()
    """Of data, as its entry states them."""
    systems: tuple[str, ...] = ()
    """Those that its entry names."""


class AccessSheet(LookupSheet, frozen=True, kw_only=True):
    subject: str
    subject_found: bool
    """Whether any entry or dataset names these people."""
    since_ignored: bool
    controller: Controller
    controllers: dict[str, Controller]
    purposes: tuple[EntryJson, ...]
    """Without the categories that only other people's datasets have."""
    datasets: tuple[Holding, ...]
    systems: tuple[System, ...]
    possible_datasets: tuple[Holding, ...]
    """Their subjects are not understood to be other people."""
    possible_entries: tuple[EntryJson, ...]
    datasets_with_unknown_subjects: tuple[Holding, ...]
    entries_with_unknown_subjects: tuple[EntryJson, ...]
    as_processor: tuple[EntryJson, ...]
    other_subjects: tuple[str, ...]
    """The other kinds of people in the record. One person may be of several kinds."""

    def document(self) -> doc.Document:
        statement = say(
            "This is a worksheet, and not the reply. The reply is due within one month (Art. 12(3))."
        )
        limits = say("It says where such people's data is, and not whether one person's is there.")
        title = say("Worksheet for an access request (GDPR Art. 15)")
        others = say_count("{count} other system", "{count} other systems", len(self.systems))
        places = self._amounts(self.datasets, self.systems)
        places = [places[0], others] if self._knows_datasets else places
        unknown = self._amounts(self.datasets_with_unknown_subjects, self.entries_with_unknown_subjects)
        kinds = list(dict.fromkeys(label_of("subject_type", value) for value in self.other_subjects))
        warning = None
        if not self.subject_found:
            warning = say(
                "Nothing in the record names '{subject}', which does not show that there is no such data. "
                "Check the spelling. The data subjects in the record are: {names}.",
                subject=self.subject,
                names=some(kinds, None) if kinds else say("not stated"),
            )
        other_kinds = some(kinds, 20) if self.subject_found else ""
        possible = self._amounts(self.possible_datasets, self.possible_entries)
        has_possible = self.possible_datasets or self.possible_entries
        out_of_view = [
            *copies_out_of_view(self.scope),
            *self._jobs_to_check_in_words(),
            *self.readers.unknown_in_words(),
        ]
        head = [
            self._not_read_line(),
            line("subject", say("data subjects"), label_of("subject_type", self.subject)),
            line_if("warning", say("warning"), warning),
            line("purposes", say("purposes"), listed(map(title_of, self.purposes), cells.none_known())),
            line("search", say("to search"), doc.Items(places)),
            line_if("possible", say("possible matches"), doc.Items(possible) if has_possible else None),
            line("unknown", say("data subjects not stated"), doc.Items(unknown)),
            line_if("others", say("the person may also be among"), str(other_kinds)),
            list_line("out_of_view", say("not known"), out_of_view),
            earlier_runs_line(self.since_ignored),
            *record_cells.head_lines(self.controller, self.controllers),
        ]
        document = doc.Document(
            title, self._verdict(statement), self._scope(limits), self, self._body, list(filter(None, head))
        )
        return for_the_officer(document, self.scope)

    @property
    def _knows_datasets(self) -> bool:
        return has_pipelines(self.scope) or bool(self.scope.surveys)

    def _amounts(self, datasets: Sized, entries: Sized) -> list[str]:
        of_datasets = [cells.count_of_datasets(len(datasets))] if self._knows_datasets else []
        return [*of_datasets, say_count("{count} entry", "{count} entries", len(entries))]

    def _body(self) -> list[doc.Block]:
        optional = ("legitimate_interest", "special_category")
        columns = [
            column("entry", say("entry")),
            column("controller", say("controller"), optional=True),
            column("owner", say("owner"), filters=True),
            *(column(key, BY_KEY[key].title, optional=key in optional) for key in _ITEMS),
            column("unclassified", say("unclassified"), optional=True),
        ]
        none = say("No entry names these data subjects.")
        if any(own.ended for own in self.systems):
            none = say("Only entries that have ended name these data subjects. Their data may still be kept.")
        purposes = doc.Table(
            say("Purposes"), columns, list(map(self._purpose_row, self.purposes)), "cards", none, main=True
        )
        to_add = blanks(
            say("What only a person can add"),
            say("the person's rights, and the right to complain to an authority"),
            say("where the data came from, if not from the person"),
            say("automated decisions, with their logic and consequences"),
            say("the actual recipients of this person's data"),
            say("a copy of the data"),
        )
        apart = [self._possible(), self._unknown(), self._for_others()]
        exposures = exposures_table(
            [*self.datasets, *self.possible_datasets, *self.datasets_with_unknown_subjects]
        )
        return [
            self._places(),
            *(table for table in apart if table.rows),
            purposes,
            *self.readers.tables(),
            *exposures,
            *self._jobs_to_check_table(),
            to_add,
        ]

    def _purpose_row(self, entry: EntryJson) -> doc.Row:
        entity = one_of_several(self.controllers, entry.controller)
        items = {key: field_cell(entry, key) for key in _ITEMS}
        # A privacy notice must name the interest, so its absence is shown.
        if (
            any("legitimate-interest" in basis.names for basis in entry.legal_basis)
            and not entry.legitimate_interest.values
        ):
            items["legitimate_interest"] = say("not stated")
        return doc.Row(
            [
                title_of(entry),
                entity.name if entity and entity.name else cells.not_stated(),
                owner_cell(entry),
                *items.values(),
                listed(entry.unclassified, cells.none()),
            ]
        )

    def _places(self) -> doc.Table:
        rows = [_dataset_row(holding, cells.not_stated(), cells.none()) for holding in self.datasets]
        for system in self.systems:
            note = say("It has ended, and data may remain.") if system.ended else cells.none()
            if system.has_jobs and not system.ended:
                note = say("It may keep data outside the datasets of its jobs.")
            if system.datasets:
                note = say(
                    "The entry names these data subjects, and none of its datasets does. It uses {datasets}.",
                    datasets=some(system.datasets, None),
                )
            rows.append(
                doc.Row(
                    [
                        shown_title(system.name),
                        owner_named(system.owner),
                        listed(
                            (label_of("data_category", own) for own in system.categories), cells.not_stated()
                        ),
                        listed(map(own_words, system.systems), cells.not_stated(), stacked=True),
                        note,
                    ]
                )
            )
        return doc.Table(
            say("Where to search"),
            [
                *_place_columns(),
                column("systems", say("systems"), optional=True),
                column("note", say("note"), optional=True),
            ],
            rows,
            empty=say("No dataset or system names these data subjects."),
        )

    def _possible(self) -> doc.Table:
        rows = [
            doc.Row(
                [
                    own.dataset,
                    owners_cell(own),
                    data_cell(own),
                    labels_cell(own.classification, "subject_type"),
                ],
                placing=Placing(key=f"dataset:{own.dataset}"),
            )
            for own in self.possible_datasets
        ]
        rows += (
            doc.Row(
                [
                    title_of(entry),
                    owner_cell(entry),
                    field_cell(entry, "data_category"),
                    field_cell(entry, "subject_type"),
                ]
            )
            for entry in self.possible_entries
        )
        columns = [*_place_columns(), column("subject_type", say("data subjects"))]
        intro = say(
            "Qedro cannot rule these out by their data subjects. Check whether the person is among them."
        )
        return doc.Table(say("Possible matches"), columns, rows, intro=intro)

    def _unknown(self) -> doc.Table:
        rows = [_dataset_row(holding) for holding in self.datasets_with_unknown_subjects]
        rows += (
            doc.Row([title_of(entry), owner_cell(entry), field_cell(entry, "data_category")])
            for entry in self.entries_with_unknown_subjects
        )
        intro = say("Nobody has said whose data is in these. Ask their owners, or search them too.")
        return doc.Table(say("Data subjects not stated"), _place_columns(), rows, intro=intro)

    def _for_others(self) -> doc.Table:
        columns = [
            column("entry", say("entry")),
            column("owner", say("owner"), filters=True),
            column("on_behalf_of", say("on behalf of")),
        ]
        rows = [
            doc.Row([title_of(entry), owner_cell(entry), field_cell(entry, "on_behalf_of")])
            for entry in self.as_processor
        ]
        intro = say("Here we are only a processor. Pass the request on to the controller.")
        return doc.Table(say("Processing on behalf of others"), columns, rows, intro=intro)


def _place_columns() -> list[doc.Column]:
    return [
        column("place", say("dataset or system")),
        column("owner", say("owner"), filters=True),
        column("data_category", say("categories of data")),
    ]


def _dataset_row(holding: Holding, *more: doc.Cell) -> doc.Row:
    return doc.Row(
        [holding.dataset, owners_cell(holding), data_cell(holding), *more],
        placing=Placing(key=f"dataset:{holding.dataset}"),
    )
