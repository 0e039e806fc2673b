"""The tags and symlinks that are in force.

The index keeps them, so that they outlive the days that sent them.
"""

from collections.abc import Iterable, Iterator

from qedro_core.documents.naming import NamingRules
from qedro_core.evidence import ledger as columns
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.ledger import Ledger
from qedro_core.evidence.profiles import Profiles
from qedro_core.evidence.settle import settle, symlinks_sent
from qedro_core.evidence.tags import DATASET_EVENT, in_force_at_the_start
from qedro_core.model.facts import Tag
from qedro_core.model.times import LATEST, Window
from qedro_core.sources.archive_index import LastingFacet

_DELETED: dict[str, object] = {"_deleted": True}


def lasting_facets(known: Iterable[LastingFacet]) -> list[LastingFacet]:
    latest: dict[tuple[str, ...], dict[str, LastingFacet]] = {}
    for lasting in known:
        # A job's tags take the place of its earlier ones. Each symlink stands by itself.
        key = (
            lasting.namespace,
            lasting.name,
            lasting.key,
            lasting.sender if lasting.key == "tags" else repr(lasting.facet),
        )
        alike = latest.setdefault(key, {})
        newest = max((other.time for other in alike.values()), default=lasting.time)
        if lasting.time > newest:
            alike.clear()
        if lasting.time >= newest:
            alike[repr(lasting.facet)] = lasting
    return [lasting for _, alike in sorted(latest.items()) for _, lasting in sorted(alike.items())]


def sent_in(ledger: Ledger) -> Iterator[LastingFacet]:
    history = settle(ledger, ReadingAccount(), Window(LATEST), NamingRules(), local_names_apart=False)
    for dataset, facets, sender, time in in_force_at_the_start(history):
        tags = [{"key": tag.key, "value": tag.value, "field": tag.column} for tag in facets.of(Tag)]
        yield LastingFacet(time, *dataset, sender, "tags", {"tags": tags} if tags else _DELETED)
    datasets = Profiles(ledger.shared_values).datasets
    for link in symlinks_sent(
        ledger, {number: datasets(number) for number in set(ledger.column(columns.DATASETS))}
    ):
        other = {
            "namespace": link.alias.name.namespace,
            "name": link.alias.name.name,
            "type": link.alias.kind,
        }
        yield LastingFacet(link.last_sent, *link.name, DATASET_EVENT, "symlinks", {"identifiers": [other]})
        if link.withdrawn is not None:
            yield LastingFacet(link.withdrawn, *link.name, DATASET_EVENT, "symlinks", _DELETED)
