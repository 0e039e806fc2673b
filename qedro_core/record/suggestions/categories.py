"""Guesses the categories of whole datasets, where no single column can show them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from qedro_core.model.fields import CATEGORY_KEYS
from qedro_core.model.identity import Name
from qedro_core.record.classification import Dataset
from qedro_core.record.suggestions.guess import Guess, KeyAndValue
from qedro_core.record.suggestions.structures import Structures
from qedro_core.wording import some, translatable

_OF_INPUTS = translatable("It is made from data that has this value, in {datasets}.")
_OF_GUESSED_INPUTS = translatable("It is made from data that seems to have this value, in {datasets}.")
_OF_OUTPUT = translatable("{dataset} is made from it, and has or seems to have this value.")


class Categories:
    """A dataset whose columns are known gets a category only by a column, or by having all of an input's."""

    def __init__(
        self,
        structures: Structures,
        dataset: Callable[[Name], Dataset],
        of_columns: Mapping[Name, Sequence[Guess]],
    ) -> None:
        self._structures, self._dataset = structures, dataset
        self.guesses: dict[Name, list[Guess]] = defaultdict(list)
        self.terms: dict[Name, set[KeyAndValue]] = defaultdict(set)
        """What each dataset holds, or seems to."""
        for name in structures.datasets:
            guessed = (own.term for own in of_columns.get(name, ()) if own.key in CATEGORY_KEYS)
            self.terms[name] = self._stated(name) | {
                term
                for term in guessed
                if term[0] == "special_category" or not dataset(name).is_classified_as_a_whole
            }
        # What an input is known to hold needs no guess about another, so that comes first.
        self._downstream()
        self._upstream()
        self._downstream()

    def _stated(self, name: Name) -> set[KeyAndValue]:
        dataset = self._dataset(name)
        values = ((key, value) for key in CATEGORY_KEYS for value in dataset.in_force(key))
        return (
            set()
            if dataset.holds_no_personal_data
            else {(key, own.text) for key, own in values if not own.says_none}
        )

    def _is_open(self, name: Name) -> bool:
        return not (self._dataset(name).is_classified or self._structures.columns(name))

    def _gets_all_of(self, source: Name, name: Name) -> bool:
        if self._dataset(name).is_classified:
            return False
        columns, copied = (
            {own.casefold() for own in self._structures.columns(one)} for one in (name, source)
        )
        return not columns or (bool(copied) and copied <= columns)

    def _downstream(self) -> None:
        structures, terms = self._structures, self.terms
        pending = [name for name in structures.outputs if terms[name]]
        for source in pending:
            for name in structures.outputs.get(source, ()):
                if (new := terms[source] - terms[name]) and self._gets_all_of(source, name):
                    self.guesses[name] += self._from_inputs(name, new)
                    terms[name] |= new
                    pending.append(name)

    def _from_inputs(self, name: Name, new: set[KeyAndValue]) -> Iterator[Guess]:
        for term in sorted(new):
            having = [own for own in self._structures.inputs[name] if term in self.terms[own]]
            stated = [own for own in having if term in self._stated(own)]
            reason = (_OF_INPUTS if stated else _OF_GUESSED_INPUTS).filled(
                datasets=some(own.name for own in stated or having)
            )
            yield Guess(None, *term, "classified-input", reason)

    def _upstream(self) -> None:
        structures, terms = self._structures, self.terms
        pending = [name for name in structures.inputs if terms[name]]
        for output in pending:
            inputs = structures.inputs.get(output, ())
            unexplained = terms[output].difference(*(terms[name] for name in inputs))
            sources = list(filter(self._is_open, inputs)) if unexplained else []
            if len(sources) > 1:
                sources = list(filter(structures.people_named, sources))
            if len(sources) > 1:  # Most of them will not have it, and a wrong guess of this kind weighs much.
                unexplained = {term for term in unexplained if term[0] != "special_category"}
            reason = _OF_OUTPUT.filled(dataset=output.name)
            for name in sources if unexplained else ():
                self.guesses[name] += (
                    Guess(None, *term, "classified-output", reason) for term in sorted(unexplained)
                )
                terms[name] |= unexplained
                pending.append(name)
