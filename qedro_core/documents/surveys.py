"""Reads the files under `surveys:`: those that `qedro survey` wrote, and tables of who has access."""

from collections import defaultdict
from datetime import date
from typing import Literal

import msgspec
from msgspec.structs import replace

from qedro_core.documents.plain_tables import read_export, rows_in
from qedro_core.documents.syntax import DocumentError, decoded, errors_in
from qedro_core.documents.words.dates import date_of
from qedro_core.model.identity import mask
from qedro_core.model.paths import AnyPath
from qedro_core.model.survey import EVERYONE, FORMAT, Grant, NotSeen, SeenUse, Survey, SurveyFile, Table
from qedro_core.wording import labelled, some, translatable

ReadOrWrite = Literal["read", "write"]

_ACTIONS: dict[ReadOrWrite, tuple[str, ...]] = {
    "read": ("read", "select", "all", "all privileges", "ownership"),
    "write": ("write", "insert", "update", "delete", "truncate", "merge", "modify"),
}
_TAKE_IT_AGAIN = translatable("this is no whole survey: have it taken again")


class _Version(msgspec.Struct):
    qedro_survey: int


def load_survey(path: AnyPath, namespace: str | None = None, encoding: str | None = None) -> SurveyFile:
    """`namespace` takes the place of the survey's own."""
    data = read_export(path)
    with errors_in(path):
        is_json = path.suffix.lower() == ".json" or data.lstrip().startswith(b"{")
        survey = _from_json(data) if is_json else _from_access(data, encoding)
    return SurveyFile(str(path), replace(survey, namespace=mask(namespace or survey.namespace, address=True)))


def _from_json(data: bytes) -> Survey:
    text = decoded(data)
    try:
        if msgspec.json.decode(text, type=_Version).qedro_survey != FORMAT:
            raise DocumentError(0, translatable("the survey has a later format: update Qedro to read it"))
        survey = msgspec.json.decode(text, type=Survey)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise DocumentError(0, f"this is no whole survey ({error}): take it again", _TAKE_IT_AGAIN) from None
    names = {table.name for table in survey.tables}
    lists = (*(own.tables for own in survey.grants), *(own.tables for own in survey.uses))
    if missing := sorted({name for tables in lists for name in tables} - names):
        what = f"this is no whole survey ({some(missing)} is not among its tables): take it again"
        raise DocumentError(0, what, _TAKE_IT_AGAIN)
    return survey


def _from_access(data: bytes, encoding: str | None) -> Survey:
    """A row with no date says that the role may do this, and one with a date that it did."""
    actions = {word: action for action, words in _ACTIONS.items() for word in words}
    readers: dict[str, set[str]] = {}
    used: dict[tuple[str, ReadOrWrite, date], set[str]] = defaultdict(set)
    for line, row in rows_in(data, ("role", "table", "action"), ("last seen",), encoding):
        table, role = mask(row["table"]), EVERYONE if row["role"].lower() == EVERYONE else row["role"]
        words = [own.strip() for own in row["action"].lower().replace("_", " ").split(",")]
        if not actions.keys() >= {*words}:
            what = translatable("the action must be read or write, not '{text}'", text=row["action"])
            raise DocumentError(line, what)
        of_table = readers.setdefault(table, set())
        for action in map(actions.__getitem__, words):
            if "last seen" in row:
                used[role, action, _day_of(row["last seen"], line)].add(table)
            elif action == "read":
                of_table.add(role)
    if not readers:
        raise DocumentError(0, translatable("the file lists no access: export it again"))
    granted: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for table, roles in sorted(readers.items()):
        granted[tuple(sorted(roles))].append(table)
    has_grants = any(granted)
    return Survey(
        qedro_survey=FORMAT,
        taken_at=None,
        namespace="",
        not_seen=(NotSeen("structure"), *[NotSeen("readers")] * (not has_grants)),
        tables=tuple(Table(name, name.rpartition(".")[0], "unknown") for name in sorted(readers)),
        roles=(),
        grants=tuple(Grant(roles, tuple(tables)) for roles, tables in granted.items() if roles),
        uses=tuple(
            SeenUse(role, action, tuple(sorted(tables)), day)
            for (role, action, day), tables in sorted(used.items())
        ),
    )


def _day_of(text: str, line: int) -> date:
    """A time may follow the day."""
    if day := date_of(text) or date_of(text.replace("T", " ").partition(" ")[0]):
        return day
    what = translatable("must be a date such as 2026-03-31, not '{text}'", text=text)
    raise DocumentError(line, labelled("last seen", what))
