"""Finds the activities or entries of a saved record that each row of a register is about."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.settings import Settings
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.same_text import items_in
from qedro_core.model.findings import Subject
from qedro_core.model.identity import Name
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Value
from qedro_core.record.content.of_json import Content
from qedro_core.record.directory import Directory, EntryKey
from qedro_core.reports.diff.differences import Difference, difference
from qedro_core.reports.diff.sides import RecordSide, RegisterSide, content_of_row, has_run, name_of
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import some, translatable


class Row(NamedTuple):
    """A row, beside one activity or entry that it is about."""

    written: WrittenEntry
    content: Content
    has_ended: bool
    entries: tuple[Content, ...] = ()
    """All that it is about."""
    purposes: tuple[str, ...] = ()
    """Those of the jobs by which it was found. Its own purpose is then a person's words for them."""

    @property
    def for_purposes(self) -> tuple[str, ...]:
        return self.purposes or tuple(self.content.texts("purpose"))


class RowFinder:
    """A row belongs to what its `job` or its id names. Failing that, purposes join it as in `ropa`."""

    def __init__(self, register: RegisterSide, record: RecordSide) -> None:
        self.rows: dict[Content, list[Row]] = defaultdict(list)
        self.joined_too: dict[Content, list[Row]] = defaultdict(list)
        """The rows that name other jobs, and that `ropa` would also give this one for its purpose."""
        self.not_found: list[Difference] = []
        self._record = record
        self._directory = Directory(_with_entities_of(record, register.settings), register.today)
        self._by_id: dict[str, list[Content]] = defaultdict(list)
        self._by_other_name: dict[str, list[Content]] = defaultdict(list)
        self._by_row: dict[EntryKey, dict[Content, list[str]]] = defaultdict(lambda: defaultdict(list))
        for entry in record.entries.values():
            self._index(entry)
        entities = record.saved.get("controllers") or {}
        # The directory's rows also have what the config adds to them, such as an end.
        for (key, listed), row in zip(self._directory.rows.items(), register.register.rows, strict=True):
            # A record may be that of one legal entity, and then says nothing about the others' rows.
            if len(entities) != 1 or key.controller in (*entities, None):
                self._find(key, Row(row, content_of_row(row), self._directory.has_ended(listed)))

    def _index(self, entry: Content) -> None:
        name, controllers = name_of(entry), _controllers_of(entry)
        entity = f"{controllers[0]}/" if controllers and self._record.view in BY_ENTRY else ""
        self._by_id[name.removeprefix(entity)].append(entry)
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
        by_purpose = self._by_row.get(key, {})
        by_id = _of_its_controller(key, row, self._named(key.name or "") or self._named(row.written.id))
        # The copy for the authority lists no jobs.
        jobs = [] if is_a_copy(self._record.saved) else list(self._jobs_of(row.written))
        found: list[Content] = []
        for name in jobs or [row.written.id]:
            named = _of_its_controller(key, row, self._named(name)) if jobs else by_id
            # A job with several purposes stands in several entries.
            for fitting in (by_id, by_purpose) if self._record.view in BY_ENTRY else ():
                named = [entry for entry in named if entry in fitting] or named
            if len(named) == 1:
                found += named
            elif named or not (row.has_ended or (by_purpose and not jobs)):
                self.not_found.append(
                    _not_found(row.written, name, named, is_elsewhere=bool(self._named(name)))
                )
        names_nothing = not any(map(has_run, found)) and (not jobs or self._record.view in BY_ENTRY)
        joined = row._replace(entries=(*found, *by_purpose))
        for entry in dict.fromkeys(found):
            self.rows[entry].append(joined if names_nothing else row._replace(entries=tuple(found)))
        others = self.rows if names_nothing else self.joined_too
        for entry in (entry for entry in by_purpose if entry not in found):
            others[entry].append(joined._replace(purposes=tuple(by_purpose[entry])))

    def _jobs_of(self, row: WrittenEntry) -> Iterator[str]:
        for text in row.statements.texts("job"):
            yield from [text] if self._named(text) else filter(is_answer, items_in(text))

    def _named(self, name: str) -> list[Content]:
        return self._by_id.get(name) or self._by_other_name.get(name, [])


def _with_entities_of(record: RecordSide, settings: Settings) -> Settings:
    """The config that the record was made with may not be at hand."""
    entities = record.saved.get("controllers") or {}
    if entities.keys() <= settings.controllers.keys():
        return settings

    def named(key: str, name: str) -> Statements:
        subject = Subject("controller", key)
        return Statements([Statement(subject=subject, field="name", value=Value(name), route="config")])

    names = {key: named(key, own["name"] or key) for key, own in entities.items()}
    default = next((key for key, own in entities.items() if own == record.saved["controller"]), None)
    return replace(settings, written_controllers=names, default_controller=default)


def _of_its_controller(key: EntryKey, row: Row, entries: list[Content]) -> list[Content]:
    """Two legal entities may each have a "Payroll". A row that names none may be about any."""
    own = [entry for entry in entries if key.controller in _controllers_of(entry)]
    unsettled = [entry for entry in entries if not _controllers_of(entry)]
    return own or unsettled or ([] if key.controller or row.content.of("controller") else entries)


def _controllers_of(entry: Content) -> list[str]:
    return entry.texts("controller", "controllers")


def _not_found(row: WrittenEntry, name: str, candidates: list[Content], *, is_elsewhere: bool) -> Difference:
    if candidates:
        what = translatable(
            "The register lists '{name}', which could be {candidates}: give its full name.",
            candidates=some(map(name_of, candidates)),
        )
    elif is_elsewhere:
        what = translatable("The register lists '{name}', which the record has under another legal entity.")
    else:
        what = translatable("The register lists '{name}', which is not in the record.")
    return difference(
        "no-activity", row.id, what.filled(name=name), before=name, owner=row.statements.text("owner")
    )
