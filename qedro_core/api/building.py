"""Reads the sources and builds a result from them, the same way for every public function."""

from collections.abc import Callable, Collection, Iterable
from datetime import date
from typing import TYPE_CHECKING, Protocol, TypedDict, TypeVar, get_args

from qedro_core.api.options import day_of, entity_of, paths_of, settings_of, window_of
from qedro_core.api.reading import NO_SOURCES, Sources, history_of
from qedro_core.documents.config import Settings
from qedro_core.documents.disk import DocumentKind
from qedro_core.evidence.fold import no_cycle_collection
from qedro_core.evidence.history import History
from qedro_core.evidence.scan import Reading
from qedro_core.model.times import When, Window
from qedro_core.stored.writing import StrPath, protect

if TYPE_CHECKING:
    from qedro_core.reports.ropa.built import Built
    from qedro_core.reports.scope import Scope


class _HasScope(Protocol):
    @property
    def scope(self) -> "Scope": ...


class RecordOptions(TypedDict, total=False):
    """The options of `ropa` other than `view`. Every function that starts from the record takes them."""

    config: StrPath | None
    vocabulary: StrPath | None
    activities: StrPath | None
    since: When | None
    until: When | None
    days: int | None
    reading: Reading | None
    lang: str | None
    register: StrPath | Iterable[StrPath]
    controller: str | None
    as_of: str | date | None


R = TypeVar("R", bound=_HasScope)


class RecordRequest:
    """The checked options of one call. Documents are read at once, so that a wrong one fails early."""

    def __init__(self, options: RecordOptions, settings: Settings | None = None) -> None:
        if unknown := sorted(options.keys() - RecordOptions.__annotations__.keys()):
            raise TypeError(f"got an unexpected keyword argument '{unknown[0]}'")
        self.window = window_of(options.get("since"), options.get("until"), options.get("days"))
        self.settings = settings or settings_in(options, get_args(DocumentKind))
        self.today = day_of(options.get("as_of"))
        self.entity = entity_of(options.get("controller"), self.settings)
        self.reading = options.get("reading")

    def report(
        self,
        sources: Sources | None,
        derive: Callable[["Built"], R],
        *,
        columns: bool = False,
        all_history: bool = False,
    ) -> R:
        from qedro_core.reports.ropa.build import build_record

        def build(history: History) -> R:
            return derive(build_record(history, self.settings, self.today, self.entity))

        return report_from(
            build, sources, self.window, self.reading, self.settings, all_history=all_history, columns=columns
        )


def settings_in(options: RecordOptions, needs: Collection[DocumentKind]) -> Settings:
    return settings_of(
        options.get("config"),
        options.get("vocabulary"),
        options.get("activities"),
        paths_of(options.get("register", ())),
        options.get("lang"),
        needs,
    )


def report_from(
    build: Callable[[History], R],
    sources: Sources | None,
    window: Window,
    reading: Reading | None,
    settings: Settings,
    *,
    all_history: bool = False,
    columns: bool = False,
) -> R:
    with no_cycle_collection():
        history, paths = history_of(
            sources_of(sources, settings), window, reading, settings, all_history=all_history, columns=columns
        )
        report = build(history)
    report.scope.read_as(history.account)
    vars(report).update(_settings=settings, _language=settings.language)
    protect(report, [*settings.files, *paths])
    return report


def sources_of(given: Sources | None, settings: Settings) -> Sources:
    """Those of the config stand in where none are given. With a register there need be none."""
    return given if given is not None else settings.sources or (NO_SOURCES if settings.registers else ())
