"""Reads PostgreSQL's own catalogue, which shows every table and grant to a role that has no right on them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import text
from sqlalchemy.engine import Connection

from qedro_core.model.passwords import without_passwords
from qedro_core.model.survey import EVERYONE, ForeignKey, Grant, Role, SurveyColumn, Table, TableKind
from qedro_core.model.walks import reached
from qedro_core.sources.survey.catalogue import Catalogue
from qedro_core.sources.survey.postgresql_queries import read_statistics

_KINDS: dict[str, TableKind] = {
    "r": "table",
    "p": "table",
    "v": "view",
    "m": "materialized view",
    "f": "foreign table",
}
# The second and the third reach the files in which the tables lie.
_READ_EVERYTHING = ("pg_read_all_data", "pg_read_server_files", "pg_execute_server_program")
_ROWS_AT_ONCE = 2000

_OF_USERS = "n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
_RELATIONS = f"""
    SELECT c.oid, n.nspname, c.relname, c.relkind::text, c.relispartition, pg_get_userbyid(c.relowner),
        coalesce(d.description, ''), ARRAY(
            SELECT grantee::int8 FROM aclexplode(c.relacl) WHERE privilege_type = 'SELECT'
            UNION SELECT c.relowner::int8)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, 0)
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {_OF_USERS} AND NOT (c.relkind = 'v' AND c.oid IN (
        SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'))"""
_COLUMNS = f"""
    SELECT a.attrelid, a.attname, format_type(a.atttypid, NULL), d.description, CASE WHEN a.attacl IS NOT NULL
        THEN ARRAY(SELECT grantee::int8 FROM aclexplode(a.attacl) WHERE privilege_type = 'SELECT') END
    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, a.attnum)
    WHERE a.attnum > 0 AND NOT a.attisdropped AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND {_OF_USERS}
    ORDER BY a.attrelid, a.attnum"""
_PARENTS = "SELECT inhrelid, inhparent FROM pg_inherits"
_SOURCES = """
    SELECT DISTINCT r.ev_class, d.refobjid, d.refclassid = 'pg_proc'::regclass
    FROM pg_rewrite r JOIN pg_depend d ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid)
    WHERE r.ev_type = '1' AND (d.refclassid = 'pg_class'::regclass OR d.refclassid = 'pg_proc'::regclass
        AND d.refobjid IN (SELECT oid FROM pg_proc WHERE provolatile <> 'i'))"""
_FOREIGN_KEYS = """
    SELECT conrelid, confrelid, ARRAY(
        SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY(conkey)
        ORDER BY attnum)
    FROM pg_constraint WHERE contype = 'f' ORDER BY conname"""
# Before version 16, a role that may create roles can make itself a member of any other.
_ROLES = """
    SELECT r.oid, r.rolname, r.rolsuper,
        r.rolreplication OR r.rolcreaterole AND current_setting('server_version_num')::int < 160000, ARRAY(
        SELECT pg_get_userbyid(member)::text FROM pg_auth_members WHERE roleid = r.oid
        UNION SELECT pg_get_userbyid(datdba)::text FROM pg_database
        WHERE datname = current_database() AND r.rolname = 'pg_database_owner')
    FROM pg_roles r"""
# Whoever may call one of these reads with the rights of its owner.
_FUNCTIONS = f"""
    SELECT DISTINCT n.nspname || '.' || p.proname FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
    WHERE p.prosecdef AND p.prorettype <> 'trigger'::regtype AND {_OF_USERS}"""


class _Relation(NamedTuple):
    schema: str
    name: str
    kind: TableKind
    is_partition: bool
    owner: str
    comment: str
    readers: frozenset[int]


class PostgreSQL:
    """A partition counts as the table that it is part of. Relations and roles go by their numbers."""

    def __init__(self, connection: Connection, catalogue: Catalogue) -> None:
        self._connection, self._catalogue = connection, catalogue
        self._database = ""
        self._relations: dict[int, _Relation] = {}
        self._columns: dict[int, list[SurveyColumn]] = defaultdict(list)
        self._columns_granted: dict[int, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._parents: dict[int, list[int]] = defaultdict(list)
        self._children: dict[int, list[int]] = defaultdict(list)
        self._sources: dict[int, set[int]] = defaultdict(set)
        self._keys: dict[int, dict[ForeignKey, None]] = defaultdict(dict)
        self._roles = {0: EVERYONE}

    def read(self) -> Iterator[None]:
        """It yields after each answer of the database."""
        connection = self._connection
        # One snapshot for all of it, and no function of the database's users in place of a built-in one.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        connection.exec_driver_sql("SET LOCAL search_path = pg_catalog")
        # Compiling these queries takes longer than running them.
        connection.exec_driver_sql("SELECT set_config(name, 'off', true) FROM pg_settings WHERE name = 'jit'")
        self._database = connection.exec_driver_sql("SELECT current_database()").scalar_one()
        steps: tuple[tuple[str, Callable[..., None]], ...] = (
            (_RELATIONS, self._take_relation),
            (_PARENTS, self._take_parent),
            (_COLUMNS, self._take_column),
            (_SOURCES, self._take_source),
            (_FOREIGN_KEYS, self._take_foreign_key),
            (_FUNCTIONS, self._take_function),
        )
        for query, take in steps:
            result = connection.execute(text(query).execution_options(stream_results=True))
            for rows in result.partitions(_ROWS_AT_ONCE):
                for row in rows:
                    take(*row)
                yield
        self._take_roles(connection.execute(text(_ROLES)).fetchall())
        self._catalogue.tables += (
            self._table(number, own) for number, own in self._relations.items() if not own.is_partition
        )
        for number, own in self._relations.items():
            if own.kind == "foreign table":
                self._catalogue.could_not_see("made-from", self._name(number))
        self._catalogue.grants += self._grants()
        names = {(own.schema, own.name): self._name(number) for number, own in self._relations.items()}
        yield from read_statistics(connection, names, self._roles, self._catalogue)

    def _take_relation(self, number: int, schema: str, name: str, kind: str, *rest: Any) -> None:
        is_partition, owner, comment, readers = rest
        self._relations[number] = _Relation(
            schema, name, _KINDS[kind], is_partition, owner, comment, frozenset(readers)
        )

    def _take_parent(self, child: int, parent: int) -> None:
        if child in self._relations and parent in self._relations:
            self._parents[child].append(parent)
            self._children[parent].append(child)

    def _take_column(
        self, number: int, name: str, kind: str, comment: str | None, readers: list[int] | None
    ) -> None:
        self._columns[number].append(SurveyColumn(name, kind, without_passwords(comment) if comment else ""))
        for role in readers or ():
            self._columns_granted[number][role].add(name)

    def _take_source(self, view: int, source: int, is_function: bool) -> None:
        if view in self._relations and is_function:
            self._catalogue.could_not_see("made-from", self._name(view))
        elif source in self._relations and source != view:
            self._sources[view].update(_with_relatives(source, self._children))

    def _take_foreign_key(self, number: int, other: int, columns: list[str]) -> None:
        if number in self._relations and other in self._relations:
            self._keys[self._whole(number)][ForeignKey(tuple(columns), self._name(other))] = None

    def _take_function(self, name: str) -> None:
        self._catalogue.could_not_see("functions", name)

    def _take_roles(self, rows: Any) -> None:
        given_everything = {
            own for _, name, _, _, members in rows if name in _READ_EVERYTHING for own in members
        }
        for number, name, is_superuser, needs_no_grant, members in rows:
            self._roles[number] = name
            if name not in _READ_EVERYTHING and (members or not name.startswith("pg_")):
                reads_everything = is_superuser or needs_no_grant or name in given_everything
                self._catalogue.roles.append(
                    Role(name, is_superuser, reads_everything, tuple(sorted(members)))
                )

    def _whole(self, number: int) -> int:
        while self._relations[number].is_partition and self._parents[number]:
            number = self._parents[number][0]
        return number

    def _name(self, number: int) -> str:
        relation = self._relations[self._whole(number)]
        return f"{self._database}.{relation.schema}.{relation.name}"

    def _table(self, number: int, relation: _Relation) -> Table:
        return Table(
            self._name(number),
            f"{self._database}.{relation.schema}",
            relation.kind,
            relation.owner,
            without_passwords(relation.comment),
            tuple(sorted(set(map(self._name, self._sources.get(number, ()))))),
            tuple(self._keys.get(number, ())),
            tuple(self._columns.pop(number, ())),
        )

    def _grants(self) -> Iterator[Grant]:
        """A query of a table also reads those that inherit from it, with no right on them."""
        whole: dict[str, frozenset[int]] = defaultdict(frozenset)
        in_part: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for number in self._relations:
            name = self._name(number)
            for granted in _with_relatives(number, self._parents):
                whole[name] |= self._relations[granted].readers
                for role, columns in self._columns_granted.get(granted, {}).items():
                    in_part[name][role] |= columns
        tables: dict[tuple[frozenset[int], tuple[str, ...]], list[str]] = defaultdict(list)
        for name, roles in sorted(whole.items()):
            tables[roles, ()].append(name)
            by_columns: dict[tuple[str, ...], set[int]] = defaultdict(set)
            for role in in_part.get(name, {}).keys() - roles:
                by_columns[tuple(sorted(in_part[name][role]))].add(role)
            for granted_columns, readers in by_columns.items():
                tables[frozenset(readers), granted_columns].append(name)
        for (roles, granted_columns), names in tables.items():
            yield Grant(tuple(sorted(self._roles[role] for role in roles)), tuple(names), granted_columns)


def _with_relatives(first: int, relatives: dict[int, list[int]]) -> list[int]:
    """With its parents and theirs, or with its children and theirs."""
    return reached([first], lambda number: relatives.get(number, ()))
