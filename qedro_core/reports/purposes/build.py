"""Derives the view by purpose from the finished record."""

from typing import Any

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.findings import OpenItem
from qedro_core.record.coverage import controller_open_items, item_coverage
from qedro_core.record.entries import contract_findings, entry_findings
from qedro_core.record.entry_values import Entry
from qedro_core.record.screening import Screening, dpia_findings
from qedro_core.reports.base import judged
from qedro_core.reports.purposes.view import PurposesScope, PurposesView
from qedro_core.reports.ropa.built import Built


def purposes_view(built: Built) -> PurposesView:
    return PurposesView(**entry_members(built, "purposes"))


def entry_members(built: Built, view: str) -> dict[str, Any]:
    """The members that the views by entry share."""
    record, findings, settings = built.record, built.findings_by_entry(), built.settings
    entries: list[Entry] = []
    ended: list[Entry] = []
    screening = Screening(built.groups, settings.vocabulary)
    for entry, group in built.entries:
        (ended if group.has_ended else entries).append(entry)
        if not group.is_row:
            findings += entry_findings(entry, group.reviewed.documents or group.described)
        if not group.has_ended:
            findings += (*contract_findings(entry), *dpia_findings(entry, screening.of(entry, group)))
    controllers = list(record.controllers.values()) or [record.controller]
    of_the_record: dict[OpenItem, None] = dict.fromkeys(
        item for controller in controllers for item in controller_open_items(controller)
    )
    as_controller, as_processor = (
        [
            [item.field for item in (*entry.open_items, *controller_open_items(own))]
            for entry in entries
            for own in [record.controllers.get(entry.controller or "", record.controller)]
            if entry.role == role
        ]
        for role in ("controller", "processor")
    )
    return {
        **judged("ropa", findings, view),
        "controller": record.controller,
        "controllers": record.controllers,
        "open_items": (*of_the_record, *built.review.open_items),
        "purposes": tuple(entries),
        "ended": tuple(ended),
        "meanings": _meanings(entries, settings.vocabulary),
        "scope": PurposesScope(
            **record.scope.members() | {"items": item_coverage(as_controller)},
            processor_items=item_coverage(as_processor, as_processor=True) if as_processor else (),
            entries=len(entries),
            entries_filled=sum(not entry.open_items for entry in entries),
            purposes_unused=tuple(entry.id for entry in entries if entry.silent),
        ),
    }


def _meanings(entries: list[Entry], vocabulary: Vocabulary) -> dict[str, dict[str, str]]:
    used = {
        "legal_basis": {claim.value or "" for entry in entries for claim in entry.legal_basis},
        "art9_condition": {value for entry in entries for value in entry.art9_condition.values},
        "residency": {
            label.value for entry in entries for label in entry.classification if label.key == "residency"
        },
    }
    return {
        key: {value: meaning for value in sorted(values) if (meaning := vocabulary.meaning(key, value))}
        for key, values in used.items()
    }
