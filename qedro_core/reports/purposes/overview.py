"""The tables that only a page has: the overview of the entries, and the list of their datasets."""

from collections import defaultdict
from collections.abc import Sequence

from qedro_core.documents.glossary import label_of, own_words, value_in_words, vocabulary_in_use
from qedro_core.documents.settings import Controller
from qedro_core.model import document as doc
from qedro_core.model.findings import Finding
from qedro_core.model.placing import Placing, keys
from qedro_core.model.values import NONE
from qedro_core.record.as_json.entries import EntryJson, datasets_of_entry
from qedro_core.reports import cells
from qedro_core.reports.cells import column, listed
from qedro_core.reports.kinds import kinds_filter
from qedro_core.reports.purposes.entry_cells import special_categories, title_of
from qedro_core.reports.record_cells import one_of_several, owner_named
from qedro_core.wording import say, say_count, translatable

_APPROVALS = {
    "none": translatable("not approved"),
    "approved": translatable("approved"),
    "changed": translatable("changed since approval"),
    "overdue": translatable("review overdue"),
}


def parts_of(entry: EntryJson) -> list[str]:
    return [
        *keys("job", entry.jobs),
        *keys("activity", entry.declared_activities),
        *keys("dataset", datasets_of_entry(entry)),
    ]


def overview(
    entries: Sequence[EntryJson],
    controllers: dict[str, Controller],
    findings: Sequence[Finding],
    *,
    has_pipelines: bool,
) -> doc.Table:
    of_entries: dict[str, list[Finding]] = defaultdict(list)
    for finding in (own for own in findings if own.subject_kind == "entry"):
        of_entries[finding.subject].append(finding)
    columns = [
        column("entry", say("entry")),
        column("controller", say("controller"), optional=True, filters=True),
        column("owner", say("owner"), filters=True),
        column("legal_basis", say("legal basis"), filters=True),
        column("special_category", say("special categories"), filters=True),
        column("transfers", say("transfers"), filters=True),
        column("evidence", say("evidence"), optional=True, filters=True),
        column("open_items", say("open items"), filters=True),
        column("approval", say("approval"), filters=True),
    ]
    return doc.Table(
        say("Overview"),
        columns,
        [_row(entry, controllers, of_entries[entry.id], has_pipelines=has_pipelines) for entry in entries],
        page_only=True,
    )


def _row(
    entry: EntryJson, controllers: dict[str, Controller], findings: Sequence[Finding], *, has_pipelines: bool
) -> doc.Row:
    entity = one_of_several(controllers, entry.controller)
    # A cell may name one in the middle of a long sentence.
    named_in = vocabulary_in_use().named_in
    special = dict.fromkeys(
        label_of("data_category", name)
        for label in special_categories(entry)
        for name in named_in("special_category", label.value) or [label.value]
    )
    countries = dict.fromkeys(own_words(transfer["country"]) for transfer in entry.transfers.entries)
    bases = dict.fromkeys(
        label_of("legal_basis", name) if name else cells.not_stated()
        for basis in entry.legal_basis
        for name in basis.names or [basis.value or ""]
    )
    count = len(entry.open_items)
    # What the register has no column for is listed once for all rows, and is still open here.
    no_own = (
        doc.Absent(say("only the missing column"))
        if entry.not_stated and not entry.explained
        else cells.none()
    )
    any_at_all = say("any")
    filters = {
        key: [any_at_all, *own]
        for key, own in (("special_category", special), ("transfers", countries))
        if own
    }
    stale = entry.approval.state in ("changed", "overdue")
    return doc.Row(
        [
            title_of(entry),
            entity.name or entry.controller or "" if entity else cells.not_stated(),
            owner_named(entry.owner),
            doc.Items(list(bases)),
            listed(special, cells.none() if _has_no_special_category(entry) else cells.not_stated()),
            listed(countries, cells.none() if entry.transfers.says_none else cells.not_stated()),
            _evidence(entry) if has_pipelines else cells.none(),
            say_count("{count} open item", "{count} open items", count) if count else no_own,
            str(_APPROVALS[entry.approval.state]),
        ],
        placing=Placing(
            key=f"entry:{entry.id}",
            holds=parts_of(entry),
            links={"entry": f"entry:{entry.id}", "open_items": f"open-items:{entry.id}"},
            filters=filters | kinds_filter((*entry.open_items, *findings)),
            problem=str(_APPROVALS[entry.approval.state]) if stale else "",
        ),
    )


def _has_no_special_category(entry: EntryJson) -> bool:
    """One dataset's "none" says nothing about the others."""
    said = [
        label for label in entry.classification if label.key == "special_category" and label.value == NONE
    ]
    covered = {name for label in said for name in label.datasets}
    return any(not label.datasets for label in said) or (bool(said) and len(covered) == entry.datasets)


def _evidence(entry: EntryJson) -> str:
    if entry.evidenced:
        return say("reported by its jobs")
    if entry.silent:
        return say("no run in the window")
    return (
        say("partly reported")
        if any(job.provenance.is_evidence for job in entry.evidence)
        else say("not reported by jobs")
    )


def datasets_table(entries: Sequence[EntryJson]) -> doc.Table:
    users: dict[str, list[EntryJson]] = defaultdict(list)
    held: dict[str, dict[doc.Cell, None]] = defaultdict(dict)
    for entry in entries:
        for dataset in datasets_of_entry(entry):
            users[dataset].append(entry)
        for label in entry.classification:
            shown = doc.Sourced(value_in_words(label.key, label.value), label.provenance)
            for dataset in label.datasets:
                held[dataset][shown] = None
    rows = [
        doc.Row(
            [
                dataset,
                listed(held[dataset], cells.unclassified()),
                doc.Items(list(map(title_of, own))),
            ],
            placing=Placing(key=f"dataset:{dataset}", about=keys("entry", [entry.id for entry in own])),
        )
        for dataset, own in sorted(users.items())
    ]
    columns = [
        column("dataset", say("dataset")),
        column("classification", say("classification")),
        column("entries", say("used by")),
    ]
    return doc.Table(say("Datasets"), columns, rows, annex=True, page_only=True)
