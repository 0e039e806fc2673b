"""Knows the entries that people described, and which of them a job's purpose belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple, Protocol

from qedro_core.documents.entries import NOTHING_WRITTEN, WrittenEntry
from qedro_core.documents.reviews.entry_names import start_of_permanent_id
from qedro_core.documents.settings import Settings
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.same_text import items_in
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import Day, Value
from qedro_core.record.findings import AMBIGUOUS_PURPOSE, CONFIG_DISAGREES
from qedro_core.record.merge import merge
from qedro_core.wording import some, translatable

NO_PURPOSE_ID = "(no purpose)"


class EntryKey(NamedTuple):
    controller: str | None
    """None where the config has one controller, or where nobody said which."""
    name: str | None

    def __str__(self) -> str:
        return "/".join(filter(None, (self.controller, self.name or NO_PURPOSE_ID)))


@dataclass(frozen=True, eq=False)
class _Listing:
    """A register's row, or a purpose in the config."""

    entry: WrittenEntry
    controller: str | None
    """A purpose in the config that names none describes the purpose of that name in every entity."""

    @property
    def is_row(self) -> bool:
        return self.entry.is_row


class RowDecisions(Protocol):
    """What the officer has decided about the rows."""

    def added_rows(self) -> Iterable[WrittenEntry]: ...
    def decided_rows(self, rows: Mapping[EntryKey, WrittenEntry]) -> list[WrittenEntry]: ...


def controller_of(entry: WrittenEntry, settings: Settings) -> str | None:
    """The default, if it names none. None, if it names an unknown one or its cell cannot be read."""
    name = entry.statements.text("controller")
    if "controller" in entry.unread and not any(
        own.route == "decision" for own in entry.statements.of("controller")
    ):
        return None
    return settings.controller_id(name) if name else settings.default_controller


class Directory:
    def __init__(self, settings: Settings, today: date, decided: RowDecisions | None = None) -> None:
        self.findings: list[Finding] = []
        self.rows: dict[EntryKey, WrittenEntry] = {}
        self.purposes: dict[str, _Listing] = {}
        self.find = cache(self._find)
        self._settings, self._today = settings, today
        self._by_job: dict[str, list[_Listing]] = defaultdict(list)
        self._by_name: dict[str, list[_Listing]] = defaultdict(list)
        self._with_includes: list[_Listing] = []
        self._by_start_of_id: dict[str, list[_Listing]] = defaultdict(list)
        self._read_rows_and_purposes(decided)

    def controller_of(self, entry: WrittenEntry) -> str | None:
        return controller_of(entry, self._settings)

    def written(self, key: EntryKey) -> WrittenEntry:
        purpose = self.purposes.get(key.name or "")
        fits = purpose and purpose.controller in (None, key.controller)
        return self.rows.get(key) or (purpose.entry if purpose and fits else NOTHING_WRITTEN)

    def _read_rows_and_purposes(self, decided: RowDecisions | None) -> None:
        configured: dict[str, list[WrittenEntry]] = defaultdict(list)
        by_start_of_id: dict[str, list[WrittenEntry]] = defaultdict(list)
        for purpose in self._settings.purposes:
            configured[letters_only(purpose.id)].append(purpose)
            by_start_of_id[start_of_permanent_id(purpose.id)].append(purpose)
        written = [row for register in self._settings.registers for row in register.rows]
        written = list(map(_with_title, (*written, *(decided.added_rows() if decided else ()))))
        # A purpose stays with a row that was renamed, unless another row has its name now.
        in_use = {name for row in written for name in _names_of(row)}
        taken, rows = set(), []
        for row in written:
            of_name = (purpose for name in _names_of(row) for purpose in configured.get(name, ()))
            of_id = (
                own for own in by_start_of_id.get(_start_of_id(row), ()) if letters_only(own.id) not in in_use
            )
            for purpose in (*of_name, *of_id):
                both_name_one = purpose.statements.of("controller") and row.statements.of("controller")
                if not both_name_one or self.controller_of(purpose) == self.controller_of(row):
                    taken.add(purpose.id)
                    row = self._with_additions(row, purpose)
            rows.append(row)
        self.rows = self._by_key(decided.decided_rows(self._by_key(rows)) if decided else rows)
        for (key, row), first in zip(self.rows.items(), written, strict=True):
            listing = _Listing(row, key.controller)
            names = (*_names_of(first), *(_names_of(row) if row.former_names else ()))
            self._index(listing, *names, letters_only(row.statements.text("purpose") or ""))
            self._by_start_of_id[_start_of_id(row)].append(listing)
        for purpose in self._settings.purposes:
            if purpose.id not in taken:
                named = self.controller_of(purpose) if purpose.statements.of("controller") else None
                self.purposes[purpose.id] = _Listing(purpose, named)
                self._index(self.purposes[purpose.id])

    def _by_key(self, rows: Iterable[WrittenEntry]) -> dict[EntryKey, WrittenEntry]:
        by_key: dict[EntryKey, WrittenEntry] = {}
        for row in rows:
            key, copy = EntryKey(self.controller_of(row), row.id), 1
            while key in by_key:
                copy += 1
                key = key._replace(name=f"{row.id} ({copy})")
            by_key[key] = row if copy == 1 else replace(row, id=key.name or "")
        return by_key

    def _with_additions(self, row: WrittenEntry, purpose: WrittenEntry) -> WrittenEntry:
        """The config adds to a row. Where both state something, the row's owner has the last word."""
        merged = merge((*row.statements, *purpose.statements))
        if differing := [key for key in merged.conflicts() if key not in ("controller", "title")]:
            what = translatable(
                "{entry}: the register and the config differ in {keys}; the register's value is shown.",
                entry=row.id,
                keys=some(differing, None),
            )
            self.findings.append(CONFIG_DISAGREES.about("entry", row.id, what))
        return replace(row, statements=merged.own)

    def _index(self, listing: _Listing, *names: str) -> None:
        for text in listing.entry.statements.texts("job"):
            for job in dict.fromkeys((text, *items_in(text))):
                self._by_job[job].append(listing)
        for name in filter(None, dict.fromkeys(names)):
            self._by_name[name].append(listing)
        if listing.entry.statements.of("includes"):
            self._with_includes.append(listing)

    def _find(self, purpose: str | None, named: str | None) -> EntryKey:
        """The entry for a purpose, in a job or declared activity that names this controller, or none."""
        including = [
            listing
            for listing in self._with_includes
            if purpose and is_among(purpose, listing.entry.statements.texts("includes"))
        ]
        own = [self.purposes[purpose]] if purpose in self.purposes else []
        renamed = self._by_start_of_id.get(start_of_permanent_id(purpose), []) if purpose else []
        of_config = [listing for listing in own or including if not listing.is_row]
        controller = (
            self._settings.controller_id(named)
            if named
            else next((listing.controller for listing in of_config), None)
            or self._settings.default_controller
        )
        # What a person listed on purpose beats a name that happens to be the same.
        ways = [
            [
                listing
                for listing in candidates
                if listing.controller == controller or not (listing.is_row or listing.controller)
            ]
            for candidates in (including, self._by_name.get(letters_only(purpose or ""), []), own, renamed)
        ]
        going_on = list(map(self._not_ended, ways))
        for fitting in (*map(self._not_of_others, going_on), *going_on, *ways):
            if len(fitting) == 1:
                return EntryKey(controller, fitting[0].entry.id)
            if fitting:
                what = translatable(
                    "The purpose '{purpose}' fits several entries, and joins none of them: {entries}.",
                    purpose=purpose,
                    entries=some(listing.entry.id for listing in fitting),
                )
                self.findings.append(AMBIGUOUS_PURPOSE.about("entry", EntryKey(controller, purpose), what))
                key = EntryKey(controller, purpose)
                return key._replace(name=f"{purpose} (?)") if key in self.rows else key
        return EntryKey(controller, purpose)

    def _not_of_others(self, listings: list[_Listing]) -> list[_Listing]:
        return [
            own
            for own in listings
            if not any(map(self._settings.is_unknown_controller, own.entry.statements.texts("controller")))
        ]

    def _not_ended(self, listings: list[_Listing]) -> list[_Listing]:
        return [own for own in listings if not self.has_ended(own.entry)]

    def has_ended(self, entry: WrittenEntry) -> bool:
        return any(
            not isinstance(end, Day) or end.day <= self._today for end in entry.statements.values("ended")
        )

    def find_for_job(
        self, names: Iterable[str], purpose: str | None, named: str | None, *, has_others: bool
    ) -> EntryKey:
        """A row that names the job under `job` gets it, whatever its purpose is called.

        Where the job `has_others`, or several rows name it, a row that its purpose fits comes first.
        """
        entity = self._settings.controller_id(named) if named else None
        listed = list(
            dict.fromkeys(
                own
                for name in names
                for own in self._by_job.get(name, ())
                if entity in (None, own.controller)
            )
        )
        going_on = self._not_ended(listed)
        if listed and not going_on:
            successor = self.find(purpose, named)
            if successor in self.rows and not self.has_ended(self.rows[successor]):
                return successor
        listed = going_on or listed
        if len(listed) == 1 and not has_others:
            return EntryKey(listed[0].controller, listed[0].entry.id)
        by_name = self._by_name.get(letters_only(purpose or ""), [])
        if len(fitting := [own for own in listed if own in by_name]) != 1:
            key = self.find(purpose, named)
            if key in self.rows or len(listed) != 1:
                return key
            fitting = listed
        return EntryKey(fitting[0].controller, fitting[0].entry.id)

    def rows_elsewhere(self, key: EntryKey) -> list[EntryKey]:
        """The rows that the purpose would join, if its jobs belonged to their legal entity."""
        listed = self._by_name.get(letters_only(key.name or ""), ())
        return [EntryKey(own.controller, own.entry.id) for own in listed if own.controller != key.controller]

    def names_of_rows(self, controller: str | None) -> Iterator[tuple[str, str]]:
        """Each name by which a purpose could join one of this entity's rows, with that row's id."""
        for name, found in self._by_name.items():
            yield from ((name, listing.entry.id) for listing in found if listing.controller == controller)


def _names_of(row: WrittenEntry) -> list[str]:
    return list(dict.fromkeys(map(letters_only, (row.id, *row.statements.texts("title")))))


def _start_of_id(row: WrittenEntry) -> str:
    return "".join(row.review.permanent_id.rpartition("-")[:2])


def _with_title(row: WrittenEntry) -> WrittenEntry:
    """A row's name is its title, unless a column gives another."""
    if row.statements.of("title"):
        return row
    title = Statement(
        subject=Subject("entry", row.id),
        field="title",
        value=Value(row.id),
        route="register",
        via=row.id,
        place=row.place,
    )
    return replace(row, statements=Statements((*row.statements, title)))


def is_among(purpose: str, patterns: Iterable[str]) -> bool:
    return any(
        fnmatchcase(purpose.casefold(), pattern.casefold())
        or ("*" not in pattern and letters_only(pattern) == letters_only(purpose))
        for pattern in patterns
    )
