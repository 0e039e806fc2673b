"""Builds a record from what is inside a seal. Sealing and verifying both do this, so they cannot disagree."""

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
from qedro_core.sources.base import Part, Source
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
    return description


class SealedRecord:
    """`used` are the files of the bag that the record was built from."""

    def __init__(self, bag: Files, description: contents.Description, workers: int | None = None) -> None:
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
        events = {
            name: content
            for name, content in sorted(bag.items())
            if name == contents.EVENTS + INDEX or EVENT_FILE.fullmatch(name.removeprefix(contents.EVENTS))
        }
        self.used = {contents.DESCRIPTION, *disk.used, *events}
        parts = [
            Part(name.removeprefix(PAYLOAD), partial(BytesIO, content), len(content))
            for name, content in events.items()
        ]
        sources = [checking_archives(Source("events", parts))] if parts else []
        evidence = evidence_from(sources, facet_readers(columns=False), Reading(workers))
        # What is installed on this machine is no part of the record.
        evidence._account.notes[:] = [
            note for note in evidence._account.notes if note not in plugins().failures
        ]
        window = Window(*(micros(time) if time else None for time in (description.since, description.until)))
        entity = entity_of(description.controller, settings)
        self._built = report_from(
            lambda history: build_record(history, settings, description.as_of, entity),
            evidence,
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
