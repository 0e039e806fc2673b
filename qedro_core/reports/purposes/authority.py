"""The copy that is signed and handed to an authority. It holds nothing that is meant for engineers."""

from collections.abc import Iterable, Iterator
from datetime import date

import msgspec

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.documents.words.lists import letters_only
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY, fields
from qedro_core.model.findings import Finding
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.model.printing import capitalised
from qedro_core.model.values import NONE
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.coverage import ITEM_OF_FIELD, PROCESSOR_ITEM_OF_FIELD
from qedro_core.record.findings import NO_TASK_EVENTS
from qedro_core.record.open_items import DISPUTED, UNREADABLE_CELL
from qedro_core.record.reading import EMPTY_SOURCE, NO_EVENTS, PROBLEM_KINDS, QUIET_SOURCE
from qedro_core.record.record import Record
from qedro_core.reports import cells, record_cells
from qedro_core.reports.cells import column, line, line_if, listed
from qedro_core.reports.fingerprint import fingerprint_of
from qedro_core.reports.purposes.build import entry_members
from qedro_core.reports.purposes.confirmed import once_each
from qedro_core.reports.purposes.entry_cells import (
    about,
    approval_in_words,
    current_origin,
    day_cell,
    owner_cell,
    purposes_of,
    retention_cell,
    title_of,
)
from qedro_core.reports.purposes.view import PurposesScope, PurposesView
from qedro_core.wording import say, say_count, translatable

SIGN = "†"

_LABELS = {
    "controller": translatable("controller"),
    "purpose": translatable("purposes of the processing"),
    "description": translatable("description"),
    "subject_type": translatable("categories of data subjects"),
    "data_category": translatable("categories of personal data"),
    "recipients": translatable("categories of recipients"),
    "transfers": translatable("transfers to third countries, and their safeguards"),
    "retention": translatable("time limits for erasure"),
    "security_measures": translatable("technical and organisational measures"),
}
_CATEGORIES_OF_PROCESSING = translatable("categories of processing")
# In the order of Art. 30(1) and Art. 30(2). Those with a "?" are shown only where they are stated.
_ORDER = {
    "controller": """controller? joint_controllers? purpose description? subject_type data_category
        special_category? recipients transfers retention security_measures legal_basis legitimate_interest?
        art9_condition? art10_basis?""",
    "processor": "controller? on_behalf_of description transfers security_measures legal_basis?",
}
_FURTHER_FIELDS = "".join(
    f" {field.key}?"
    for field in fields("stated")
    if field.is_for_authority
    and not any(field.key in order.replace("?", "").split() for order in _ORDER.values())
)
_ORDER = {role: order + _FURTHER_FIELDS for role, order in _ORDER.items()}


class AuthorityView(PurposesView, frozen=True, kw_only=True):
    as_of: date
    fingerprint: str
    further_shown: tuple[str, ...]
    """The headings of the further information that the config chose for this copy."""

    def document(self) -> doc.Document:
        evidenced = sum(entry.evidenced for entry in self.purposes)
        statement = record_cells.evidence_in_words(evidenced, len(self.purposes))
        if without := sum(entry.purpose is None for entry in self.purposes):
            lacking = say_count(
                "{count} entry has no stated purpose.", "{count} entries have no stated purpose.", without
            )
            statement = f"{statement} {lacking}"
        counts = say(
            "Entries in which an item of Art. 30 is not stated: {missing}. "
            "Entries in which the controller's statement and a system's report differ: {disputed}.",
            missing=sum(map(_lacks_an_item, self.purposes)),
            disputed=sum(
                any(item.code == DISPUTED.code for item in entry.open_items) for entry in self.purposes
            ),
        )
        head = record_cells.head_lines(self.controller, self.controllers)
        return doc.Document(
            str(record_cells.TITLE),
            doc.Verdict(self.complete, statement, beside=counts, neutral=True),
            self._coverage(),
            self,
            self._copy,
            [
                *head,
                line("as-of", say("date of issue"), day_cell(self.as_of)),
                line("fingerprint", say("fingerprint"), self.fingerprint),
            ],
            to_be_signed=True,
            footer=say("Fingerprint {fingerprint}", fingerprint=self.fingerprint),
            legend=say(
                "A value with {sign} was reported or confirmed by a data processing system itself. "
                "Every other value is stated by the controller.",
                sign=SIGN,
            ),
        )

    def _coverage(self) -> doc.Scope:
        scope = self.scope
        rows = sum(register.rows for register in scope.registers)
        of_systems = _reports_not_read(scope, self.findings)
        amounts = [
            (of_systems, say("system reports or their files: {count}", count=of_systems)),
            *(
                (count, sentence)
                for register in scope.registers
                for count, sentence in (
                    (
                        register.cells_not_read,
                        say("cells of the register: {count}", count=register.cells_not_read),
                    ),
                    (
                        len(register.sheets_not_read),
                        say(
                            "sheets in which no activity was recognised: {count}",
                            count=len(register.sheets_not_read),
                        ),
                    ),
                )
            ),
        ]
        unread = [sentence for count, sentence in amounts if count]
        lines = [
            line_if(
                "registers",
                say("register kept by the controller"),
                rows and say_count("{count} entry", "{count} entries", rows),
            ),
            line("period", say("system reports"), scope.events_span.dates() if scope.events else say("none")),
            line_if("silent", say("areas with no system report in that time"), len(scope.domains_silent)),
            line(
                "not-read",
                say("could not be read"),
                doc.Items(unread, stacked=True) if unread else say("nothing"),
            ),
        ]
        limits = say(
            "This record covers the processing that the controller has stated, "
            "and the processing that its data "
            "pipelines reported. Processing that was neither stated nor reported does not appear in it."
        )
        return doc.Scope(say("Scope of this record"), list(filter(None, lines)), limits)

    def _copy(self) -> list[doc.Block]:
        blocks: list[doc.Block] = []
        for controller, lead, details in record_cells.parts(self.controllers):
            sections = list(self.sections(controller))
            numbers = {
                entry.id: number
                for number, entry in enumerate((entry for *_, own in sections for entry in own), 1)
            }
            overview = [
                doc.Row(
                    [
                        numbers[entry.id],
                        title_of(entry),
                        entry.reference or cells.not_stated(),
                        _signed(owner_cell(entry)) if entry.owner else cells.not_stated(),
                    ],
                    placing=Placing(about=about(entry).about, links={"entry": f"entry:{entry.id}"}),
                )
                for *_, entries in sections
                for entry in entries
            ]
            columns = [
                column("number", say("no.")),
                column("entry", say("processing activity")),
                column("reference", say("reference"), optional=True),
                column("owner", say("owner"), optional=True),
            ]
            blocks += (*details, doc.Table(lead + say("Overview"), columns, overview))
            for role, title, short, entries in sections:
                rows = [self._row(entry, numbers[entry.id]) for entry in entries]
                blocks.append(
                    doc.Table(lead + title, _columns(role), rows, "chapters", short=lead + short, main=True)
                )
            blocks += self.closing_list(controller, lead)
        return blocks

    def _row(self, entry: EntryJson, number: int) -> doc.Row:
        wanted = set(map(letters_only, self.further_shown))
        further = (
            doc.Items([text], lead=heading)
            for heading, text in entry.further.items()
            if letters_only(heading) in wanted
        )
        return doc.Row(
            [
                f"{number}. {title_of(entry)}",
                *(_item_cell(entry, key.rstrip("?")) for key in _ORDER[entry.role].split()),
                say("No system reported this processing in the time covered.")
                if entry.silent
                else cells.none(),
                day_cell(entry.introduced),
                day_cell(entry.last_changed),
                listed(further, cells.not_stated(), stacked=True),
                approval_in_words(entry.approval)[0] if self.scope.reviews else cells.none(),
            ],
            placing=Placing(key=f"entry:{entry.id}"),
        )


def authority_view(record: Record) -> AuthorityView:
    members, glossary = entry_members(record, "authority"), record.glossary
    fingerprint = fingerprint_of(msgspec.json.decode(msgspec.json.encode(members)), glossary)
    return AuthorityView(
        **members, as_of=record.as_of, fingerprint=fingerprint, further_shown=glossary.further_shown
    )


def _reports_not_read(scope: PurposesScope, findings: Iterable[Finding]) -> int:
    missing = {kind.code for kind in (EMPTY_SOURCE, NO_EVENTS, QUIET_SOURCE, NO_TASK_EVENTS)}
    accepted = sum(len(loss.places) for loss in scope.losses_accepted)
    return (
        accepted
        + sum(finding.code in missing for finding in findings)
        + sum(scope.problems.get(code, 0) for code in PROBLEM_KINDS)
    )


def _lacks_an_item(entry: EntryJson) -> bool:
    items = PROCESSOR_ITEM_OF_FIELD if entry.role == "processor" else ITEM_OF_FIELD
    return any(item.field in items and item.code != DISPUTED.code for item in entry.open_items)


def _columns(role: str) -> list[doc.Column]:
    letters = PROCESSOR_ITEM_OF_FIELD if role == "processor" else ITEM_OF_FIELD
    labels = _LABELS | ({"description": _CATEGORIES_OF_PROCESSING} if role == "processor" else {})
    items = []
    for name in _ORDER[role].split():
        key = name.rstrip("?")
        label = capitalised(str(labels.get(key) or BY_KEY[key].title))
        items.append(
            column(key, f"{label} ({letters[key]})" if key in letters else label, optional=key != name)
        )
    return [
        column("entry", say("processing activity")),
        *items,
        column("note", say("note"), optional=True),
        column("introduced", say("introduced on"), optional=True),
        column("last_changed", say("last changed on"), optional=True),
        column("further", say("further information"), optional=True),
        column("approval", say("approval"), optional=True),
    ]


def _item_cell(entry: EntryJson, key: str) -> doc.Cell:
    """The values, and words for what is missing or disputed."""
    values = list(dict.fromkeys(map(_signed, _values(entry, key))))
    codes = {item.code for item in entry.open_items if item.field == key}
    if UNREADABLE_CELL.code in codes:
        return doc.Items([*values, say("could not be read")], stacked=True)
    if not values:
        # Where an open item asks for it, even an optional line is shown.
        return say("not stated") if codes and f"{key}?" in _ORDER[entry.role] else cells.not_stated()
    remarks = [say("These statements differ.")] if DISPUTED.code in codes else []
    if codes - {DISPUTED.code} and key != "legal_basis":
        remarks.append(say("Not stated in full."))
    return doc.Items([*values, *(doc.Absent(remark, key="remark") for remark in remarks)], stacked=True)


def _values(entry: EntryJson, key: str) -> Iterator[doc.Cell]:
    if key == "purpose":
        yield from _purposes(entry)
    elif key == "description":
        yield from filter(None, [entry.description and own_words(entry.description)])
    elif key == "legal_basis":
        bases = ((basis.value, basis.provenance) for basis in entry.legal_basis if basis.value)
        yield from once_each(
            key, ((text, origin, doc.Sourced(label_of(key, text), origin)) for text, origin in bases)
        )
    elif key == "retention":
        kept = retention_cell(entry, label_of)
        shared = kept.items if isinstance(kept, doc.Items) else ()
        # Where every category is kept equally long, listing them again says nothing.
        yield from shared[0].items if len(shared) == 1 and isinstance(shared[0], doc.Items) else shared
    elif key in BY_KEY and BY_KEY[key].kind == "classification":
        labels = [label for label in entry.classification if label.key == key]
        # A lookup table's "none" is no answer for the entry.
        shown = (
            label
            for label in labels
            if label.value != NONE or (key == "special_category" and not label.provenance.is_evidence)
        )
        yield from once_each(
            key,
            (
                (
                    label.value,
                    current_origin(label),
                    doc.Sourced(label_of(key, label.value), label.provenance),
                )
                for label in shown
            ),
        )
    elif key in BY_KEY:
        statement = getattr(entry, key)
        yield from (label_of(key, text) for text in record_cells.statement_texts(key, statement))


def _purposes(entry: EntryJson) -> Iterator[doc.Cell]:
    """The names that engineers gave their purposes are shown only where no person gave words for them."""
    purposes = purposes_of(entry)
    stated = [text for text, origin in purposes if origin is Origin.DECLARED]
    words = stated or ([entry.title] if entry.purpose and entry.title != entry.purpose else [])
    reported = {letters_only(text) for text, origin in purposes if origin.is_evidence}
    if words and reported == set(map(letters_only, words)):
        yield from (doc.Sourced(own_words(text), Origin.FACET) for text in words)
        return
    yield from map(own_words, words)
    if not words:
        yield from (doc.Sourced(own_words(text), origin) for text, origin in purposes)
    elif Origin.FACET in entry.provenance:
        yield doc.Sourced(say("Data pipelines reported a purpose that belongs to this entry."), Origin.FACET)


def _signed(cell: doc.Cell) -> doc.Cell:
    if isinstance(cell, doc.Items):
        return doc.Items(tuple(map(_signed, cell.items)), cell.stacked, cell.lead)
    if isinstance(cell, doc.Sourced):
        return f"{cell.value} {SIGN}" if cell.origin.is_evidence else cell.value
    return cell
