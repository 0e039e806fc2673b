"""A survey: what a database's catalogue says exists, and who may read it. This is also its file's format."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

import msgspec
from msgspec import Struct

FORMAT = 1
START_OF_THE_FILE = b'{"qedro_survey"'
EVERYONE = "public"
"""The role to which every other belongs."""

TableKind = Literal["table", "view", "materialized view", "foreign table", "unknown"]
UnseenPart = Literal[
    "tables", "structure", "schemas", "columns", "comments", "foreign-keys", "made-from", "readers",
    "functions", "queries", "hidden-queries", "unparsed-queries", "ambiguous-names",
]  # fmt: skip
"""What a survey may be unable to see. `record/surveys/scope.py` has a sentence for each."""


class _Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class SurveyColumn(_Part, frozen=True, array_like=True):
    name: str
    type: str
    """Without its length or its allowed values."""
    comment: str


class ForeignKey(_Part, frozen=True):
    columns: tuple[str, ...]
    table: str


class Table(_Part, frozen=True):
    name: str
    """As OpenLineage names it, such as `shop.crm.people`."""
    schema: str
    """All of the name that stands before the table's own."""
    kind: TableKind = "table"
    owner: str = ""
    comment: str = ""
    made_from: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    columns: tuple[SurveyColumn, ...] = ()


class Role(_Part, frozen=True):
    name: str
    is_superuser: bool = False
    reads_everything: bool = False
    """It needs no grant on a table."""
    members: tuple[str, ...] = ()
    """The direct ones. They, and their members, can read what it can."""


class Grant(_Part, frozen=True):
    """Each of the roles can read each of the tables, or only these columns of them."""

    roles: tuple[str, ...]
    tables: tuple[str, ...]
    columns: tuple[str, ...] = ()


class SeenUse(_Part, frozen=True):
    """A role did this at some time. Statistics are reset and cut short, so they never show that none did."""

    role: str
    action: Literal["read", "write"]
    tables: tuple[str, ...]
    last_seen: date | None = None


class NotSeen(_Part, frozen=True):
    what: UnseenPart
    names: tuple[str, ...] = ()
    count: int = 0


class Survey(_Part, frozen=True, kw_only=True):
    qedro_survey: int
    taken_at: datetime | None
    namespace: str
    not_seen: tuple[NotSeen, ...]
    tables: tuple[Table, ...]
    roles: tuple[Role, ...]
    grants: tuple[Grant, ...]
    uses: tuple[SeenUse, ...]

    def as_file(self) -> bytes:
        """JSON with a line for each table, role and grant, so that two surveys can be compared by line."""
        encode, members = msgspec.json.encode, []
        for key, value in msgspec.structs.asdict(self).items():
            is_a_list = isinstance(value, tuple) and value
            text = b"[\n%b\n]" % b",\n".join(map(encode, value)) if is_a_list else encode(value)
            members.append(b"%b: %b" % (encode(key), text))
        return b"{%b}\n" % b",\n".join(members)


@dataclass(frozen=True, eq=False)
class SurveyFile:
    place: str
    survey: Survey

    def lacks(self, what: UnseenPart) -> bool:
        return any(own.what == what for own in self.survey.not_seen)
