"""Rules that pick jobs or datasets by pattern."""

from collections.abc import Iterable, Iterator, Sequence

from qedro_core.documents.entries import ConfigEntry
from qedro_core.model.dataset_keys import address_of, dataset_key
from qedro_core.model.identity import Name, mask
from qedro_core.model.patterns import PatternIndex


class Rules:
    """The first rule in the file that matches wins. Remembers which ones ever did."""

    def __init__(self, rules: Sequence[ConfigEntry]) -> None:
        self._rules = rules
        self._applied: set[int] = set()
        self._positions = {rule.id: number for number, rule in enumerate(rules)}
        self._as_written = PatternIndex(enumerate(rule.id for rule in rules))

    def first(self, names: Iterable[Name], other_than: ConfigEntry | None = None) -> ConfigEntry | None:
        rule = next((rule for rule in self.matching(names) if rule is not other_than), None)
        if rule:
            self._applied.add(self._positions[rule.id])
        return rule

    def matching(self, names: Iterable[Name]) -> list[ConfigEntry]:
        """Every rule that matches one of the names, in the order of the file."""
        numbers = {number for name in names for number in self._matching(name)} if self._rules else ()
        return [self._rules[number] for number in sorted(numbers)]

    def position(self, rule: ConfigEntry) -> int:
        return self._positions[rule.id]

    def never_applied(self) -> list[ConfigEntry]:
        return [rule for number, rule in enumerate(self._rules) if number not in self._applied]

    def _matching(self, name: Name) -> Iterator[int]:
        yield from self._as_written.matching(str(name))
        yield from self._as_written.matching(name.name)


class DatasetRules(Rules):
    """A pattern may use any spelling that the dataset's store accepts, even one that no event used."""

    def __init__(self, rules: Sequence[ConfigEntry]) -> None:
        super().__init__(rules)
        keyed = [str(dataset_key(Name.parse(mask(rule.id)))) for rule in rules]
        self._by_key = PatternIndex(enumerate(keyed))
        self._in_any_case = PatternIndex((number, pattern.lower()) for number, pattern in enumerate(keyed))

    def _matching(self, name: Name) -> Iterator[int]:
        yield from super()._matching(name)
        key, store = dataset_key(name), address_of(name.namespace).store
        folded = key.name.upper() if store.case == "upper" else key.name.lower()
        # A quoted name that kept a case of its own is not what a pattern in another case means.
        index = self._in_any_case if store.case and key.name == folded else self._by_key
        for text in (str(key), key.name):
            yield from index.matching(text.lower() if index is self._in_any_case else text)
