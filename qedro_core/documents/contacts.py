"""`owners:` and `notify:` in the config: whom messages go to, and in which language."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from qedro_core.documents.shapes import TEXT, Either, Keys, ListOf, MapOf, TextShape, Then
from qedro_core.documents.words.lists import plain
from qedro_core.model.paths import AnyPath
from qedro_core.wording.locales import installed_languages

MEMORY = "qedro-told.json"
_MAIL_ADDRESS = re.compile(
    r"[\w'+=~-]+(?:\.[\w'+=~-]+)*@[\w-]+(?:\.[\w-]+)*\.[^\W\d_][\w-]+", re.ASCII
).fullmatch
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})", re.ASCII).fullmatch
# As a mail program copies it: Smith, Jo <jo@example.org>
_WITH_A_NAME = re.compile(r"(?:^|(?<=[;,]))[^<>;@]*<([^<>]*)>")


class Contact(NamedTuple):
    addresses: tuple[str, ...] = ()
    """Each is a mail address, or `$NAME` for the environment variable that holds a secret one."""
    language: str | None = None


class Notifying(NamedTuple):
    officer: Contact
    memory: AnyPath


@dataclass(frozen=True)
class Owners:
    contacts: Mapping[str, Contact] = field(default_factory=dict)
    """By the name in the config."""

    def __post_init__(self) -> None:
        if len(self._names) < len(self.contacts):
            raise ValueError("has one owner in two spellings: keep one of them")

    @cached_property
    def _names(self) -> dict[str, str]:
        return {plain(name): name for name in self.contacts}

    def name_for(self, owner: str | None) -> str | None:
        """As the config spells it. Letter case and accents make no difference."""
        return self._names.get(plain(owner or ""))

    def contact_of(self, owner: str | None) -> Contact:
        return self.contacts.get(self.name_for(owner) or "", Contact())

    def named_in(self, texts: Iterable[str]) -> tuple[str, ...]:
        """The owners of an entry. One text may list several, and a comma may also be part of one name."""
        texts = sorted(set(texts))
        if joined := self.name_for(", ".join(texts)):
            return (joined,)
        names: list[str] = []
        for text in texts:
            for listed in [text] if self.name_for(text) else _parts_of(text, ";"):
                parts = _parts_of(listed, ",")
                names += parts if not self.name_for(listed) and all(map(self.name_for, parts)) else [listed]
        return tuple(dict.fromkeys(self.name_for(name) or name for name in names))

    def addresses_of(self, texts: Iterable[str]) -> list[str]:
        return [address for name in self.named_in(texts) for address in self.contact_of(name).addresses]

    def without_languages(self) -> "Owners":
        return Owners({name: Contact(own.addresses) for name, own in self.contacts.items()})


def _parts_of(text: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(separator))))


def is_mail_address(text: str) -> bool:
    return bool(_MAIL_ADDRESS(text))


def addresses_in(text: str) -> list[str]:
    """Raises ValueError. That never repeats the text, which may be a secret."""
    if "://" in text:
        raise ValueError(
            "has a URL, and that is a secret: put it into an environment variable, and write $ITS_NAME here"
        )
    found = []
    for piece in filter(None, re.split(r"[\s,;]+", _WITH_A_NAME.sub(r" \1", text))):
        if variable := _VARIABLE(piece):
            found.append(f"${variable[1] or variable[2]}")
        elif is_mail_address(address := _in_ascii(re.sub(r"(?i)^mailto:", "", piece))):
            found.append(address)
        else:
            raise ValueError("must be a mail address such as team@example.org, or $NAME for a variable")
    return found


def _in_ascii(address: str) -> str:
    """A mail server takes a domain with umlauts only in this spelling."""
    name, _, domain = address.rpartition("@")
    with suppress(UnicodeError):
        return f"{name}@{domain.encode('idna').decode()}"
    return address


def _contact(written: dict[str, Any]) -> Contact:
    addresses = (address for listed in written.get("address", ()) for address in listed)
    return Contact(tuple(dict.fromkeys(addresses)), written.get("language"))


def _with_an_address(notify: dict[str, Any]) -> dict[str, Any]:
    if not notify["officer"].addresses:
        raise ValueError("needs the officer's address, since what no owner can be told goes there")
    return notify


_ADDRESSES = ListOf(Then(TEXT, addresses_in))
_CONTACT = Then(
    Either(
        Keys({"address": _ADDRESSES, "language": TextShape(installed_languages())}),
        Then(_ADDRESSES, lambda listed: {"address": listed}),
    ),
    _contact,
)
OWNERS = Then(
    MapOf(_CONTACT), lambda listed: Owners({name: own or Contact() for name, own in listed.items()})
)
NOTIFY = Then(Keys({"officer": _CONTACT, "memory": TEXT}, ("officer",)), _with_an_address)
