"""The open items that a baseline had, and which of a report's are new."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from qedro_core.model.findings import OPEN_ITEM_KINDS, OpenItem
from qedro_core.record.as_json.entries import datasets_of_entry
from qedro_core.record.directory import NO_PURPOSE_ID
from qedro_core.reports.base import Report
from qedro_core.reports.gate import open_items_in


class _SavedItem(msgspec.Struct):
    code: str
    field: str | None = None
    aspects: tuple[str, ...] = ()


class _SavedEntry(msgspec.Struct):
    """Or the report itself, for the items that belong to no entry."""

    id: str | None = None
    jobs: tuple[str, ...] = ()
    open_items: tuple[_SavedItem, ...] = ()


class _SavedReport(msgspec.Struct):
    purposes: tuple[dict[str, Any], ...] = ()


class KnownOpenItems:
    """`spelt` gives a dataset's name in one spelling. Raises msgspec's error for a file of another shape."""

    def __init__(self, saved: dict[str, Any], spelt: Callable[[str], str]) -> None:
        self._spelt = spelt
        self._entries: dict[str | None, tuple[_SavedEntry, set[str]]] = {}
        for written in (
            *msgspec.convert(saved, _SavedReport).purposes,
            {"open_items": saved.get("open_items", ())},
        ):
            entry = msgspec.convert(written, _SavedEntry)
            self._entries[entry.id] = entry, {"", *map(spelt, _texts_in(written))}

    def new_in(self, report: Report) -> Iterator[OpenItem]:
        entries = {entry.id: entry for entry in getattr(report, "purposes", ())}
        without_purpose = [old for old, _ in self._entries.values() if (old.id or "").endswith(NO_PURPOSE_ID)]
        for item in open_items_in(report):
            entry = entries.get(item.entry)
            datasets = set(map(self._spelt, datasets_of_entry(entry) if entry else ()))
            # A job that gains a purpose brings its known gaps along.
            earlier = [
                item.entry,
                *(old.id for old in without_purpose if entry and {*old.jobs} & {*entry.jobs}),
            ]
            of_the_whole = ["", *(datasets if OPEN_ITEM_KINDS[item.code].is_about_datasets else ())]
            if not all(
                any(self._had(old, item, aspect, is_dataset=aspect in datasets) for old in earlier)
                for aspect in [*map(self._spelt, item.aspects)] or of_the_whole
            ):
                yield item

    def _had(self, entry_id: str | None, item: OpenItem, aspect: str, *, is_dataset: bool) -> bool:
        """An item with no aspects, as all of 0.2.0 are, covers whatever its entry named at the time."""
        entry, named = self._entries.get(entry_id, (_SavedEntry(), set()))
        codes = (item.code, *OPEN_ITEM_KINDS[item.code].milder_than)
        return any(
            aspect in map(self._spelt, old.aspects)
            if old.aspects
            else aspect in named or (OPEN_ITEM_KINDS[old.code].is_about_datasets and not is_dataset)
            for old in entry.open_items
            if old.code in codes and old.field in (item.field, None)
        )


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(member)
