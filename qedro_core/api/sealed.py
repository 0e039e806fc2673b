"""Builds a record from what is inside a seal. Sealing and verifying both do this, so they cannot disagree."""

from functools import cache, partial
from io import BytesIO
from typing import cast

from msgspec.structs import replace

from qedro_core.api.inputs import Inputs
from qedro_core.api.options import Options
from qedro_core.api.project import Project
from qedro_core.api.reading import Evidence, checking_archives, evidence_from, facet_readers
from qedro_core.evidence.scan import Reading
from qedro_core.formats.json import json_file
from qedro_core.model.problems import Problem
from qedro_core.model.times import Window, micros
from qedro_core.plugins import plugins
from qedro_core.reports.purposes.authority import AuthorityView
from qedro_core.sources.archive_index import EVENT_FILE, INDEX, Index
from qedro_core.sources.base import Part, Source
from qedro_core.stored.seal import contents
from qedro_core.stored.seal.bag import PAYLOAD, BagFiles
from qedro_core.stored.seal.settings import SealedDisk
from qedro_core.stored.writing import checked_language, render

READING_HOOKS = ("qedro_facet_readers", "qedro_catalog_adapters")
"""A plugin that has one of these can change what a seal's files give."""


def sealed_evidence(
    bag: BagFiles, source: str, workers: int | None = None, *, columns: bool = False
) -> Evidence:
    """`source` is what the record calls the events. Only suggestions need the `columns`."""
    inside = {
        name.removeprefix(contents.EVENTS): name for name in sorted(bag) if name.startswith(contents.EVENTS)
    }
    parts = [
        Part(name.removeprefix(PAYLOAD), partial(BytesIO, bag[name]), len(bag[name]))
        for own, name in inside.items()
        if own == INDEX or EVENT_FILE.fullmatch(own)
    ]
    sources = [checking_archives(Source(source, parts))] if parts else []
    evidence = evidence_from(sources, facet_readers(columns=columns), Reading(workers))
    account = evidence._account
    # What is installed on this machine is no part of the record.
    account.notes = [note for note in account.notes if note not in plugins().failures]
    # The sources that were sealed are judged, and not the seal as one more archive around them.
    account.parts_of_sources = {}
    account.archived_sources = [own._replace(names=own.names[1:]) for own in account.archived_sources]
    if account.problems and (index := contents.index_in(bag)):
        account.problems = _at_their_first_places(account.problems, index)
    return evidence


def _at_their_first_places(problems: list[Problem], index: Index) -> list[Problem]:
    """Whoever mends a flawed event needs its line in the source, and not that in the seal."""
    places: dict[tuple[str, int], tuple[str, int]] = {}
    for trouble in index.troubles:
        if trouble.flawed and trouble.flawed_lines:
            file = contents.EVENTS.removeprefix(PAYLOAD) + trouble.flawed.name
            lines = enumerate((0, *trouble.flawed_lines))
            places |= {(file, number): (trouble.place, line) for number, line in lines}
    moved = ((problem, places.get((problem.file, problem.line))) for problem in problems)
    return [replace(problem, file=place[0], line=place[1]) if place else problem for problem, place in moved]


class SealedRecord:
    """The project that a seal holds. `copy` is the one for the authority."""

    def __init__(self, bag: BagFiles, description: contents.SealDescription, evidence: Evidence) -> None:
        times = description.since, description.until, description.made_at
        since, until, now = (micros(time) if time else None for time in times)
        options: Options = {
            **cast(Options, contents.further_options(description.options)),
            "config": description.config or None,
            "vocabulary": description.vocabulary or None,
            "activities": description.activities or None,
            "register": description.registers,
            "controller": description.controller,
            "as_of": description.as_of,
            "lang": checked_language(description.language),
        }
        disk, window = SealedDisk(description.documents, bag), Window(since, until, now, description.is_live)
        inputs = Inputs(evidence, options, disk=disk, window=window, sealed_in=description.qedro_seal)
        self.settings, self._project = inputs.settings(), Project._of(inputs)
        self.view = cache(self._project.ropa)
        self.copy = cast(AuthorityView, self.view("authority"))

    def entities(self) -> list[str]:
        """The legal entities that also have a copy of their own."""
        return list(self.copy.controllers) if len(self.copy.controllers) > 1 else []

    def copy_for(self, entity: str) -> AuthorityView:
        return cast(AuthorityView, self._project.ropa("authority", controller=entity))

    def json(self, view: str) -> bytes:
        """The whole record, also in the view for the authority, so that an auditor can check it."""
        return json_file(self.view(view))

    def drawn(self, name: str) -> bytes:
        """The copy for the authority, as the file of this name in the seal holds it."""
        return render(self.copy, name.rpartition(".")[2])
