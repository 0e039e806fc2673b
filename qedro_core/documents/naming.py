"""What the config says about names: which datasets and namespaces are one, and which are not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from qedro_core.documents.entries import ConfigEntry
from qedro_core.documents.rules import DatasetRules
from qedro_core.model.identity import Name, mask

NAMING_KEYS = ("same_as", "merge_as", "distinct_from")


@dataclass(frozen=True)
class NamingRules:
    """These apply beside the other dataset rules, so that adding one never hides a classification."""

    datasets: Sequence[ConfigEntry] = ()
    namespaces: Sequence[ConfigEntry] = ()

    _matched: set[str] = field(default_factory=set)

    @cached_property
    def rules(self) -> DatasetRules:
        return DatasetRules(self.datasets)

    @property
    def sets_folders_apart(self) -> bool:
        """Whether a rule says that a folder such as `kind=orders` is no part of the one above it."""
        return any("=" in rule.id and rule.texts("distinct_from") for rule in self.datasets)

    def about(self, name: Name, key: str) -> list[tuple[str, str]]:
        """The pattern and the value of each rule that gives this dataset one of the NAMING_KEYS."""
        rules = self.rules.matching([name])
        self._matched.update(rule.id for rule in rules)
        return [(rule.id, mask(value)) for rule in rules for value in rule.texts(key)]

    def never_matched(self) -> list[ConfigEntry]:
        return [rule for rule in self.datasets if rule.id not in self._matched]

    def namespace_pairs(self, key: str) -> Iterator[tuple[str, str]]:
        for entry in self.namespaces:
            yield from (
                (mask(entry.id, address=True), mask(other, address=True)) for other in entry.texts(key)
            )
