"""Opens sources and reads their events, once for any number of reports."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, final

import msgspec

from qedro_core.errors import QedroError, UsageError
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.envelope import EnvelopeDecoder, load_leniently
from qedro_core.evidence.facets.columns import COLUMN_LINEAGE_READER
from qedro_core.evidence.ledger import Ledger
from qedro_core.evidence.scan import Reading, Scan
from qedro_core.model.facts import FacetReader
from qedro_core.model.identity import mask
from qedro_core.model.paths import AnyPath, StrPath, one_or_more_paths
from qedro_core.model.problems import Problem
from qedro_core.model.times import Window, optional_moment
from qedro_core.plugins import plugins
from qedro_core.sources.archives import is_damage, with_archives
from qedro_core.sources.base import Notice, Part, Source, SourceRequest, each_once
from qedro_core.sources.files import LocalSources, legible
from qedro_core.sources.records import Records
from qedro_core.sources.sql.address import database_file

Locations = StrPath | Iterable[StrPath]

NO_SOURCES: Locations = frozenset()
"""For a record that is made from a register alone."""


@final
class Evidence:
    """Events that `read` has read. Every report function takes it in place of its sources."""

    __slots__ = ("_account", "_folder", "_ledger")

    _ledger: Ledger
    _account: ReadingAccount
    _folder: str
    """The working directory that the account's paths are relative to."""

    def __repr__(self) -> str:
        return f"<Evidence from {self._account.label}>"


Sources = Locations | Evidence


def read(sources: Locations, *, reading: Reading | None = None) -> Evidence:
    """Read all events of the sources, for reports with any config and any window."""
    return read_events(sources, Window(), reading or Reading(), facet_readers(columns=True))


def evidence_of(events: Iterable[Mapping[str, Any]]) -> Evidence:
    """Read events that the program holds as dicts, such as those that a job would send."""
    if isinstance(events, Mapping | str | bytes | os.PathLike):
        raise UsageError(
            "evidence_of takes a list of events: give files to read(), and put one event in a list"
        )
    try:
        lines = "\n".join(json.dumps(event, default=msgspec.to_builtins) for event in events)
    except (TypeError, ValueError) as error:
        raise UsageError(f"the events cannot be written as JSON: {error}") from None
    source = Source("events", [Part.of("events", lines.encode())])
    return evidence_from([source], facet_readers(columns=True), Reading())


def iter_events(
    sources: Locations, *, reading: Reading | None = None, on_problem: Callable[[str], None] | None = None
) -> Iterator[dict[str, Any]]:
    """Yield each usable event whole, as it was emitted: nothing in it is masked or left out.

    An unusable record or an unread file raises QedroError, unless `on_problem` takes the message.
    """
    decode = EnvelopeDecoder([])
    for _, part in each_once(open_sources(locations_of(sources), Window(), reading or Reading())):
        if isinstance(part, Notice):
            problems: Iterable[Problem] = [part.as_problem()]
        else:
            records = Records(part, decode)
            yield from (load_leniently(decoded[-1]) for decoded in records)
            problems = records.problems
        for problem in problems:
            if is_damage(problem):
                if on_problem is None:
                    raise QedroError(f"{problem.place}: {problem.message}")
                on_problem(f"{problem.place}: {problem.message}")


def facet_readers(*, columns: bool) -> list[FacetReader]:
    return [*plugins().collected("qedro_facet_readers"), *[COLUMN_LINEAGE_READER] * columns]


def read_events(
    sources: Locations,
    window: Window,
    reading: Reading,
    readers: Sequence[FacetReader],
    documents: Sequence[AnyPath] = (),
    *,
    may_fail: bool = False,
) -> Evidence:
    locations = [] if sources is NO_SOURCES else locations_of(sources)
    opened = open_sources(locations, window, reading, documents, may_fail=may_fail)
    evidence = evidence_from(opened, readers, reading)
    account = evidence._account
    account.paths += ("/dev/stdin" if location == "-" else location for location in locations)
    account.paths += (str(file) for file in map(database_file, locations) if file)
    return evidence


def evidence_from(sources: Sequence[Source], readers: Sequence[FacetReader], reading: Reading) -> Evidence:
    scan, evidence = Scan(sources, readers, reading), Evidence()
    evidence._ledger, evidence._account, evidence._folder = scan.run(), scan.account, os.getcwd()
    scan.account.notes += plugins().failures
    return evidence


def locations_of(sources: Locations) -> list[str]:
    if isinstance(sources, Evidence):
        raise UsageError("evidence holds no whole events: give the sources themselves")
    listed = one_or_more_paths(sources)
    if not listed:
        raise UsageError(
            "no source was given: name a file, a folder or a URL, here or under 'sources:' in the config"
        )
    if any(isinstance(source, Evidence) for source in listed):
        raise UsageError("evidence cannot stand in a list of sources: give all of the sources to one read()")
    return list(dict.fromkeys(os.fspath(own) if isinstance(own, os.PathLike) else str(own) for own in listed))


def open_sources(
    locations: list[str],
    window: Window,
    reading: Reading,
    documents: Iterable[AnyPath] = (),
    *,
    may_fail: bool = False,
) -> list[Source]:
    files = LocalSources(plugins().claim, (path for path in documents if isinstance(path, Path)))
    span = optional_moment(window.since), optional_moment(window.until)
    requests = (
        SourceRequest(place, *span, reading.max_events, reading.token, reading.login) for place in locations
    )

    def opened(request: SourceRequest) -> Source:
        return checking_archives(plugins().claim(request) or files.source(request))

    sources = [_with_failure_as_notice(opened, own) if may_fail else opened(own) for own in requests]
    if sources and all(source.only_describes for source in sources):
        raise QedroError(sources[0].only_describes)
    return sources


def _with_failure_as_notice(opened: Callable[[SourceRequest], Source], request: SourceRequest) -> Source:
    def notice(label: str, error: QedroError) -> Notice:
        return Notice("unread-file", label, str(error).removeprefix(f"cannot read {label}: "))

    def parts(source: Source) -> Iterator[Part | Notice]:
        try:
            yield from source.parts
        except QedroError as error:
            yield notice(source.label, error)

    try:
        source = opened(request)
    except UsageError:  # Its address may hold a secret.
        raise
    except QedroError as error:
        label = mask(legible(request.location), address=True)
        return Source(label, [notice(label, error)])
    return Source(source.label, parts(source), source.unit, only_describes=source.only_describes)


def checking_archives(source: Source) -> Source:
    def lacking(kept: dict[str, list[str] | None]) -> list[str]:
        from qedro_core.evidence.cutting import kept_by, lacking_in

        return lacking_in(kept, kept_by(facet_readers(columns=True)))

    return source if source.unit == "page" else replace(source, parts=with_archives(source.parts, lacking))
