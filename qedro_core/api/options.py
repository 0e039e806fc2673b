"""Checks the options that several public functions share, and turns them into values."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from qedro_core.documents.config import Settings, find_config, load_settings
from qedro_core.documents.disk import DocumentKind
from qedro_core.documents.words.dates import date_of
from qedro_core.errors import UsageError
from qedro_core.model.times import When, Window
from qedro_core.plugins import plugins
from qedro_core.stored.writing import StrPath, checked_language

_WITHOUT_A_RECORD: tuple[DocumentKind, ...] = ("vocabulary", "catalog", "review")


def paths_of(given: StrPath | Iterable[StrPath]) -> list[Path]:
    listed = [given] if isinstance(given, str | os.PathLike) else list(given)
    if "" in listed:
        raise UsageError("--register is empty: name a file, or leave the option out")
    return list(map(Path, listed))


def day_of(as_of: str | date | None) -> date:
    if not isinstance(as_of, str):
        return (as_of.date() if isinstance(as_of, datetime) else as_of) or datetime.now(
            UTC
        ).astimezone().date()
    if (day := date_of(as_of)) is None:
        raise UsageError(f"--as-of must be a date such as 2026-03-31, not '{as_of}'")
    return day


def entity_of(controller: str | None, settings: Settings) -> str | None:
    entity = settings.controller_id(controller) if controller else None
    if controller is not None and entity is None:
        known = ", ".join(settings.controllers)
        fix = f"use one of {known}" if known else "list the legal entities under 'controllers:' in the config"
        raise UsageError(f"there is no controller '{controller}': {fix}")
    return entity


def window_of(since: When | None, until: When | None, days: int | None) -> Window:
    return Window.of(since, until, days, datetime.now(UTC))


def settings_of(
    config: StrPath | None,
    vocabulary: StrPath | None = None,
    activities: StrPath | None = None,
    registers: list[Path] | None = None,
    lang: str | None = None,
    needs: Collection[DocumentKind] = _WITHOUT_A_RECORD,
) -> Settings:
    """A config that cannot be read is an error, and so is a document of a kind among `needs`."""
    for option, path in (("--config", config), ("--vocabulary", vocabulary), ("--activities", activities)):
        if path == "":  # An unset shell variable must not bring in another file.
            raise UsageError(f"{option} is empty: name a file, or leave the option out")
    paths = (Path(path) if path else None for path in (config, vocabulary, activities))
    adapters = plugins().collected("qedro_catalog_adapters")
    settings = load_settings(
        next(paths) or find_config(Path()), next(paths), next(paths), adapters, registers, needs
    )
    return replace(settings, language=checked_language(lang)) if lang else settings
