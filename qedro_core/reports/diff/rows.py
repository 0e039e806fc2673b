"""Finds the activities or entries of a saved record that each row of a register is about."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.same_text import items_in
from qedro_core.model.identity import Name
from qedro_core.record.content.of_json import Content
from qedro_core.record.directory import Directory, EntryKey
from qedro_core.reports.diff.differences import Difference, difference
from qedro_core.reports.diff.sides import RecordSide, RegisterSide, content_of_row, name_of
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import some, translatable


class Row(NamedTuple):
    """A row, beside one activity or entry that it is about."""

    written: WrittenEntry
    content: Content
    has_ended: bool
    purposes: tuple[str, ...] = ()
    """Those of the jobs by which it was found. Its own purpose is then a person's words for them."""


class RowFinder:
    """A row belongs to what its `job` or its id names. Failing that, purposes join it as in `ropa`."""

    def __init__(self, register: RegisterSide, record: RecordSide) -> None:
        self.rows: dict[Content, list[Row]] = defaultdict(list)
        self.not_found: list[Difference] = []
        self._record, self._directory = record, Directory(register.settings, register.today)
        self._by_id: dict[str, list[Content]] = defaultdict(list)
        self._by_other_name: dict[str, list[Content]] = defaultdict(list)
        self._by_row: dict[EntryKey, dict[Content, list[str]]] = defaultdict(lambda: defaultdict(list))
        for entry in record.entries.values():
            self._index(entry)
        for key, written in zip(self._directory.rows, register.register.rows, strict=True):
            self._find(key, Row(written, content_of_row(written), self._directory.has_ended(written)))

    def _index(self, entry: Content) -> None:
        name, controllers = name_of(entry), entry.texts("controller", "controllers")
        is_by_entry = self._record.view in BY_ENTRY
        self._by_id[name.removeprefix(f"{controllers[0]}/") if controllers and is_by_entry else name].append(
            entry
        )
        others = (
            *entry.texts("jobs", "declared_activities", "title"),
            *map(str, entry.saved.get("emitted_as", ())),
        )
        for other in {*others, *(Name.parse(full).name for full in (name, *others))}:
            self._by_other_name[other].append(entry)
        for purpose in entry.texts("includes") or entry.texts("purpose", "earlier_purpose"):
            for controller in controllers or [""]:
                self._by_row[self._directory.find(purpose, controller)][entry].append(purpose)

    def _find(self, key: EntryKey, row: Row) -> None:
        by_purpose, jobs = self._by_row.get(key, {}), list(self._jobs_of(row.written))
        of_that_id = self._by_id.get(key.name or "") or self._by_id.get(row.written.id, [])
        lists_jobs = self._record.source is not None
        found: dict[Content, Row] = {}
        for name in jobs if jobs and lists_jobs else [row.written.id]:
            named = self._named(name) if name in jobs else of_that_id or self._named(name)
            named = self._narrowed(named, row, of_that_id, list(by_purpose))
            if len(named) == 1:
                found[named[0]] = row
                continue
            if not named and (name not in jobs or self._record.view in BY_ENTRY):
                found |= {entry: row._replace(purposes=tuple(own)) for entry, own in by_purpose.items()}
            if named or not (row.has_ended or (by_purpose and name not in jobs)):
                self.not_found.append(_not_found(row.written, name, named))
        for entry, own in found.items():
            self.rows[entry].append(own)

    def _jobs_of(self, row: WrittenEntry) -> Iterator[str]:
        for text in row.statements.texts("job"):
            yield from [text] if self._named(text) else filter(is_answer, items_in(text))

    def _named(self, name: str) -> list[Content]:
        return self._by_id.get(name) or self._by_other_name.get(name, [])

    def _narrowed(self, entries: list[Content], row: Row, *likelier: list[Content]) -> list[Content]:
        """A name may fit a job with several purposes, or the entries of several legal entities."""
        if self._record.view in BY_ENTRY:
            for fitting in likelier:
                entries = [entry for entry in entries if entry in fitting] or entries
        stated = set(map(letters_only, row.content.texts("controller")))
        controllers = self._record.saved.get("controllers") or {}

        def is_of_its_controller(entry: Content) -> bool:
            names = (
                name
                for key in entry.texts("controller")
                for name in (key, controllers.get(key, {}).get("name"))
            )
            return not stated.isdisjoint(map(letters_only, filter(None, names)))

        return list(filter(is_of_its_controller, entries)) or entries


def _not_found(row: WrittenEntry, name: str, candidates: list[Content]) -> Difference:
    if candidates:
        what = translatable(
            "The register lists '{name}', which could be {candidates}: give its full name.",
            candidates=some(map(name_of, candidates)),
        )
    else:
        what = translatable("The register lists '{name}', which is not in the record.")
    return difference(
        "no-activity", row.id, what.filled(name=name), before=name, owner=row.statements.text("owner")
    )
