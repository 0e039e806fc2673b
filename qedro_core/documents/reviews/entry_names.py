"""How a workbook, a decision or an approval says which entry it is about."""

from base64 import b32encode
from hashlib import sha256

import msgspec
from msgspec import Struct

from qedro_core.documents.words.lists import letters_only


def short_digest(*values: object) -> str:
    return sha256(msgspec.json.encode(values)).hexdigest()[:12]


def comparable_title(title: str) -> str:
    return letters_only(title) or title


def _letters(count: int, *values: object) -> str:
    return b32encode(sha256(msgspec.json.encode(values)).digest()).decode()[:count]


def start_of_permanent_id(title: str) -> str:
    """It is made from the row's title, so that the jobs of that name still find a row that was renamed."""
    return f"Q-{_letters(8, comparable_title(title))}-"


def permanent_id_for(title: str, *what_tells_it_apart: object) -> str:
    return start_of_permanent_id(title) + _letters(4, what_tells_it_apart)


class EntryName(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An entry as it was when the file was written. Rows are sorted and renamed, so it takes all this."""

    title: str = ""
    controller: str = ""
    """The id of its legal entity. It begins with "?" if that was not settled. Empty for an only one."""
    owner: str = ""
    id: str = ""
    """That in the register's own column of ids, or the name of a purpose that has no row."""
    permanent_id: str = ""
    has_permanent_id: bool = False
    """If not, `permanent_id` is the one that `register --update` would have given it."""
    is_row: bool = False
    reference: str = ""
    purpose: str = ""
    cells: str = ""
    """The digest of the row's other cells, if no other row had the same."""
    namesakes: tuple[str, ...] = ()
    """The owners of the other rows that had its title."""
    old_id: str = ""
    """The entry's id, which is all that files of the formats 1 and 2 say of it."""

    @property
    def number(self) -> str:
        return self.id or self.reference

    @property
    def key(self) -> str:
        return "n" + short_digest(self)[:8]

    def __str__(self) -> str:
        name = self.title or self.old_id or self.id
        return f"{name} ({self.owner})" if self.owner and self.namesakes else name
