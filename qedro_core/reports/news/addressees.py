"""Which address is told what. An address gets one message, however many people share it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from qedro_core.documents.contacts import Contact
from qedro_core.documents.settings import Settings
from qedro_core.reports.news.topics import NewsItem


@dataclass
class Addressee:
    address: str
    language: str | None
    is_officer: bool = False
    topics: list[NewsItem] = field(default_factory=list)

    @property
    def key(self) -> str:
        return _key(self.address)


def _key(address: str) -> str:
    return address if address.startswith("$") else address.lower()


def addressees_of(topics: Iterable[NewsItem], officer: Contact, settings: Settings) -> list[Addressee]:
    """The officer's come first, and have every topic."""
    found: dict[str, Addressee] = {}
    for contact in (officer, *settings.owners.contacts.values()):
        for address in contact.addresses:
            found.setdefault(_key(address), Addressee(address, contact.language, contact is officer))

    @cache
    def keys_for(owners: tuple[str, ...]) -> set[str]:
        contacts = (officer, *map(settings.owners.contact_of, owners))
        return {_key(address) for contact in contacts for address in contact.addresses}

    for topic in topics:
        for key in keys_for(topic.owners):
            found[key].topics.append(topic)
    for own in (own for own in found.values() if not own.language):
        entities = {topic.entry.controller for topic in own.topics if topic.entry and not own.is_officer}
        entity = entities.pop() if len(entities) == 1 else settings.default_controller
        own.language = settings.languages.get(entity or "", settings.language)
    return list(found.values())


def owners_without_an_address(topics: Iterable[NewsItem], settings: Settings) -> list[str]:
    owners = {name for topic in topics for name in topic.owners}
    return sorted(name for name in owners if not settings.owners.contact_of(name).addresses)
