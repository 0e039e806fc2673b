"""Work that took place and that the events do not show: silent tasks, and SQL with unknown datasets."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from qedro_core.documents.rules import Rules
from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import History, Series, SilentTask
from qedro_core.model.facts import ExtractionFailed, RanSql
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, sorted_names
from qedro_core.model.times import moment
from qedro_core.record.findings import NO_TASK_EVENTS, RULE_UNUSED
from qedro_core.record.jobs import job_ruler, only_checks_or_starts_jobs
from qedro_core.wording import Message, translatable, translatable_count

_SWITCH_ON = translatable(
    "Its lineage is switched off. Switch it on or, if it touches no data, give it a rule with "
    "'out_of_scope:'."
)
_CANNOT_BE_EXCUSED = translatable(
    "Its other runs process data, so no rule can excuse it. "
    "Add the missing events, or start the window later."
)


class UnknownDatasets(NamedTuple):
    """A job that may have touched any dataset."""

    job: str
    extraction_failed: bool
    unstated: tuple[str, ...]
    """Which of `reads` and `writes` its rule leaves out."""
    excuse: str | None
    """The reason of the rule that puts it out of scope, if that rule works."""

    @property
    def what(self) -> Message:
        if self.extraction_failed:
            return translatable(
                "{job} reported that it could not work out its lineage, so it may have touched any dataset.",
                job=self.job,
            )
        return translatable("{job} ran SQL and named no dataset, so it may have touched any.", job=self.job)

    @property
    def fix(self) -> Message | None:
        if len(self.unstated) > 1:
            return None
        return translatable(
            "Its rule has no '{key}:'. Add that, or write '{key}: none'.", key=self.unstated[0]
        )


def jobs_with_unknown_datasets(
    history: History, settings: Settings, series: Iterable[Series]
) -> list[UnknownDatasets]:
    ruled = job_ruler(history, settings)
    by_job: dict[Name, list[Series]] = defaultdict(list)
    for own in series:
        if not only_checks_or_starts_jobs(own, history):
            by_job[ruled(own.job)[0]].append(own)
    found = []
    for job in sorted_names(by_job):
        profiles, (_, rule) = [own.profile for own in by_job[job]], ruled(by_job[job][0].job)
        failed = any(profile.facets.of(ExtractionFailed) for profile in profiles)
        ever_named = any(profile.datasets.are_reported for profile in profiles)
        # A run that ended early had no dataset to name. The job's other runs show what it touches.
        named_none = any(
            profile.facets.of(RanSql)
            and not profile.datasets.are_reported
            and (profile.outcome == "completed" or not ever_named)
            for profile in profiles
        )
        if (failed or named_none) and (
            unstated := tuple(key for key in ("reads", "writes") if key not in rule.options)
        ):
            excuse = None if _shows_processing(by_job[job]) else rule.option("out_of_scope")
            found.append(UnknownDatasets(str(job), failed, unstated, excuse))
    return found


def _shows_processing(series: Iterable[Series]) -> bool:
    return any(own.profile.datasets or own.profile.declared.pairs for own in series)


def declaring_or_naming_data(series: Iterable[Series]) -> set[Name]:
    return {own.job for own in series if _shows_processing([own])}


def unreported_dataset_findings(history: History) -> Iterator[Finding]:
    for dataset, rule in sorted(history.unreported_datasets.items()):
        what = translatable(
            "The job rule '{rule}' names {dataset}, which no event names.", rule=rule, dataset=str(dataset)
        )
        fix = translatable("If an event has it under another name, write that one.")
        yield RULE_UNUSED.about("rule", rule, what, fix=fix)


class SilentTasks:
    """Tasks that sent no event, by job. `excused` has those that a rule puts out of scope, with its reason.

    A rule cannot excuse a task that is `in_scope`: one that was seen processing data in other runs.
    """

    def __init__(self, tasks: Iterable[SilentTask], rules: Rules, in_scope: set[Name]) -> None:
        self.in_scope = in_scope
        self.unexcused: dict[Name, list[SilentTask]] = defaultdict(list)
        self.excused: dict[Name, str] = {}
        for task in sorted(tasks, key=lambda task: (task.job, task.time)):
            answering = filter(None, (rules.first([name]) for name in (task.job, task.workflow)))
            reason = next(filter(None, (rule.option("out_of_scope") for rule in answering)), None)
            if reason and task.job not in in_scope:
                self.excused[task.job] = reason
            else:
                self.unexcused[task.job].append(task)

    def findings(self) -> Iterator[Finding]:
        for job, silent in self.unexcused.items():
            fix = _CANNOT_BE_EXCUSED if job in self.in_scope else fix_for(silent)
            yield NO_TASK_EVENTS.about("job", job, silence_in_words(silent), fix=fix)


def silent_tasks_of(
    history: History, settings: Settings, *, all_history: bool, datasets: Collection[Name] = ()
) -> SilentTasks:
    """Those that may have touched one of `datasets`: they did in other runs, or never sent an event."""
    known: set[Name] = set()
    touching: set[Name] = set()
    for series in history.all_series() if history.silent_tasks else ():
        names = history.names_of_job(series.job)
        known.update(names)
        if any(dataset in datasets for dataset in series.profile.datasets.facets):
            touching.update(names)
    tasks = (
        task
        for task in history.silent_tasks
        if (all_history or history.in_window(task.time)) and (task.job in touching or task.job not in known)
    )
    return SilentTasks(tasks, settings.job_rules, touching)


def silence_in_words(silent: list[SilentTask]) -> Message:
    return translatable_count(
        "{job} sent no event in {count} run of its workflow, which ended at {time}.",
        "{job} sent no event in {count} runs of its workflow, the last of which ended at {time}.",
        len(silent),
        job=str(silent[-1].job),
        time=moment(silent[-1].time),
    )


def fix_for(silent: list[SilentTask]) -> Message | None:
    return _SWITCH_ON if silent[-1].switched_off else None
