"""Classifies datasets from their tags, the catalogues, the config and owners' answers.

Nothing is inferred.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from qedro_core.documents.catalogs import fits
from qedro_core.documents.config import Settings
from qedro_core.documents.entries import ConfigEntry, split_values
from qedro_core.documents.reviews.items import without
from qedro_core.documents.reviews.values import Answer
from qedro_core.documents.rules import DatasetRules
from qedro_core.documents.shapes import nearest
from qedro_core.documents.tag_meanings import TagMeanings
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.periods import comparable
from qedro_core.evidence.history import History
from qedro_core.evidence.tags import TagUsage, dataset_tags
from qedro_core.model.facts import Tag
from qedro_core.model.fields import PERSONAL
from qedro_core.model.findings import Finding, SubjectKind
from qedro_core.model.identity import Name
from qedro_core.model.origins import Origin
from qedro_core.model.times import moment, optional_moment
from qedro_core.model.values import NONE
from qedro_core.record.answers import Answers, answer_given, outdated
from qedro_core.record.findings import CONFIG_DISAGREES, RULE_HIDDEN, UNRECOGNISED
from qedro_core.record.gaps import Gap
from qedro_core.record.values import Label
from qedro_core.wording import some, translatable


class Classifier:
    """Gives each dataset its labels, and remembers the tags and catalogue entries that it could not use."""

    def __init__(self, history: History, settings: Settings, answers: Answers | None = None) -> None:
        self.tag_meanings = TagMeanings(settings.tags)
        self.answer_gaps: dict[str, list[Gap]] = defaultdict(list)
        self.rules = DatasetRules(settings.datasets)
        self.unused_tags: set[str] = set()
        self.unmapped_labels: set[str] = set()
        self.unmatched_tables: set[str] = set()
        self.labels = cache(self._labels)
        self._history = history
        self._vocabulary = settings.vocabulary
        self._order = {key: place for place, key in enumerate(settings.vocabulary.classification)}
        self._tags = dataset_tags(history)
        self._answers = answers or Answers(settings.reviews, settings.vocabulary)
        self._answered_as: dict[str, list[str]] = defaultdict(list)
        if answered := self._answers.subjects("dataset"):
            spelt = {str(name): own for own, names in history.names.spellings.items() for name in names}
            for text in answered:
                self._answered_as[str(spelt.get(text) or history.names.find(Name.parse(text)) or "")].append(
                    text
                )
        self._catalogued: dict[Name, list[Label]] = defaultdict(list)
        self._disagreements: dict[Name, list[Finding]] = defaultdict(list)
        if settings.catalogs:
            self._read_catalogs(settings)

    def holds_no_personal_data(self, dataset: Name) -> bool:
        """Only a job or a catalogue can say so, and only if nothing says otherwise."""
        labels = self.labels(dataset)
        subjects = [label for label in labels if label.key == "subject_type"]
        return (
            all(label.value.lower() == NONE for label in subjects)
            and any(
                label.provenance.is_from_a_system and not (label.column or label.withdrawn)
                for label in subjects
            )
            and not any(
                label.key in ("special_category", PERSONAL.key)
                or (label.key == "data_category" and label.column)
                for label in labels
                if label.value != NONE
            )
        )

    def answered_as(self, dataset: str) -> list[str]:
        """The names that the dataset had in the workbooks that classify it."""
        return self._answered_as.get(dataset, [])

    def findings(self, dataset: Name) -> list[Finding]:
        values = dict.fromkeys(
            (label.key, label.value) for label in self.labels(dataset) if label.unrecognised
        )
        found = [unrecognised("dataset", str(dataset), key, value, self._vocabulary) for key, value in values]
        return found + self._disagreements.get(dataset, [])

    def _labels(self, dataset: Name) -> tuple[Label, ...]:
        labels = [*self._emitted(self._tags.get(dataset, {})), *self._catalogued.get(dataset, ())]
        if rule := self.rules.first(self._history.names_of(dataset)):
            labels += self._configured(dataset, rule, labels)
            self._disagreements[dataset] += self._hidden_rules(dataset, rule, labels)
        if self._answered_as and str(dataset) in self._answered_as:
            labels += self._answered(dataset, labels)
        labels.sort(
            key=lambda label: (
                self._order.get(label.key, len(self._order)),
                label.value,
                label.provenance,
                label.column or "",
            )
        )
        return tuple(dict.fromkeys(labels))

    def _emitted(self, tags: Mapping[Tag, TagUsage]) -> Iterator[Label]:
        usages: dict[tuple[str, str, str | None], TagUsage] = {}
        for tag, usage in tags.items():
            key = tag.key.lower()
            meanings = self.tag_meanings.of(key, tag.value)
            yield from (label for meaning in meanings for label in self._meant(meaning, tag, usage))
            if key not in self._order:
                self.unused_tags.update(() if meanings else [key])
                continue
            if not (values := split_values(key, tag.value)):
                self.unused_tags.add(f"{key}={tag.value}")
            for value in values:
                other = usages.setdefault((key, value, tag.column), usage)
                if other is not usage:
                    later = max(other, usage, key=lambda candidate: candidate.last)
                    usages[key, value, tag.column] = TagUsage(
                        later.last, other.by | usage.by, later.withdrawn
                    )
        for (key, value, column), usage in usages.items():
            yield Label(
                key=key,
                value=value,
                provenance=Origin.FACET,
                unrecognised=self._vocabulary.lacks(key, value),
                column=column,
                declared_by=tuple(sorted(usage.by)),
                last_seen=moment(usage.last),
                withdrawn=optional_moment(usage.withdrawn),
            )

    def _meant(self, meaning: ConfigEntry, tag: Tag, usage: TagUsage) -> Iterator[Label]:
        name = f"{tag.key}={tag.value}" if meaning.id.endswith("*") else meaning.id
        for key, values in meaning.values.items():
            for value in values:
                yield Label(
                    key=key,
                    value=value,
                    provenance=Origin.DECLARED,
                    unrecognised=self._vocabulary.lacks_written(key, value),
                    column=tag.column,
                    declared_by=(f"the tag '{name}'",),
                    last_seen=moment(usage.last),
                    withdrawn=optional_moment(usage.withdrawn),
                    tag=name,
                )

    def _answered(self, dataset: Name, known: list[Label]) -> list[Label]:
        added: list[Label] = []
        answers = self._answers.by_field("dataset", self._answered_as[str(dataset)])
        # The subjects come last, since "no personal data" holds only while nothing gives a category.
        for key in sorted(answers, key=lambda key: key == "subject_type"):
            others = values_in_force(known, key)
            applied, gaps = self._answers.outcome(answers[key], others, others)
            if applied and applied.denies_personal_data and (gap := _now_personal(applied, known + added)):
                applied, gaps = None, (gap,)
            for gap in gaps:
                what = translatable("{dataset}: {problem}", dataset=str(dataset), problem=gap.what)
                self.answer_gaps[str(dataset)].append(gap._replace(what=what, field="data_category"))
            added += (
                Label(
                    key=key,
                    value=str(value),
                    provenance=Origin.DECLARED,
                    unrecognised=False,
                    declared_by=(applied.by or "an answer",),
                    answer=answer_given(applied),
                )
                for value in (without(key, applied.value, others, self._vocabulary) if applied else ())
                if applied
            )
        return added

    def _configured(self, dataset: Name, rule: ConfigEntry, known: list[Label]) -> list[Label]:
        added: list[Label] = []
        for key in self._order:
            emitted = {label.value for label in known if label.key == key and label.provenance.is_evidence}
            same = {comparable(key, value) for value in emitted}
            new = [value for value in rule.texts(key) if comparable(key, value) not in same]
            if emitted and new:
                what = translatable(
                    "{dataset}: its events give {key} {emitted}, and the rule '{rule}' gives {configured}; "
                    "both are shown.",
                    dataset=str(dataset),
                    key=key,
                    emitted=some(sorted(emitted), None),
                    rule=rule.id,
                    configured=some(new, None),
                )
                self._disagreements[dataset].append(CONFIG_DISAGREES.about("dataset", dataset, what))
            added += (
                Label(
                    key=key,
                    value=value,
                    provenance=Origin.DECLARED,
                    unrecognised=self._vocabulary.lacks_written(key, value),
                    declared_by=(f"the rule '{rule.id}'",),
                    rule=rule.id,
                )
                for value in new
            )
        return added

    def _hidden_rules(self, dataset: Name, first: ConfigEntry, labels: list[Label]) -> Iterator[Finding]:
        known = {NONE, *(label.value for label in labels)}
        for rule in self.rules.matching(self._history.names_of(dataset))[1:]:
            ordinary = rule.texts("data_category")
            special = [value for value in ordinary if self._vocabulary.named_in("special_category", value)]
            if lost := [value for value in (*rule.texts("special_category"), *special) if value not in known]:
                what = translatable(
                    "The rule '{hidden}' gives {dataset} the special category {categories}, "
                    "but the rule '{rule}' matches it first.",
                    hidden=rule.id,
                    dataset=str(dataset),
                    categories=some(lost),
                    rule=first.id,
                )
                yield RULE_HIDDEN.about("dataset", dataset, what)

    def _read_catalogs(self, settings: Settings) -> None:
        names, in_view = self._history.names, self._history.datasets
        namespaces = {name.namespace for dataset in in_view for name in names.spellings[dataset]}

        @cache
        def fitting(pattern: str | None) -> list[str]:
            return [namespace for namespace in namespaces if fits(namespace, pattern)]

        @cache
        def datasets_named(table: str, pattern: str | None) -> set[Name]:
            exact = [pattern] if pattern and "*" not in pattern else []
            found = (names.find(Name(namespace, table)) for namespace in exact or fitting(pattern))
            return {dataset for dataset in found if dataset and dataset in in_view}

        for catalog in settings.catalogs:
            for label, table, column, namespace in catalog.labels:
                key, _, value = label.partition("=")
                plain = {key.lower(): (value,)} if value and key.lower() in self._order else None
                terms = catalog.terms.get(label, plain)
                matches = datasets_named(table or "", namespace)
                if not terms and label not in catalog.terms:
                    self.unmapped_labels.add(label)
                # Without a namespace, a name that two systems share identifies neither.
                if len(matches) != 1:
                    self.unmatched_tables.add(str(Name(namespace or "", table or "")))
                    continue
                self._catalogued[min(matches)] += (
                    Label(
                        key=key,
                        value=value,
                        provenance=Origin.CATALOG,
                        unrecognised=self._vocabulary.lacks_written(key, value),
                        column=column,
                        declared_by=(catalog.name,),
                    )
                    for key, values in (terms or {}).items()
                    for value in values
                )


def _now_personal(answer: Answer, labels: list[Label]) -> Gap | None:
    for key in ("special_category", "data_category", PERSONAL.key):
        if values := [value for value in values_in_force(labels, key) if value != NONE]:
            return outdated(answer, key, values)
    return None


def values_in_force(labels: Iterable[Label], key: str) -> tuple[str, ...]:
    return tuple(sorted({label.value for label in labels if label.key == key and not label.withdrawn}))


def unrecognised(kind: SubjectKind, subject: str, key: str, value: str, vocabulary: Vocabulary) -> Finding:
    guess = nearest(value, vocabulary.term(key).values)
    return UNRECOGNISED.about(
        kind,
        subject,
        translatable("{subject}: '{value}' is not a value of {key}.", subject=subject, value=value, key=key),
        fix=translatable("Did you mean '{guess}'?", guess=guess) if guess else None,
        aspects=[f"{key}={value}"],
    )
