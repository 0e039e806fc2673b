"""The doubts about an erasure that lineage cannot settle. Each withholds the mark until it is answered."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from pathlib import PureWindowsPath

from msgspec.structs import replace

from qedro_core.documents.checked import CheckedByHand
from qedro_core.documents.reviews.entry_names import short_digest
from qedro_core.documents.settings import Settings
from qedro_core.evidence.graph import Graph, may_overwrite_only_parts
from qedro_core.evidence.history import Run
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, shown_names, sorted_names
from qedro_core.model.times import moment
from qedro_core.record.exposures import exposures_of
from qedro_core.record.findings import EXTRACTION_FAILED, NO_TASK_EVENTS
from qedro_core.record.jobs import job_namer, job_ruler
from qedro_core.record.missing_nodes import missing_node_findings, outdated_findings
from qedro_core.record.run_findings import workflow_findings
from qedro_core.record.scope import LeftOut, accepted_losses
from qedro_core.record.surveys.scope import TABLES_BEHIND_UNKNOWN
from qedro_core.record.unseen_work import (
    fix_for,
    jobs_with_unknown_datasets,
    silence_in_words,
    silent_tasks_of,
)
from qedro_core.reports.erasure import findings as kinds
from qedro_core.reports.erasure.changes import is_tagged_as_erasure
from qedro_core.reports.erasure.event import ErasureEvent, refills
from qedro_core.reports.erasure.reach import Reader
from qedro_core.reports.erasure.sweep import Clearing
from qedro_core.reports.tracing import (
    START_UNSEEN,
    partial_overwrite,
    run_seen,
    with_its_answer,
)
from qedro_core.wording import some, translatable

_CHECK_THE_START = translatable("Check that it started after its inputs were reached.")
_STATE_OR_CHECK = translatable("Give it a rule with 'reads:' and 'writes:', or check that it makes no copy.")
_CHECK_THE_TASK = translatable("Check that it made no copy.")


class Doubts:
    """`affected` are the erased dataset and its copies.

    `checked` collects the lines of the config that answered a doubt, and `by_rules` the job rules that did.
    """

    def __init__(self, graph: Graph, settings: Settings, affected: Collection[Name]) -> None:
        self.checked: dict[CheckedByHand, None] = {}
        self.by_rules: dict[LeftOut, None] = {}
        self._graph, self._history, self._settings, self._affected = graph, graph.history, settings, affected
        self._name_of = job_namer(graph.history, settings)
        self._lines = {(line.code, line.subject): line for line in settings.checked}

    def is_open(self, doubt: Finding) -> bool:
        return self._line_for(doubt) is None

    def unanswered(self, doubts: Iterable[Finding]) -> Iterator[Finding]:
        for doubt in doubts:
            if line := self._line_for(doubt):
                self.checked[line] = None
            else:
                yield replace(with_its_answer(doubt), withholds=True)

    def _line_for(self, doubt: Finding) -> CheckedByHand | None:
        return self._lines.get((doubt.code, " ".join(doubt.subject.split())))

    def about_clearing(self, clearing: Clearing, *, is_the_erasure: bool = False) -> Iterator[Finding]:
        """Why this write may have left the old rows, or have brought them back."""
        how, run, dataset, part = clearing
        if run is None or how == "renamed":
            return
        profile, names = run.profile, self._history.names
        if dataset in profile.datasets.dropped_by_table_name:
            what = translatable(
                "{dataset} was dropped as a table. If it is an external one, "
                "its files remain at {locations}.",
                dataset=str(dataset),
                locations=some(shown_names(names.locations.intersection(self._history.names_of(dataset)))),
            )
            yield kinds.FILES_MAY_REMAIN.about("run", _in_run(dataset, run), what)
        is_tagged = is_tagged_as_erasure(profile, dataset, self._history, is_a_copy=not is_the_erasure)
        for task in profile.shared_tag.skipped if is_tagged else ():
            what = translatable(
                "{job} has the tag erasure from its workflow, and did not run.", job=str(task)
            )
            yield kinds.TASK_SKIPPED.about("job", task, what)
        if how not in ("rebuilt", "created") or is_tagged:
            return
        if may_overwrite_only_parts(profile, dataset, part):
            yield partial_overwrite(self._name_of(run.series.job), dataset)
        if not (profile.has_start or is_the_erasure):
            what = translatable(
                "{dataset} was rebuilt by a run whose start was not seen: {run}.",
                dataset=str(dataset),
                run=run_seen(run, dataset, self._name_of).in_words(),
            )
            yield START_UNSEEN.about("run", _in_run(dataset, run), what, fix=_CHECK_THE_START)

    def about_the_erasure(self, root: Name, event: ErasureEvent) -> Iterator[Finding]:
        for run in sorted(event.runs, key=lambda run: run.order):
            for part in run.profile.datasets.parts_of_output(root):
                yield from self.about_clearing(Clearing("rebuilt", run, root, part), is_the_erasure=True)
        read = event.run.profile.datasets.inputs_of(root)
        if copies := [str(name) for name in read if name != root and name in self._affected]:
            what = translatable(
                "The run that erased {dataset} read a copy of it: {copies}.",
                dataset=str(root),
                copies=some(copies),
            )
            yield kinds.FROM_COPY.about("run", _in_run(root, event.run), what)
        if event.kind == "reloaded":
            return
        if not self._history.in_window(event.run.started):
            what = translatable(
                "The run that erased {dataset} started before the given time.", dataset=str(root)
            )
            yield kinds.BEGAN_EARLIER.about("run", _in_run(root, event.run), what)
        elif self._history.window.since is not None and not event.run.profile.has_start:
            what = translatable(
                "The run that erased {dataset} sent no start, so it may have started before the given time.",
                dataset=str(root),
            )
            yield kinds.BEGAN_EARLIER.about("run", _in_run(root, event.run), what)
        again = refills(self._graph, root, event.run, self._history.window.since, self._affected)
        for source in again.sources:
            what = translatable(
                "After the erasure, {dataset} was filled again from {sources}, as it had been before.",
                dataset=str(root),
                sources=str(source),
            )
            yield kinds.RELOADED_SINCE.about("run", _in_run(source, event.run), what)
        for job in again.jobs:
            what = translatable(
                "After the erasure, {job} filled {dataset} from a place that may still hold the data.",
                job=self._name_of(job),
                dataset=str(root),
            )
            yield kinds.RELOADED_SINCE.about("run", _in_run(job, event.run), what)

    def about_open_runs(self, cleared: Iterable[Clearing]) -> Iterator[Finding]:
        for _, run, dataset, _ in sorted(cleared, key=lambda clearing: clearing.dataset):
            unended = (
                earlier
                for series in self._graph.writers.get(dataset, ())
                if series.profile.outcome == "open" and not series.profile.kind.streaming
                for earlier in series
                if run and earlier.started <= run.started
            )
            for earlier in sorted(unended, key=lambda earlier: earlier.order):
                what = translatable(
                    "{dataset} may yet be written by an earlier run: {runs}.",
                    dataset=str(dataset),
                    runs=run_seen(earlier, dataset, self._name_of).in_words(),
                )
                yield kinds.STILL_OPEN.about("run", _in_run(dataset, earlier), what)

    def about_unseen_copies(self, readers: Iterable[Reader]) -> Iterator[Finding]:
        """Whatever may have made a copy that no event names."""
        yield from self._about_jobs(readers)
        yield from self._about_silent_tasks()
        yield from self._about_unclear_views()
        exposures = exposures_of(self._history, all_history=True)
        used: dict[str, dict[str, None]] = defaultdict(dict)
        for dataset in sorted_names(self._affected):
            for exposed in exposures.get(dataset, ()):
                used[exposed.name][str(dataset)] = None
        for name, datasets in sorted(used.items()):
            what = translatable("The exposure {name} uses {datasets}, and lineage cannot see into it.")
            yield kinds.EXPOSURE_UNSEEN.about(
                "exposure", name, what.filled(name=name, datasets=some(datasets))
            )
        for loss in accepted_losses(self._history):
            what = translatable("Events are missing from the archive: {loss}.", loss=loss.in_words())
            files = short_digest(sorted(PureWindowsPath(place).name for place in loss.places))
            yield kinds.LOSS_ACCEPTED.about("source", f"{loss.on}#{files}", what)

    def about_unreported_nodes(self, erased_at: int | None) -> Iterator[Finding]:
        """A run before the erasure is no doubt once its nodes ran again, as its copies are then known."""
        history = self._history
        missing = (
            own for own in history.missing_nodes if own.may_have_run_after(erased_at) or not own.ran_again
        )
        yield from missing_node_findings(missing, _CHECK_THE_TASK)
        yield from outdated_findings(history.all_series())

    def _about_jobs(self, readers: Iterable[Reader]) -> Iterator[Finding]:
        history, ruled = self._history, job_ruler(self._history, self._settings)
        rules = {
            str(name): rule for name, rule in map(ruled, {series.job for series in history.all_series()})
        }
        for job, rule in sorted(rules.items()):
            if stated := [key for key in ("reads", "writes") if key in rule.options]:
                said = "; ".join(f"{key}: {', '.join(rule.names(key)) or 'none'}" for key in stated)
                self.by_rules[LeftOut(job, said)] = None
        unknown = {
            own.job: own for own in jobs_with_unknown_datasets(history, self._settings, history.all_series())
        }
        for job, own in unknown.items():
            if own.excuse:
                self.by_rules[LeftOut(job, own.excuse)] = None
            else:
                yield EXTRACTION_FAILED.about("job", job, own.what, fix=own.fix or _STATE_OR_CHECK)
        for reader in readers:
            if not (reader.is_check or reader.job in unknown or "writes" in rules[reader.job].options):
                what = translatable(
                    "{job} read {datasets}, and named no output.", job=reader.job, datasets=some(reader.reads)
                )
                yield kinds.READER_WITHOUT_OUTPUT.about("job", reader.job, what)

    def _about_unclear_views(self) -> Iterator[Finding]:
        """One that holds no rows matters only if a copy was made of it."""
        graph, surveys = self._graph, self._history.surveys
        beside = (
            own
            for own in surveys.datasets_of.values()
            if graph.surveyed and not own.isdisjoint(self._affected)
        )
        for view in sorted_names(set().union(*beside) & surveys.unclear_views - {*self._affected}):
            copies = graph.copies_of(view).depths
            with_rows = copies.keys() - graph.views - ({view} if surveys.tables[view].is_foreign else set())
            if with_rows or any(map(graph.readers.get, copies)):
                what = TABLES_BEHIND_UNKNOWN.filled(names=str(view))
                yield kinds.VIEW_UNCLEAR.about("dataset", view, what)

    def _about_silent_tasks(self) -> Iterator[Finding]:
        """A task's other runs show whether it has to do with this data. With none, it may have."""
        history = self._history
        tasks = silent_tasks_of(history, self._settings, all_history=True, datasets=self._affected)
        self.by_rules.update((LeftOut(str(job), reason), None) for job, reason in tasks.excused.items())
        for job, silent in tasks.unexcused.items():
            if job not in tasks.in_scope:
                fix = fix_for(silent) or _CHECK_THE_TASK
                yield NO_TASK_EVENTS.about("job", job, silence_in_words(silent), fix=fix)
                continue
            for task in silent:
                subject = _subject(job, task.run_id, moment(task.time))
                yield NO_TASK_EVENTS.about("run", subject, silence_in_words([task]), fix=_CHECK_THE_TASK)
        yield from workflow_findings(history, self._settings.job_rules)


def _in_run(dataset: Name, run: Run) -> str:
    return _subject(dataset, run.id, moment(run.started))


def _subject(about: Name, run_id: str, time: datetime) -> str:
    """An answer about it covers one run. The time is there because some jobs use a run id again."""
    return f"{about}#{run_id}@{time:%Y-%m-%dT%H:%M:%SZ}"
