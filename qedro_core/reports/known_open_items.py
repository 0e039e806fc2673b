"""The open items that a baseline had, and which of a report's are new."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from qedro_core.model.findings import OPEN_ITEM_KINDS, OpenItem
from qedro_core.record.as_json.entries import datasets_of_entry
from qedro_core.record.content.of_json import Content, Json
from qedro_core.record.directory import NO_PURPOSE_ID
from qedro_core.reports.base import Report
from qedro_core.reports.gate import open_items_in


class _SavedItem(msgspec.Struct):
    code: str
    field: str | None = None
    aspects: tuple[str, ...] = ()


class _SavedEntry(NamedTuple):
    """Or the report itself, for the items that belong to no entry."""

    open_items: Sequence[_SavedItem] = ()
    named: Collection[str] = ()
    """Every text in it."""
    jobs: Collection[str] = ()


class KnownOpenItems:
    """`spelt` gives a dataset's name in one spelling. Raises msgspec's error for a file of another shape."""

    def __init__(self, saved: Json, entries: Iterable[Content], spelt: Callable[[str], str]) -> None:
        def read(holder: Json, jobs: Collection[str] = ()) -> _SavedEntry:
            items = msgspec.convert(holder.get("open_items", ()), list[_SavedItem])
            return _SavedEntry(items, {"", *map(spelt, _texts_in(holder))}, jobs)

        self._spelt = spelt
        self._entries = {None: read({"open_items": saved.get("open_items", [])})} | {
            entry.id: read(entry.saved, entry.texts("jobs")) for entry in entries
        }

    def new_in(self, report: Report) -> Iterator[OpenItem]:
        entries = {entry.id: entry for entry in getattr(report, "purposes", ())}
        without_purpose = [key for key in self._entries if key and key.endswith(NO_PURPOSE_ID)]
        for item in open_items_in(report):
            entry = entries.get(item.entry)
            datasets = set(map(self._spelt, datasets_of_entry(entry) if entry else ()))
            # A job that gains a purpose brings its known gaps along.
            earlier = [
                item.entry,
                *(key for key in without_purpose if entry and {*self._entries[key].jobs} & {*entry.jobs}),
            ]
            of_the_whole = ["", *(datasets if OPEN_ITEM_KINDS[item.code].is_about_datasets else ())]
            if not all(
                any(self._had(old, item, aspect, is_dataset=aspect in datasets) for old in earlier)
                for aspect in [*map(self._spelt, item.aspects)] or of_the_whole
            ):
                yield item

    def _had(self, entry_id: str | None, item: OpenItem, aspect: str, *, is_dataset: bool) -> bool:
        """An item with no aspects covers whatever its entry named at the time."""
        entry = self._entries.get(entry_id, _SavedEntry())
        codes = (item.code, *OPEN_ITEM_KINDS[item.code].milder_than)
        return any(
            aspect in map(self._spelt, old.aspects)
            if old.aspects
            else aspect in entry.named or (OPEN_ITEM_KINDS[old.code].is_about_datasets and not is_dataset)
            for old in entry.open_items
            if old.code in codes and old.field in (item.field, None)
        )


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(member)
