"""The worksheet for an access request (Art.

15): what is done with one kind of person's data, and where it is.
"""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY
from qedro_core.model.identity import sorted_names
from qedro_core.model.placing import Placing
from qedro_core.model.values import NONE
from qedro_core.record.entry_values import Entry
from qedro_core.record.gathering import Group
from qedro_core.record.open_items import NO_SUBJECTS
from qedro_core.record.values import Classified, Label
from qedro_core.reports import cells
from qedro_core.reports.cells import column, line, line_if, listed
from qedro_core.reports.derived import Derived, derived_from
from qedro_core.reports.lookup.holdings import (
    Holding,
    Holdings,
    blanks,
    data_cell,
    exposures_table,
    owners_cell,
)
from qedro_core.reports.purposes.entry_cells import field_cell, owner_cell, shown_title, title_of
from qedro_core.reports.ropa import shared_cells
from qedro_core.reports.ropa.built import Built
from qedro_core.statements.config import Controller
from qedro_core.statements.glossary import label_of, own_words
from qedro_core.statements.vocabulary import Vocabulary
from qedro_core.statements.words.lists import plain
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
    """Processing that has no lineage, and so no dataset to name."""

    name: str
    entry: str
    owner: str | None
    ended: bool


class AccessSheet(Derived, frozen=True, kw_only=True):
    subject: str
    controller: Controller
    controllers: dict[str, Controller]
    purposes: tuple[Entry, ...]
    """Without the categories that only other people's datasets have."""
    datasets: tuple[Holding, ...]
    systems: tuple[System, ...]
    datasets_with_unknown_subjects: tuple[Holding, ...]
    entries_with_unknown_subjects: tuple[Entry, ...]
    as_processor: tuple[Entry, ...]
    other_subjects: tuple[str, ...]
    """The other kinds of people in the record. One person may be of several kinds."""

    def document(self) -> doc.Document:
        statement = say(
            "This is a worksheet, and not the reply. The reply is due within one month (Art. 12(3))."
        )
        limits = say("It says where such people's data is, and not whether one person's is there.")
        title = say("Worksheet for an access request (GDPR Art. 15)")
        places = [
            cells.count_of_datasets(len(self.datasets)),
            say_count("{count} other system", "{count} other systems", len(self.systems)),
        ]
        unknown = [
            cells.count_of_datasets(len(self.datasets_with_unknown_subjects)),
            say_count("{count} entry", "{count} entries", len(self.entries_with_unknown_subjects)),
        ]
        others = some([label_of("subject_type", value) for value in self.other_subjects], 20)
        head = [
            line("subject", say("data subjects"), label_of("subject_type", self.subject)),
            line("purposes", say("purposes"), listed(map(title_of, self.purposes), cells.none_known())),
            line("search", say("to search"), doc.Items(places)),
            line("unknown", say("data subjects not stated"), doc.Items(unknown)),
            line_if("others", say("the person may also be among"), str(others)),
            *shared_cells.head_lines(self.controller, self.controllers),
        ]
        return doc.Document(
            title, self._verdict(statement), self._scope(limits), self, self._body, list(filter(None, head))
        )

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
        apart = [self._unknown(), self._for_others()]
        exposures = exposures_table([*self.datasets, *self.datasets_with_unknown_subjects])
        return [self._places(), purposes, *(table for table in apart if table.rows), *exposures, to_add]

    def _purpose_row(self, entry: Entry) -> doc.Row:
        entity = self.controllers.get(entry.controller or "") if len(self.controllers) > 1 else None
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
        rows = [_dataset_row(holding) for holding in self.datasets]
        for system in self.systems:
            note = say("It has ended, and data may remain.") if system.ended else cells.no_lineage()
            rows.append(
                doc.Row(
                    [
                        shown_title(system.name),
                        own_words(system.owner) if system.owner else cells.no_owner(),
                        note,
                    ]
                )
            )
        return doc.Table(
            say("Where to search"),
            _place_columns(),
            rows,
            empty=say("No dataset or system names these data subjects."),
        )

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


def _dataset_row(holding: Holding) -> doc.Row:
    return doc.Row(
        [holding.dataset, owners_cell(holding), data_cell(holding)],
        placing=Placing(key=f"dataset:{holding.dataset}"),
    )


class _People:
    """Tells whether a stated kind of data subject is the one that was asked for, in whatever words."""

    def __init__(self, wanted: str, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.value = vocabulary.value_called("subject_type", wanted)
        self._meant = {self.value, *vocabulary.named_in("subject_type", self.value)}

    def are(self, text: str) -> bool:
        named = {text, *self._vocabulary.named_in("subject_type", text)}
        return bool(named & self._meant) or plain(self.value) in plain(text)

    def among(self, labels: Iterable[Label | Classified]) -> bool:
        return any(map(self.are, _subjects(labels)))


def _subjects(labels: Iterable[Label | Classified]) -> set[str]:
    return {label.value for label in labels if label.key == "subject_type"} - {NONE}


def access_sheet(built: Built, subject: str) -> AccessSheet:
    people, holdings, record = _People(subject, built.settings.vocabulary), Holdings(built), built.record
    of_others = {entry.id for entry, _ in built.entries if entry.role == "processor"}
    # With --controller, only the datasets that its entries use.
    in_view = built.history.datasets if len(record.controllers) == len(built.settings.controllers) else set()
    names = sorted_names(
        name for name in built.history.names.spellings if name in in_view or str(name) in holdings.users
    )
    held = [Holding(**holdings.members(name)) for name in names]
    ours = [
        own
        for own in held
        if not (own.holds_no_personal_data or (own.entries and of_others.issuperset(own.entries)))
    ]
    elsewhere = {
        own.dataset for own in held if _subjects(own.classification) and not people.among(own.classification)
    }
    theirs = [(entry, group) for entry, group in built.entries if people.among(entry.classification)]
    unknown = [
        entry
        for entry, _ in built.entries
        if not people.among(entry.classification)
        and (
            not _subjects(entry.classification)
            or any(item.code == NO_SUBJECTS.code for item in entry.open_items)
        )
    ]
    every_subject = {value for entry, _ in built.entries for value in _subjects(entry.classification)}
    return AccessSheet(
        **derived_from(built, "lookup", "access"),
        subject=people.value,
        controller=record.controller,
        controllers=record.controllers,
        purposes=tuple(
            _without(entry, elsewhere)
            for entry, group in theirs
            if entry.id not in of_others and not group.has_ended
        ),
        datasets=tuple(own for own in ours if people.among(own.classification)),
        systems=tuple(system for pair in theirs if pair[0].id not in of_others for system in _systems(*pair)),
        datasets_with_unknown_subjects=tuple(own for own in ours if not _subjects(own.classification)),
        entries_with_unknown_subjects=tuple(entry for entry in unknown if entry.id not in of_others),
        as_processor=tuple(
            entry for entry in (*(entry for entry, _ in theirs), *unknown) if entry.id in of_others
        ),
        other_subjects=tuple(sorted(value for value in every_subject if not people.are(value))),
    )


def _without(entry: Entry, datasets: set[str]) -> Entry:
    """A value stays if a person stated it for the entry, or if any other dataset has it."""
    kept = tuple(
        label
        for label in entry.classification
        if not (own := {*label.reads, *label.writes}) or not own <= datasets
    )
    categories = {None, *(label.value for label in kept)}
    return replace(
        entry,
        classification=kept,
        retention=tuple(period for period in entry.retention if period.category in categories),
    )


def _systems(entry: Entry, group: Group) -> list[System]:
    """A register's row may stand for more than its jobs, but only one without any is a system of its own."""
    names = [
        entry.title if group.is_row and name == group.described.id else name
        for name in entry.declared_activities
    ]
    return [
        System(name=name, entry=entry.id, owner=entry.owner, ended=group.has_ended)
        for name in names or ([] if entry.jobs else [entry.title])
    ]
