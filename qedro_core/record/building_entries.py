"""Makes the entries of the record: gathered, with what was decided, and with their tables and details."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qedro_core.documents.words.party_names import name_key
from qedro_core.evidence.history import History
from qedro_core.model.findings import Finding
from qedro_core.record.activities import RecordedJob
from qedro_core.record.classification import Classifier, Dataset
from qedro_core.record.details.known import AllKnown
from qedro_core.record.details.of_entries import with_details
from qedro_core.record.entry import Entry
from qedro_core.record.entry_checks import end_findings
from qedro_core.record.gathering import Gathering, Group
from qedro_core.record.reviews.decided_entries import decided_entry
from qedro_core.record.reviews.review import Review
from qedro_core.record.surveys.grants import Grants
from qedro_core.record.surveys.of_entries import NamedTables, with_readers
from qedro_core.record.surveys.readers import Readers


class Entries:
    """`own` are those of the legal entity `entity`, and those that name none."""

    def __init__(
        self,
        history: History,
        jobs: Sequence[RecordedJob],
        datasets: Mapping[str, Dataset],
        classifier: Classifier,
        review: Review,
        entity: str | None,
    ) -> None:
        self._review, self._settings = review, review.settings
        gathering = Gathering(history, self._settings, jobs, review.today, review)
        groups = gathering.groups
        review.meet(
            gathering.rows, {key: own.written for key, own in groups.items() if key not in gathering.rows}
        )
        self.datasets = dict(datasets)
        """Those of the jobs, and the tables that entries name."""
        decided = list(map(self._decided, groups.values()))
        self.known = AllKnown([entry for entry, _ in decided], review)
        # Only now is it known which systems an entry has, and what was decided about its tables.
        self.tables = NamedTables(history, self._settings, [entry for entry, _ in decided], self.known)
        for place, group in enumerate(groups.values()):
            if tables := {str(name): classifier.dataset(name) for name in self.tables.of(decided[place][0])}:
                self.datasets |= tables
                decided[place] = self._decided(replace(group, tables=tuple(sorted(tables))))
        self.corrections = [finding for _, findings in decided for finding in findings]
        self.of_joining = [
            *gathering.findings(),
            *(found for entry, _ in decided for found in end_findings(entry)),
        ]
        every = [entry for entry, _ in decided]
        self.readers = Readers(Grants(history.surveys), every, review, self.tables.patterns)
        if history.surveys.files:
            every = list(with_readers(every, self.readers, self.tables, history, classifier))
        every = with_details(every, self.known, self._settings)
        own = [entry for entry in every if not entity or entry.controller in (entity, None)]
        self.others = [entry for entry in every if entity and entry.controller not in (entity, None)]
        named = {use.key for entry in every if not entry.has_ended for use in entry.recipients}
        self.unnamed = tuple(
            self.known.as_listed(known, entity or controller)
            for known in self.known.all("recipient")
            if known.listed and name_key(known.name) not in named
            for controller in dict.fromkeys(written.controller for written in known.listed)
            if not entity or controller in (entity, None)
        )
        """The recipients that a list has, and that no entry names."""
        self.own = sorted(own, key=lambda entry: (entry.key.name is None, entry.id))

    def _decided(self, group: Group) -> tuple[Entry, list[Finding]]:
        review = self._review
        return decided_entry(group, review.of_entry(group.key), self.datasets, self._settings, review.today)
