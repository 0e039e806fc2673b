"""Joins the surveys' tables to the events' datasets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache, partial
from typing import Literal, NamedTuple

from qedro_core.errors import UsageError
from qedro_core.evidence.dataset_names import DatasetNames
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.survey import SurveyColumn, SurveyFile, Table
from qedro_core.model.walks import reached
from qedro_core.wording import some


class Reference(NamedTuple):
    """A foreign key."""

    columns: tuple[str, ...]
    table: Name


@dataclass(frozen=True, eq=False, slots=True)
class Access:
    """What roles may do with tables, or did. Who can read `everything` needs no grant."""

    how: Literal["grant", "everything", "read", "write"]
    roles: tuple[Name, ...]
    columns: tuple[str, ...] = ()
    """Empty for all of them."""
    last_seen: date | None = None
    shows_a_reader: bool = True
    """False for writing, and for statistics beside a full list of the grants."""


@dataclass(eq=False, slots=True)
class SurveyedTable:
    """One dataset. Several surveys may have it, and the config may make it of several tables."""

    name: str
    """As its first survey has it. This stays the same whatever the events call it."""
    schema: str
    found_in: list[tuple[SurveyFile, Table]] = field(default_factory=list)
    made_from: tuple[Name, ...] = ()
    references: tuple[Reference, ...] = ()
    access: list[Access] = field(default_factory=list)
    owners: tuple[Name, ...] = ()

    @property
    def columns(self) -> Iterable[SurveyColumn]:
        return {own.name: own for _, table in self.found_in for own in table.columns}.values()

    @property
    def is_a_view(self) -> bool:
        """It holds no rows of its own."""
        return {table.kind for _, table in self.found_in} - {"unknown"} == {"view"}

    @property
    def is_foreign(self) -> bool:
        """Its rows lie in another system."""
        return any(table.kind == "foreign table" for _, table in self.found_in)

    @property
    def holds_rows(self) -> bool:
        return any(table.kind not in ("view", "unknown") for _, table in self.found_in)

    @property
    def has_known_readers(self) -> bool:
        return any(not file.lacks("readers") for file, _ in self.found_in)


def names_in_surveys(files: Iterable[SurveyFile]) -> set[Name]:
    """Without those of a file that names no system."""
    return {
        Name(file.survey.namespace, name)
        for file in files
        for table in (file.survey.tables if file.survey.namespace else ())
        for name in (table.name, *table.made_from, *(key.table for key in table.foreign_keys))
    }


class Surveys:
    """A role is named like a dataset, by its system's namespace and its own name."""

    def __init__(self, files: Sequence[SurveyFile] = (), names: DatasetNames | None = None) -> None:
        self.files, self.behind = files, cache(self._behind)
        self.tables: dict[Name, SurveyedTable] = {}
        self.datasets_of: dict[SurveyFile, set[Name]] = {}
        self.views_of: dict[Name, list[Name]] = defaultdict(list)
        """The views that are made from each table, materialized ones too."""
        self.unclear_views: set[Name] = set()
        """Those of which it is not known in full what they are made from."""
        self.superusers: set[Name] = set()
        self.roles: set[Name] = set()
        self.direct_members: dict[Name, set[Name]] = defaultdict(set)
        self._member_of: dict[Name, set[Name]] = defaultdict(set)
        self._systems: dict[str, str] = {}
        if names:
            namespaces = {name.namespace for own in names.spellings.values() for name in own}
            for file in files:
                self._add(file, names, namespaces)
        self.tables = {name: self.tables[name] for name in sorted_names(self.tables)}
        for name, table in self.tables.items():
            for source in table.made_from:
                self.views_of[source].append(name)

    def _behind(self, view: Name) -> tuple[Name, ...]:
        """The tables that it is made from, also through other views."""
        return _beyond(view, lambda name: self.tables[name].made_from if name in self.tables else ())

    def unclear_in(self, view: Name) -> list[Name]:
        """Itself and those behind it, as far as it is not known what they are made from."""
        return (
            [own for own in (view, *self.behind(view)) if own in self.unclear_views]
            if self.unclear_views
            else []
        )

    def members_of(self, role: Name) -> tuple[Name, ...]:
        """With their members."""
        return _beyond(role, lambda own: self.direct_members.get(own, ()))

    def roles_above(self, member: Name) -> tuple[Name, ...]:
        """Those of which it is a member, directly or not."""
        return _beyond(member, lambda own: self._member_of.get(own, ()))

    def _add(self, file: SurveyFile, names: DatasetNames, namespaces: set[str]) -> None:
        survey = file.survey
        dataset = cache(partial(_dataset_called, file, names, namespaces))
        # The databases of one server share its roles.
        system = self._systems.setdefault(names.namespace_key(survey.namespace), survey.namespace)
        role = cache(partial(Name, system))
        for table in survey.tables:
            name = dataset(table.name)
            own = self.tables.setdefault(name, SurveyedTable(table.name, table.schema))
            own.found_in.append((file, table))
            own.made_from = sorted_names({*own.made_from, *map(dataset, table.made_from)} - {name})
            own.references += tuple(Reference(key.columns, dataset(key.table)) for key in table.foreign_keys)
            own.owners += (role(table.owner),) if table.owner else ()
        self.datasets_of[file] = {dataset(table.name) for table in survey.tables}
        unclear = (name for own in survey.not_seen if own.what == "made-from" for name in own.names)
        self.unclear_views.update(map(dataset, unclear))
        self.superusers.update(role(own.name) for own in survey.roles if own.is_superuser)
        for holder in survey.roles:
            self.roles.add(role(holder.name))
            for member in map(role, holder.members):
                self.roles.add(member)
                self.direct_members[role(holder.name)].add(member)
                self._member_of[member].add(role(holder.name))
        of_everything = {own.name for own in survey.roles if own.reads_everything}

        def accesses() -> Iterator[tuple[Access, Iterable[str]]]:
            every_table = (table.name for table in survey.tables)
            yield Access("everything", tuple(map(role, sorted(of_everything)))), every_table
            for grant in survey.grants:
                roles = tuple(role(name) for name in grant.roles if name not in of_everything)
                yield Access("grant", roles, grant.columns), grant.tables
            for use in survey.uses:
                shows_a_reader = use.action == "read" and not survey.roles
                yield Access(use.action, (role(use.role),), (), use.last_seen, shows_a_reader), use.tables

        for access, tables in accesses():
            self.roles.update(access.roles)
            for name in dict.fromkeys(map(dataset, tables)) if access.roles else ():
                self.tables[name].access.append(access)


def _beyond(first: Name, neighbours: Callable[[Name], Iterable[Name]]) -> tuple[Name, ...]:
    return sorted_names(reached([first], neighbours)[1:])


def _dataset_called(file: SurveyFile, names: DatasetNames, namespaces: set[str], table: str) -> Name:
    if file.survey.namespace:
        return names.add(Name(file.survey.namespace, table))
    found = sorted_names(set(filter(None, (names.find(Name(own, table)) for own in namespaces))))
    if len(found) > 1:
        raise UsageError(
            f"{file.place}: {table} could be {some(found)}. Add 'namespace:' to its entry in the config"
        )
    return found[0] if found else names.add(Name("", table))
