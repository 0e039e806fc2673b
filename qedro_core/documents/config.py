"""Reads the config, and the documents that go with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, get_args

from qedro_core.documents.attempts import Attempts, DocumentKind, DocumentsRead
from qedro_core.documents.catalogs import CatalogAdapter, read_catalog
from qedro_core.documents.config_shape import activities_shape, config_shape
from qedro_core.documents.contacts import MEMORY, Notifying, Owners
from qedro_core.documents.details import SECTIONS, WrittenDetails, details_in
from qedro_core.documents.disk import documents
from qedro_core.documents.entries import WrittenEntry, entries_in
from qedro_core.documents.naming import NAMING_KEYS, NamingRules, only_names
from qedro_core.documents.quiet_after import QuietAfter
from qedro_core.documents.registers.detail_sheets import load_list
from qedro_core.documents.registers.register import RegisterOptions, load_register
from qedro_core.documents.rules import rules_in
from qedro_core.documents.settings import A_YEAR, Settings
from qedro_core.documents.shapes import (
    TEXT,
    Shape,
    load,
    root_of,
)
from qedro_core.documents.surveys import load_survey
from qedro_core.documents.syntax import Parsed
from qedro_core.documents.translations import collecting_translations
from qedro_core.documents.vocabulary import Vocabulary, load_vocabulary
from qedro_core.documents.words.answers import has_placeholder
from qedro_core.errors import UsageError
from qedro_core.model.paths import AnyPath, path_of
from qedro_core.sources.sql.address import database_file, with_database_file

CONFIG_NAMES = ("qedro.yaml", "qedro.yml", "qedro.json", "qedro.toml")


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

        def shape(root: Parsed) -> Shape:
            # The vocabulary decides which keys the rest may have, so it is read first.
            nonlocal vocabulary
            named = root.value.get("vocabulary") if isinstance(root.value, dict) else None
            if not vocabulary and named and (relative := TEXT.read(named, "'vocabulary'")):
                vocabulary = documents().joined(config.parent, relative)
            return config_shape(terms_in(vocabulary), by_type)

        document = load(config, shape, attempts.earlier.result(root_of, config))
    terms = terms_in(vocabulary)
    folder = config.parent if config else Path()
    if not activities and "activities" in document:
        activities = documents().joined(folder, document["activities"])
    declared = activities and attempts.read("activities", _load_activities, activities, terms)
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

    named = entries_in(document.get("controllers"), config, "controller", "config")
    entity_names = tuple(name for own in named for name in own.statements.texts("name"))

    def how(register: Mapping[str, Any]) -> RegisterOptions:
        shown = tuple(register.get("for_authority", ()))
        return RegisterOptions(
            register.get("columns", {}), register.get("encoding"), terms, shown, sealed_in == 1, entity_names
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
        review_every=document.get("review_every", A_YEAR),
        files=(*filter(None, files), *(reviews.files if reviews else ())),
    )
