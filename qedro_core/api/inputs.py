"""A project's documents and events. What is read or built is kept until its inputs change."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast, get_args

from qedro_core.api.options import Options, day_of, document_paths, paths_of, window_of
from qedro_core.api.reading import NO_SOURCES, Evidence, Sources, facet_readers, read_events
from qedro_core.documents.attempts import DocumentKind, DocumentsRead
from qedro_core.documents.config import find_config, load_settings
from qedro_core.documents.disk import Disk, documents_from
from qedro_core.documents.settings import Settings
from qedro_core.errors import UsageError
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.history import History
from qedro_core.evidence.scan import Reading
from qedro_core.evidence.settle import settle
from qedro_core.model.paths import AnyPath, ObjectPath, StrPath, identity_of, whole_path
from qedro_core.model.problems import Problem
from qedro_core.model.times import Window
from qedro_core.plugins import plugins
from qedro_core.record.declared_datasets import add_declared_datasets
from qedro_core.reports.codes import ruled_out_by
from qedro_core.reports.context import Context, whole_paths
from qedro_core.sources.files import PART_OF_THE_CONFIGURATION
from qedro_core.stored.writing import checked_language
from qedro_core.wording import translatable

if TYPE_CHECKING:
    from qedro_core.record.record import Record

T = TypeVar("T")

EVERY_DOCUMENT: tuple[DocumentKind, ...] = get_args(DocumentKind)


class Need(NamedTuple):
    """How much of the sources a report needs."""

    earlier_events: bool = False
    """Also those before the window."""
    columns: bool = False
    despite_failures: bool = False
    """A source that fails is then only one more problem with reading."""
    may_be_empty: bool = False
    """There need be no source and no register."""


class _EventsRead(NamedTuple):
    evidence: Evidence
    sources: Sources
    need: Need
    documents: tuple[AnyPath, ...]
    """These were passed over, if they lay among the events."""


class Settled(NamedTuple):
    history: History
    paths: list[str]
    """The files that it was read from."""


class Inputs:
    """Hold `lock` while calling it, and while drawing a report from what it gives."""

    def __init__(
        self,
        sources: Sources | None,
        options: Options,
        *,
        columns: bool = False,
        disk: Disk | None = None,
        window: Window | None = None,
        sealed_in: int | None = None,
    ) -> None:
        if unknown := sorted(options.keys() - Options.__annotations__.keys()):
            raise TypeError(f"got an unexpected keyword argument '{unknown[0]}'")
        is_single = sources is None or isinstance(sources, Evidence | str | os.PathLike | ObjectPath)
        self.given = sources if is_single else list(cast(Iterable[StrPath], sources))
        self.options: Options = {**options, "register": paths_of(options.get("register", ()))}
        # As texts, since a seal keeps them.
        if surveys := paths_of(self.options.pop("survey", ()), "--survey"):
            self.options["survey"] = [path.as_posix() for path in surveys]
        self.window, self.lock = window or window_of(options), RLock()
        cache = reading.cache if (reading := options.get("reading")) else None
        self._columns, self._disk = columns, disk or Disk()
        self._documents = DocumentsRead(Path(cache) if cache else None)
        self._folder, self._sealed_in = _working_directory(), sealed_in
        self._events: _EventsRead | None = None
        self._kept: dict[object, tuple[object, Any]] = {}

    @property
    def today(self) -> date:
        return day_of(self.options.get("as_of"))

    def settings(
        self,
        needs: Collection[DocumentKind] = EVERY_DOCUMENT,
        *,
        with_registers: bool = True,
        with_config: bool = True,
    ) -> Settings:
        """A config that cannot be read is an error, and so is a document of a kind among `needs`."""
        if _working_directory() != self._folder:  # Another folder's config must not meet this one's events.
            raise UsageError("the working directory has changed since the project was made: make a new one")
        config, vocabulary, activities = document_paths(self.options)
        registers = paths_of(self.options["register"]) if with_registers else None
        adapters = plugins().collected("qedro_catalog_adapters")
        self._disk.look_again()
        with documents_from(self._disk):
            config = (config or find_config(Path())) if with_config else None
            settings = load_settings(
                config,
                vocabulary,
                activities,
                adapters,
                registers,
                needs,
                self._documents,
                surveys=paths_of(self.options.get("survey", ())),
                sealed_in=self._sealed_in,
            )
        if not (lang := self.options.get("lang")):
            return settings
        owners = settings.owners.without_languages()
        return replace(settings, language=checked_language(lang), languages={}, owners=owners)

    def sources(self, settings: Settings) -> Sources:
        """Those of the config stand in where none are given. A register or a survey needs none."""
        return (
            self.given
            if self.given is not None
            else settings.sources or (NO_SOURCES if settings.registers or settings.surveys else ())
        )

    def settled(self, settings: Settings, window: Window, need: Need) -> Settled:
        evidence, passed_over = self._evidence(settings, need)
        folder = evidence._folder
        # A new decision must not cost another pass over the runs.
        documents = set() if passed_over == settings.files else _among_the_events(settings.files, evidence)

        def history() -> Settled:
            account = _without(documents, evidence._account) if documents else evidence._account
            if window.since is not None:
                account = _without_older_losses(account, window.since)
            built = settle(
                evidence._ledger,
                account,
                window,
                settings.naming,
                settings.environments,
                settings.quiet_after,
                surveys=settings.surveys,
            )
            add_declared_datasets(built, settings)
            return Settled(built, [whole_path(path, folder) for path in account.paths])

        of_rules = [
            (rule.pattern, rule.options)
            for rule in (*settings.jobs, *settings.naming.datasets, *settings.naming.namespaces)
        ]
        made_from = evidence, of_rules, settings.quiet_after, settings.surveys, documents
        return self.keep(("history", window, settings.environments), made_from, history)

    def record(self, settings: Settings, history: History, entity: str | None) -> "Record":
        from qedro_core.record.build import build_record
        from qedro_core.record.suggestions.structures import Structures

        today = self.today
        structures = self.keep(
            ("structures", history.window, settings.environments), id(history), lambda: Structures(history)
        )
        made_from = id(history), settings, today
        return self.keep(
            ("record", history.window, settings.environments, entity),
            made_from,
            lambda: build_record(history, structures, settings, today, entity),
        )

    def keep(self, name: object, made_from: object, make: Callable[[], T]) -> T:
        """What was made under this name before, unless it was made from something else."""
        if name not in self._kept or self._kept[name][0] != made_from:
            self._kept[name] = made_from, make()
        kept: T = self._kept[name][1]
        return kept

    def _evidence(self, settings: Settings, need: Need) -> tuple[Evidence, tuple[AnyPath, ...] | None]:
        """With the documents that were passed over while it was read, if this project read it."""
        sources, reading, held = self.sources(settings), self.options.get("reading"), self._events
        if need.may_be_empty and sources == ():
            sources = NO_SOURCES
        if isinstance(sources, Evidence):
            if reading:
                raise UsageError(
                    "the sources have been read already: give `reading` to read(), not to the report"
                )
            return sources, None
        need = Need(
            need.earlier_events or self.window.since is None,
            need.columns or self._columns,
            need.despite_failures,
        )
        if not (held and held.sources == sources and _is_enough(held, need)):
            asked = Window(
                None if need.earlier_events else self.window.since,
                None if self.window.is_live else self.window.until,
            )
            readers = facet_readers(columns=need.columns)
            evidence = read_events(
                sources, asked, reading or Reading(), readers, settings.files, may_fail=need.despite_failures
            )
            held = self._events = _EventsRead(evidence, sources, need, settings.files)
        return held.evidence, held.documents


def _working_directory() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _is_enough(held: _EventsRead, need: Need) -> bool:
    """A source that failed is tried again, and is an error for a report that cannot do without it."""
    has_failed = held.need.despite_failures and any(
        own.code == "unread-file" for own in held.evidence._account.problems
    )
    return (
        not has_failed
        and held.need.earlier_events >= need.earlier_events
        and held.need.columns >= need.columns
    )


def context_of(settings: Settings, settled: Settled | None = None) -> Context:
    account = settled.history.account if settled else ReadingAccount()
    return Context(
        language=settings.language,
        glossary=settings.glossary,
        inputs=whole_paths((*settings.files, *(settled.paths if settled else ()))),
        codes_ruled_out=ruled_out_by(settings),
        notes=tuple(account.notes),
        passed_over=tuple((own.file, own.message) for own in account.problems if own.code == "passed-over"),
    )


def _among_the_events(documents: Sequence[AnyPath], evidence: Evidence) -> set[str]:
    """The files of the sources that could not be read as events, and are documents."""
    files = {problem.file for problem in evidence._account.problems}
    real_paths = set(map(identity_of, documents)) if files else set()
    return {file for file in files if os.path.realpath(whole_path(file, evidence._folder)) in real_paths}


def _without(own: set[str], account: ReadingAccount) -> ReadingAccount:
    """The account as if these documents had been known when the sources were read, and been passed over."""
    problems = [problem for problem in account.problems if problem.file not in own]
    problems += (Problem("passed-over", file, 0, PART_OF_THE_CONFIGURATION) for file in own)
    units = account.units.copy()
    units["file"] -= len(own.intersection(account.paths))
    return replace(account, problems=sorted(problems, key=lambda problem: problem.file), units=units)


def _without_older_losses(account: ReadingAccount, since: int) -> ReadingAccount:
    """A loss of events that the window is clear of is only a note."""
    older = [own for own in account.problems if own.clear_from is not None and own.clear_from <= since]
    note = translatable("{place}: {problem}, so older symlinks and tags are not in view")
    return replace(
        account,
        problems=[problem for problem in account.problems if problem not in older],
        notes=[*account.notes, *(note.filled(place=own.place, problem=own.message) for own in older)],
    )
