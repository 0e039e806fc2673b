"""Finds where what a person wrote about an entry contradicts what its jobs emitted."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from qedro_core.documents.glossary import field_values
from qedro_core.documents.vocabulary import Vocabulary
from qedro_core.documents.words.lists import items
from qedro_core.documents.words.periods import periods_in
from qedro_core.evidence.tags import DATASET_EVENT
from qedro_core.model.fields import BY_KEY, CATEGORY_KEYS
from qedro_core.model.findings import Subject
from qedro_core.model.statements import Statement
from qedro_core.model.values import NONE, Period, Value
from qedro_core.record.open_items import DISPUTED
from qedro_core.record.processing import Gap, Processing
from qedro_core.record.retention import periods_of
from qedro_core.wording import Text, some, translatable

DISPUTABLE = ("legal_basis", "special_category", "retention")


def contradicting(
    key: str,
    stated: Sequence[Value],
    reported: Iterable[Value],
    categories: Collection[str],
    vocabulary: Vocabulary,
) -> list[Value]:
    """Those of the `reported` values that contradict what is `stated` for the field `key`.

    A reported period is `about` its category, if it has one. `categories` are all those of the entry.
    """
    if key != "retention":
        named = {term for value in stated for term in vocabulary.named_in(key, value.text)}
        is_complete = named or (key == "special_category" and [value.text for value in stated] == [NONE])
        return [
            value for value in reported if is_complete and not value.says_none and value.text not in named
        ]
    stated = [own for value in stated for own in _by_category(value, categories, vocabulary)]
    periods = {spelt for value in stated for spelt in periods_in(value.text)}
    # A period that is given for one category says nothing about the others.
    given_for = {value.about for value in stated}

    def periods_for(category: str) -> set[str]:
        return {
            spelt
            for value in stated
            if category and value.about == category
            for spelt in periods_in(value.text)
        }

    return [
        value
        for value in reported
        if periods and isinstance(value, Period) and value.length
        if value.about in given_for or not given_for <= {*categories}
        if value.length not in (periods_for(value.about) or periods)
    ]


def _by_category(period: Value, categories: Collection[str], vocabulary: Vocabulary) -> list[Value]:
    """A text such as "contact: 10 years; financial: 3 years" gives each category its own period."""
    pieces = [item.rpartition(": ") for item in items(period.text)]
    terms = [vocabulary.term_called("data_category", name) or name for name, *_ in pieces]
    if period.about:
        return [replace(period, about=vocabulary.value_called("data_category", period.about))]
    if not {*terms} <= {*categories}:
        return [period]
    return [Value(text, term) for term, (*_, text) in zip(terms, pieces, strict=True)]


def disputed_values(
    processing: Processing, key: str, vocabulary: Vocabulary
) -> tuple[tuple[Value, ...], dict[Value, str]]:
    """All that the jobs reported, and those of the values that contradict the entry, each with a job."""
    reported = {value: said.place for value, said in _reported(processing, key) if said.origin.is_evidence}
    stated, categories = processing.merged.own.values(key), processing.texts(*CATEGORY_KEYS)
    return tuple(reported), {
        value: reported[value] for value in contradicting(key, stated, reported, categories, vocabulary)
    }


def disputes(processing: Processing, vocabulary: Vocabulary) -> Iterator[Gap]:
    for key in DISPUTABLE:
        if not (stated := processing.merged.own.values(key)):
            continue
        if others := disputed_values(processing, key, vocabulary)[1]:
            reported = [pair for pair in _reported(processing, key) if pair[1].origin.is_evidence]
            texts = {value.length or "" if isinstance(value, Period) else value.text for value in others}
            places = sorted({(said.place, said.subject) for value, said in reported if value in others})
            what = translatable(
                "{field}: the entry states '{stated}', and its jobs reported '{emitted}': {places}.",
                field=BY_KEY[key].label,
                stated=some(
                    field_values(key, dict.fromkeys(value.text for value in stated)), None, separator="; "
                ),
                emitted=some(field_values(key, sorted(texts)), None),
                places=some(map(_place, places), 5, separator="; "),
            )
            holders = {subject.id if subject.kind == "dataset" else job for job, subject in places}
            yield Gap(DISPUTED, what, key, (*sorted(texts), *sorted(holders)))


def _reported(processing: Processing, key: str) -> Iterator[tuple[Value, Statement]]:
    if key == "legal_basis":
        yield from ((said.value, said) for said in processing.merged.shown.of(key))
    for holder in processing.holders:
        if key == "retention":
            yield from (
                (replace(kept.period, about=kept.category or ""), kept.statement)
                for kept in periods_of(holder.statements)
            )
        elif key == "special_category":
            yield from ((said.value, said) for said in holder.statements.of(key) if not said.withdrawn)


def _place(sent: tuple[str, Subject]) -> Text:
    job, subject = sent
    if subject.kind != "dataset":
        return job
    return (
        subject.id
        if job == DATASET_EVENT
        else translatable("{job} for {dataset}", job=job, dataset=subject.id)
    )
