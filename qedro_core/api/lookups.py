"""The call that answers an officer's urgent questions."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, overload

from qedro_core.api.building import RecordOptions, RecordRequest, settings_in, sources_of
from qedro_core.api.options import paths_of
from qedro_core.api.reading import NO_SOURCES, Evidence, Sources, read_despite_failures
from qedro_core.documents.config import Settings, load_settings
from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.scan import Reading
from qedro_core.model.times import Window
from qedro_core.stored.writing import checked_language

if TYPE_CHECKING:
    from qedro_core.reports.lookup.access_sheet import AccessSheet
    from qedro_core.reports.lookup.breach_sheet import BreachSheet

_CONFIG_LEFT_OUT = "the whole config was left out, with its rules and the documents that it names"


@overload
def lookup(
    sources: Sources | None = None, *, subject: str, **options: Unpack[RecordOptions]
) -> "AccessSheet": ...
@overload
def lookup(
    sources: Sources | None = None,
    *,
    datasets: str | Iterable[str] = (),
    entries: str | Iterable[str] = (),
    **options: Unpack[RecordOptions],
) -> "BreachSheet": ...
def lookup(
    sources: Sources | None = None,
    *,
    datasets: str | Iterable[str] = (),
    entries: str | Iterable[str] = (),
    subject: str | None = None,
    **options: Unpack[RecordOptions],
) -> "BreachSheet | AccessSheet":
    """The fact sheet for a breach of `datasets` or `entries`, or the worksheet for a `subject`'s access
    request.

    Data stays where it is after its job last ran, so `since` leaves nothing out. This is for
    emergencies, so a document or a source that cannot be read is named, and the rest answers.
    """
    from qedro_core.reports.lookup.access import access_sheet
    from qedro_core.reports.lookup.breach import breach_sheet

    names, ids = ([given] if isinstance(given, str) else list(given) for given in (datasets, entries))
    if bool(names or ids) == bool(subject and subject.strip()):
        raise UsageError("give --dataset or --entry for a breach, or else --subject for an access request")
    request = RecordRequest(options, _what_can_be_read(options))
    since_ignored = request.window.since is not None
    request.window = replace(request.window, since=None)
    try:
        evidence = _events_that_can_be_read(sources, request)
        if wanted := (subject or "").strip():
            return request.report(
                evidence, partial(access_sheet, subject=wanted, since_ignored=since_ignored)
            )
        return request.report(
            evidence, partial(breach_sheet, datasets=names, entries=ids, since_ignored=since_ignored)
        )
    except UsageError as error:
        # What was asked for may stand in just that document.
        raise UsageError("\n".join((*request.settings.unreadable, str(error)))) from None


def _what_can_be_read(options: RecordOptions) -> Settings:
    """A developer's copy is a copy, so every environment counts."""
    try:
        return replace(settings_in(options, needs=()), environments=())
    except QedroError as error:
        if "" in (options.get("config"), options.get("vocabulary"), options.get("activities")):
            raise
        vocabulary, activities = (
            Path(path) if path else None for path in (options.get("vocabulary"), options.get("activities"))
        )
        rest = load_settings(
            None, vocabulary, activities, (), paths_of(options.get("register", ())), needs=()
        )
        language = checked_language(lang) if (lang := options.get("lang")) else None
        return replace(rest, language=language, unreadable=(f"{_CONFIG_LEFT_OUT}: {error}", *rest.unreadable))


def _events_that_can_be_read(given: Sources | None, request: RecordRequest) -> Sources:
    sources, settings = sources_of(given, request.settings), request.settings
    if isinstance(sources, Evidence) or sources is NO_SOURCES:
        return sources
    reading, request.reading = request.reading or Reading(), None
    try:
        return read_despite_failures(sources, Window(None, request.window.until), reading, settings.files)
    except QedroError as error:
        if isinstance(error, UsageError) or not settings.registers:
            raise
        request.settings = replace(settings, unreadable=(*settings.unreadable, str(error)))
        return NO_SOURCES
