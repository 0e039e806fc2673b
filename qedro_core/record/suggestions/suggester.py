"""Brings the guesses about all datasets together, and leaves out what somebody has said already."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, get_args

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name
from qedro_core.model.values import NONE
from qedro_core.record.as_json.activities import Activity
from qedro_core.record.classification import Classifier, Dataset
from qedro_core.record.findings import LOOKS_PERSONAL
from qedro_core.record.reviews.decisions import Decisions
from qedro_core.record.sensitive_data import OFFENCES
from qedro_core.record.suggestions.categories import Categories
from qedro_core.record.suggestions.columns import guesses_for_columns
from qedro_core.record.suggestions.guess import Ground, Guess, KeyAndValue, key_of_guess
from qedro_core.record.suggestions.people import KEY, People
from qedro_core.record.suggestions.structures import Structures
from qedro_core.record.surveys.scope import TABLES_BEHIND_UNKNOWN
from qedro_core.wording import Message, some, translatable

_GROUNDS = get_args(Ground)
_A_LIST_OF_CODES = translatable("It looks like a list of codes, and nothing in it points to a person.")


def by_use(datasets: Iterable[str], activities: Iterable[Activity]) -> list[str]:
    """The datasets that most jobs use come first, and among those the ones with most runs."""
    jobs: Counter[str] = Counter()
    runs: Counter[str] = Counter()
    for activity in activities:
        for dataset in {*activity.reads, *activity.writes}:
            jobs[dataset] += 1
            runs[dataset] += activity.runs
    return sorted(datasets, key=lambda dataset: (-jobs[dataset], -runs[dataset], dataset))


def is_sensitive(term: KeyAndValue) -> bool:
    return term[0] == "special_category" or term[1] == OFFENCES


class ReasonToAsk(NamedTuple):
    what: Message
    terms: tuple[KeyAndValue, ...]
    """Those that its columns suggest."""
    aspects: tuple[str, ...]


class Suggester:
    def __init__(self, structures: Structures, classifier: Classifier, decisions: Decisions) -> None:
        self._structures, self._dataset, self._decisions = structures, classifier.dataset, decisions
        self._people = People(structures, classifier.dataset)
        self.hints, self.columns = structures.hints, structures.columns

    def guesses(self, name: Name) -> list[Guess]:
        """Each value once for each column, on its strongest ground, unless the officer has seen it."""
        dataset, strongest = self._dataset(name), dict[tuple[str | None, str, str], Guess]()
        for guess in sorted(
            self._all.get(name, ()), key=lambda own: (_GROUNDS.index(own.ground), own.column or "")
        ):
            if self._is_worth_asking(guess.term, dataset):
                strongest.setdefault(guess[:3], guess)
        return list(strongest.values())

    def _is_worth_asking(self, term: KeyAndValue, dataset: Dataset) -> bool:
        """Whoever classified it need not have listed every ordinary category.

        The officer did so from the columns of that day, so she is asked about a new one.
        """
        key, value = term
        is_open = (
            not dataset.is_classified_as_a_whole
            or is_sensitive(term)
            or "data_category" in dataset.review.decided
        )
        return (
            (not dataset.has_subjects if key == KEY else is_open)
            and value not in dataset.statements.texts(key)
            and key in dataset.vocabulary.classification
            and not dataset.vocabulary.lacks(key, value)
            and not self._decisions.settling(key_of_guess(dataset.name, term))
        )

    @cached_property
    def _all(self) -> dict[Name, list[Guess]]:
        structures = self._structures
        of_columns = guesses_for_columns(structures, self._dataset)
        categories = Categories(structures, self._dataset, of_columns)
        people = self._people.guesses(lambda name: categories.terms[name] or self._dataset(name).is_personal)
        found = {
            name: [*of_columns.get(name, ()), *categories.guesses.get(name, ()), *people.get(name, ())]
            for name in structures.datasets
        }
        personal = {name for name, own in found.items() if own or self._dataset(name).is_personal}
        for name in (
            name for name in found if name not in personal and not self._dataset(name).is_classified
        ):
            neighbours = (
                *structures.inputs.get(name, ()),
                *(own.table for own in structures.references(name)),
            )
            if personal.isdisjoint(neighbours) and structures.is_lookup_table(name):
                found[name] = [Guess(None, KEY, NONE, "lookup-table", _A_LIST_OF_CODES)]
        return found

    def seems_personal(self, name: Name) -> bool:
        """By what was said of it, by its own name, columns and keys, or as its sources are unknown."""
        dataset, people = self._dataset(name), self._people
        if dataset.is_personal or dataset.holds_no_personal_data:
            return dataset.is_personal
        is_unclear = name in self._structures.surveys.unclear_views
        return bool(is_unclear or self.hints(name) or people.of_itself(name) or people.refers_to_people(name))

    def doubt_of_her_none(self, name: Name) -> ReasonToAsk | None:
        """Only her own "none" is hers to change."""
        return self.doubt(name) if "subject_type" in self._dataset(name).review.decided else None

    def doubt(self, name: Name) -> ReasonToAsk | None:
        """What speaks against "no personal data", unless the officer has seen it."""
        dataset, settling = self._dataset(name), self._decisions.settling
        if not dataset.holds_no_personal_data:
            return None
        hints = [
            own for own in self.hints(name) if not settling(key_of_guess(str(name), (own.key, own.value)))
        ]
        if columns := sorted(own.column for own in hints):
            what = translatable(
                "{dataset} is said to hold no personal data, but these columns look personal: {columns}.",
                columns=some(columns, 10),
            )
            return ReasonToAsk(what, tuple(sorted({(own.key, own.value) for own in hints})), tuple(columns))
        key = self.key_of_view(name) if "subject_type" in dataset.review.decided else None
        if key and not settling(key):
            surveys = self._structures.surveys
            if unclear := [own.name for own in surveys.unclear_in(name)]:
                what = TABLES_BEHIND_UNKNOWN.filled(names=some(unclear))
                said = translatable(
                    "{dataset} is said to hold no personal data, and has changed. {reason}", reason=what
                )
                return ReasonToAsk(said, (), (key,))
            if personal := [own.name for own in surveys.behind(name) if self.seems_personal(own)]:
                what = translatable(
                    "{dataset} is said to hold no personal data, but it is now made from {tables}. "
                    "Its columns: {columns}.",
                    tables=some(personal, 10),
                    columns=some(self.columns(name), 30),
                )
                return ReasonToAsk(what, (), (key,))
        return None

    def key_of_view(self, name: Name) -> str | None:
        """It changes with the view's columns and tables. A decision that settles it has seen those."""
        surveys = self._structures.surveys
        sources = [
            *(own.name for own in surveys.behind(name)),
            *(f"{own.name}?" for own in surveys.unclear_in(name)),
        ]
        return short_digest("view", name.name, sources, sorted(self.columns(name))) if sources else None

    def findings(self, names: Iterable[Name]) -> Iterator[Finding]:
        for name in names:
            if doubt := self.doubt(name):
                what = doubt.what.filled(dataset=str(name))
                yield LOOKS_PERSONAL.about("dataset", name, what, aspects=doubt.aspects)
