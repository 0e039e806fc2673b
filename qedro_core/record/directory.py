"""Knows the entries that people described, and which of them a job's purpose belongs to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from qedro_core.documents.config import Settings
from qedro_core.documents.entries import EMPTY_ENTRY, ConfigEntry
from qedro_core.documents.words.lists import letters_only
from qedro_core.model.findings import Finding
from qedro_core.record.findings import AMBIGUOUS_PURPOSE, CONFIG_DISAGREES
from qedro_core.wording import some, translatable

NO_PURPOSE_ID = "(no purpose)"


class EntryKey(NamedTuple):
    controller: str | None
    """None where the config has one controller, or where nobody said which."""
    name: str | None

    def __str__(self) -> str:
        return "/".join(filter(None, (self.controller, self.name or NO_PURPOSE_ID)))


@dataclass(frozen=True, eq=False)
class Described:
    """A register's row, or a purpose in the config."""

    entry: ConfigEntry
    controller: str | None
    """A purpose in the config that names none describes the purpose of that name in every entity."""

    @property
    def is_row(self) -> bool:
        return bool(self.entry.place)


class Directory:
    def __init__(self, settings: Settings) -> None:
        self.findings: list[Finding] = []
        self.rows: dict[EntryKey, ConfigEntry] = {}
        self.purposes: dict[str, Described] = {}
        self.find = cache(self._find)
        self._settings = settings
        self._by_name: dict[str, list[Described]] = defaultdict(list)
        self._with_includes: list[Described] = []
        self._read_rows_and_purposes()

    def controller_of(self, entry: ConfigEntry) -> str | None:
        """The default, if it names none. None, if it names one that the config does not have."""
        name = entry.text("controller")
        return self._settings.controller_id(name) if name else self._settings.default_controller

    def described(self, key: EntryKey) -> ConfigEntry:
        purpose = self.purposes.get(key.name or "")
        fits = purpose and purpose.controller in (None, key.controller)
        return self.rows.get(key) or (purpose.entry if purpose and fits else EMPTY_ENTRY)

    def _read_rows_and_purposes(self) -> None:
        configured: dict[str, list[ConfigEntry]] = defaultdict(list)
        for purpose in self._settings.purposes:
            configured[letters_only(purpose.id)].append(purpose)
        taken = set()
        for row in (row for register in self._settings.registers for row in register.rows):
            names = dict.fromkeys(letters_only(name) for name in (row.id, row.text("title")) if name)
            for purpose in (purpose for name in names for purpose in configured.get(name, ())):
                both_name_one = purpose.text("controller") and row.text("controller")
                if not both_name_one or self.controller_of(purpose) == self.controller_of(row):
                    taken.add(purpose.id)
                    row = self._with_additions(row, purpose)
            key, copy = EntryKey(self.controller_of(row), row.id), 1
            while key in self.rows:
                copy += 1
                key = key._replace(name=f"{row.id} ({copy})")
            title = row.text("title") or row.id
            self.rows[key] = replace(row, id=key.name or "", values={**row.values, "title": title})
            self._index(
                Described(self.rows[key], key.controller), *names, letters_only(row.text("purpose") or "")
            )
        for purpose in self._settings.purposes:
            if purpose.id not in taken:
                named = self.controller_of(purpose) if purpose.text("controller") else None
                self.purposes[purpose.id] = Described(purpose, named)
                self._index(self.purposes[purpose.id])

    def _with_additions(self, row: ConfigEntry, purpose: ConfigEntry) -> ConfigEntry:
        """The config adds to a row. Where both state something, the row's owner has the last word."""
        # The config may give the row's own name again, with its translations.
        both = row.values.keys() & purpose.values.keys() - {"includes", "controller", "title"}
        if differing := sorted(key for key in both if row.values[key] != purpose.values[key]):
            what = translatable(
                "{entry}: the register and the config differ in {keys}; the register's value is shown.",
                entry=row.id,
                keys=some(differing, None),
            )
            self.findings.append(CONFIG_DISAGREES.about("entry", row.id, what))
        includes = {"includes": [*row.texts("includes"), *purpose.texts("includes")]}
        title = {"title": purpose.values["title"]} if "title" in purpose.values else {}
        return replace(row, values={**purpose.values, **row.values, **includes, **title})

    def _index(self, described: Described, *names: str) -> None:
        for name in filter(None, dict.fromkeys(names)):
            self._by_name[name].append(described)
        if described.entry.texts("includes"):
            self._with_includes.append(described)

    def _find(self, purpose: str | None, named: str | None) -> EntryKey:
        """The entry for a purpose, in a job or declared activity that names this controller, or none."""
        including = [
            described
            for described in self._with_includes
            if purpose and is_among(purpose, described.entry.texts("includes"))
        ]
        own = [self.purposes[purpose]] if purpose in self.purposes else []
        of_config = [described for described in own or including if not described.is_row]
        controller = (
            self._settings.controller_id(named)
            if named
            else next((described.controller for described in of_config), None)
            or self._settings.default_controller
        )
        # What a person listed on purpose beats a name that happens to be the same.
        for candidates in (including, self._by_name.get(letters_only(purpose or ""), []), own):
            fitting = [
                described
                for described in candidates
                if described.controller == controller or not (described.is_row or described.controller)
            ]
            if len(fitting) == 1:
                return EntryKey(controller, fitting[0].entry.id)
            if fitting:
                what = translatable(
                    "The purpose '{purpose}' fits several entries, and joins none of them: {entries}.",
                    purpose=purpose,
                    entries=some(described.entry.id for described in fitting),
                )
                self.findings.append(AMBIGUOUS_PURPOSE.about("entry", EntryKey(controller, purpose), what))
                key = EntryKey(controller, purpose)
                return key._replace(name=f"{purpose} (?)") if key in self.rows else key
        return EntryKey(controller, purpose)

    def names_of_rows(self, controller: str | None) -> Iterator[tuple[str, str]]:
        """Each name by which a purpose could join one of this entity's rows, with that row's id."""
        for name, found in self._by_name.items():
            yield from (
                (name, described.entry.id) for described in found if described.controller == controller
            )


def is_among(purpose: str, patterns: Iterable[str]) -> bool:
    return any(
        fnmatchcase(purpose.casefold(), pattern.casefold())
        or ("*" not in pattern and letters_only(pattern) == letters_only(purpose))
        for pattern in patterns
    )
