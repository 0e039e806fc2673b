"""Draws the copy for the authority."""

from collections.abc import Iterator
from functools import partial

from qedro_core.documents.glossary import label_of, own_words
from qedro_core.model import document as doc
from qedro_core.model.fields import BY_KEY, ITEMS
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.model.printing import capitalised
from qedro_core.record.coverage import ITEM_OF_FIELD, PROCESSOR_ITEM_OF_FIELD, PROCESSOR_ITEMS
from qedro_core.reports import cells, record_cells
from qedro_core.reports.cells import column, line, line_if, list_line, listed
from qedro_core.reports.for_the_officer import SIGN, legend
from qedro_core.reports.purposes.confirmed import once_each
from qedro_core.reports.purposes.copy_contents import ORDER, AuthorityCopy, CopyEntry, CopyScope
from qedro_core.reports.purposes.entry_cells import (
    GENERAL_MEASURES_APPLY,
    about,
    approval_in_words,
    current_origin,
    day_cell,
    owner_cell,
    retention_cell,
    title_of,
)
from qedro_core.reports.purposes.sections import closing_list, sections
from qedro_core.wording import say, say_count, translatable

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


def copy_document(copy: AuthorityCopy) -> doc.Document:
    has_systems = _has_systems(copy)
    sentences = []
    if has_systems:
        evidenced = sum(entry.evidenced for entry in copy.purposes)
        sentences.append(record_cells.evidence_in_words(evidenced, len(copy.purposes)))
    else:
        sentences.append(
            say_count(
                "This record has {count} entry.", "This record has {count} entries.", len(copy.purposes)
            )
        )
    if without := sum(entry.purpose is None for entry in copy.purposes):
        sentences.append(
            say_count(
                "{count} entry has no stated purpose.", "{count} entries have no stated purpose.", without
            )
        )
    counts = [
        say(
            "Entries in which an item of Art. 30 is not stated: {missing}.",
            missing=sum(bool(_items_lacking(entry)) for entry in copy.purposes),
        )
    ]
    if has_systems:
        counts.append(
            say(
                "Entries in which the controller's statement and a system's report differ "
                "without an explanation: {disputed}.",
                disputed=sum(
                    any("disputed" in own for own in entry.remarks.values()) for entry in copy.purposes
                ),
            )
        )
    head = record_cells.head_lines(copy.controller, copy.controllers)
    return doc.Document(
        str(record_cells.TITLE),
        doc.Verdict(copy.complete, " ".join(sentences), beside=" ".join(counts), neutral=True),
        _scope(
            copy.scope,
            has_approvals=any(own.approval and own.approval.by for own in copy.purposes),
            has_systems=has_systems,
        ),
        copy,
        partial(_blocks, copy),
        [
            *head,
            line("as-of", say("date of issue"), day_cell(copy.as_of)),
            line("fingerprint", say("fingerprint"), copy.fingerprint),
        ],
        to_be_signed=True,
        is_whole_in_csv=True,
        footer=say("Fingerprint {fingerprint}", fingerprint=copy.fingerprint),
        legend=legend() if has_systems else "",
        has_pipelines=has_systems,
    )


def _has_systems(copy: AuthorityCopy) -> bool:
    """Whether any reported on one of its entries, or should have."""
    is_expected = copy.complete or copy.scope.reports_not_read or copy.scope.domains_silent
    return bool(is_expected) or any(entry.has_jobs or entry.silent for entry in copy.purposes)


def _scope(scope: CopyScope, *, has_systems: bool, has_approvals: bool) -> doc.Scope:
    amounts = [
        (scope.reports_not_read, translatable("system reports or their files: {count}")),
        (scope.cells_not_read, translatable("cells of the register: {count}")),
        (scope.sheets_not_read, translatable("sheets in which no activity was recognised: {count}")),
    ]
    unread, rows = [str(what.filled(count=count)) for count, what in amounts if count], scope.register_rows
    left_out = [
        str(what.filled(count=count))
        for count, what in (
            (scope.hidden_sheets, translatable("hidden sheets: {count}")),
            (scope.rows_left_out, translatable("rows taken for no activity: {count}")),
            (scope.struck_cells, translatable("struck-out text in cells: {count}")),
        )
        if count
    ]
    lines = [
        line_if(
            "registers",
            say("register kept by the controller"),
            rows and say_count("{count} entry", "{count} entries", rows),
        ),
        line_if(
            "period",
            say("system reports"),
            (scope.events_span.dates() if scope.events_span else say("none")) if has_systems else None,
        ),
        line_if("silent", say("areas with no system report in that time"), scope.domains_silent),
        list_line("left-out", say("left out of the register"), left_out),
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
    if not has_systems:
        limits = say("This record covers what the controller has stated about its processing.")
    if has_approvals:
        limits += " " + say(
            "An approval covers an activity's items of Art. 30 and its legal bases, "
            "and not a controller's description or further information."
        )
    return doc.Scope(say("Scope of this record"), list(filter(None, lines)), limits)


def _blocks(copy: AuthorityCopy) -> list[doc.Block]:
    blocks: list[doc.Block] = []
    for controller, lead, details in record_cells.parts(copy.controllers):
        own = list(sections(copy.purposes, controller))
        numbers = {
            entry.id: number
            for number, entry in enumerate((entry for *_, entries in own for entry in entries), 1)
        }
        overview = [
            doc.Row(
                [
                    numbers[entry.id],
                    title_of(entry),
                    *_in_the_overview(entry),
                    listed(_items_lacking(entry), doc.Absent(say("nothing"), key="none"), stacked=True),
                ],
                placing=Placing(about=about(entry).about, links={"entry": f"entry:{entry.id}"}),
            )
            for *_, entries in own
            for entry in entries
        ]
        columns = [
            column("number", say("no.")),
            column("entry", say("processing activity")),
            column("reference", say("reference"), optional=True),
            column("owner", say("owner"), optional=True),
            column("lacking", say("not stated in full"), optional=True),
        ]
        blocks += (*details, doc.Table(lead + say("Overview"), columns, overview))
        for role, title, short, entries in own:
            rows = [_row(entry, numbers[entry.id], copy) for entry in entries]
            blocks.append(
                doc.Table(lead + title, _columns(role), rows, "chapters", short=lead + short, main=True)
            )
        blocks += closing_list(copy.ended, controller, lead, main=True)
        blocks += record_cells.general_measures_facts(copy.controllers.get(controller or "", copy.controller))
    return blocks


def _in_the_overview(entry: CopyEntry) -> list[doc.Cell]:
    return [
        entry.reference or cells.not_stated(),
        _signed(owner_cell(entry)) if entry.owner else cells.not_stated(),
    ]


def _row(entry: CopyEntry, number: int, copy: AuthorityCopy) -> doc.Row:
    further = (doc.Items([text], lead=heading) for heading, text in entry.further.items())
    return doc.Row(
        [
            f"{number}. {title_of(entry)}",
            *(_item_cell(entry, key.rstrip("?"), copy) for key in ORDER[entry.role].split()),
            say("No system reported this processing in the time covered.") if entry.silent else cells.none(),
            day_cell(entry.introduced),
            day_cell(entry.last_changed),
            listed(further, cells.not_stated(), stacked=True),
            approval_in_words(entry.approval)[0] if entry.approval and entry.approval.by else cells.none(),
            *_in_the_overview(entry),
        ],
        placing=Placing(key=f"entry:{entry.id}"),
    )


def _items_lacking(entry: CopyEntry) -> list[str]:
    """Each with its letter in Art. 30."""
    is_a_processor = entry.role == "processor"
    letters, names = (PROCESSOR_ITEM_OF_FIELD, PROCESSOR_ITEMS) if is_a_processor else (ITEM_OF_FIELD, ITEMS)
    lacking = {
        letters[key] for key, remarks in entry.remarks.items() if key in letters and remarks != ("disputed",)
    }
    return [f"{capitalised(str(names[letter]))} ({letter})" for letter in sorted(lacking)]


def _columns(role: str) -> list[doc.Column]:
    letters = PROCESSOR_ITEM_OF_FIELD if role == "processor" else ITEM_OF_FIELD
    labels = _LABELS | ({"description": _CATEGORIES_OF_PROCESSING} if role == "processor" else {})
    items = []
    for name in ORDER[role].split():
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
        column("reference", say("reference"), optional=True, only="grid"),
        column("owner", say("owner"), optional=True, only="grid"),
    ]


def _item_cell(entry: CopyEntry, key: str, copy: AuthorityCopy) -> doc.Cell:
    """The values, and words for what is missing or disputed."""
    given = _controller(entry, copy) if key == "controller" else _values(entry, key)
    values, remarks = list(dict.fromkeys(map(_signed, given))), set(entry.remarks.get(key, ()))
    values = [value for value in values if not (isinstance(value, str) and f"{value} {SIGN}" in values)]
    if "unreadable" in remarks:
        return doc.Items([*values, say("could not be read")], stacked=True)
    if not values:
        # Where an open item asks for it, even an optional line is shown.
        return say("not stated") if remarks and f"{key}?" in ORDER[entry.role] else cells.not_stated()
    said = [say("These statements differ.")] if "disputed" in remarks else []
    if "not-stated" in remarks and key != "legal_basis" and (entry.is_ours or key != "controller"):
        said.append(say("Not stated in full."))
    return doc.Items([*values, *(doc.Absent(remark, key="remark") for remark in said)], stacked=True)


def _controller(entry: CopyEntry, copy: AuthorityCopy) -> list[doc.Cell]:
    if not entry.is_ours:
        return [entry.controller_as_written] if entry.controller_as_written else []
    controller = copy.controllers.get(entry.controller or "", copy.controller)
    details = [
        own_words(text) for text in (controller.name, controller.contact or controller.address) if text
    ]
    return [", ".join(details)] if controller.name else []


def _values(entry: CopyEntry, key: str) -> Iterator[doc.Cell]:
    if key == "purpose":
        yield from (doc.Sourced(own_words(own.value or ""), own.provenance) for own in entry.purposes)
        if entry.purpose_reported:
            yield doc.Sourced(
                say("Data pipelines reported a purpose that belongs to this entry."), Origin.FACET
            )
    elif key == "description":
        yield from filter(None, [entry.description and own_words(entry.description)])
    elif key == "legal_basis":
        bases = ((basis.value, basis.provenance) for basis in entry.legal_basis if basis.value)
        yield from once_each(
            key, ((text, origin, doc.Sourced(label_of(key, text), origin)) for text, origin in bases)
        )
    elif key == "retention":
        kept = retention_cell(entry, label_of)
        yield from kept.items if isinstance(kept, doc.Items) else ()
    elif key in BY_KEY and BY_KEY[key].kind == "classification":
        labels = (label for label in entry.classification if label.key == key)
        yield from once_each(
            key,
            (
                (
                    label.value,
                    current_origin(label),
                    doc.Sourced(label.as_written or label_of(key, label.value), label.provenance),
                )
                for label in labels
            ),
        )
    elif key in BY_KEY:
        statement = getattr(entry, key)
        yield from (label_of(key, text) for text in record_cells.statement_texts(key, statement))
        if key == "security_measures" and entry.has_general_measures:
            yield str(GENERAL_MEASURES_APPLY)


def _signed(cell: doc.Cell) -> doc.Cell:
    if isinstance(cell, doc.Items):
        return doc.Items(tuple(map(_signed, cell.items)), cell.stacked, cell.lead)
    if isinstance(cell, doc.Sourced):
        return f"{cell.value} {SIGN}" if cell.origin.is_evidence else cell.value
    return cell
