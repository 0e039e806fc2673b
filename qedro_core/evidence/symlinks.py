"""Decides which of the names that `symlinks` facets tie together are really one dataset."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from qedro_core.evidence.ledger import Datasets
from qedro_core.model.dataset_keys import Key, address_of
from qedro_core.model.facts import Alias
from qedro_core.model.identity import Name

# Flink's catalogue in memory. Its names mean something only inside one job.
_LOCAL_TO_A_JOB = "default_catalog."


@dataclass(frozen=True)
class Symlink:
    name: Name
    alias: Alias
    last_sent: int
    withdrawn: int | None
    """When its facet was deleted, if that was the last word."""

    @property
    def table_and_location(self) -> tuple[Name, Name] | None:
        """None for a link between two names of the same sort."""
        if self.alias.kind == "LOCATION":
            return self.name, self.alias.name
        if self.alias.kind == "TABLE" and address_of(self.name.namespace).store.holds != "tables":
            return self.alias.name, self.name
        return None


@dataclass
class LinkedNames:
    same: list[tuple[Key, Key]] = field(default_factory=list)
    former: list[tuple[Key, Key]] = field(default_factory=list)
    """Datasets that were one for a time. What was written under one name may still sit under the other."""


def mentions_symlinks(datasets: Datasets) -> bool:
    facets = (facet for _, _, facets in datasets for facet in facets)
    return any(key == "symlinks" or Alias in map(type, facts or ()) for key, facts in facets)


def symlinks_in(sent: Iterable[tuple[int, Datasets]]) -> list[Symlink]:
    """`sent` has lists of datasets, each with the last time that an event held it."""
    links: dict[tuple[Name, Alias], int] = {}
    deleted: dict[Name, int] = {}
    for time, datasets in sent:
        for _, name, facets in datasets:
            for key, facts in facets:
                if facts is None and key == "symlinks":
                    deleted[name] = max(time, deleted.get(name, time))
                for fact in facts or ():
                    if type(fact) is Alias and not fact.name.name.startswith(_LOCAL_TO_A_JOB):
                        links[name, fact] = max(time, links.get((name, fact), time))
    return [
        Symlink(name, alias, time, deleted[name] if time <= deleted.get(name, time - 1) else None)
        for (name, alias), time in links.items()
    ]


def judged_links(symlinks: Iterable[Symlink], key_of: Callable[[Name], Key]) -> LinkedNames:
    """A table that has had several locations is one dataset with the latest, and only linked to the
    others.
    """
    links = LinkedNames()
    locations: dict[Key, dict[Key, int]] = defaultdict(dict)
    topics: set[Key] = set()
    for symlink in symlinks:
        pair = symlink.table_and_location
        if symlink.withdrawn is not None or pair is None:
            (links.same if symlink.withdrawn is None else links.former).append(
                (key_of(symlink.name), key_of(symlink.alias.name))
            )
            continue
        table, location = map(key_of, pair)
        locations[table][location] = max(symlink.last_sent, locations[table].get(location, symlink.last_sent))
        if address_of(pair[1].namespace).store.holds == "topics":
            topics.add(location)
    for table, last_sent in locations.items():
        # Two topics under one table's name are two jobs' words for their own input.
        if len(last_sent) == 1 or topics.isdisjoint(last_sent):
            latest = max(last_sent, key=lambda location: (last_sent[location], location))
            links.same.append((table, latest))
            links.former += ((table, location) for location in last_sent if location != latest)
    return links
