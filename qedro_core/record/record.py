"""The finished record. Every view, lookup, workbook and seal is drawn from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from qedro_core.documents.config import Controller
from qedro_core.documents.glossary import Glossary
from qedro_core.documents.reviews.values import Unclear
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.model.content import ContentValue
from qedro_core.model.findings import Finding, OpenItem
from qedro_core.model.statements import Statements
from qedro_core.record.answers import Answers
from qedro_core.record.as_json.activities import Activity, DeclaredActivity
from qedro_core.record.as_json.entries import EntryJson, entry_json
from qedro_core.record.as_json.values import DatasetJson
from qedro_core.record.content.of_entry import content_of_entry
from qedro_core.record.entry import Entry
from qedro_core.record.lineage import Lineage
from qedro_core.record.record_scope import RecordScope


class Organisation(NamedTuple):
    """All legal entities, also where the record is that of only one."""

    controllers: Mapping[str, Controller]
    default: str | None
    main: Controller
    """The default one, or the only one."""
    as_written: Mapping[str, Statements]
    """What the config says of each, before any answer."""


@dataclass(frozen=True, kw_only=True)
class Record:
    as_of: date
    controller: Controller
    controllers: dict[str, Controller]
    """The legal entities that it covers, by id."""
    organisation: Organisation
    entries: tuple[Entry, ...]
    """Every entry of the record, including those that have ended."""
    activities: tuple[Activity, ...]
    declared: tuple[DeclaredActivity, ...]
    datasets: tuple[DatasetJson, ...]
    lineage: Lineage
    findings: tuple[Finding, ...]
    entry_findings: tuple[Finding, ...]
    """Those that only the views by entry have."""
    open_items: tuple[OpenItem, ...]
    """Those that belong to no entry."""
    scope: RecordScope
    glossary: Glossary
    answers: Answers
    """All that were returned, whether or not they count."""
    unclear: tuple[Unclear, ...]
    unreadable: tuple[str, ...]
    """Why each document was left out that could not be read."""

    @property
    def vocabulary(self) -> Vocabulary:
        return self.glossary.vocabulary

    @property
    def current(self) -> list[Entry]:
        """The entries that have not ended."""
        return [entry for entry in self.entries if not entry.has_ended]

    def json_of(self, entry: Entry) -> EntryJson:
        return entry_json(entry, self.vocabulary, has_entities=bool(self.organisation.controllers))

    def content_of(self, entry: Entry) -> list[ContentValue]:
        """What an approval of the entry would cover."""
        controller = self.controllers.get(entry.controller or "") if self.controllers else self.controller
        return content_of_entry(entry, controller, self.vocabulary)
