"""Follows an erasure through every dataset that was ever made from the erased one."""

from collections import defaultdict
from collections.abc import Iterator

from qedro_core.evidence.finding_datasets import find_dataset
from qedro_core.evidence.graph import Graph, depth_first
from qedro_core.evidence.history import History, Run, Series, runs_at
from qedro_core.evidence.tags import DATASET_EVENT
from qedro_core.model.facts import ExtractionFailed
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, may_hide_a_name, shown_names, sorted_names
from qedro_core.model.origins import Origin
from qedro_core.model.times import moment
from qedro_core.record.exposures import exposures_of
from qedro_core.record.jobs import job_namer
from qedro_core.record.twins import twin_findings
from qedro_core.reports.base import judged
from qedro_core.reports.erasure import findings as kinds
from qedro_core.reports.erasure.changes import REPLACEMENTS, change_to
from qedro_core.reports.erasure.event import find_erasure, refills, reloaded_from
from qedro_core.reports.erasure.reach import STATES, Descendant, Erased, Reach, ReachScope, Reader, State
from qedro_core.reports.erasure.sweep import Sweep
from qedro_core.reports.reading import days_deleted, reading_findings
from qedro_core.reports.scope import scope_members
from qedro_core.reports.tracing import DEPTH_LIMIT, START_UNSEEN, no_dataset_at_all, run_seen
from qedro_core.statements.config import Settings
from qedro_core.wording import some, translatable, translatable_count


def build_reach(history: History, settings: Settings, dataset: str, depth: int) -> Reach:
    graph, findings = Graph(history), reading_findings(history)
    for place, day in days_deleted(history):
        what = translatable(
            "The days before {day} were deleted from {place}, so older copies are no longer known."
        )
        findings.append(kinds.OLDER_COPIES_UNKNOWN.about("source", place, what.filled(place=place, day=day)))
    erased, descendants, readers, beyond = None, [], [], 0
    of_checks = {
        str(name)
        for name, writers in graph.writers.items()
        if all(series.profile.is_check for series in writers)
    }
    if root := find_dataset(dataset, history, graph.datasets):
        trace = _Trace(history, settings, graph, root)
        erased, everything, readers = trace.erased(), trace.descendants(), trace.readers_without_output()
        descendants = [copy for copy in everything if copy.depth <= depth]
        beyond = len(everything) - len(descendants)
        findings += (*trace.findings(erased, descendants), *_reader_findings(readers))
        if beyond:
            what = translatable_count(
                "The depth limit leaves out {count} further copy.",
                "The depth limit leaves out {count} further copies.",
                beyond,
            )
            findings.append(DEPTH_LIMIT.about("dataset", root, what))
    elif history.event_types:
        findings.append(no_dataset_at_all(dataset))
    return Reach(
        **judged("erasure", findings),
        dataset=str(root or dataset),
        erasure=erased,
        descendants=tuple(copy for copy in descendants if copy.dataset not in of_checks),
        test_outputs=tuple(copy for copy in descendants if copy.dataset in of_checks),
        readers_without_output=tuple(readers),
        scope=ReachScope(**scope_members(history, len(history.datasets)), depth=depth, beyond_depth=beyond),
    )


def _reader_findings(readers: list[Reader]) -> Iterator[Finding]:
    for reader in readers:
        if reader.extraction_failed:
            what = translatable(
                "{job} read {datasets}, named no output, and reported that it could not work out its lineage."
            )
            yield kinds.EXTRACTION_FAILED.about(
                "job", reader.job, what.filled(job=reader.job, datasets=some(reader.reads))
            )
        elif not reader.is_check:
            what = translatable(
                "{job} read {datasets}, and named no output.", job=reader.job, datasets=some(reader.reads)
            )
            yield kinds.READER_WITHOUT_OUTPUT.about("job", reader.job, what)


class _Trace:
    """Follows one erasure through the copies of its dataset."""

    def __init__(self, history: History, settings: Settings, graph: Graph, root: Name) -> None:
        self._history, self._graph, self._root = history, graph, root
        self._name_of = job_namer(history, settings)
        self._event = find_erasure(graph, root, history.window.since)
        self._time = self._event.run.ended if self._event else history.window.since
        self._depths, self._children = graph.copies_of(root)
        self._cleared = Sweep(history, graph, root, set(self._depths), self._event, self._time).cleared

    def erased(self) -> Erased | None:
        if event := self._event:
            sources = reloaded_from(self._graph, self._root, event.run) if event.kind == "reloaded" else ()
            return Erased(
                when=moment(event.run.ended),
                provenance=Origin.FACET,
                change=event.change,
                job=self._name_of(event.run.series.job),
                run_id=event.run.id,
                kind=event.kind,
                reloaded_from=shown_names(sources),
            )
        return None if self._time is None else Erased(when=moment(self._time), provenance=Origin.DECLARED)

    def descendants(self) -> list[Descendant]:
        sources: dict[Name, dict[Name, set[Name | None]]] = defaultdict(dict)
        for source in self._depths:
            for output, jobs in self._graph.derivations[source].items():
                sources[output][source] = jobs
        found = []
        for dataset in list(depth_first(self._root, self._children))[1:]:
            names = {
                self._name_of(job) if job else DATASET_EVENT
                for jobs in sources[dataset].values()
                for job in jobs
            }
            state, run = self._state(dataset)
            found.append(
                Descendant(
                    dataset=str(dataset),
                    depth=self._depths[dataset],
                    derived_by=tuple(sorted(names)),
                    derived_from=tuple(
                        sorted(str(source) for source in sources[dataset] if source != dataset)
                    ),
                    reached=dataset in self._cleared,
                    state=state,
                    run=run and run_seen(run, self._name_of),
                    only_possibly=self._is_only_a_possible_copy(dataset),
                )
            )
        return found

    def _is_only_a_possible_copy(self, dataset: Name) -> bool:
        used = [series.profile.datasets for series in self._graph.writers.get(dataset, ())]
        named = any(name in self._depths for datasets in used for name in datasets.inputs_of(dataset))
        return not named and any(dataset in datasets.possible_inputs for datasets in used)

    def _state(self, dataset: Name) -> tuple[State, Run | None]:
        if dataset in self._cleared:
            return self._cleared[dataset]
        writers = self._graph.writers.get(dataset, ())
        latest = [run for series in writers for run in runs_at(series, series.ended, max(series.ended))]
        since = [
            run
            for run in latest
            if self._time is not None and run.ended >= self._time and run.profile.outcome == "completed"
        ]
        replaced = {
            part
            for run in since
            for part in run.profile.datasets.parts_of_output(dataset)
            if change_to(run.profile, dataset, part) in REPLACEMENTS
        }
        state: State = (
            "stale-input"
            if () in replaced
            else "some-parts"
            if replaced
            else "written"
            if since
            else "untouched"
        )
        return "stale-view" if dataset in self._graph.views else state, max(
            latest, key=lambda run: run.order, default=None
        )

    def readers_without_output(self) -> list[Reader]:
        silent: dict[str, dict[Series, set[Name]]] = defaultdict(lambda: defaultdict(set))
        with_outputs = {series.job for writers in self._graph.writers.values() for series in writers}
        for dataset in self._depths:
            for series in self._graph.readers.get(dataset, ()):
                profile = series.profile
                # A run that failed early had no output to name. The job's other runs show where it writes.
                excused = profile.outcome != "completed" and series.job in with_outputs
                if not profile.datasets.writes and (profile.facets.of(ExtractionFailed) or not excused):
                    silent[self._name_of(series.job)][series].add(dataset)
        return [
            Reader(
                job=job,
                reads=shown_names(name for names in reads.values() for name in names),
                last_run=moment(max(max(series.last) for series in reads)),
                is_check=all(series.profile.is_check for series in reads),
                extraction_failed=any(series.profile.facets.of(ExtractionFailed) for series in reads),
            )
            for job, reads in sorted(silent.items())
        ]

    def findings(self, erased: Erased | None, descendants: list[Descendant]) -> Iterator[Finding]:
        root = str(self._root)
        for copy in descendants:
            if not copy.reached:
                what = translatable(
                    "{dataset} was not reached: {state}.", dataset=copy.dataset, state=STATES[copy.state]
                )
                yield kinds.NOT_REACHED.about("dataset", copy.dataset, what)
        yield from self._about_the_erasure(erased)
        if not descendants:
            what = translatable(
                "Lineage shows no copy of {dataset}, so there is nothing to confirm.", dataset=root
            )
            yield kinds.NO_COPY.about("dataset", root, what)
        yield from twin_findings(self._history.names, self._depths, withholds=True)
        for dataset in sorted_names(self._depths):
            if any(may_hide_a_name(str(name)) for name in self._history.names_of(dataset)):
                what = translatable(
                    "{dataset} has a masked value in its name, and may stand for several datasets.",
                    dataset=str(dataset),
                )
                yield kinds.MASKED_NAME.about("dataset", dataset, what)
        yield from self._cautions()
        exposures = exposures_of(self._history, all_history=True)
        used: dict[str, dict[str, None]] = defaultdict(dict)
        for dataset in sorted_names(self._depths):
            for exposed in exposures.get(dataset, ()):
                used[exposed.name][str(dataset)] = None
        for name, datasets in sorted(used.items()):
            what = translatable("The exposure {name} uses {datasets}, and lineage cannot see into it.")
            yield kinds.EXPOSURE_UNSEEN.about(
                "exposure", name, what.filled(name=name, datasets=some(datasets))
            )

    def _about_the_erasure(self, erased: Erased | None) -> Iterator[Finding]:
        root = str(self._root)
        if erased is None:
            what = translatable("No completed run dropped, truncated or overwrote {dataset}.", dataset=root)
            yield kinds.NO_ERASURE.about("dataset", root, what)
            return
        if erased.job is None:
            what = translatable(
                "No completed run dropped, truncated or overwrote {dataset} since the given time, "
                "which stands as an assertion.",
                dataset=root,
            )
            yield kinds.ERASURE_ASSERTED.about("dataset", root, what)
        elif erased.kind == "reloaded":
            what = (
                translatable(
                    "{job} reloaded {dataset} from {sources}, which may still hold the data.",
                    sources=some(erased.reloaded_from),
                )
                if erased.reloaded_from
                else translatable(
                    "{job} reloaded {dataset} from inputs that it did not name, "
                    "which may still hold the data."
                )
            )
            yield kinds.RELOADED.about("dataset", root, what.filled(job=erased.job, dataset=root))
        if self._root not in self._cleared:
            what = translatable(
                "{dataset} was written again from a copy that had not been reached.", dataset=root
            )
            yield kinds.RESTORED.about("dataset", root, what)

    def _cautions(self) -> Iterator[Finding]:
        """Doubts that lineage cannot settle, about datasets that the events show as cleared."""
        root = self._root
        used = self._event.run.profile.datasets if self._event else None
        read = used.inputs_of(root) if used else ()
        if copies := [str(name) for name in read if name != root and name in self._depths]:
            what = translatable(
                "The run that erased {dataset} read a copy of it: {copies}.",
                dataset=str(root),
                copies=some(copies),
            )
            yield kinds.FROM_COPY.about("dataset", root, what)
        if self._event and self._event.kind != "reloaded":
            again = refills(self._graph, root, self._event.run)
            if sources := [str(name) for name in again if name not in self._depths]:
                what = translatable(
                    "After the erasure, {dataset} was filled again from {sources}, as it had been before.",
                    dataset=str(root),
                    sources=some(sources),
                )
                yield kinds.RELOADED_SINCE.about("dataset", root, what)
        for dataset in sorted_names(self._cleared):
            how, run = self._cleared[dataset]
            if run and dataset in run.profile.datasets.dropped_by_table_name:
                locations = shown_names(
                    self._history.names.locations.intersection(self._history.names_of(dataset))
                )
                what = translatable(
                    "{dataset} was dropped as a table. If it is an external one, "
                    "its files remain at {locations}.",
                    dataset=str(dataset),
                    locations=some(locations),
                )
                yield kinds.FILES_MAY_REMAIN.about("dataset", dataset, what)
            if dataset == root or run is None:
                continue
            if run.started == run.ended and how in ("rebuilt", "created"):
                what = translatable(
                    "{dataset} was rebuilt by a run whose start was not seen, so its end stands for it.",
                    dataset=str(dataset),
                )
                yield START_UNSEEN.about("dataset", dataset, what)
            unended = [
                run_seen(earlier, self._name_of).in_words()
                for series in self._graph.writers[dataset]
                if series.profile.outcome == "open" and not series.profile.kind.streaming
                for earlier in series
                if earlier.started <= run.started
            ]
            if unended:
                what = translatable(
                    "{dataset} may yet be written by an earlier run: {runs}.",
                    dataset=str(dataset),
                    runs=some(sorted(unended, key=str)),
                )
                yield kinds.STILL_OPEN.about("dataset", dataset, what)
