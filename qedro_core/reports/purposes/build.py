"""Derives the view by purpose from the finished record."""

from typing import Any

from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.record.as_json.entries import EntryJson
from qedro_core.record.coverage import controller_open_items, item_coverage
from qedro_core.record.record import Record
from qedro_core.reports.base import judged
from qedro_core.reports.details import details_json
from qedro_core.reports.purposes.view import PurposesScope, PurposesView


def purposes_view(record: Record) -> PurposesView:
    return PurposesView(**entry_members(record, "purposes"))


def entry_members(record: Record, view: str) -> dict[str, Any]:
    """The members that the views by entry share."""
    entries = list(map(record.json_of, record.current))
    as_controller, as_processor = (
        [
            [item.field for item in (*entry.all_open_items, *controller_open_items(own))]
            for entry in record.current
            for own in [record.controllers.get(entry.controller or "", record.controller)]
            if entry.role == role
        ]
        for role in ("controller", "processor")
    )
    items = [*record.open_items, *(item for entry in record.entries for item in entry.open_items)]
    return {
        **judged("ropa", record.all_findings, view),
        "controller": record.controller,
        "controllers": record.controllers,
        "open_items": record.open_items,
        "not_checked": record.not_checked,
        "details": tuple(details_json(record)),
        "general_measures": tuple(record.general_measures),
        "explained": tuple(
            own
            for about, listed in record.explanations.explained.items()
            if about.kind != "entry"
            for own in listed
        ),
        "purposes": tuple(entries),
        "ended": tuple(record.json_of(entry) for entry in record.entries if entry.has_ended),
        "meanings": _meanings(entries, record.vocabulary),
        "scope": PurposesScope(
            **record.scope.members() | {"items": item_coverage(as_controller)},
            processor_items=item_coverage(as_processor, as_processor=True) if as_processor else (),
            entries=len(entries),
            entries_filled=sum(not entry.all_open_items for entry in record.current),
            entries_stated=sum(not entry.not_stated for entry in entries),
            entries_checked=sum(entry.approval.state == "approved" for entry in entries),
            items_missing=sum(item.is_blank for item in items),
            items_to_check=sum(not item.is_blank for item in items),
            purposes_unused=tuple(entry.id for entry in entries if entry.silent),
        ),
    }


def _meanings(entries: list[EntryJson], vocabulary: Vocabulary) -> dict[str, dict[str, str]]:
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
