"""Builds a record from what is inside a seal. Sealing and verifying both do this, so they cannot disagree."""

from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from qedro_core.api.building import report_from
from qedro_core.api.options import entity_of
from qedro_core.api.reading import Evidence, checking_archives, evidence_from, facet_readers
from qedro_core.documents.config import load_settings
from qedro_core.documents.disk import documents_from
from qedro_core.evidence.scan import Reading
from qedro_core.model.problems import Problem
from qedro_core.model.times import Window, micros
from qedro_core.plugins import plugins
from qedro_core.reports.purposes.authority import AuthorityView, authority_view
from qedro_core.reports.ropa.build import build_record
from qedro_core.reports.views import view_of
from qedro_core.sources.archive_index import EVENT_FILE, INDEX, Index
from qedro_core.sources.base import Part, Source
from qedro_core.stored.seal import contents
from qedro_core.stored.seal.bag import PAYLOAD, Files
from qedro_core.stored.seal.settings import SealedDisk
from qedro_core.stored.writing import checked_language, render

if TYPE_CHECKING:
    from qedro_core.reports.views import AnyView

READING_HOOKS = ("qedro_facet_readers", "qedro_catalog_adapters")
"""A plugin that has one of these can change what a seal's files give."""


def sealed_evidence(bag: Files, source: str, workers: int | None = None) -> Evidence:
    """`source` is what the record calls the events."""
    inside = {
        name.removeprefix(contents.EVENTS): name for name in sorted(bag) if name.startswith(contents.EVENTS)
    }
    parts = [
        Part(name.removeprefix(PAYLOAD), partial(BytesIO, bag[name]), len(bag[name]))
        for own, name in inside.items()
        if own == INDEX or EVENT_FILE.fullmatch(own)
    ]
    sources = [checking_archives(Source(source, parts))] if parts else []
    evidence = evidence_from(sources, facet_readers(columns=False), Reading(workers))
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
    def __init__(self, bag: Files, description: contents.Description, evidence: Evidence) -> None:
        self._description = description
        config, vocabulary, activities = (
            Path(path) if path else None
            for path in (description.config, description.vocabulary, description.activities)
        )
        with documents_from(SealedDisk(description.documents, bag)):
            adapters, registers = plugins().collected("qedro_catalog_adapters"), description.registers
            self.settings = load_settings(
                config, vocabulary, activities, adapters, list(map(Path, registers))
            )
        times = description.since, description.until, description.made_at
        since, until, now = (micros(time) if time else None for time in times)
        window = Window(since, until, now, description.is_live)
        entity = entity_of(description.controller, self.settings)
        self._built = report_from(
            lambda history: build_record(history, self.settings, description.as_of, entity),
            evidence,
            window,
            None,
            self.settings,
        )
        self.copy = self._with_its_words(authority_view(self._built))
        """The one for the authority."""
        self._views: dict[str, AnyView] = {"authority": self.copy}

    def entities(self) -> list[str]:
        """The legal entities that also have a copy of their own."""
        return list(self.copy.controllers) if len(self.copy.controllers) > 1 else []

    def copy_for(self, entity: str) -> AuthorityView:
        built = build_record(self._built.history, self.settings, self._description.as_of, entity)
        return self._with_its_words(authority_view(built))

    def with_fingerprint(self, copy: AuthorityView, fingerprint: str) -> AuthorityView:
        return self._with_its_words(replace(copy, fingerprint=fingerprint))

    def view(self, name: str) -> "AnyView":
        if name not in self._views:
            self._views[name] = view_of(name, self._built)
            vars(self._views[name])["_settings"] = self.settings
        return self._views[name]

    def json(self, view: str) -> bytes:
        return render(self.view(view), "json")

    def drawn(self, name: str) -> bytes:
        """The copy for the authority, as the file of this name in the seal holds it."""
        return render(self.copy, name.rpartition(".")[2])

    def _with_its_words(self, copy: AuthorityView) -> AuthorityView:
        vars(copy).update(_settings=self.settings, _language=checked_language(self._description.language))
        return copy
