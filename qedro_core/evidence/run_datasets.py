"""Works out which datasets a run read and wrote, from everything that its events say about them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from qedro_core.evidence.dataset_names import DatasetNames
from qedro_core.evidence.history import MergedFacets, RunDatasets
from qedro_core.evidence.ledger import DatasetRole, Datasets, Facets, facts_of
from qedro_core.evidence.merging import merged
from qedro_core.model.dataset_keys import WHOLE, DatasetPart, dataset_key, split_part
from qedro_core.model.facts import (
    REMOVALS,
    ColumnSources,
    DatasetType,
    Flow,
    JobInputs,
    Lifecycle,
    Subset,
    Tag,
)
from qedro_core.model.identity import Name, sorted_names

# A write that reports no change still undoes an earlier DROP.
PLAIN_WRITE = MergedFacets((("lifecycleStateChange", Lifecycle("WRITE")),))


def names_in(facets: Facets) -> Iterator[Name]:
    """The datasets that facets name. Those of symlinks are collected apart."""
    for fact in facts_of(facets):
        if isinstance(fact, Flow | JobInputs | ColumnSources):
            yield from fact.sources
        if type(fact) is Flow and fact.target:
            yield fact.target
        elif type(fact) is Lifecycle and fact.previous:
            yield fact.previous


def run_datasets(
    of_events: Iterable[Datasets],
    names: DatasetNames,
    job_lineage: Sequence[Flow | JobInputs],
    node_tags: tuple[Tag, ...],
    *,
    test: bool,
) -> RunDatasets:
    """`node_tags` classify what the run wrote, or for a `test` what it read."""
    builder = _Builder(names)
    for datasets in of_events:
        for role, name, facets in datasets:
            builder.note(role, name, facets)
    for name in builder.roles["read" if test else "write"] if node_tags else ():
        builder.facets[names.resolved[name].dataset].append((("node", node_tags),))
    builder.take_changes_on_inputs()
    builder.follow_lineage(job_lineage)
    builder.follow_outputs()
    return builder.finish()


class _Builder:
    def __init__(self, names: DatasetNames) -> None:
        self.facets: dict[Name, list[Facets]] = defaultdict(list)
        self.roles: dict[DatasetRole, dict[Name, list[Facets]]] = {"read": {}, "write": {}, "about": {}}
        """The facets of each name as the events spelt it."""
        self._names = names
        self._sources: dict[Name, dict[Name, None]] = defaultdict(dict)
        """The inputs of those outputs for which the events name them one by one."""
        self._inexact: set[Name] = set()
        self._behind_own_views: set[Name] = set()

    def note(self, role: DatasetRole, name: Name, facets: Facets = ()) -> Name:
        dataset = self._names.resolved[name].dataset
        self.facets[dataset].append(facets)
        self.roles[role].setdefault(name, []).append(facets)
        return dataset

    def take_changes_on_inputs(self) -> None:
        """Airflow's delete operators report DROP on an input.

        Other changes on an input tell of its past. TRUNCATE may too, unless the run wrote nothing else.
        """
        has_outputs = bool(self.roles["write"])
        changes = ("DROP",) if has_outputs else REMOVALS
        for name, facets in list(self.roles["read"].items()):
            if name not in self.roles["write"] and any(
                type(fact) is Lifecycle and fact.change in changes for fact in facts_of(*facets)
            ):
                self.roles["write"][name] = facets
                if has_outputs:
                    self._sources[self._names.resolved[name].dataset] = {}
                else:
                    del self.roles["read"][name]

    def follow_lineage(self, job_lineage: Sequence[Flow | JobInputs]) -> None:
        flows = [(fact.target, fact) for fact in job_lineage if type(fact) is Flow and fact.target]
        flows += (
            (flow.target or name, flow)
            for name, facets in self.roles["about"].items()
            for flow in merged(facets).of(Flow)
        )
        for name, flow in flows:
            target = self.note("write", name)
            is_view = DatasetType(is_view=True) in facts_of(*self.roles["write"][name])
            for source in flow.sources:
                # A view over a table that the same run wrote shows that run's rows. The run read none.
                role: DatasetRole = "write" if is_view and source in self.roles["write"] else "read"
                self._sources[target][dataset := self.note(role, source)] = None
                self._behind_own_views.update([dataset] if role == "write" else ())
            if not flow.exact:
                self._inexact.add(target)
        for source in (source for fact in job_lineage if type(fact) is JobInputs for source in fact.sources):
            self.note("read", source)

    def follow_outputs(self) -> None:
        """Adds the inputs that only an output's own facets name."""
        for name, facets in list(self.roles["write"].items()):
            output = self._names.resolved[name].dataset
            exact = output in self._sources and output not in self._inexact
            for fact in facts_of(*facets):
                # A renamed table holds what its former self held.
                if type(fact) is Lifecycle and fact.previous and fact.change != "DROP":
                    former = self.note("read", fact.previous)
                    if output in self._sources:
                        self._sources[output][former] = None
                elif type(fact) is ColumnSources and not exact:
                    for source in fact.sources:
                        if not self._is_named(source, name):
                            self.note("read", source)

    def _is_named(self, source: Name, output: Name) -> bool:
        """Parsers of SQL may leave out a table's database, or change its case."""
        if source in self.roles["read"]:
            return True
        key = dataset_key(source)
        # The output `backup.people` may well be made from another table `people`.
        return key == dataset_key(output) or any(
            named.namespace == key.namespace and f".{named.name}".lower().endswith(f".{key.name}".lower())
            for named in map(dataset_key, self.roles["read"])
        )

    def finish(self) -> RunDatasets:
        read: dict[Name, set[DatasetPart]] = defaultdict(set)
        for name in self.roles["read"]:
            dataset, part = self._names.resolved[name]
            read[dataset].add(part)
        written: dict[Name, dict[DatasetPart, MergedFacets]] = defaultdict(dict)
        dropped_by_table_name = set()
        for name, facets in self.roles["write"].items():
            (dataset, part), output = self._names.resolved[name], merged(facets)
            is_fed = any(source != dataset for source in self._sources.get(dataset, read))
            if is_fed and _is_named_again_after_a_drop(facets):
                output += PLAIN_WRITE
            for within, changed in _subsets(name, output):
                written[dataset][part + within] = (
                    written[dataset].get(part + within, MergedFacets()) + changed
                )
            if any(change.change == "DROP" for change in output.of(Lifecycle)) and self._leaves_files(
                name, dataset
            ):
                dropped_by_table_name.add(dataset)
        return RunDatasets(
            reads=sorted_names(read),
            writes=sorted_names(written),
            facets={dataset: merged(facets) for dataset, facets in self.facets.items()},
            output_facets={dataset: parts.get(WHOLE, MergedFacets()) for dataset, parts in written.items()},
            flows={
                target: sorted_names(sources)
                for target, sources in self._sources.items()
                if target not in self._inexact
            },
            first_step=dict.fromkeys(self._behind_own_views - read.keys(), "write"),
            parts_read={
                dataset: tuple(sorted(parts)) for dataset, parts in read.items() if WHOLE not in parts
            },
            parts_written={dataset: parts for dataset, parts in written.items() if any(parts)},
            dropped_by_table_name=frozenset(dropped_by_table_name),
        )

    def _leaves_files(self, dropped: Name, dataset: Name) -> bool:
        locations = self._names.locations
        return dropped not in locations and any(name in locations for name in self._names.spellings[dataset])


def _is_named_again_after_a_drop(facets: list[Facets]) -> bool:
    """DROP TABLE and then CREATE TABLE AS may be one run, whose second write reports no change."""
    changes = [[fact.change for fact in facts_of(own) if type(fact) is Lifecycle] for own in facets]
    return not changes[-1] and [change for own in changes for change in own][-1:] == ["DROP"]


def _subsets(name: Name, output: MergedFacets) -> Iterator[tuple[DatasetPart, MergedFacets]]:
    """The parts that a write covered, each with the write's facets."""
    subsets = output.of(Subset)
    if not subsets:
        yield WHOLE, output
    for subset in subsets:
        if not subset.paths:
            # Some rows were replaced, and nobody can tell which. That counts as adding rows.
            yield (
                WHOLE,
                MergedFacets(tuple(item for item in output.current if type(item[1]) is not Lifecycle)),
            )
        for path in subset.paths:
            is_own_location = f"/{path.strip('/')}".endswith(f"/{name.name.strip('/')}") and "/" in path
            yield WHOLE if is_own_location else split_part(Name("", f"_/{path}"))[1] or (path,), output
