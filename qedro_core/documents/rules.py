"""Rules that pick jobs or datasets by pattern."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from qedro_core.documents.field_shapes import ValuesAtLine, statements_in
from qedro_core.documents.shapes import Members
from qedro_core.model.dataset_keys import address_of, dataset_key
from qedro_core.model.findings import Subject
from qedro_core.model.identity import Name, mask
from qedro_core.model.patterns import PatternIndex
from qedro_core.model.statements import Route, Statements


@dataclass(frozen=True)
class Rule:
    """What the config says about whatever matches a pattern."""

    pattern: str
    statements: Statements = field(default_factory=Statements)
    options: Mapping[str, Any] = field(default_factory=dict)
    """Its keys that are no field of the record, such as `merge_as`."""
    place: str = ""

    def option(self, key: str) -> str | None:
        text: str | None = self.options.get(key)
        return text

    def names(self, key: str) -> tuple[str, ...]:
        return tuple(self.options.get(key, ()))


NO_RULE = Rule("")


def rules_in(mappings: Mapping[str, Any] | None, path: object, route: Route = "rule") -> tuple[Rule, ...]:
    return tuple(
        Rule(
            pattern,
            statements_in(members or {}, path, Subject("rule", pattern), route),
            {key: member for key, member in (members or {}).items() if not isinstance(member, ValuesAtLine)},
            f"{path}:{members.line}" if isinstance(members, Members) else str(path),
        )
        for pattern, members in (mappings or {}).items()
    )


class Rules:
    """The first rule in the file that matches wins."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._positions = {rule.pattern: number for number, rule in enumerate(rules)}
        self._as_written = PatternIndex(enumerate(rule.pattern for rule in rules))

    def first(self, names: Iterable[Name], other_than: Rule | None = None) -> Rule | None:
        return next((rule for rule in self.matching(names) if rule is not other_than), None)

    def matching(self, names: Iterable[Name]) -> list[Rule]:
        """Every rule that matches one of the names, in the order of the file."""
        numbers = {number for name in names for number in self._matching(name)} if self._rules else ()
        return [self._rules[number] for number in sorted(numbers)]

    def position(self, rule: Rule) -> int:
        return self._positions[rule.pattern]

    def _matching(self, name: Name) -> Iterator[int]:
        yield from self._as_written.matching(str(name))
        yield from self._as_written.matching(name.name)


class DatasetRules(Rules):
    """A pattern may use any spelling that the dataset's store accepts, even one that no event used."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        super().__init__(rules)
        keyed = [str(dataset_key(Name.parse(mask(rule.pattern)))) for rule in rules]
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
