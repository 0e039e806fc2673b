"""What the config and the documents that go with it say, once they have been read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from qedro_core.documents.attempts import Failure
from qedro_core.documents.catalogs import Catalog
from qedro_core.documents.checked import CheckedByHand
from qedro_core.documents.contacts import Notifying, Owners
from qedro_core.documents.details import WrittenDetails
from qedro_core.documents.entries import WrittenEntry
from qedro_core.documents.glossary import Glossary
from qedro_core.documents.naming import NamingRules
from qedro_core.documents.quiet_after import QuietAfter
from qedro_core.documents.registers.register import Register
from qedro_core.documents.reviews.values import Reviews
from qedro_core.documents.rules import Rule, Rules
from qedro_core.documents.translations import Translations
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.countries import country_of
from qedro_core.documents.words.lists import letters_only
from qedro_core.model.fields import fields
from qedro_core.model.paths import AnyPath
from qedro_core.model.statements import Statements
from qedro_core.model.survey import SurveyFile

A_YEAR = "1 year"


class Controller(Struct, frozen=True):
    name: str | None = None
    contact: str | None = None
    address: str | None = None
    dpo: str | None = None
    representative: str | None = None
    joint_controllers: tuple[str, ...] = ()
    security_measures: tuple[str, ...] = ()
    """The general ones, which cover all its entries."""

    @classmethod
    def of(cls, statements: Statements) -> "Controller":
        details = {known.key: statements.text(known.key) for known in fields("detail", on="controller")}
        general = statements.texts("security_measures") if statements.lists_some("security_measures") else ()
        return cls(
            **details, joint_controllers=statements.texts("joint_controllers"), security_measures=general
        )


@dataclass(frozen=True)
class Settings:
    vocabulary: Vocabulary = field(default_factory=lambda: load_vocabulary(None))
    written_controllers: Mapping[str, Statements] = field(default_factory=dict)
    """By the id of each legal entity. The one under `controller:` has the empty id."""
    domains: tuple[str, ...] = ()
    jobs: tuple[Rule, ...] = ()
    datasets: tuple[Rule, ...] = ()
    purposes: tuple[WrittenEntry, ...] = ()
    activities: tuple[WrittenEntry, ...] = ()
    details: tuple[WrittenDetails, ...] = ()
    """The recipients and systems that the config, its lists and the registers' sheets describe."""
    catalogs: tuple[Catalog, ...] = ()
    surveys: tuple[SurveyFile, ...] = ()
    readers: tuple[Rule, ...] = ()
    """Why the roles that match each pattern may read."""
    naming: NamingRules = field(default_factory=NamingRules)
    environments: tuple[str, ...] = ()
    files: tuple[AnyPath, ...] = ()
    default_controller: str | None = None
    registers: tuple[Register, ...] = ()
    sources: tuple[str, ...] = ()
    language: str | None = None
    languages: Mapping[str, str] = field(default_factory=dict)
    """Of the legal entities that have their own, by id."""
    translations: Translations = field(default_factory=dict)
    tags: tuple[Rule, ...] = ()
    reviews: Reviews | None = None
    is_before_decisions: bool = False
    """It is read from a seal of that time, in which an answer counted although nobody had accepted it."""
    review_every: str = A_YEAR
    quiet_after: QuietAfter = field(default_factory=QuietAfter)
    checked: tuple[CheckedByHand, ...] = ()
    owners: Owners = field(default_factory=Owners)
    notify: Notifying | None = None
    unreadable: tuple[Failure, ...] = ()
    """Why each document was left out that could not be read."""

    @cached_property
    def controllers(self) -> dict[str, Controller]:
        """The legal entities under `controllers:`, by id."""
        return {key: Controller.of(written) for key, written in self.written_controllers.items() if key}

    @cached_property
    def controller(self) -> Controller:
        """Of several legal entities, the default one, if there is one."""
        return Controller.of(self.written_controllers.get(self.default_controller or "", Statements()))

    def controller_with(self, entity: str | None) -> Controller | None:
        """The only controller, or the legal entity that has this id."""
        return self.controllers.get(entity or "") if self.controllers else self.controller

    @cached_property
    def job_rules(self) -> Rules:
        return Rules(self.jobs)

    @cached_property
    def glossary(self) -> Glossary:
        further_shown = tuple(
            heading for register in self.registers for heading in register.options.for_authority
        )
        return Glossary(self.vocabulary, self.translations, further_shown)

    def is_unknown_controller(self, text: str) -> bool:
        """Whether the text names somebody else than the config does. An address may follow the name."""
        if self.controllers:
            return self.controller_id(text) is None
        name = self.controller.name
        names = [name, *filter(None, self.translations.get(name, {}).values())] if name else []
        return bool(names) and not any(
            letters_only(text[: end.start()]) in map(letters_only, names)
            and _only_gives_contact(text[end.end() :], self.controller)
            for end in re.finditer(r"[,;(]|$", text)
        )

    def controller_id(self, text: str) -> str | None:
        """The legal entity that an id or a name stands for."""
        if text in self.controllers:
            return text
        found = [
            key
            for key, controller in self.controllers.items()
            if letters_only(text) in (letters_only(key), letters_only(controller.name or key))
        ]
        return found[0] if len(found) == 1 else None


def _only_gives_contact(text: str, controller: Controller) -> bool:
    """A piece may be a further name, unless it has a number or an "@" or is among the known details."""
    known = letters_only(f"{controller.address or ''} {controller.contact or ''}")
    pieces = [
        piece
        for piece in re.split(r"[,;()]| (?:[/&+]|and|und|et) ", text)
        if letters_only(piece) not in known
    ]
    if pieces[1:] and country_of(pieces[-1]):
        pieces.pop()
    return all(re.search(r"@|(?:^|[\s.+])\d+(?:[\s/-]|[a-z]?$)", piece) for piece in pieces)
