"""What the config says about names: which datasets and namespaces are one, and which are not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from qedro_core.documents.rules import DatasetRules, Rule
from qedro_core.model.identity import Name, mask

NAMING_KEYS = ("same_as", "merge_as", "distinct_from")


def only_names(rule: Rule) -> bool:
    return bool(rule.options) and not rule.statements and rule.options.keys() <= {*NAMING_KEYS}


@dataclass(frozen=True)
class NamingRules:
    """These apply beside the other dataset rules, so that adding one never hides a classification."""

    datasets: Sequence[Rule] = ()
    namespaces: Sequence[Rule] = ()

    @cached_property
    def rules(self) -> DatasetRules:
        return DatasetRules(self.datasets)

    @property
    def sets_folders_apart(self) -> bool:
        """Whether a rule says that a folder such as `kind=orders` is no part of the one above it."""
        return any("=" in rule.pattern and rule.names("distinct_from") for rule in self.datasets)

    def about(self, name: Name, key: str) -> list[tuple[str, str]]:
        """The pattern and the value of each rule that gives this dataset one of the NAMING_KEYS."""
        rules = self.rules.matching([name])
        return [(rule.pattern, mask(value)) for rule in rules for value in rule.names(key)]

    def namespace_pairs(self, key: str) -> Iterator[tuple[str, str]]:
        for rule in self.namespaces:
            yield from (
                (mask(rule.pattern, address=True), mask(other, address=True)) for other in rule.names(key)
            )
