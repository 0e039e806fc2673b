"""Builds a record from what is inside a seal. Sealing and verifying both do this, so they cannot disagree."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import partial
from io import BytesIO
from pathlib import Path

import msgspec

from qedro_core.api.building import report_from
from qedro_core.api.options import entity_of
from qedro_core.api.reading import checking_archives, evidence_from, facet_readers
from qedro_core.errors import UsageError
from qedro_core.evidence.scan import Reading
from qedro_core.formats.base import Style
from qedro_core.model.times import Window, micros
from qedro_core.output.seal import contents
from qedro_core.output.seal.bag import PAYLOAD, Files
from qedro_core.output.seal.settings import SealedDisk
from qedro_core.output.writing import checked_language, render
from qedro_core.plugins import plugins
from qedro_core.reports.purposes.authority import authority_view
from qedro_core.reports.ropa.build import build_record
from qedro_core.reports.views import VIEWS, view_of
from qedro_core.sources.archive_index import EVENT_FILE, INDEX
from qedro_core.sources.base import Notice, Part, Source
from qedro_core.statements.config import load_settings
from qedro_core.statements.documents import documents_from


def description_in(bag: Files) -> contents.Description:
    try:
        if (version := msgspec.json.decode(bag[contents.DESCRIPTION])["qedro_seal"]) != contents.FORMAT:
            raise UsageError(f"the seal has the format version {version}: update Qedro to read it")
        description = msgspec.json.decode(bag[contents.DESCRIPTION], type=contents.Description)
    except (KeyError, TypeError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(f"{contents.DESCRIPTION} does not describe a seal: {error}") from None
    if description.view not in VIEWS:
        raise UsageError(f"{contents.DESCRIPTION} names the view '{description.view}', which does not exist")
    for key, time in (("since", description.since), ("until", description.until)):
        if time and time.utcoffset() != timedelta(0):
            raise UsageError(f"{contents.DESCRIPTION} does not describe a seal: '{key}' is no time in UTC")
    return description


class SealedEvents:
    """`used` are the files of the bag that were read. One that the archive's index does not list is not."""

    def __init__(self, bag: Files, workers: int | None = None) -> None:
        self.used = {contents.EVENTS + INDEX}
        parts = [
            Part(name.removeprefix(PAYLOAD), partial(BytesIO, content), len(content))
            for name, content in sorted(bag.items())
            if name.startswith(contents.EVENTS)
            and (name in self.used or EVENT_FILE.fullmatch(name.removeprefix(contents.EVENTS)))
        ]
        archive = checking_archives(Source("events", parts))
        sources = [Source(archive.label, self._noting(archive.parts), archive.unit)] if parts else []
        self.evidence = evidence_from(sources, facet_readers(columns=False), Reading(workers))
        # What is installed on this machine is no part of the record.
        notes = self.evidence._account.notes
        notes[:] = [note for note in notes if note not in plugins().failures]

    def _noting(self, parts: Iterable[Part | Notice]) -> Iterator[Part | Notice]:
        for part in parts:
            if isinstance(part, Part):
                self.used.add(PAYLOAD + part.name)
            yield part


class SealedRecord:
    """`used` are the files of the bag that the record was built from, and `paths` where its documents lay."""

    def __init__(self, bag: Files, description: contents.Description, events: SealedEvents) -> None:
        self._description = description
        disk = SealedDisk(description.documents, bag)
        paths = [
            Path(path) if path else None
            for path in (description.config, description.vocabulary, description.activities)
        ]
        with documents_from(disk):
            adapters = plugins().collected("qedro_catalog_adapters")
            settings = load_settings(
                paths[0], paths[1], paths[2], adapters, list(map(Path, description.registers))
            )
        self.used, self.paths = {contents.DESCRIPTION, *disk.used, *events.used}, disk.paths
        window = Window(*(micros(time) if time else None for time in (description.since, description.until)))
        entity = entity_of(description.controller, settings)
        self._built = report_from(
            lambda history: build_record(history, settings, description.as_of, entity),
            events.evidence,
            window,
            None,
            settings,
        )
        self._authority = authority_view(self._built)
        vars(self._authority)["_settings"] = settings
        self.fingerprint, self.complete = self._authority.fingerprint, self._authority.complete

    def json(self, view: str) -> bytes:
        return render(view_of(view, self._built), "json")

    def file(self, name: str) -> bytes:
        """The record, or one of the documents."""
        if name == contents.RECORD:
            return self.json(self._description.view)
        style = Style(language=checked_language(self._description.language))
        return render(self._authority, name.rpartition(".")[2], style)
