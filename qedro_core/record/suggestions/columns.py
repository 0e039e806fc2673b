"""Guesses what each column holds, from its name and from the columns that share its values."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.identity import Name
from qedro_core.record.classification import Dataset
from qedro_core.record.suggestions.guess import Ground, Guess, KeyAndValue
from qedro_core.record.suggestions.structures import Structures
from qedro_core.wording import Message, translatable

_MADE_FROM = translatable(
    "The column {column} is made from the column {other} of {dataset}, which has this value."
)
_SAME_NAME = translatable("It is made from {dataset}, where a column {column} has this value.")
_SHARES_VALUES = translatable(
    "The column {column} seems to share its values with the column {other} of {dataset}, which suggests it."
)


class _Column(NamedTuple):
    dataset: Name
    name: str
    """In lower case, as tools spell it in different ways."""


class _Link(NamedTuple):
    to: _Column
    spelt: str
    ground: Ground
    sentence: Message


def guesses_for_columns(
    structures: Structures, dataset: Callable[[Name], Dataset]
) -> dict[Name, list[Guess]]:
    """What somebody said of a column goes as far as its values do. Only then do names count."""
    links, guesses = _Links(structures), defaultdict(list)
    terms: dict[_Column, set[KeyAndValue]] = defaultdict(set)
    datasets = [name for name in structures.datasets if not dataset(name).holds_no_personal_data]

    def spread(found: list[tuple[_Column, str, KeyAndValue]], *, is_stated: bool) -> None:
        settled = set() if is_stated else {column for column, own in terms.items() if own}
        stated = len(found) if is_stated else 0
        for place, (column, spelt, term) in enumerate(found):
            for link in links.of(column, is_stated=is_stated):
                is_new = link.to not in settled and term not in terms[link.to]
                if is_new and not dataset(link.to.dataset).holds_no_personal_data:
                    reason = (link.sentence if place < stated else _SHARES_VALUES).filled(
                        column=link.spelt, other=spelt, dataset=column.dataset.name
                    )
                    terms[link.to].add(term)
                    guesses[link.to.dataset].append(Guess(link.spelt, *term, link.ground, reason))
                    found.append((link.to, link.spelt, term))

    said = [
        (_Column(name, own.column.casefold()), own.column, (own.field, own.value.text))
        for name in datasets
        for own in dataset(name).statements.of(*CATEGORY_KEYS, "subject_type")
        if own.column and not (own.value.says_none or own.withdrawn)
    ]
    for column, _, term in said:
        terms[column].add(term)
    spread(said, is_stated=True)
    named = []
    for name in datasets:
        for hint in structures.hints(name):
            if not terms[column := _Column(name, hint.column.casefold())]:
                reason = translatable("The name of the column {column} suggests it.", column=hint.column)
                guesses[name].append(Guess(hint.column, hint.key, hint.value, "column-name", reason))
                terms[column].add((hint.key, hint.value))
                named.append((column, hint.column, (hint.key, hint.value)))
    spread(named, is_stated=False)
    return guesses


class _Links:
    """Going upstream, a value is passed on only where there is one column that it can have come from."""

    def __init__(self, structures: Structures) -> None:
        self._structures = structures
        self._spellings = cache(lambda name: {own.casefold(): own for own in structures.columns(name)})
        self._reported: dict[_Column, list[_Link]] = defaultdict(list)
        self._with_lineage: set[_Column] = set()
        for name, copied in structures.copied.items():
            sources: dict[_Column, list[_Link]] = defaultdict(list)
            for own in copied:
                column, source = (
                    _Column(name, own.column.casefold()),
                    _Column(own.source, own.source_column.casefold()),
                )
                self._reported[source].append(_Link(column, own.column, "column-lineage", _MADE_FROM))
                sources[column].append(_Link(source, own.source_column, "column-lineage", _SHARES_VALUES))
            for column, links in sources.items():
                self._with_lineage.add(column)
                self._reported[column] += links if len(links) == 1 else ()

    def of(self, column: _Column, *, is_stated: bool) -> Iterator[_Link]:
        yield from self._reported.get(column, ())
        for link in self._alike(column, self._structures.outputs.get(column.dataset, []), _SAME_NAME):
            yield from [link] if link.to not in self._with_lineage else ()
        if not is_stated:  # The same name was judged in its own table already.
            return
        upstream = self._alike(column, [*self._structures.inputs.get(column.dataset, ())], _SHARES_VALUES)
        if len(upstream) == 1 and column not in self._with_lineage:
            yield from () if self._structures.is_lookup_table(upstream[0].to.dataset) else upstream

    def _alike(self, column: _Column, datasets: list[Name], sentence: Message) -> list[_Link]:
        return [
            _Link(_Column(name, column.name), spelt, "same-column", sentence)
            for name in datasets
            if (spelt := self._spellings(name).get(column.name))
        ]
