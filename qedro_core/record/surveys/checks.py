"""The tables with personal data that no entry has, and the roles that nobody has explained."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from qedro_core.evidence.history import History
from qedro_core.model.dataset_keys import address_of
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name
from qedro_core.model.survey import EVERYONE
from qedro_core.record.classification import Classifier
from qedro_core.record.details.checks import not_checked
from qedro_core.record.entry import Entry
from qedro_core.record.findings import NOT_IN_RECORD, READER_UNEXPLAINED
from qedro_core.record.suggestions.suggester import Suggester
from qedro_core.record.surveys.grants import EVERYTHING, Readable, passed_on_by
from qedro_core.record.surveys.patterns import TablePatterns
from qedro_core.record.surveys.reader import ReadingRole
from qedro_core.record.surveys.readers import Readers
from qedro_core.record.surveys.scope import READERS_UNKNOWN, not_seen_in_words
from qedro_core.record.surveys.ties import as_seen
from qedro_core.wording import Message, labelled, some, translatable

SUPERUSERS = "(superusers)"
_HIDE_TABLES = ("schemas", "columns", "structure")


class Unexplained(NamedTuple):
    reader: ReadingRole
    readable: list[str]
    """What it can read of personal data with no explanation, in words."""
    members: tuple[Name, ...]
    above: tuple[Name, ...]
    """Those of its roles that can read a table."""

    @property
    def in_words(self) -> Message:
        if self.readable == [EVERYTHING]:
            what = translatable("The role {role} can read every table, and nobody has said why.")
        elif self.reader.role.name == EVERYONE:
            what = translatable(
                "Every role can read what is or seems to be personal data in {tables}, "
                "and nobody has said why."
            )
        else:
            what = translatable(
                "The role {role} can read what is or seems to be personal data in {tables}, "
                "and nobody has said why."
            )
        what = what.filled(role=self.reader.role.name, tables=some(self.readable))
        if self.above:
            as_member = translatable("{doubt} It is a member of {roles}, and can read what they can.")
            what = as_member.filled(doubt=what, roles=some((own.name for own in self.above), 10))
        with_members = translatable("{doubt} Its members can too: {members}.", doubt=what)
        return (
            with_members.filled(members=some((own.name for own in self.members), 10))
            if self.members
            else what
        )


class SurveyChecks:
    def __init__(
        self,
        history: History,
        classifier: Classifier,
        suggester: Suggester,
        readers: Readers,
    ) -> None:
        self.surveys, self.readers = history.surveys, readers
        self._history, self._classifier, self._suggester = history, classifier, suggester
        self.in_entries = {name for name in self.surveys.tables if str(name) in readers.of_any_entry}

    @cached_property
    def personal(self) -> list[Name]:
        """The tables that hold personal data or seem to, and the views of those or of unknown tables."""
        dataset, suggester = self._classifier.dataset, self._suggester
        own = (
            name
            for name in self.surveys.tables
            if suggester.seems_personal(name) or suggester.doubt_of_her_none(name)
        )
        # A view may be made from another database's table, which only events show.
        others = (name for name in self.surveys.views_of if name not in self.surveys.tables)
        found = self.readers.grants.with_views(
            (*own, *(name for name in others if dataset(name).is_personal)),
            lambda name: not dataset(name).holds_no_personal_data or suggester.doubt_of_her_none(name),
        )
        return [name for name in found if name in self.surveys.tables]

    @cached_property
    def unexplained(self) -> list[Unexplained]:
        return [
            Unexplained(
                reader,
                self.readers.grants.in_words(reader.role, reader.unexplained),
                self.surveys.members_of(reader.role),
                tuple(own for own in self.surveys.roles_above(reader.role) if self._passed_on_by(own)),
            )
            for reader in self.readers.of(self.personal)
            if reader.unexplained
        ]

    def seen_to_read(self, unexplained: Unexplained) -> list[str]:
        """Those of its tables that it or a member has read."""
        by_role, roles = self._by_role, (unexplained.reader.role, *unexplained.members)
        read = {
            name
            for role in roles
            for own in by_role.get(role, ())
            if own.access.how == "read"
            for name in own.tables
        }
        return sorted(self.surveys.tables[name].name for name in read and read & unexplained.reader.tables)

    def not_yet_explained(self, role: Name, *, is_a_recipient: bool) -> tuple[str, ...]:
        """All that it can read and no explanation covers, whether personal or not, and as a member too."""
        is_a_recipient = is_a_recipient or self.readers.is_a_recipient(role)
        above = (*self.surveys.roles_above(role), *[Name(role.namespace, EVERYONE)] * is_a_recipient)
        readable = [*self._by_role.get(role, ()), *(one for own in above for one in self._passed_on_by(own))]
        return as_seen(role, self.readers.reader(role, readable).unexplained, self.readers.grants)

    def _passed_on_by(self, holder: Name) -> list[Readable]:
        return passed_on_by(holder, self._by_role.get(holder, ()))

    @cached_property
    def _by_role(self) -> dict[Name, list[Readable]]:
        return self.readers.grants.on(self.surveys.tables)

    def schema_of(self, dataset: Name) -> str:
        """With its system. For a file or a topic, that is only the system."""
        table, holds = self.surveys.tables.get(dataset), address_of(dataset.namespace).store.holds
        schema = (
            table.schema if table else dataset.name.rpartition(".")[0] if holds in ("tables", None) else ""
        )
        return str(Name(dataset.namespace, schema)).rstrip("/") or dataset.name

    def texts_for(self, tables: Sequence[Name]) -> dict[Name, str]:
        """How an entry can name each table and no other: by its name, or else with its system."""
        patterns = TablePatterns(self._history, (name.name for name in tables))
        return {
            name: name.name if patterns.matched(name.name)[0].tables == (name,) else str(name)
            for name in tables
        }

    def findings(self) -> Iterator[Finding]:
        yield from (self._not_in_record(name) for name in self.personal if name not in self.in_entries)
        superusers: dict[str, list[str]] = defaultdict(list)
        for own in self.unexplained:
            role = own.reader.role
            if role in self.surveys.superusers:
                superusers[role.namespace].append(role.name)
            else:
                yield READER_UNEXPLAINED.about("role", role, own.in_words, aspects=own.readable)
        for namespace, names in superusers.items():
            subject = Name(namespace, SUPERUSERS)
            yield READER_UNEXPLAINED.about("role", subject, superusers_in_words(names), aspects=names)
        yield from self.readers.findings()

    def _not_in_record(self, name: Name) -> Finding:
        dataset = self._classifier.dataset(name)
        what = (
            translatable("{dataset} holds personal data, and belongs to no entry.")
            if dataset.is_personal
            else translatable("{dataset} seems to hold personal data, and belongs to no entry.")
        )
        # A reason that was given for a table no longer holds once it has sensitive data.
        hinted = (own.value for own in self._suggester.hints(name) if own.key == "special_category")
        stated = (own.text for own in dataset.in_force("special_category") if not own.says_none)
        return NOT_IN_RECORD.about(
            "dataset", name, what.filled(dataset=str(name)), aspects=sorted({*hinted, *stated})
        )

    def not_checked(self, entries: Iterable[Entry]) -> Iterator[Finding]:
        """Each has the code of the check that could not be made."""
        unknown = sorted({name for entry in entries for name in entry.readers_unknown})
        if unknown:
            what = READERS_UNKNOWN.filled(datasets=some(unknown, 5))
            yield not_checked(READER_UNEXPLAINED.code, what, unknown)
        for file, datasets in self.surveys.datasets_of.items():
            tables = [self.surveys.tables[name] for name in datasets]
            for own in file.survey.not_seen:
                what = labelled(file.place, not_seen_in_words(own))
                # Another file may show what this one does not.
                if own.what == "readers" and not all(table.has_known_readers for table in tables):
                    yield not_checked(READER_UNEXPLAINED.code, what, [file.survey.namespace])
                elif own.what == "schemas" or (own.what in _HIDE_TABLES and self._has_unknown(datasets)):
                    for kind in (NOT_IN_RECORD, READER_UNEXPLAINED):
                        yield not_checked(kind.code, what, own.names or [file.survey.namespace])

    def _has_unknown(self, datasets: set[Name]) -> bool:
        """Whether neither its columns nor anybody's word show what one of them holds."""
        dataset = self._classifier.dataset
        return any(
            not (
                self.surveys.tables[name].columns or dataset(name).is_classified or dataset(name).is_personal
            )
            for name in datasets
        )


def superusers_in_words(names: Sequence[str]) -> Message:
    return translatable(
        "These superusers can read every table, and nobody has said why: {roles}.", roles=some(names, 10)
    )
