"""Finds the lines of the config that apply to nothing."""

from collections.abc import Collection, Iterator

from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import History
from qedro_core.model.dataset_keys import split_part
from qedro_core.model.findings import Finding
from qedro_core.record.classification import Dataset
from qedro_core.record.findings import RULE_UNUSED
from qedro_core.record.jobs import rules_of_job
from qedro_core.wording import translatable


def unused_rule_findings(
    history: History, settings: Settings, datasets: Collection[Dataset], of_catalogs: set[str]
) -> Iterator[Finding]:
    """`of_catalogs` are the meanings of tags that catalogues have used."""
    of_datasets = {dataset.rule.pattern for dataset in datasets if dataset.rule}
    unused = translatable("The dataset rule '{rule}' never applied.", section="datasets")
    for what, rules, used in (
        (
            translatable("The job rule '{rule}' never applied.", section="jobs"),
            settings.jobs,
            _of_jobs(history, settings),
        ),
        (unused, settings.datasets, of_datasets),
        (
            unused,
            settings.naming.datasets,
            _of_names(history, settings),
        ),
    ):
        for pattern in (rule.pattern for rule in rules if rule.pattern not in used):
            yield RULE_UNUSED.about("rule", pattern, what.filled(rule=pattern))
    meanings = of_catalogs | {meaning for dataset in datasets for meaning in dataset.tags.meanings}
    for tag in (rule.pattern for rule in settings.tags if rule.pattern not in meanings):
        what = translatable("No dataset has the tag '{rule}'.", rule=tag)
        yield RULE_UNUSED.about("rule", tag, what, fix=translatable("Check its spelling, or remove it."))


def _of_jobs(history: History, settings: Settings) -> set[str]:
    """A check takes its domain from a rule, and a rule can excuse a task that sent no event."""
    rules = settings.job_rules
    jobs = (*history.in_role("activity"), *history.in_role("check"))
    tasks = [task for task in history.silent_tasks if history.in_window(task.time)]
    silent = {
        *history.workflows_without_tasks,
        *(name for task in tasks for name in (task.job, task.workflow)),
    }
    return {
        *(rule.pattern for job in jobs for rule in rules_of_job(job.names, rules)[1]),
        *(rule.pattern for name in silent if (rule := rules.first([name]))),
    }


def _of_names(history: History, settings: Settings) -> set[str]:
    if not settings.naming.datasets:
        return set()
    names = {split_part(name)[0] for name in history.names.resolved}
    names.update(name for spellings in history.names.spellings.values() for name in spellings)
    return {rule.pattern for rule in settings.naming.rules.matching(names)}
