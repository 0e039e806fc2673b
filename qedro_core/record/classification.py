"""Classifies datasets from their tags and comments, the catalogues, the config and decisions.

Nothing is inferred.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar

from msgspec.structs import replace

from qedro_core.documents.rules import DatasetRules, Rule
from qedro_core.documents.same_values import among, without
from qedro_core.documents.settings import Settings
from qedro_core.documents.tag_meanings import TagMeanings
from qedro_core.evidence.history import History
from qedro_core.evidence.tags import dataset_tags
from qedro_core.model.fields import CATEGORY_KEYS, PERSONAL
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.identity import Name
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.values import NONE
from qedro_core.record.dataset_statements import TagsRead, read_catalogs, read_tags
from qedro_core.record.findings import CONFIG_DISAGREES, RULE_HIDDEN
from qedro_core.record.hidden_rules import HiddenStatement, hidden_from_dataset
from qedro_core.record.holders import Holder
from qedro_core.record.merge import merge
from qedro_core.record.reviews.review import Review
from qedro_core.record.reviews.subjects import SubjectReview
from qedro_core.record.surveys.comments import read_comments
from qedro_core.record.vocabulary_checks import is_unrecognised, unrecognised
from qedro_core.wording import some, translatable

_SAY_IT_IS_PERSONAL = (*CATEGORY_KEYS, PERSONAL.key)


@dataclass(frozen=True)
class Dataset(Holder):
    """A dataset, with all that is said of it."""

    is_dataset: ClassVar[bool] = True

    rule: Rule | None
    hidden: tuple[HiddenStatement, ...]
    tags: TagsRead
    tags_were_deleted: bool
    findings: tuple[Finding, ...]
    review: SubjectReview = field(compare=False)
    classified_columns: tuple[str, ...] = ()
    """Those that a comment or a file of labels calls personal, each after its table's name."""

    @property
    def is_impersonal_by_evidence(self) -> bool:
        """Only a job or a catalogue can say so, and only if nothing says otherwise."""
        said, subjects = self.statements, self.statements.of("subject_type")
        return (
            all(found.value.text.lower() == NONE for found in subjects)
            and any(
                found.origin.is_from_a_system and not (found.column or found.withdrawn) for found in subjects
            )
            and not (said.lists_some("special_category") or said.lists_some(PERSONAL.key))
            and not any(found.column and not found.value.says_none for found in said.of("data_category"))
        )


def _decided(dataset: Holder, review: SubjectReview) -> list[Statement]:
    """A decision only adds to what is known of a dataset."""
    added: list[Statement] = []
    # The subjects come last, since "no personal data" holds only while nothing gives a category.
    for key, decided in sorted(review.decided.items(), key=lambda item: item[0] == "subject_type"):
        others, vocabulary = dataset.in_force(key), dataset.vocabulary
        denies_it = key == "subject_type" and [value.text for value in decided.values] == [NONE]
        if (denies_it and _has_a_category(dataset, added)) or (
            not decided.decision and among(key, decided.denied, others, vocabulary)
        ):
            review.lapse(key)
        else:
            added += decided.statements(
                Subject("dataset", dataset.name), without(key, decided.values, others, vocabulary)
            )
    return added


def _has_a_category(dataset: Holder, added: list[Statement]) -> bool:
    so_far = Holder(dataset.name, Statements((*dataset.statements, *added)), dataset.vocabulary)
    return any(not value.says_none for key in _SAY_IT_IS_PERSONAL for value in so_far.in_force(key))


class Classifier:
    """`dataset` gives the same for a name whenever it is asked."""

    def __init__(self, history: History, settings: Settings, review: Review) -> None:
        self.dataset = cache(self._dataset)
        self._history, self._vocabulary, self._review = history, settings.vocabulary, review
        self._order = {key: place for place, key in enumerate(settings.vocabulary.classification)}
        self._rules, self._meanings = DatasetRules(settings.datasets), TagMeanings(settings.tags)
        self._tags = dataset_tags(history)
        self.catalogs = read_catalogs(settings.catalogs, history, self._meanings, self._order)
        self._files_of_labels = {catalog.name for catalog in settings.catalogs if catalog.is_csv}
        self._named_as: dict[Name | None, list[str]] = defaultdict(list)
        if named := review.subjects_of("dataset"):
            spelt = {str(name): own for own, names in history.names.spellings.items() for name in names}
            for text in named:
                self._named_as[spelt.get(text) or history.names.find(Name.parse(text))].append(text)

    def _dataset(self, name: Name) -> Dataset:
        subject, vocabulary = Subject("dataset", str(name)), self._vocabulary
        tags = read_tags(name, self._tags.by_dataset.get(name, {}), self._meanings, self._order)
        rules = self._rules.matching(self._history.names_of(name))
        of_rule = (replace(found, subject=subject) for rule in rules[:1] for found in rule.statements)
        table, of_catalogs = self._history.surveys.tables.get(name), self.catalogs.statements.get(name, ())
        of_comments = (
            [*read_comments(subject, table, self._meanings, self._order, tags.meanings)] if table else []
        )
        known = merge((*tags.statements, *of_catalogs, *of_comments, *of_rule)).shown
        labels = (*of_comments, *(own for own in of_catalogs if own.via in self._files_of_labels))
        columns = {
            f"{table.name if table else name.name} ({own.column})"
            for own in labels
            if own.column and own.field in _SAY_IT_IS_PERSONAL and not own.value.says_none
        }
        undecided = Holder(subject.id, known, vocabulary)
        review = self._review.of_dataset(subject.id, self._named_as.get(name, ()), undecided.in_force)
        statements = Statements(sorted((*known, *_decided(undecided, review)), key=self._position))
        lacking = dict.fromkeys(
            (found.field, found.value.text) for found in statements if is_unrecognised(found, vocabulary)
        )
        findings = (
            *(unrecognised("dataset", subject.id, key, text, vocabulary) for key, text in lacking),
            *(self._disagreements(name, rules[0], known) if rules else ()),
            *self._hidden_rules(name, rules, known),
        )
        return Dataset(
            subject.id,
            statements,
            vocabulary,
            rule=rules[0] if rules else None,
            hidden=hidden_from_dataset(name, rules),
            tags=tags,
            tags_were_deleted=name in self._tags.deleted,
            findings=findings,
            review=review,
            classified_columns=tuple(sorted(columns)),
        )

    def _position(self, found: Statement) -> tuple[int, str, str, str]:
        return (
            self._order.get(found.field, len(self._order)),
            found.value.text,
            found.origin,
            found.column or "",
        )

    def _disagreements(self, dataset: Name, rule: Rule, known: Statements) -> Iterator[Finding]:
        for key in self._order:
            emitted = {found.value.text for found in known.of(key) if found.origin.is_evidence}
            if emitted and (new := [found.value.text for found in known.of(key) if found.route == "rule"]):
                what = translatable(
                    "{dataset}: its events give {key} {emitted}, and the rule '{rule}' gives {configured}; "
                    "both are shown.",
                    dataset=str(dataset),
                    key=key,
                    emitted=some(sorted(emitted), None),
                    rule=rule.pattern,
                    configured=some(new, None),
                )
                yield CONFIG_DISAGREES.about("dataset", dataset, what)

    def _hidden_rules(self, dataset: Name, rules: list[Rule], known: Statements) -> Iterator[Finding]:
        for rule in rules[1:]:
            ordinary, shown = rule.statements.texts("data_category"), {found.value.text for found in known}
            special = [text for text in ordinary if self._vocabulary.named_in("special_category", text)]
            if lost := [
                text
                for text in (*rule.statements.texts("special_category"), *special)
                if text not in {NONE, *shown}
            ]:
                what = translatable(
                    "The rule '{hidden}' gives {dataset} the special category {categories}, "
                    "but the rule '{rule}' matches it first.",
                    hidden=rule.pattern,
                    dataset=str(dataset),
                    categories=some(lost),
                    rule=rules[0].pattern,
                )
                yield RULE_HIDDEN.about("dataset", dataset, what)
