"""Brings saved reports to one spelling of each dataset, so that they can be compared."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from qedro_core.documents.rules import DatasetRules, Rule
from qedro_core.errors import UsageError
from qedro_core.model.dataset_keys import Key, address_of, dataset_key, split_part
from qedro_core.model.groups import Groups
from qedro_core.model.identity import Name

_KEYS_THAT_NAME_DATASETS = {
    "dataset",
    "reads",
    "writes",
    "unclassified",
    "described_only",
    "datasets_without_activity",
}


class Spellings:
    """Two ids are one dataset if their keys are equal, or if any of the reports lists them as one."""

    def __init__(self, *reports: Mapping[str, Any]) -> None:
        self._groups: Groups[Key] = Groups()
        self._shown: dict[Key, str] = {}
        self._namespaces: dict[str, str] = {}
        merging = {}
        for line in (line for report in reports for line in _member(report, "declared_names", list)):
            if line["key"] == "namespace":
                self._namespaces[address_of(line["rule"]).key] = line["target"]
            else:
                merging[line["rule"]] = Rule(line["rule"], options=line)
        self._merging = DatasetRules(list(merging.values()))
        self._key = cache(self._key_of)
        for report in reports:
            for dataset, others in _listed_spellings(report):
                for other in others:
                    self._groups.join(self._key(other), self._key(dataset))

    def shown(self, dataset: str) -> str:
        """The first id that was asked about stands for all of its spellings."""
        return self._shown.setdefault(self._groups.leader(self._key(dataset)), dataset)

    def respelt(self, value: Any, key: str = "") -> Any:
        """A report's JSON value, with each dataset under the id that `shown` gives."""
        if isinstance(value, dict):
            return {member_key: self.respelt(member, member_key) for member_key, member in value.items()}
        if not isinstance(value, list):
            return self.shown(value) if isinstance(value, str) and key in _KEYS_THAT_NAME_DATASETS else value
        items = [self.respelt(item, key) for item in value]
        names_datasets = key in _KEYS_THAT_NAME_DATASETS and all(isinstance(item, str) for item in items)
        return sorted(set(items)) if names_datasets else items

    def _key_of(self, dataset: str) -> Key:
        name = split_part(Name.parse(dataset))[0]
        if rule := self._merging.first([name]):
            target = rule.options["target"]
            has_namespace = "://" in target or target.startswith(f"{name.namespace}/")
            name = Name.parse(target) if has_namespace else Name(name.namespace, target)
        key = dataset_key(
            Name(self._namespaces.get(address_of(name.namespace).key, name.namespace), name.name)
        )
        return Key(key.namespace, key.name)


def _member(report: Mapping[str, Any], key: str, kind: type) -> Any:
    scope = report.get("scope")
    found = scope.get(key) if isinstance(scope, dict) else None
    return found if isinstance(found, kind) else kind()


def _listed_spellings(report: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    yield from _member(report, "spellings", dict).items()
    datasets = report.get("datasets")
    for dataset in datasets if isinstance(datasets, list) else ():
        if isinstance(dataset, dict) and dataset.get("aliases"):
            yield dataset["dataset"], dataset["aliases"]


def spellings_of(saved: list[tuple[str, Any]]) -> Spellings:
    """`saved` has the name and the JSON value of each document. Those that are no reports are passed over."""
    try:
        return Spellings(*(report for _, report in saved if isinstance(report, dict)))
    except (AttributeError, KeyError, TypeError):
        names = " or ".join(name for name, _ in saved)
        raise UsageError(
            f"{names} is not a whole report: its lists of dataset names cannot be read"
        ) from None
