"""Follows an erasure through every dataset that was ever made from the erased one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial

from msgspec.structs import replace

from qedro_core.documents.settings import Settings
from qedro_core.evidence.finding_datasets import find_dataset
from qedro_core.evidence.graph import Graph, depth_first, finished_writing
from qedro_core.evidence.history import History, Run, Series, runs_at
from qedro_core.evidence.tags import DATASET_EVENT
from qedro_core.model.facts import ExtractionFailed
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, may_hide_a_name, shown_names, sorted_names
from qedro_core.model.origins import Origin
from qedro_core.model.times import moment, optional_moment
from qedro_core.record.jobs import job_namer
from qedro_core.record.missing_nodes import missing_node_findings
from qedro_core.record.reading import days_deleted, facets_not_kept, reading_findings
from qedro_core.record.scope import scope_of
from qedro_core.record.surveys.grants import Grants
from qedro_core.record.surveys.scope import surveys_read
from qedro_core.record.twins import POSSIBLE_TWIN, twin_findings
from qedro_core.record.unseen_work import unreported_dataset_findings
from qedro_core.reports.base import judged
from qedro_core.reports.erasure import findings as kinds
from qedro_core.reports.erasure.changes import REPLACEMENTS, change_to, erasure_tags, is_tagged_as_erasure
from qedro_core.reports.erasure.doubts import Doubts
from qedro_core.reports.erasure.event import find_erasure, reloaded_from
from qedro_core.reports.erasure.reach import STATES, Descendant, Erased, Reach, ReachScope, Reader, State
from qedro_core.reports.erasure.sweep import Clearing, Sweep
from qedro_core.reports.surveys import readers_of
from qedro_core.reports.tracing import DEPTH_LIMIT, no_dataset_at_all, offset_doubts, run_seen
from qedro_core.sources.archives import KEPT_LESS_FOR_TRACING
from qedro_core.wording import some, translatable, translatable_count

_SHARED_TAG = translatable(
    "{job} shares the tag erasure={names} with runs that wrote other datasets, "
    "so it does not vouch for {dataset}."
)


_PARTLY_FAILED = translatable(
    "{job} has the tag erasure={names}, and a task or a step under that tag did not complete, "
    "so it does not vouch for {dataset}."
)


def build_reach(history: History, settings: Settings, dataset: str, depth: int) -> Reach:
    reach = _reach(Graph(history, with_surveys=True), settings, dataset, depth)
    if not (reach.complete and history.surveys.files):
        return reach
    # A survey can show a further copy. It is no run, so the events alone must earn the mark too.
    by_events = _reach(Graph(history), settings, reach.dataset, depth)
    if by_events.complete:
        return reach
    return replace(reach, **judged("erasure", (*reach.findings, *by_events.findings)))


def _reach(graph: Graph, settings: Settings, dataset: str, depth: int) -> Reach:
    history = graph.history
    findings = reading_findings(history, with_missing_nodes=False)
    findings += facets_not_kept(history, KEPT_LESS_FOR_TRACING)
    affected: Iterable[Name] = ()
    for place, day in days_deleted(history):
        what = translatable(
            "The days before {day} were deleted from {place}, so older copies are no longer known."
        )
        findings.append(kinds.OLDER_COPIES_UNKNOWN.about("source", place, what.filled(place=place, day=day)))
    erased, descendants, readers, beyond, doubts = None, [], [], 0, None
    of_checks = {
        str(name)
        for name, writers in graph.writers.items()
        if all(series.profile.is_check for series in writers)
    }
    if root := find_dataset(dataset, history, graph.datasets):
        trace = _Trace(history, settings, graph, root)
        erased, everything, readers = trace.erased(), trace.descendants(), trace.readers_without_output()
        descendants, doubts = [copy for copy in everything if copy.depth <= depth], trace.doubts
        affected = graph.copies_of(root).depths
        beyond = len(everything) - len(descendants)
        findings += (*trace.findings(erased, descendants), *doubts.unanswered(trace.all_doubts(readers)))
        if beyond:
            what = translatable_count(
                "The depth limit leaves out {count} further copy.",
                "The depth limit leaves out {count} further copies.",
                beyond,
            )
            findings.append(DEPTH_LIMIT.about("dataset", root, what))
    elif history.event_types:
        findings += (no_dataset_at_all(dataset), *missing_node_findings(history.missing_nodes))
    return Reach(
        **judged("erasure", findings),
        dataset=str(root or dataset),
        erasure=erased,
        descendants=tuple(copy for copy in descendants if copy.dataset not in of_checks),
        test_outputs=tuple(copy for copy in descendants if copy.dataset in of_checks),
        readers_without_output=tuple(readers),
        readers=readers_of(Grants(history.surveys), affected),
        scope=ReachScope(
            **scope_of(history, len(history.datasets)).members(),
            depth=depth,
            beyond_depth=beyond,
            checked=tuple(doubts.checked if doubts else ()),
            stated_by_rules=tuple(doubts.by_rules if doubts else ()),
            surveys=tuple(surveys_read(history, optional_moment(history.window.now))),
        ),
    )


def _are_steady(completed: list[Series]) -> bool:
    """Whether one of a job's runs wrote all that any of them did. A single run cannot show that."""
    outputs = {series.profile.datasets.writes for series in completed}
    return sum(map(len, completed)) > 1 and max(map(len, outputs)) == len(set().union(*outputs))


class _Trace:
    """Follows one erasure through the copies of its dataset."""

    def __init__(self, history: History, settings: Settings, graph: Graph, root: Name) -> None:
        self._history, self._graph, self._root = history, graph, root
        self._name_of = job_namer(history, settings)
        self._event = find_erasure(graph, root, history.window.since)
        self._time = self._event.run.ended if self._event else history.window.since
        self._depths, self._children = graph.copies_of(root)
        self.doubts = Doubts(graph, settings, self._depths)
        self._twins = list(twin_findings(history, self._depths, across_systems=True))
        sweep = partial(Sweep, graph, root, set(self._depths), self._event, self._time)
        self._at_best = sweep()
        """With every doubt answered."""
        is_doubted = any(map(self._is_doubted, self._at_best.clearings))
        self._cleared = sweep(self._is_doubted).cleared if is_doubted else self._at_best.cleared

    def _doubts_about(self, clearing: Clearing) -> Iterable[Finding]:
        is_the_erasure = self._event and clearing.dataset == self._root and clearing.run == self._event.run
        return () if is_the_erasure else self.doubts.about_clearing(clearing)

    def _is_doubted(self, clearing: Clearing) -> bool:
        return any(map(self.doubts.is_open, self._doubts_about(clearing)))

    def all_doubts(self, readers: list[Reader]) -> Iterator[Finding]:
        """An open doubt about a write is left out if nothing depends on it, as after a later DROP."""
        in_doubt = self._at_best.cleared.keys() - self._cleared.keys()
        matters = cache(lambda dataset: not in_doubt.isdisjoint(self._graph.copies_of(dataset).depths))
        for clearing in self._at_best.clearings:
            for doubt in self._doubts_about(clearing):
                if not self.doubts.is_open(doubt) or matters(clearing.dataset):
                    yield doubt
        if self._event:
            yield from self.doubts.about_the_erasure(self._root, self._event)
        yield from self.doubts.about_open_runs(self._at_best.cleared.values())
        yield from offset_doubts(self._graph, self._depths, self._name_of)
        yield from self.doubts.about_unseen_copies(readers)
        yield from self.doubts.about_unreported_nodes(self._event.run.started if self._event else self._time)
        yield from (twin for twin in self._twins if twin.code == POSSIBLE_TWIN.code)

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
            (state, run), table = self._state(dataset), self._graph.surveyed.get(dataset)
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
                    run=run and run_seen(run, dataset, self._name_of),
                    by_a_survey=bool(table and not sources[dataset].keys().isdisjoint(table.made_from)),
                    only_possibly=self._is_only_a_possible_copy(dataset),
                )
            )
        return found

    def _is_only_a_possible_copy(self, dataset: Name) -> bool:
        used = [series.profile.datasets for series in self._graph.writers.get(dataset, ())]
        inputs = {name for datasets in used for name in datasets.inputs_of(dataset)} - {dataset}
        named = any(name in self._depths for name in inputs)
        return not named and any(dataset in datasets.possible_inputs for datasets in used)

    def _state(self, dataset: Name) -> tuple[State, Run | None]:
        if clearing := self._cleared.get(dataset):
            return clearing.how, clearing.run
        if clearing := self._at_best.cleared.get(dataset):
            return "in-doubt", clearing.run
        writers = self._graph.writers.get(dataset, ())
        latest = [run for series in writers for run in runs_at(series, series.ended, max(series.ended))]
        since = [
            run
            for run in latest
            if self._time is not None and run.ended >= self._time and finished_writing(run.profile, dataset)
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
        completed: dict[Name, list[Series]] = defaultdict(list)
        for series in self._history.all_series():
            if series.profile.outcome == "completed" and series.profile.datasets.writes:
                completed[series.job].append(series)
        for dataset in self._depths:
            for series in self._graph.readers.get(dataset, ()):
                profile = series.profile
                # A run that failed early had no output to name. The others show it, unless they vary.
                excused = profile.outcome != "completed" and _are_steady(completed[series.job])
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
            if not copy.reached and copy.state != "in-doubt":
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
        yield from (finding for finding in self._twins if finding.code != POSSIBLE_TWIN.code)
        yield from unreported_dataset_findings(self._history)
        for dataset in sorted_names(self._depths):
            if any(may_hide_a_name(str(name)) for name in self._history.names_of(dataset)):
                what = translatable(
                    "{dataset} has a masked value in its name, and may stand for several datasets.",
                    dataset=str(dataset),
                )
                yield kinds.MASKED_NAME.about("dataset", dataset, what)
        yield from self._unclear_tags()

    def _unclear_tags(self) -> Iterator[Finding]:
        """Explains why a run with the tag did not count."""
        for dataset in sorted_names(self._depths):
            for series in self._graph.writers.get(dataset, ()) if not self._is_settled(dataset) else ():
                profile = series.profile
                if (
                    finished_writing(profile, dataset)
                    and (names := erasure_tags(profile))
                    and not is_tagged_as_erasure(
                        profile, dataset, self._history, is_a_copy=dataset != self._root
                    )
                ):
                    what = translatable(
                        "{job} has the tag erasure={names} and wrote {datasets}, "
                        "so it does not vouch for {dataset}."
                    )
                    if is_tagged_as_erasure(profile, dataset, self._history):
                        what = _SHARED_TAG
                    elif profile.has_failed_step or profile.shared_tag.is_incomplete:
                        what = _PARTLY_FAILED
                    what = what.filled(
                        job=self._name_of(series.job),
                        names=",".join(names),
                        datasets=some(shown_names(profile.datasets.writes)),
                        dataset=str(dataset),
                    )
                    yield kinds.TAG_UNCLEAR.about("dataset", dataset, what)

    def _is_settled(self, dataset: Name) -> bool:
        if dataset == self._root:
            return self._event is not None and self._event.kind != "reloaded"
        return dataset in self._at_best.cleared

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
        if self._root not in self._at_best.cleared:
            what = translatable(
                "{dataset} was written again from a copy that had not been reached.", dataset=root
            )
            yield kinds.RESTORED.about("dataset", root, what)
