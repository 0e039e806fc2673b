"""The config, and the documents that go with it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args

from msgspec import Struct

from qedro_core.documents.attempts import Attempts, DocumentKind, DocumentsRead, Failure
from qedro_core.documents.catalogs import Catalog, CatalogAdapter, read_catalog
from qedro_core.documents.checked import Checked
from qedro_core.documents.config_shape import activities_shape, config_shape
from qedro_core.documents.contacts import MEMORY, Notifying, Owners
from qedro_core.documents.details import SECTIONS, WrittenDetails, details_in
from qedro_core.documents.disk import documents
from qedro_core.documents.entries import WrittenEntry, entries_in
from qedro_core.documents.glossary import Glossary
from qedro_core.documents.naming import NAMING_KEYS, NamingRules, only_names
from qedro_core.documents.quiet_after import QuietAfter
from qedro_core.documents.registers.detail_sheets import load_list
from qedro_core.documents.registers.register import Register, RegisterOptions, load_register
from qedro_core.documents.reviews.values import Reviews
from qedro_core.documents.rules import Rule, rules_in
from qedro_core.documents.shapes import (
    TEXT,
    Shape,
    load,
    root_of,
)
from qedro_core.documents.surveys import load_survey
from qedro_core.documents.syntax import Node
from qedro_core.documents.translations import Translations, collecting_translations
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.answers import has_placeholder
from qedro_core.documents.words.countries import country_of
from qedro_core.documents.words.lists import letters_only
from qedro_core.errors import UsageError
from qedro_core.model.fields import fields
from qedro_core.model.paths import AnyPath, path_of
from qedro_core.model.statements import Statements
from qedro_core.model.survey import SurveyFile
from qedro_core.sources.sql.address import database_file, with_database_file

_A_YEAR = "1 year"
CONFIG_NAMES = ("qedro.yaml", "qedro.yml", "qedro.json", "qedro.toml")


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
    review_every: str = _A_YEAR
    quiet_after: QuietAfter = field(default_factory=QuietAfter)
    checked: tuple[Checked, ...] = ()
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


def _load_activities(path: AnyPath, vocabulary: Vocabulary) -> tuple[WrittenEntry, ...]:
    return entries_in(load(path, activities_shape(vocabulary))["activities"], path, "activity", "activity")


def find_config(folder: AnyPath) -> AnyPath | None:
    found = [folder / name for name in CONFIG_NAMES if documents().exists(folder / name)]
    if len(found) > 1:
        raise UsageError(f"both {found[0]} and {found[1]} exist: remove one, or name one with --config")
    return found[0] if found else None


def load_settings(
    config: AnyPath | None,
    vocabulary: AnyPath | None,
    activities: AnyPath | None,
    adapters: Sequence[CatalogAdapter],
    registers: Sequence[AnyPath] | None = None,
    needs: Collection[DocumentKind] = get_args(DocumentKind),
    earlier: DocumentsRead | None = None,
    *,
    surveys: Sequence[AnyPath] = (),
    sealed_in: int | None = None,
) -> Settings:
    """With `registers`, these are read in place of the config's. Without, none is read.
    `surveys` are read in place of the config's too.

    A document that cannot be read is an error if its kind is among `needs`, and is otherwise left out.
    `sealed_in` is the format of the seal that holds the documents, whose rules then apply.
    """
    attempts = Attempts(needs, earlier or DocumentsRead())
    with collecting_translations() as translations:
        settings = _loaded(config, vocabulary, activities, adapters, registers, surveys, attempts, sealed_in)
    _check_controllers(settings)
    return replace(settings, translations=translations, unreadable=tuple(attempts.failures))


def _check_controllers(settings: Settings) -> None:
    for kind, written in (
        ("job rule", settings.jobs),
        ("purpose", settings.purposes),
        ("activity", settings.activities),
    ):
        for statement in (found for own in written for found in own.statements.of("controller")):
            name = statement.value.text
            if not (
                settings.controller_id(name) or name == settings.controller.name or has_placeholder(name)
            ):
                raise UsageError(
                    f"the {kind} '{statement.via}' names the controller '{name}', which is not under "
                    f"'controllers:' in the config (there: {', '.join(settings.controllers) or 'none'})"
                )


def _files_to_read(
    listed: Sequence[dict[str, Any]], folder: AnyPath, given: Sequence[AnyPath]
) -> list[dict[str, Any]]:
    """A file that is given by an option keeps what the config says of it, such as its columns."""
    configured = [entry | {"path": documents().joined(folder, entry["path"])} for entry in listed]
    by_file = {documents().identity(entry["path"]): entry for entry in configured}
    chosen = {
        documents().identity(path): by_file.get(documents().identity(path), {}) | {"path": path}
        for path in given
    }
    return list((chosen or by_file).values())


def _seen_from(folder: AnyPath, source: str) -> str:
    """A path in the config is relative to the config, also inside a database's address."""
    if file := database_file(source):
        if isinstance(path := path_of(file, folder), Path):
            return with_database_file(source, path)
        raise UsageError(f"a database cannot be read in an object store: give the whole path of {file}")
    return source if "://" in source or source == "-" else str(path_of(source, folder))


def _details(
    document: Mapping[str, Any], config: AnyPath | None, attempts: Attempts | None
) -> tuple[list[WrittenDetails], list[AnyPath]]:
    """The recipients and systems, and the files that list them. Without `attempts`, those are not read."""
    details: list[WrittenDetails] = []
    lists = []
    for kind, section in SECTIONS.items():
        if config and isinstance(given := document.get(section), str):
            lists.append(documents().joined(config.parent, given))
            if attempts and (found := attempts.read("register", load_list, lists[-1], kind)):
                details += found.details
        else:
            details += details_in(kind, document.get(section, {}), config)
    return details, lists


def _loaded(
    config: AnyPath | None,
    vocabulary: AnyPath | None,
    activities: AnyPath | None,
    adapters: Sequence[CatalogAdapter],
    registers: Sequence[AnyPath] | None,
    surveys: Sequence[AnyPath],
    attempts: Attempts,
    sealed_in: int | None,
) -> Settings:
    @cache
    def terms_in(path: AnyPath | None) -> Vocabulary:
        return attempts.read("vocabulary", load_vocabulary, path) or load_vocabulary(None)

    by_type = {adapter.type: adapter for adapter in adapters}
    document: dict[str, Any] = {}
    if config:

        def shape(root: Node) -> Shape:
            # The vocabulary decides which keys the rest may have, so it is read first.
            nonlocal vocabulary
            named = root.value.get("vocabulary") if isinstance(root.value, dict) else None
            if not vocabulary and named and (relative := TEXT.read(named, "'vocabulary'")):
                vocabulary = documents().joined(config.parent, relative)
            return config_shape(terms_in(vocabulary), by_type)

        document = load(config, shape, attempts.earlier.result(root_of, config))
    terms = terms_in(vocabulary)
    declared = activities and attempts.read("activities", _load_activities, activities, terms)
    folder = config.parent if config else Path()
    catalogs = [
        catalog
        for entry in document.get("catalogs", ())
        if (catalog := attempts.read("catalog", read_catalog, entry, folder, by_type.get(entry["type"])))
    ]
    listed = _files_to_read(document.get("register", ()), folder, registers or ())
    surveyed = _files_to_read(document.get("surveys", ()), folder, surveys)
    surveys_read = tuple(
        survey
        for own in surveyed
        if (
            survey := attempts.read(
                "survey", load_survey, own["path"], own.get("namespace"), own.get("encoding")
            )
        )
    )

    def how(register: Mapping[str, Any]) -> RegisterOptions:
        shown = tuple(register.get("for_authority", ()))
        return RegisterOptions(
            register.get("columns", {}), register.get("encoding"), terms, shown, sealed_in == 1
        )

    registers_read = tuple(
        register
        for entry in (() if registers is None else listed)
        if (register := attempts.read("register", load_register, entry["path"], how(entry)))
    )
    details, lists = _details(document, config, None if registers is None else attempts)
    files = (
        *(config, vocabulary, activities, *lists),
        *(path for catalog in catalogs for path in catalog.files),
        *(entry["path"] for entry in (*listed, *surveyed)),
    )
    reviews = None
    if "reviews" in document:
        from qedro_core.documents.reviews.folder import load_reviews

        configured = (documents().joined(folder, entry["path"]) for entry in document.get("register", ()))
        returned = documents().joined(folder, document["reviews"])
        reviews = load_reviews(returned, terms, [*filter(None, files), *configured], attempts)
    if "controller" in document and document.get("controllers"):
        raise UsageError(f"{config} has both 'controller:' and 'controllers:': move the one into the list")
    entities = {key: dict(values or {}) for key, values in document.get("controllers", {}).items()}
    languages = {key: values["language"] for key, values in entities.items() if "language" in values}
    defaults = [key for key, values in entities.items() if values.pop("default", len(entities) == 1)]
    purposes = dict(document.get("purposes", {}))
    # What is said of every purpose is said of every controller.
    is_general = list(purposes.get("*") or ()) == ["security_measures"] and sealed_in != 1
    general = purposes.pop("*") if is_general else {}
    written = {key: general | own for key, own in (entities or {"": document.get("controller", {})}).items()}
    controllers = entries_in(written, config, "controller", "config")
    dataset_rules = rules_in(document.get("datasets"), config)
    naming_rules = [rule for rule in dataset_rules if rule.options.keys() & NAMING_KEYS]
    notify = document.get("notify")
    return Settings(
        naming=NamingRules(naming_rules, rules_in(document.get("namespaces"), config)),
        environments=tuple(document.get("environments", ())),
        vocabulary=terms,
        written_controllers={controller.id: controller.statements for controller in controllers},
        default_controller=defaults[0] if defaults else None,
        registers=registers_read,
        details=(*(written for register in registers_read for written in register.details), *details),
        sources=tuple(_seen_from(folder, source) for source in document.get("sources", ())),
        quiet_after=document.get("quiet_after", QuietAfter()),
        language=document.get("language") or document.get("controller", {}).get("language"),
        domains=tuple(dict.fromkeys(document.get("domains", ()))),
        jobs=rules_in(document.get("jobs"), config),
        datasets=tuple(rule for rule in dataset_rules if not only_names(rule)),
        purposes=entries_in(purposes, config, "entry", "config"),
        activities=declared or (),
        catalogs=tuple(catalogs),
        surveys=surveys_read,
        readers=rules_in(document.get("readers"), config),
        tags=rules_in(document.get("tags"), config, "tag"),
        checked=tuple(document.get("erasure", {}).get("checked", ())),
        owners=document.get("owners", Owners()),
        notify=notify and Notifying(notify["officer"], path_of(notify.get("memory", MEMORY), folder)),
        reviews=reviews,
        is_before_decisions=sealed_in in (1, 2),
        languages=languages,
        review_every=document.get("review_every", _A_YEAR),
        files=(*filter(None, files), *(reviews.files if reviews else ())),
    )
