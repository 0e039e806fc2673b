"""The proposals to classify datasets. They are grouped by schema, and by what accepting them would mean."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.same_values import distinct
from qedro_core.documents.values import value_of
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.answers import says_none
from qedro_core.documents.words.lists import items
from qedro_core.errors import UsageError
from qedro_core.model.identity import Name
from qedro_core.model.values import NONE
from qedro_core.record.classification import Dataset
from qedro_core.record.entry import Entry
from qedro_core.record.inbox.draft import Draft, Target
from qedro_core.record.inbox.groups import grouped
from qedro_core.record.inbox.of_owners import by_dataset
from qedro_core.record.inbox.proposal import Choices, Proposal
from qedro_core.record.record import Record
from qedro_core.record.suggestions.guess import Guess, KeyAndValue, key_of_guess
from qedro_core.record.suggestions.suggester import is_sensitive
from qedro_core.wording import Message, some, translatable, translatable_count

_Sort = Literal["sensitive", "personal", "impersonal", "people", "unknown", "doubted"]
_KEYS = ("special_category", "subject_type", "data_category")
_ITS_KINDS = translatable("Its kinds of data and of people, or 'none'")
_KINDS_OF_DATA = translatable("Its kinds of data and of people")
_MOST_COLUMNS_SHOWN = 30
_GROUPS: dict[_Sort, Message] = {
    "sensitive": translatable_count(
        "{count} table in {name} seems to hold sensitive data. These are guesses, so check each.",
        "{count} tables in {name} seem to hold sensitive data. These are guesses, so check each.",
    ),
    "personal": translatable_count(
        "{count} table in {name} seems to hold personal data. These are guesses, so check each.",
        "{count} tables in {name} seem to hold personal data. These are guesses, so check each.",
    ),
    "impersonal": translatable_count(
        "{count} table in {name} seems to hold no personal data. These are guesses, so check each.",
        "{count} tables in {name} seem to hold no personal data. These are guesses, so check each.",
    ),
    "people": translatable_count(
        "It is known whose data {count} table in {name} holds, but not which kinds of data.",
        "It is known whose data {count} tables in {name} hold, but not which kinds of data.",
    ),
    "doubted": translatable_count(
        "{count} table in {name} is said to hold no personal data, and may hold some now.",
        "{count} tables in {name} are said to hold no personal data, and may hold some now.",
    ),
    "unknown": translatable_count(
        "Nobody has said what {count} table in {name} holds, and there is no guess.",
        "Nobody has said what {count} tables in {name} hold, and there is no guess.",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Suggested(Proposal):
    terms: tuple[KeyAndValue, ...]
    dataset: Dataset
    key_of_view: str | None

    @property
    def choices(self) -> Choices:
        choices = Choices(reword=_KINDS_OF_DATA if self.dataset.is_personal else _ITS_KINDS)
        if not self.terms:
            choices = choices._replace(accept=None, reject=translatable("Leave it unclassified"))
        if self.dataset.holds_no_personal_data:
            choices = choices._replace(reject=translatable("It still holds none"))
        return choices

    @property
    def settles(self) -> list[str]:
        return self._seen if self.terms or self.dataset.holds_no_personal_data else [self.key]

    @property
    def _seen(self) -> list[str]:
        """However she decides, she has seen each of its guesses."""
        guesses = (key_of_guess(self.dataset.name, term) for term in self.terms)
        return [*guesses, *filter(None, [self.key_of_view])]

    def accept(self, draft: Draft) -> None:
        if not self.terms:
            raise UsageError(f"there is no guess to accept for {self.subject}: say what it holds with --text")
        self._classify(draft, self.terms)

    def reword(self, draft: Draft, text: str) -> None:
        """The text lists categories and kinds of people, or says that there is no personal data."""
        if says_none(text, "data_category"):
            if self.dataset.is_personal:
                what = translatable(
                    "{dataset} is already said to hold personal data. "
                    "Say which kinds, or take that back first."
                )
                raise UsageError(what.filled(dataset=self.dataset.name))
            self._classify(draft, (("subject_type", NONE),))
            return
        terms = []
        for name in items(text.replace(",", ";")):
            if not (found := _term_called(name, draft.record.vocabulary)):
                what = translatable(
                    "'{name}' is no category of data or of people in the vocabulary", name=name
                )
                known = ", ".join(value for _, value in known_terms(draft.record))
                raise UsageError(f"{what}. These are: {known}", wording=what)
            terms.append(found)
        self._classify(draft, tuple(terms))

    def _classify(self, draft: Draft, terms: tuple[KeyAndValue, ...]) -> None:
        target = Target(self.dataset.review)
        denied = ["subject_type"] * self.dataset.holds_no_personal_data
        for key in dict.fromkeys((*(key for key, _ in terms), *denied)):
            values = (value_of(key, text) for own, text in terms if own == key)
            # Her "none" was about the columns of that day.
            earlier = (own for own in draft.now(target, key) if not own.says_none)
            draft.set(target, key, distinct((*earlier, *values)), settles=self._seen)


def _term_called(name: str, vocabulary: Vocabulary) -> KeyAndValue | None:
    """One value's label may be another's alias, as "Beschäftigtendaten" is. The label counts."""
    by_label = ((key, vocabulary.value_called(key, name)) for key in _KEYS)
    by_alias = ((key, vocabulary.term_called(key, name) or "") for key in _KEYS)
    return next(
        ((key, own) for key, own in (*by_label, *by_alias) if own in vocabulary.term(key).values), None
    )


def known_terms(record: Record) -> list[KeyAndValue]:
    """Those with which she can say what a dataset holds."""
    keys = ("data_category", "special_category", "subject_type")
    return [(key, value) for key in keys for value in record.vocabulary.term(key).values if value != NONE]


def classifications(record: Record) -> Iterator[Proposal]:
    users, alike = by_dataset(record.current), defaultdict[tuple[str, _Sort], list[Proposal]](list)
    suggester = record.lineage.suggester
    for name in record.datasets_to_classify:
        dataset, guesses = record.lineage.dataset(name), suggester.guesses(name)
        # An owner's answer is better than a guess.
        if dataset.review.waiting or dataset.review.returned:
            continue
        if doubt := suggester.doubt_of_her_none(name):
            what = doubt.what.filled(dataset=name.name)
            proposal = _proposal(record, name, doubt.terms, what, users[dataset.name], doubt.aspects)
            alike[record.surveys.schema_of(name), "doubted"].append(proposal)
        elif guesses or (name in record.surveys.surveys.tables and not dataset.is_classified):
            terms = tuple(sorted({guess.term for guess in guesses}))
            proposal = _proposal(record, name, terms, _question(record, name, guesses), users[dataset.name])
            if not record.review.decisions.settling(proposal.key):
                alike[record.surveys.schema_of(name), _sort_of(terms, dataset)].append(proposal)
    for (schema, sort), parts in alike.items():
        yield grouped(parts, short_digest("classifications", schema, sort), schema, _GROUPS[sort])


def _sort_of(terms: tuple[KeyAndValue, ...], dataset: Dataset) -> _Sort:
    if not terms:
        return "people" if dataset.is_personal else "unknown"
    return (
        "sensitive" if any(map(is_sensitive, terms)) else "impersonal" if terms[0][1] == NONE else "personal"
    )


def _question(record: Record, name: Name, guesses: list[Guess]) -> Message:
    dataset, columns = record.lineage.dataset(name), record.lineage.suggester.columns(name)
    if guesses and (dataset.is_classified or dataset.is_personal):
        what = translatable("This is not yet said of {dataset}. It is a guess. {reason}")
    elif guesses:
        what = translatable("Nobody has said what {dataset} holds. This is a guess. {reason}")
    elif dataset.is_personal:
        what = translatable("{dataset} holds personal data, and nobody has said which kinds.")
    else:
        what = translatable("Nobody has said what {dataset} holds, and there is no guess.")
    what = what.filled(dataset=name.name, reason=_reasons(guesses))
    with_columns = translatable("{doubt} Its columns: {columns}.", doubt=what)
    return (
        with_columns.filled(columns=some(columns, _MOST_COLUMNS_SHOWN)) if columns and not guesses else what
    )


def _proposal(
    record: Record,
    name: Name,
    terms: tuple[KeyAndValue, ...],
    what: Message,
    entries: list[Entry],
    seen: tuple[str, ...] = (),
) -> Suggested:
    dataset, key_of_view = record.lineage.dataset(name), record.lineage.suggester.key_of_view(name)
    proposed = tuple(f"{key}: {value}" for key, value in terms)
    return Suggested(
        kind="classification",
        key=short_digest("classification", dataset.name, proposed),
        what=what,
        entries=tuple(entries),
        subject=dataset.name,
        proposed=proposed,
        places=(name.namespace,) if name.namespace else (),
        seen=(*seen, *filter(None, [key_of_view])),
        is_weighty=any(map(is_sensitive, terms)),
        terms=terms,
        dataset=dataset,
        key_of_view=key_of_view,
    )


def _reasons(guesses: list[Guess]) -> object:
    """One for each ground. The columns that suggest something by their names share a sentence."""
    first = {guess.ground: guess.reason for guess in reversed(guesses)}
    named = [
        guess.column
        for guess in sorted(guesses, key=lambda own: not is_sensitive(own.term))
        if guess.ground == "column-name"
    ]
    if len(named) > 1:
        first["column-name"] = translatable(
            "These columns suggest it: {columns}.", columns=some(named, _MOST_COLUMNS_SHOWN)
        )
    return some(
        (first[ground] for ground in dict.fromkeys(guess.ground for guess in guesses)), None, separator=" "
    )
