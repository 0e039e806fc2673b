"""The options of a project, and the checks that turn them into values."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import TypedDict, cast

from qedro_core.documents.settings import Settings
from qedro_core.documents.words.dates import date_of
from qedro_core.errors import UsageError
from qedro_core.evidence.scan import Reading
from qedro_core.model.paths import AnyPath, StrPath, one_or_more_paths, path_of
from qedro_core.model.times import When, Window


class Options(TypedDict, total=False):
    """The options of a project. Each means the same as the flag of that name."""

    config: StrPath | None
    vocabulary: StrPath | None
    activities: StrPath | None
    register: StrPath | Iterable[StrPath]
    survey: StrPath | Iterable[StrPath]
    controller: str | None
    as_of: str | date | None
    since: When | None
    until: When | None
    days: int | None
    live: bool
    """A source that has gone quiet by now withholds the mark, whatever the window is."""
    reading: Reading | None
    lang: str | None


def document_paths(options: Options) -> list[AnyPath | None]:
    """The config, the vocabulary and the declared activities, where they are given."""
    given = {key: options.get(key) for key in ("config", "vocabulary", "activities")}
    for option, path in given.items():
        if path == "":  # An unset shell variable must not bring in another file.
            raise UsageError(f"--{option} is empty: name a file, or leave the option out")
    return [path_of(cast(StrPath, path)) if path else None for path in given.values()]


def one_or_more(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def paths_of(given: StrPath | Iterable[StrPath], option: str = "--register") -> list[AnyPath]:
    listed = one_or_more_paths(given)
    if "" in listed:
        raise UsageError(f"{option} is empty: name a file, or leave the option out")
    return list(map(path_of, listed))


def day_of(as_of: str | date | None, option: str = "--as-of") -> date:
    if not isinstance(as_of, str):
        return (as_of.date() if isinstance(as_of, datetime) else as_of) or datetime.now(
            UTC
        ).astimezone().date()
    if (day := date_of(as_of)) is None:
        raise UsageError(f"{option} must be a date such as 2026-03-31, not '{as_of}'")
    return day


def entity_of(controller: str | None, settings: Settings) -> str | None:
    entity = settings.controller_id(controller) if controller else None
    if controller is not None and entity is None:
        known = ", ".join(settings.controllers)
        fix = f"use one of {known}" if known else "list the legal entities under 'controllers:' in the config"
        raise UsageError(f"there is no controller '{controller}': {fix}")
    return entity


def window_of(options: Options) -> Window:
    window = Window.of(options.get("since"), options.get("until"), options.get("days"), datetime.now(UTC))
    return replace(window, is_live=True) if options.get("live") else window
