"""The functions that build reports. Each report's module is loaded when it is first asked for."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack, overload

from qedro_core.api.building import R, RecordOptions, RecordRequest, report_from
from qedro_core.api.options import day_of, paths_of, settings_of, window_of
from qedro_core.api.reading import Evidence, Sources
from qedro_core.documents.config import CONFIG_NAMES, Settings
from qedro_core.documents.registers.register import load_register
from qedro_core.errors import UsageError
from qedro_core.evidence.history import History
from qedro_core.evidence.scan import Reading
from qedro_core.model.times import When, Window
from qedro_core.reports.views import VIEWS, view_of
from qedro_core.resources.shipped import shipped
from qedro_core.stored.writing import StrPath, protect, write_files

if TYPE_CHECKING:
    from qedro_core.reports.deployer import DeployerView
    from qedro_core.reports.dpia import DpiaView
    from qedro_core.reports.erasure.reach import Reach
    from qedro_core.reports.events import Events
    from qedro_core.reports.provenance.chain import Chain
    from qedro_core.reports.purposes.view import PurposesView
    from qedro_core.reports.quality.quality import Quality
    from qedro_core.reports.recipients import RecipientsView
    from qedro_core.reports.register_reading import RegisterReading
    from qedro_core.reports.ropa.record import Record
    from qedro_core.reports.views import AnyView


def events(
    sources: Sources | None = None,
    *,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Events":
    """Say whether the lineage is readable."""
    from qedro_core.reports.events import build_events

    settings = settings_of(None, lang=lang, needs=["vocabulary"])
    if sources is not None:  # They may have nothing to do with the config's names and environments.
        settings = Settings(language=settings.language, quiet_after=settings.quiet_after)
    return report_from(build_events, sources, window_of(since, until, days), reading, settings)


@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["art30"] = ...,
    live: bool = ...,
    **options: Unpack[RecordOptions],
) -> "Record": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["purposes", "authority"],
    live: bool = ...,
    **options: Unpack[RecordOptions],
) -> "PurposesView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["deployer"],
    live: bool = ...,
    **options: Unpack[RecordOptions],
) -> "DeployerView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["recipients"],
    live: bool = ...,
    **options: Unpack[RecordOptions],
) -> "RecipientsView": ...
@overload
def ropa(
    sources: Sources | None = None,
    *,
    view: Literal["dpia"],
    live: bool = ...,
    **options: Unpack[RecordOptions],
) -> "DpiaView": ...
@overload
def ropa(
    sources: Sources | None = None, *, view: str, live: bool = ..., **options: Unpack[RecordOptions]
) -> "AnyView": ...
def ropa(
    sources: Sources | None = None,
    *,
    config: StrPath | None = None,
    vocabulary: StrPath | None = None,
    activities: StrPath | None = None,
    view: str = "art30",
    register: StrPath | Iterable[StrPath] = (),
    controller: str | None = None,
    as_of: str | date | None = None,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
    live: bool = False,
) -> "AnyView":
    """Build the Art. 30 record, in one of its views.

    With `live`, a source that has gone quiet by now withholds the mark, whatever the window is.
    """
    if view not in VIEWS:
        raise UsageError(f"there is no view '{view}': use one of {', '.join(VIEWS)}")
    options: RecordOptions = {
        "config": config,
        "vocabulary": vocabulary,
        "activities": activities,
        "register": register,
        "controller": controller,
        "as_of": as_of,
        "since": since,
        "until": until,
        "days": days,
        "reading": reading,
        "lang": lang,
    }
    request = RecordRequest(options)
    request.window = replace(request.window, is_live=live or request.window.is_live)
    return request.report(sources, partial(view_of, view))


def quality(
    sources: Sources | None = None,
    *,
    config: StrPath | None = None,
    domains: str | Iterable[str] = (),
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Quality":
    """Show which datasets were checked, and which were not."""
    from qedro_core.reports.quality.build import build_quality

    window, settings = window_of(since, until, days), settings_of(config, lang=lang)
    wanted = [domains] if isinstance(domains, str) else sorted(set(domains))
    return report_from(
        partial(build_quality, settings=settings, wanted=wanted), sources, window, reading, settings
    )


def provenance(
    sources: Sources | None = None,
    *,
    dataset: str,
    depth: int = 10,
    config: StrPath | None = None,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Chain":
    """Trace a dataset back to the runs and commits that made it."""
    from qedro_core.reports.provenance.build import build_chain

    return _trace(
        build_chain,
        sources,
        dataset,
        depth,
        settings_of(config, lang=lang),
        window_of(since, until, days),
        reading,
    )


def erasure(
    sources: Sources | None = None,
    *,
    dataset: str,
    depth: int = 10,
    config: StrPath | None = None,
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
    lang: str | None = None,
) -> "Reach":
    """Show whether a deletion reached every copy of a dataset."""
    from qedro_core.reports.erasure.build import build_reach

    # A developer's copy is a copy, so every environment counts here.
    settings = replace(settings_of(config, lang=lang), environments=())
    return _trace(build_reach, sources, dataset, depth, settings, window_of(since, until, days), reading)


def init(
    sources: Sources | None = None,
    *,
    out: StrPath = "qedro.yaml",
    register: StrPath | Iterable[StrPath] = (),
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
) -> Path:
    """Write a first config from the events, a register or both, and make the folder of reviews beside it.

    It never overwrites a config.
    """
    from qedro_core.reports.ropa.build import build_record
    from qedro_core.reports.starter import REVIEWS_FOLDER, Inputs, starter_config

    path = Path(out)
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"init writes YAML, so {path} must end in .yaml or .yml")
    # A second config beside the first would leave it unclear which one counts.
    for rival in (path, *(path.with_name(name) for name in CONFIG_NAMES if path.name in CONFIG_NAMES)):
        if os.path.lexists(rival):
            raise UsageError(f"{rival} exists, and is never overwritten: name another file with --out")
    settings = Settings(registers=tuple(map(load_register, paths_of(register))))
    record = report_from(
        lambda history: build_record(history, settings, day_of(None)).record,
        sources,
        window_of(since, until, days),
        reading,
        settings,
    )
    named = (
        []
        if sources is None or isinstance(sources, Evidence)
        else [sources]
        if isinstance(sources, str | os.PathLike)
        else sources
    )
    inputs = Inputs(path.parent, [os.fspath(source) for source in named], settings.registers)
    text = starter_config(record, (shipped("schemas") / "config.schema.json").as_uri(), inputs)
    files: dict[StrPath, bytes] = {path: text.encode(errors="backslashreplace")}
    if not os.path.lexists(reviews := path.with_name(REVIEWS_FOLDER)):
        files[reviews / ".gitkeep"] = b"Git drops an empty folder, and Qedro stops if this one is missing.\n"
    write_files(files)
    return path


def register(path: StrPath, *, config: StrPath | None = None, lang: str | None = None) -> "RegisterReading":
    """Show how a register is read: its columns, its rows, and what was not understood."""
    from qedro_core.reports.register_reading import register_reading

    settings = settings_of(config, registers=paths_of(path), lang=lang, needs=("vocabulary", "register"))
    reading = register_reading(settings.registers[0])
    vars(reading)["_language"] = settings.language
    protect(reading, settings.files)
    return reading


def _trace(
    build: Callable[[History, Settings, str, int], R],
    sources: Sources | None,
    dataset: str,
    depth: int,
    settings: Settings,
    window: Window,
    reading: Reading | None,
) -> R:
    if depth < 1:
        raise UsageError(f"--depth must be at least 1, not {depth}")
    return report_from(
        lambda history: build(history, settings, dataset, depth),
        sources,
        window,
        reading,
        settings,
        all_history=True,
    )
