"""Finds the entry that a stored answer, decision or approval is about. Where that takes a guess, none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.reviews.entry_names import (
    EntryName,
    comparable_title,
    permanent_id_for,
    short_digest,
)
from qedro_core.documents.settings import Settings
from qedro_core.documents.words.answers import is_blank
from qedro_core.record.directory import NO_PURPOSE_ID, EntryKey
from qedro_core.record.reviews.same_activity import Continuity, keys_of_name

_NO_PART_OF_THE_CELLS = ("title", "reference", "owner", "controller", "last_changed", "systems")
_PLACE_IN_AN_ID = re.compile(r"(?:^row \d+| \(row \d+\))$")
_DIGITS = ".0123456789"


@dataclass(eq=False)
class NamedEntry:
    """An entry as the documents give it, before any decision."""

    key: EntryKey
    written: WrittenEntry
    name: EntryName
    old_ids: tuple[str, ...]


def without_place(entry_id: str) -> str:
    """Rows of one name, and rows with none, have their row's number in their ids."""
    return _PLACE_IN_AN_ID.sub("", entry_id)


def may_be_a_running_number(own_id: str) -> bool:
    """Rows are also counted in letters and in Roman numerals, and a placeholder is handed on too."""
    return (
        any(map(str.isdigit, own_id))
        or is_blank(own_id)
        or bool(re.fullmatch(r"\W*(?:\w\w?|[IVXLC]+)\W*", own_id))
    )


class StoredNames(NamedTuple):
    """What the folder of reviews says about rows."""

    names: Iterable[EntryName] = ()
    links: Mapping[str, EntryName | None] = {}
    """The officer's word for what became of a row, by the key of its name. None if it is gone."""
    changes: Sequence[tuple[EntryName, EntryName]] = ()
    """Each name whose title or purpose a decision changed, with what it then became."""


class EntryNames:
    def __init__(
        self, rows: Mapping[EntryKey, WrittenEntry], stored: StoredNames, settings: Settings
    ) -> None:
        self._links, self._settings = stored.links, settings
        self._titles_of_cells: dict[str, set[str]] = defaultdict(set)
        for name in (name for name in stored.names if name.cells and name.is_row):
            self._titles_of_cells[name.cells].add(comparable_title(name.title))
        self.rows = [self._named(key, row, rows) for key, row in rows.items()]
        self._others: dict[tuple[str, str], NamedEntry] = {}
        self.by_old_id = {old: row for row in reversed(self.rows) for old in row.old_ids}
        self._by_title: dict[tuple[str, str], list[NamedEntry]] = defaultdict(list)
        for row in self.rows:
            self._by_title[row.name.controller, comparable_title(row.name.title)].append(row)
        self._by_id = {(row.name.controller, row.name.id): row for row in self.rows if row.name.id}
        self._by_number: dict[str, list[NamedEntry]] = defaultdict(list)
        for row in self.rows:
            self._by_number[row.name.number].append(row)
        # A row that was copied has the id of its original, and then that id says nothing.
        self._by_permanent_id = _unique((row.written.review.permanent_id, row) for row in self.rows)
        self._by_cells = _unique((row.name.cells, row) for row in self.rows)
        self._by_earlier_name = _unique(
            (key, row) for row in self.rows for key in row.written.review.taken_over
        )
        for row in self.rows:
            row.name = self._completed(row)
        self._changed: dict[EntryName, list[EntryName]] = defaultdict(list)
        for name, later in stored.changes:
            self._changed[name].append(later)
        self._claims: dict[NamedEntry | None, list[EntryName]] = defaultdict(list)
        for name in stored.names:
            self._claims[self._by_its_own_columns(name)].append(name)

    def _controller(self, key: EntryKey, written: WrittenEntry) -> str:
        named = written.statements.text("controller") or ""
        is_unsettled = self._settings.controllers or (named and self._settings.is_unknown_controller(named))
        return key.controller or (f"?{comparable_title(named)}" if is_unsettled else "")

    def _named(self, key: EntryKey, written: WrittenEntry, keys: Iterable[EntryKey]) -> NamedEntry:
        said = written.statements
        name = EntryName(
            controller=self._controller(key, written), owner=said.text("owner") or "", is_row=written.is_row
        )
        if written.is_row:
            cells = sorted(
                (own.field, str(own.value)) for own in said if own.field not in _NO_PART_OF_THE_CELLS
            )
            title = without_place(said.text("title") or "")
            is_only_a_number = written.has_own_id and title == written.id and not title.strip(_DIGITS)
            name = replace(
                name,
                title=(said.text("purpose") or "") if is_only_a_number else title,
                id=written.id if written.has_own_id else "",
                reference=said.text("reference") or "",
                purpose=said.text("purpose") or "",
                cells=short_digest(cells)[:8],
            )
        else:
            purpose = key.name or NO_PURPOSE_ID
            name = replace(name, id=purpose, permanent_id=permanent_id_for(purpose, name.controller))
        default = self._settings.default_controller
        names = (key._replace(name=own) for own in (key.name, *written.ids_in_0_2))
        return NamedEntry(
            key, written, name, tuple(old for own in names for old in _old_ids(own, keys, default))
        )

    def _completed(self, row: NamedEntry) -> EntryName:
        name = row.name
        others = [own for own in self.with_title(name.controller, name.title) if own is not row]
        cells = name.cells if name.cells in self._by_cells else ""
        has_id = row.written.review.permanent_id in self._by_permanent_id
        apart = (cells or (name.owner, name.id)) if others else ""
        return replace(
            name,
            permanent_id=row.written.review.permanent_id
            if has_id
            else permanent_id_for(name.title, name.controller, apart),
            has_permanent_id=has_id,
            cells=cells,
            namesakes=tuple(sorted(own.name.owner for own in others)),
        )

    def add_others(self, entries: Mapping[EntryKey, WrittenEntry]) -> list[NamedEntry]:
        """The entries that have no row. They are known only once the jobs have been gathered."""
        keys = {*entries, *(row.key for row in self.rows)}
        added = [self._named(key, written, keys) for key, written in entries.items()]
        self._others |= {(own.name.controller, own.name.id): own for own in added}
        self.by_old_id = {old: own for own in added for old in own.old_ids} | self.by_old_id
        return added

    def with_title(self, controller: str, title: str) -> list[NamedEntry]:
        return self._by_title.get((self._today(controller), comparable_title(title)), [])

    def _today(self, controller: str) -> str:
        """The default controller keeps what was said before the config had `controllers:`."""
        return controller or self._settings.default_controller or ""

    def last_known_as(self, name: EntryName) -> EntryName:
        followed = set()
        while name.key not in followed and (later := self._links.get(name.key)):
            followed.add(name.key)
            name = later
        return name

    def is_gone(self, name: EntryName) -> bool:
        return self._links.get(self.last_known_as(name).key, name) is None

    def is_known_by_id_alone(self, name: EntryName) -> bool:
        """As in an approval file of the format 1 or 2, about which the officer has said nothing."""
        is_decided = name.key in self._links or self._settings.is_before_decisions
        return bool(name.old_id) and not (name.title or is_decided)

    def said_to_be(self, name: EntryName) -> NamedEntry | None:
        """By the note that `register --update` left in the row."""
        return self._by_earlier_name.get(name.key)

    def is_a_copy(self, row: NamedEntry) -> bool:
        """For one that shares its permanent id, which was made from the original's title and legal entity."""
        own_id = row.written.review.permanent_id
        originals = (other for other in self.rows if other.name.permanent_id == own_id)
        return not row.written.was_called(row.name.title) or next(originals, row) is not row

    def _by_its_own_columns(self, name: EntryName) -> NamedEntry | None:
        has_id = name.is_row and not name.old_id
        return self.said_to_be(name) or (self._by_permanent_id.get(name.permanent_id) if has_id else None)

    def _is_another_activity(self, name: EntryName, found: NamedEntry) -> bool:
        """Whether the row has come by its permanent id through sorting, copying or overwriting."""
        if name.old_id or not name.is_row:
            return False
        with_title = self.with_title(name.controller, name.title)
        if found not in with_title and any(
            had_another_title(row) or found.name.controller != row.name.controller
            for row in with_title
            if row.name.purpose == name.purpose
        ):
            return True
        has_its_word = name.id == found.name.id and not may_be_a_running_number(name.id)
        is_noted = keys_of_name(found.name) & found.written.review.taken_over
        if has_its_word or is_noted or not had_another_title(found):
            return False
        names = self._claims[found]
        changes = ((own, later) for own in names for later in self._changed[own])
        return not Continuity((name, *names), changes).leads(name, found.name)

    def keys_of_a_new_name(self, row: NamedEntry) -> set[str]:
        """None while the inbox asks whether the row is still the same activity."""
        names = self._claims[row]
        is_settled = all(self.is_gone(name) or self.find(name) for name in names)
        known = {key for name in names for key in keys_of_name(name)}
        return keys_of_name(row.name) - known if names and is_settled else set()

    def _has_only_the_title(self, name: EntryName, found: NamedEntry) -> bool:
        """Whether the title seems to have been handed on to this row from one that is renamed or gone."""
        number, title = name.number, comparable_title(name.title)
        with_its_number = [
            row
            for row in (self._by_number.get(number, ()) if number and name.purpose else ())
            if row is not found and row.name.purpose == name.purpose
            if (row.name.controller, row.name.owner) == (found.name.controller, name.owner)
        ]
        # As when "Newsletter" becomes "Newsletter (old)", and its successor takes the title.
        if any(
            title in own and title != own
            for own in (comparable_title(row.name.title) for row in with_its_number)
        ):
            return True
        if name.cells and name.cells == found.name.cells and not found.written.review.permanent_id:
            return False
        is_reworded = found.name.purpose not in (
            "",
            name.purpose,
            *(own.purpose for own in self._changed[name]),
        )
        if name.has_permanent_id and self._by_permanent_id and not found.written.review.permanent_id:
            return is_reworded
        return any(
            is_reworded or row.written.review.permanent_id == name.permanent_id for row in with_its_number
        )

    def find(self, name: EntryName) -> NamedEntry | None:
        if self._settings.is_before_decisions:
            return self.by_old_id.get(name.old_id)
        if self.is_gone(name):
            return None
        name = self.last_known_as(name)
        if found := self._by_its_own_columns(name):
            is_torn = not self.said_to_be(name) and self._was_pulled_apart(name, found)
            return None if is_torn or self._is_another_activity(name, found) else found
        if name.old_id:
            return self._by_old_name(name)
        if not name.is_row:
            return self._without_a_row(name)
        by_id, by_title = (
            self._by_id.get((self._today(name.controller), name.id)),
            self._among_namesakes(name),
        )
        if by_title and self._has_only_the_title(name, by_title):
            by_title = None
        if not by_id or by_id is by_title:
            return by_title
        if may_be_a_running_number(name.id):
            # A number goes to the next row when one is deleted, so the row's other cells must bear it out.
            is_renamed = name.id.strip(_DIGITS) and name.cells and name.cells == by_id.name.cells
            return by_title or (by_id if is_renamed else None)
        rows = [by_id, *(row for row in self.with_title(name.controller, name.title) if row is not by_id)]
        # Where the id and the title point to different rows, it may be the id that was moved.
        fitting = [row for row in rows if _has_the_same_work(name, row.name)] if rows[1:] else rows
        has_the_title = comparable_title(by_id.name.title) == comparable_title(name.title)
        return by_id if has_the_title else fitting[0] if len(fitting) == 1 else None

    def _without_a_row(self, name: EntryName) -> NamedEntry | None:
        """Its jobs may since have joined a row of their purpose's name."""
        key = self._today(name.controller), name.id
        rows = self.with_title(name.controller, name.id)
        return self._others.get(key) or self._by_id.get(key) or (rows[0] if len(rows) == 1 else None)

    def _by_old_name(self, name: EntryName) -> NamedEntry | None:
        found = self.by_old_id.get(name.old_id)
        if found and not self.needs_more_than_its_id(found):
            return found if found.name.id or not had_another_title(found) else None
        if found and not name.title:
            return None
        controller, title = self.split_old_id(name.old_id)
        may_be_renumbered = found.name.id if found else self._may_be_a_rows_number(title)
        if name.title and may_be_renumbered and not self.with_title(controller, title):
            entity = self._settings.controllers.get(self._today(controller))
            title = name.title.removesuffix(f" ({entity.name})") if entity else name.title
        had_namesakes = without_place(name.old_id) != name.old_id
        if had_namesakes and not name.owner:
            return None
        return self._among_namesakes(
            EntryName(title=title, controller=controller, owner=name.owner, namesakes=("?",) * had_namesakes)
        )

    def _may_be_a_rows_number(self, own_id: str) -> bool:
        """Otherwise it may be an entry that has no row, and only shares its title with one."""
        written = (*self._settings.purposes, *self._settings.activities)
        return may_be_a_running_number(own_id) and not any(
            own_id in (own.id, *own.statements.texts("purpose")) for own in written
        )

    def needs_more_than_its_id(self, entry: NamedEntry) -> bool:
        """Whether its id may have been that of another row before they were sorted or renumbered."""
        name = entry.name
        is_numbered = may_be_a_running_number(name.id) if name.id else bool(name.namesakes or not name.title)
        return name.is_row and is_numbered

    def split_old_id(self, old_id: str) -> tuple[str, str]:
        """Into the legal entity and the title."""
        controller, _, rest = old_id.partition("/")
        has_entity = rest and (controller in self._settings.controllers or controller == "?")
        return (controller, without_place(rest)) if has_entity else ("", without_place(old_id))

    def _among_namesakes(self, name: EntryName) -> NamedEntry | None:
        every = self.with_title(name.controller, name.title)
        rows = [row for row in every if not self._is_another_row(row, name)]
        by_cells = self._by_cells.get(name.cells)
        if by_cells and by_cells not in rows:
            return None  # Its cells now stand under another name.
        if len(every) == 1 and not name.namesakes:
            return next((row for row in rows if not self._is_of_other_work(name, row)), None)
        owners = [row for row in rows if row.name.owner.casefold() == name.owner.casefold()]
        tells_apart = name.owner not in name.namesakes
        by_owner = owners[0] if len(owners) == 1 and tells_apart else None
        if by_owner and not by_cells and _may_have_changed_hands(name, by_owner, every):
            return None
        if by_cells or by_owner:
            return None if by_cells and by_owner and by_cells is not by_owner else by_cells or by_owner
        # Its department has another name, and each of the other rows is still there.
        left = [
            row for row in rows if row.name.namesakes == name.namesakes and row.name.purpose == name.purpose
        ]
        return left[0] if len(left) == 1 and tells_apart and name.namesakes else None

    def _is_of_other_work(self, name: EntryName, row: NamedEntry) -> bool:
        """Another department may use the same title. Its purpose or its number then differs too."""
        own, purposes = row.name, {name.purpose, *(later.purpose for later in self._changed[name])}
        if (name.cells and name.cells == own.cells) or not _differ(name.owner, own.owner):
            return False
        return not (own.purpose and own.purpose in purposes) or _differ(name.number, own.number)

    def _is_another_row(self, row: NamedEntry, name: EntryName) -> bool:
        """Whether the row has been given the title since, or is known by another id."""
        if row.name.has_permanent_id:
            # The update that gave the row its id did not take the name for this row's.
            is_passed_over = bool(name.permanent_id) and not _has_the_same_work(name, row.name)
            return name.has_permanent_id or had_another_title(row) or is_passed_over
        titles = self._titles_of_cells.get(row.name.cells)
        return bool(titles and comparable_title(name.title) not in titles and name.cells != row.name.cells)

    def _was_pulled_apart(self, name: EntryName, found: NamedEntry) -> bool:
        """Whether the rows were sorted without the column of ids."""
        if name.cells and (by_cells := self._by_cells.get(name.cells)):
            return by_cells is not found and comparable_title(by_cells.name.title) == comparable_title(
                name.title
            )
        is_of_another_owner = _differ(name.owner, found.name.owner) and name.purpose != found.name.purpose
        return not _has_the_same_work(name, found.name) and any(
            row is not found
            and (_has_the_same_work(name, row.name) or (is_of_another_owner and row.name.owner == name.owner))
            for row in self.with_title(name.controller, name.title)
        )

    def titles_of(self, name: EntryName) -> set[str]:
        """Its own, and those that decisions gave the same entry."""
        later = (
            changed.title
            for own, changes in self._changed.items()
            if own == name or (name.permanent_id and own.permanent_id == name.permanent_id)
            for changed in changes
        )
        return {name.title or self.split_old_id(name.old_id)[1] or name.id, *later}

    def names_to_store(self, found: Mapping[EntryName, NamedEntry | None]) -> dict[NamedEntry, EntryName]:
        """No row gets a permanent id that another has, or that a stored name of another gives."""
        owners: dict[str, set[NamedEntry | None]] = defaultdict(set)
        for name, entry in found.items():
            owners[name.permanent_id].add(entry)
        for row in self.rows:
            owners[row.written.review.permanent_id].add(row)
        names = {own: own.name for own in self._others.values()}
        for row in self.rows:
            name = row.name
            further = (permanent_id_for(name.title, name.permanent_id, number) for number in count())
            while not name.has_permanent_id and owners[name.permanent_id] - {row}:
                name = replace(name, permanent_id=next(further))
            owners[name.permanent_id].add(row)
            names[row] = name
        return names


def had_another_title(row: NamedEntry) -> bool:
    """When it was given its permanent id."""
    return row.name.has_permanent_id and not row.written.was_called(row.name.title)


def _differ(old: str, new: str) -> bool:
    return bool(old and new) and old.casefold() != new.casefold()


def _may_have_changed_hands(name: EntryName, found: NamedEntry, namesakes: Sequence[NamedEntry]) -> bool:
    """Whether the owner may have taken over another row of the title, which `found` would then be."""
    others = [row.name for row in namesakes if row is not found]
    shares_the_purpose = any(own.purpose == name.purpose for own in others)
    is_reworded = name.purpose not in ("", found.name.purpose)
    if name.number and any(own.number == name.number for own in others):
        return is_reworded or shares_the_purpose
    return is_reworded and (shares_the_purpose or len(namesakes) <= len(name.namesakes))


def _has_the_same_work(old: EntryName, new: EntryName) -> bool:
    return (old.purpose, old.owner) == (new.purpose, new.owner)


def _unique(pairs: Iterable[tuple[str, NamedEntry]]) -> dict[str, NamedEntry]:
    listed = list(pairs)
    counts = Counter(key for key, _ in listed)
    return {key: row for key, row in listed if key and counts[key] == 1}


def _old_ids(key: EntryKey, keys: Iterable[EntryKey], default: str | None) -> tuple[str, ...]:
    """An entry whose legal entity was not settled had an id that could not pass for the default one's."""
    bare = key._replace(controller=None)
    if default and key == bare:
        return f"?/{key}", str(key)
    return (
        (str(key), str(bare)) if default and key.controller == default and bare not in keys else (str(key),)
    )
