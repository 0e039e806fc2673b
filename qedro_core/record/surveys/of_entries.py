"""Finds the tables that each entry or its systems name, and the roles that can read its data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from qedro_core.documents.settings import Settings
from qedro_core.documents.words.answers import is_answer, says_none
from qedro_core.evidence.history import History
from qedro_core.model.dataset_keys import address_of
from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.identity import Name, shown_names
from qedro_core.record.classification import Classifier
from qedro_core.record.details.known import AllKnown
from qedro_core.record.entry import Entry
from qedro_core.record.open_items import TABLES_NOT_FOUND, UNCLASSIFIED_DATASETS
from qedro_core.record.processing import Gap
from qedro_core.record.surveys.patterns import Matched, TablePatterns
from qedro_core.record.surveys.readers import Readers
from qedro_core.wording import some, translatable

KEY = "tables"


class NamedTables:
    """Without a survey, no table is named."""

    def __init__(
        self, history: History, settings: Settings, entries: Sequence[Entry], known: AllKnown
    ) -> None:
        self._known, self._has_surveys = known, bool(history.surveys.files)
        # A vocabulary may classify by a term of that name.
        self._is_a_field = KEY not in settings.vocabulary.classification
        texts = [
            *(text for entry in entries for text in entry.own.texts(KEY)),
            *(text for system in known.all("system") for text in system.texts(KEY)),
            *(text for rule in settings.readers for text in rule.names(KEY)),
        ]
        self.patterns = TablePatterns(history, texts if self._has_surveys else ())

    def of(self, entry: Entry) -> set[Name]:
        """Where it names some of a system's tables itself, it does not get the others."""
        own = {name for matched in self._own(entry) for name in matched.tables}
        of_systems = (
            {name for found in system for name in found.tables} for system in self._of_systems(entry)
        )
        return own.union(*(tables for tables in of_systems if own.isdisjoint(tables)))

    def not_found(self, entry: Entry) -> list[Matched]:
        return [
            own for listed in (self._own(entry), *self._of_systems(entry)) for own in listed if not own.tables
        ]

    def gaps(self, entry: Entry) -> Iterator[Gap]:
        for matched in self.not_found(entry):
            if matched.could_be:
                what = translatable(
                    "The table '{text}' could be {tables}. Give more of its name.",
                    text=matched.text,
                    tables=some(matched.could_be),
                )
            else:
                what = translatable("No survey has a table that fits '{text}'.", text=matched.text)
            yield Gap(TABLES_NOT_FOUND, what)
            if not entry.own.of(*CATEGORY_KEYS):
                what = translatable("Nobody has said what data is in {datasets}.", datasets=matched.text)
                yield Gap(UNCLASSIFIED_DATASETS, what, aspects=(matched.text,))

    def _own(self, entry: Entry) -> list[Matched]:
        return self._matched(entry.own.texts(KEY) if self._is_a_field else ())

    def _of_systems(self, entry: Entry) -> Iterator[list[Matched]]:
        texts = entry.own.texts(KEY) if self._is_a_field else ()
        for value in () if texts and all(map(says_none, texts)) else entry.shown.values("systems"):
            if system := self._known.find("system", value.name):
                yield self._matched(system.texts(KEY))

    def _matched(self, texts: Sequence[str]) -> list[Matched]:
        every = (own for text in texts if self._has_surveys for own in self.patterns.matched(text))
        return [own for own in every if own.tables or is_answer(own.text)]


def with_readers(
    entries: Sequence[Entry], readers: Readers, named: NamedTables, history: History, classifier: Classifier
) -> Iterator[Entry]:
    """No guess enters here, so a table counts until somebody says that it holds no personal data."""
    grants, names = readers.grants, {str(name): name for name in history.names.spellings}
    tables = history.surveys.tables
    for entry in entries:
        datasets = grants.with_views(
            (names[dataset.name] for dataset in entry.datasets),
            lambda name: not classifier.dataset(name).holds_no_personal_data,
        )
        own = tuple(readers.of(datasets))
        unknown = (
            name
            for name in datasets
            if not (name in tables and tables[name].has_known_readers)
            and address_of(name.namespace).store.holds in ("tables", None)
        )
        unexplained = (
            f"{reader.role.name}: {text}"
            for reader in own
            for text in grants.in_words(
                reader.role, (one for one in reader.unexplained if one.access.how != "read")
            )
        )
        yield replace(
            entry,
            readers=own,
            readers_unknown=(*shown_names(unknown), *(one.text for one in named.not_found(entry))),
            unexplained_grants=tuple(unexplained),
        )
