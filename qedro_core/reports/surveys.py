"""What reports show of surveys: what each covers, and which roles can read some data."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from msgspec import Struct

from qedro_core.documents.glossary import own_words
from qedro_core.model import document as doc
from qedro_core.model.identity import Name, shown_names
from qedro_core.model.survey import EVERYONE
from qedro_core.record.as_json.entries import EntryReader
from qedro_core.record.surveys.grants import Grants, Readable
from qedro_core.record.surveys.reader import Explanation, Why
from qedro_core.record.surveys.readers import Readers
from qedro_core.record.surveys.scope import READERS_UNKNOWN, SurveyRead, not_seen_in_words
from qedro_core.reports import cells
from qedro_core.reports.cells import column
from qedro_core.wording import Message, labelled, say, say_count, some, translatable

_WHY: dict[Why, Message] = {
    "entry": translatable("for the entry '{text}'"),
    "recipient": translatable("for the recipient {text}"),
    "administrator": translatable("administrator"),
    "reason": translatable("with the reason '{text}'"),
}


def survey_in_words(read: SurveyRead, *, has_pipelines: bool) -> list[str]:
    amounts = [say_count("{count} table or view", "{count} tables and views", read.tables)]
    if has_pipelines:
        amounts.append(say("{number} of them in lineage", number=read.in_lineage))
    if read.in_entries is not None:
        amounts.append(say("{number} of them in an entry", number=read.in_entries))
    if read.days_old:
        age = say_count(
            "taken on {day}, {count} day before this report",
            "taken on {day}, {count} days before this report",
            read.days_old,
            day=read.taken_on,
        )
    else:
        age = say("taken on {day}", day=read.taken_on) if read.taken_on else say("of unknown age")
    place = read.namespace or read.file
    return [f"{place}: {', '.join((*amounts, age))}", *(str(not_seen_in_words(own)) for own in read.not_seen)]


def survey_lines(surveys: Iterable[SurveyRead], *, has_pipelines: bool) -> Iterator[doc.Line]:
    for read in surveys:
        said = survey_in_words(read, has_pipelines=has_pipelines)
        yield cells.line(
            "survey", say("survey"), doc.Items(said, stacked=True, lead=read.file if read.namespace else "")
        )


def role_in_words(role: str) -> str:
    return say("every role ({role})", role=role) if role == EVERYONE else role


def explanations_in_words(explanations: Iterable[Explanation], *, is_explained: bool) -> str:
    said = dict.fromkeys(str(_WHY[own.why].filled(text=own_words(own.text))) for own in explanations)
    lacking = [] if is_explained else [say("in part unexplained") if said else say("unexplained")]
    return ", ".join((*said, *lacking))


def reader_in_words(reader: EntryReader) -> str:
    why = explanations_in_words(reader.explanations, is_explained=reader.is_explained)
    return str(labelled(role_in_words(reader.role), why))


def unknown_in_words(datasets: Sequence[str]) -> list[str]:
    return [str(READERS_UNKNOWN.filled(datasets=some(datasets, 5)))] if datasets else []


class RoleJson(Struct, frozen=True, kw_only=True):
    """The role that holds a right. Its members can do the same."""

    role: str
    namespace: str
    members: tuple[str, ...]
    reads_everything: bool
    can_read: tuple[str, ...]
    """Tables, columns or whole schemas. Empty if it reads everything, or was only seen to read."""
    did_read: tuple[str, ...]
    """What it or a member was seen to read. Statistics never show that a role did not."""
    did_write: tuple[str, ...]
    last_seen: date | None
    explanations: tuple[Explanation, ...]
    is_explained: bool | None
    """None in a report that has no entries."""


class WhoCanRead(Struct, frozen=True):
    roles: tuple[RoleJson, ...] = ()
    unknown: tuple[str, ...] = ()
    """The datasets of which no survey shows the readers. Empty where there is no survey at all."""

    def unknown_in_words(self) -> list[str]:
        return unknown_in_words(self.unknown)

    def tables(self) -> list[doc.Table]:
        columns = [
            column("role", say("database role")),
            column("members", say("members"), optional=True),
            column("can_read", say("can read")),
            column("did_read", say("was seen to read"), optional=True),
            column("did_write", say("was seen to write"), optional=True),
            column("last_seen", say("last seen"), optional=True),
            column("why", say("why"), optional=True),
        ]
        several = len({own.namespace for own in self.roles}) > 1
        rows = [
            doc.Row(
                [
                    f"{role_in_words(own.role)} ({own.namespace})" if several else role_in_words(own.role),
                    cells.listed(own.members, cells.none_reported()),
                    say("every table")
                    if own.reads_everything
                    else cells.listed(own.can_read, cells.not_stated(), stacked=True),
                    cells.listed(own.did_read, cells.none_reported(), stacked=True),
                    cells.listed(own.did_write, cells.none_reported(), stacked=True),
                    say("{day}", day=own.last_seen) if own.last_seen else cells.none_reported(),
                    cells.none()
                    if own.is_explained is None
                    else explanations_in_words(own.explanations, is_explained=own.is_explained),
                ]
            )
            for own in self.roles
        ]
        intro = say("As of the survey. A role may have read the data although that was not seen.")
        return [doc.Table(say("Roles that could read the data"), columns, rows, intro=intro)] if rows else []


def readers_of(grants: Grants, datasets: Iterable[Name], readers: Readers | None = None) -> WhoCanRead:
    """Without `readers`, it does not say why a role reads."""
    surveys, names = grants.surveys, list(datasets)
    if not surveys.files:
        return WhoCanRead()
    by_role = (readers or grants).on(names)
    explained = {own.role: own for own in readers.of(names)} if readers else {}
    holders = {
        role: surveys.members_of(role)
        for role, own in by_role.items()
        if _of_kind(own, "grant", "everything")
    }
    beneath = {member for members in holders.values() for member in members}

    def described(role: Name) -> RoleJson:
        members, reader = holders.get(role, ()), explained.get(role)
        granted = _of_kind(by_role[role], "grant")
        reads_everything = bool(_of_kind(by_role[role], "everything"))
        readable = {name for own in granted for name in own.tables}
        # A member may have read other tables, by another role's right.
        uses = [
            (own.access, surveys.tables[name].name)
            for one in (role, *members)
            for own in _of_kind(by_role.get(one, ()), "read", "write")
            for name in own.tables
            if one == role or reads_everything or name in readable
        ]
        return RoleJson(
            role=role.name,
            namespace=role.namespace,
            members=tuple(own.name for own in members),
            reads_everything=reads_everything,
            can_read=() if reads_everything else tuple(grants.in_words(role, granted)),
            did_read=tuple(sorted({name for access, name in uses if access.how == "read"})),
            did_write=tuple(sorted({name for access, name in uses if access.how == "write"})),
            last_seen=max(filter(None, (access.last_seen for access, _ in uses)), default=None),
            explanations=reader.explanations if reader else (),
            is_explained=bool(reader and not reader.unexplained) if readers and reader else None,
        )

    listed = (
        role
        for role, own in by_role.items()
        if role in holders or (role not in beneath and _of_kind(own, "read"))
    )
    return WhoCanRead(
        tuple(map(described, listed)),
        shown_names(
            name for name in names if name not in surveys.tables or not surveys.tables[name].has_known_readers
        ),
    )


def _of_kind(readable: Sequence[Readable], *kinds: str) -> list[Readable]:
    return [own for own in readable if own.access.how in kinds]
