"""Decides which names in the events are one dataset, and under which of them it is shown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from qedro_core.evidence.symlinks import Symlink, judged_links
from qedro_core.model.dataset_keys import WHOLE, DatasetPart, Key, address_of, dataset_key, split_part
from qedro_core.model.groups import Groups
from qedro_core.model.identity import Name, in_order


class Naming(Protocol):
    """What the config says about names. `key` is `same_as`, `merge_as` or `distinct_from`."""

    @property
    def sets_folders_apart(self) -> bool: ...

    def about(self, name: Name, key: str) -> list[tuple[str, str]]: ...

    def namespace_pairs(self, key: str) -> Iterator[tuple[str, str]]: ...


class DeclaredName(Struct, frozen=True, order=True):
    """A line of the config that joined names. `rule` is its pattern, or its namespace."""

    key: str
    rule: str
    target: str


class LocalName(NamedTuple):
    """A name that several places use for datasets of their own."""

    as_sent: Name
    job_namespace: str


class Resolved(NamedTuple):
    dataset: Name
    part: DatasetPart


class DatasetNames:
    """Names are joined in four steps: parts with their whole, the store's rules, the config, and symlinks."""

    def __init__(
        self, seen: Iterable[Name], symlinks: Sequence[Symlink], naming: Naming, surveyed: Iterable[Name] = ()
    ) -> None:
        self.naming = naming
        self.local: dict[Name, LocalName] = {}
        """For the names that were given a namespace of their own."""
        self.declared: set[DeclaredName] = set()
        self.unmatched: set[DeclaredName] = set()
        """Lines with `same_as` whose target is no dataset in the events."""
        self._namespaces: Groups[str] = Groups()
        self._groups: Groups[Key] = Groups()
        self._preferred: set[Key] = set()
        self._accounts: dict[Key, set[str]] = defaultdict(set)
        seen = {*seen, *(name for link in symlinks for name in (link.name, link.alias.name))}
        self._only_surveyed = set(surveyed) - seen
        seen |= self._only_surveyed
        self._seen_namespaces = {address_of(name.namespace).key for name in seen}
        self._join_namespaces()
        self._tables_in_partitions = _tables_in_partitions(symlinks)
        self._may_split_parts = bool(self._tables_in_partitions) or naming.sets_folders_apart
        wholes = {name: self._whole_of(name) for name in seen}
        self._keys = self._keys_of({whole for whole, _ in wholes.values()})
        self._join_declared()
        links = judged_links(symlinks, lambda name: self._groups.leader(self._keys[wholes[name].dataset]))
        for same in links.same:
            self._groups.join(*same)
        self.spellings = self._choose_spellings(symlinks, wholes)
        """All names of each dataset, under the one that it is shown by, which comes first."""
        self._shown = {
            self._groups.leader(self._keys[names[-1]]): shown for shown, names in self.spellings.items()
        }
        self.resolved = {
            name: Resolved(self._shown_for(self._keys[whole]), part) for name, (whole, part) in wholes.items()
        }
        self.parts: dict[Name, list[Name]] = defaultdict(list)
        """The names under which parts of each dataset were reported."""
        for name, (dataset, part) in self.resolved.items():
            if part:
                self.parts[dataset].append(name)
        self.former_links = {
            (self._shown_for(first), self._shown_for(second)) for first, second in links.former
        }
        self.locations = {pair[1] for link in symlinks if (pair := link.table_and_location)}
        """The names that a symlink gave as the place of a table's files."""

    def find(self, name: Name) -> Name | None:
        """The dataset that any spelling of a name belongs to, even one that no event used."""
        if name in self.resolved:
            return self.resolved[name].dataset
        key = self._key(self._whole_of(name, declare=False).dataset)
        return self._shown.get(self._groups.leader(self._without_needless_account(key)))

    def add(self, name: Name) -> Name:
        """Takes in a name that only the config uses, and gives its dataset."""
        if known := self.find(name):
            return known
        self.spellings[name], self.resolved[name] = (name,), Resolved(name, WHOLE)
        self._shown[self._groups.leader(self._key(name))] = name
        return name

    def namespace_key(self, namespace: str) -> str:
        return self._namespaces.leader(address_of(namespace).key)

    def _shown_for(self, key: Key) -> Name:
        return self._shown[self._groups.leader(key)]

    def _join_namespaces(self) -> None:
        for other, main in self.naming.namespace_pairs("same_as"):
            self._namespaces.join(address_of(other).key, address_of(main).key)
            if address_of(other).key in self._seen_namespaces:
                self.declared.add(DeclaredName("namespace", other, main))
            else:
                self.unmatched.add(DeclaredName("namespace", other, main))

    def _whole_of(self, name: Name, *, declare: bool = True) -> Resolved:
        whole, part = split_part(name)
        for length in range(len(part), 0, -1) if self._may_split_parts else ():
            table = Name(whole.namespace, "/".join((whole.name.rstrip("/"), *part[:length])))
            if dataset_key(table) in self._tables_in_partitions or self.naming.about(table, "distinct_from"):
                whole, part = table, part[length:]
                break
        for rule, text in self.naming.about(whole, "merge_as")[:1]:
            target = self.target(text, whole)
            if self._key(target) != self._key(whole):
                if declare:
                    self.declared.add(DeclaredName("merge_as", rule, text))
                return Resolved(target, (str(self._key(whole)), *part))
        return Resolved(whole, part)

    def target(self, text: str, near: Name) -> Name:
        """A name in the config without a namespace lies in that of the dataset which the rule matched."""
        if near.namespace and text.startswith(prefix := f"{near.namespace.rstrip('/')}/"):
            return Name(near.namespace, text.removeprefix(prefix))
        parsed = Name.parse(text)
        has_namespace = "://" in text or (
            parsed.namespace and address_of(parsed.namespace).key in self._seen_namespaces
        )
        return parsed if has_namespace else Name(near.namespace, text)

    def _key(self, name: Name) -> Key:
        address = address_of(name.namespace)
        main = self._namespaces.leader(address.key)
        if main == address.key:
            return dataset_key(name)
        # The main namespace's rules apply, as the other may be a pooler or a name of no known store.
        return dataset_key(Name(f"{main}/{address.path.lstrip('/')}" if address.path else main, name.name))

    def _keys_of(self, wholes: set[Name]) -> dict[Name, Key]:
        keys = {name: self._key(name) for name in wholes}
        for key in keys.values():
            if key.account:
                self._accounts[Key(key.namespace, "")].add(key.account)
        return {name: self._without_needless_account(key) for name, key in keys.items()}

    def _without_needless_account(self, key: Key) -> Key:
        """A host's short form is its long form, unless the events show that name in several accounts."""
        if key.account and self._accounts.get(Key(key.namespace, ""), set()) <= {key.account}:
            return Key(key.namespace, key.name)
        return key

    def _join_declared(self) -> None:
        known = set(self._keys.values())
        for name, key in self._keys.items():
            for rule, text in self.naming.about(name, "same_as")[:1]:
                target = self._without_needless_account(self._key(self._same_table_in(text, rule, name)))
                self._groups.join(key, target)
                self._preferred.add(target)
                (self.declared if target in known else self.unmatched).add(
                    DeclaredName("same_as", rule, text)
                )
        self.unmatched -= self.declared

    def _same_table_in(self, text: str, rule: str, name: Name) -> Name:
        """In `dev.*: {same_as: prod.*}`, the second `*` stands for what the first one matched."""
        if text.endswith(".*") and rule.endswith(".*"):
            full = dataset_key(name).name if address_of(name.namespace).path else name.name
            text = text[:-1] + full.split(".", Name.parse(rule).name.count("."))[-1]
        return self.target(text, name)

    def _choose_spellings(
        self, symlinks: Sequence[Symlink], wholes: dict[Name, Resolved]
    ) -> dict[Name, tuple[Name, ...]]:
        kinds = {
            (self._keys[wholes[link.alias.name].dataset], link.alias.kind)
            for link in symlinks
            if not link.withdrawn
        }

        def preference(name: Name) -> tuple[object, ...]:
            key, address = self._keys[name], address_of(name.namespace)
            return (
                key not in self._preferred,
                name in self._only_surveyed,
                address.store.holds != "topics" or (key, "TABLE") in kinds,
                (key, "TABLE") not in kinds,
                (key, "LOCATION") in kinds,
                address.key != key.namespace,
                name.name.lstrip("/") != key.name,
                name.namespace not in (key.namespace, address.scheme),
                in_order(name),
            )

        members: dict[Key, list[Name]] = defaultdict(list)
        for name, key in self._keys.items():
            members[self._groups.leader(key)].append(name)
        groups = [
            tuple(sorted(names, key=preference) if len(names) > 1 else names) for names in members.values()
        ]
        return _with_distinct_ids(groups)


def _tables_in_partitions(symlinks: Sequence[Symlink]) -> set[Key]:
    """Folders such as `type=orders` that are the locations of different tables, and so no parts."""
    tables: dict[Key, dict[Key, set[Key]]] = defaultdict(lambda: defaultdict(set))
    for table, location in (pair for link in symlinks if (pair := link.table_and_location)):
        whole, part = split_part(location)
        if part != WHOLE:
            tables[dataset_key(whole)][dataset_key(location)].add(dataset_key(table))
    return {
        location
        for under in tables.values()
        if len(set(map(frozenset, under.values()))) > 1
        for location in under
    }


def _with_distinct_ids(groups: list[tuple[Name, ...]]) -> dict[Name, tuple[Name, ...]]:
    """Two datasets print alike if one has a "/" in its namespace where the other has it in its name.

    The one with the longer namespace is then shown with "%2F" in place of that "/".
    """
    by_id: dict[str, list[tuple[Name, ...]]] = defaultdict(list)
    for names in groups:
        by_id[str(names[0])].append(names)
    spellings = {}
    for alike in by_id.values():
        first, *others = sorted(alike, key=lambda names: (len(names[0].namespace), names[0]))
        spellings[first[0]] = first
        for names in others:
            namespace, name = names[0]
            start = max(len(first[0].namespace), namespace.find("://") + 3 if "://" in namespace else 0)
            shown = Name(namespace[:start] + namespace[start:].replace("/", "%2F"), name)
            while str(shown) in by_id or shown in spellings:
                shown = Name(f"{shown.namespace}%2F", name)
            spellings[shown] = (shown, *names)
    return spellings
