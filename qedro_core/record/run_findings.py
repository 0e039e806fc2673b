"""Findings about runs whose events are incomplete, or contradict each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from qedro_core.documents.rules import Rules
from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import History, Profile
from qedro_core.model.facts import Declaration, JobTag, Tag
from qedro_core.model.findings import Finding
from qedro_core.model.identity import sorted_names
from qedro_core.record import findings as kinds
from qedro_core.record.declarations import pair_in_words
from qedro_core.record.jobs import RuledJob
from qedro_core.wording import some, translatable


def run_findings(job: RuledJob, history: History, settings: Settings) -> Iterator[Finding]:
    name, profiles = str(job.name), {series.profile for series in job.series}
    runners = {profile.runner for profile in profiles} - {None, "nothing"}
    if "sql" in runners:
        what = translatable(
            "{job} ran a model's SQL without dbt, as in Cosmos's async mode, so nobody sent its meta."
        )
        fix = translatable(
            "Only the modes in which dbt runs the model can earn the mark, such as the watcher."
        )
        yield kinds.NODES_NOT_REPORTED.about("job", name, what.filled(job=name), fix=fix)
    elif runners:
        what = translatable(
            "{job} ran dbt, and its events do not show each model, seed and snapshot that it built.", job=name
        )
        yield kinds.NODES_NOT_REPORTED.about("job", name, what)
    if any(member.name in history.reused_run_ids for member in job.members):
        yield kinds.RUN_ID_REUSED.about(
            "job", name, translatable("{job} started again under the id of a run that had ended.", job=name)
        )
    disagreements = {
        (profile.declared.pairs[-1], other) for profile in profiles for other in profile.declared.overruled
    }
    for chosen, other in sorted(disagreements, key=str):
        what = translatable(
            "{job} declared {chosen} through {chosen_via}, and in the same run {other} through {other_via}.",
            job=name,
            chosen=pair_in_words(chosen),
            chosen_via=chosen.via,
            other=pair_in_words(other),
            other_via=other.via,
        )
        yield kinds.DECLARATIONS_DISAGREE.about("job", name, what)
    if misplaced := _classifying_tags(profiles, settings):
        what = translatable(
            "{job} has the tags {tags}, which classify nothing on a job or a run.",
            job=name,
            tags=some(misplaced, 8),
        )
        yield kinds.TAG_ON_JOB.about("job", name, what)
    if not settings.environments and (differing := _environments_that_differ(profiles)):
        what = translatable(
            "{job} declares differently in the environments {environments}.",
            job=name,
            environments=some(differing, None),
        )
        yield kinds.ENVIRONMENTS_DIFFER.about("job", name, what)


def workflow_findings(history: History, rules: Rules) -> Iterator[Finding]:
    for workflow in sorted_names(history.workflows_without_tasks):
        rule = rules.first([workflow])
        if not (rule and rule.option("out_of_scope")):
            what = translatable(
                "{job} completed, and none of its tasks ever sent an event.", job=str(workflow)
            )
            yield kinds.NO_TASK_EVENTS.about("job", workflow, what)


def _classifying_tags(profiles: Iterable[Profile], settings: Settings) -> list[str]:
    """Those of a dbt node's `meta` are left out, because they classify the node's dataset."""
    tags = {
        f"{tag.key}={tag.value}" if tag.value else tag.key
        for profile in profiles
        for tag in profile.facets.of(JobTag)
        if tag.key in settings.vocabulary.classification
        and all(used.key != tag.key for used in profile.facets.of(Tag))
    }
    return sorted(tags)


def _environments_that_differ(profiles: Iterable[Profile]) -> list[str]:
    declared: dict[str, set[tuple[str | None, str | None]]] = defaultdict(set)
    for profile in profiles:
        if profile.environment:
            pairs: Iterable[Declaration] = profile.declared.pairs or [Declaration("", None, None)]
            declared[profile.environment].update((pair.purpose, pair.legal_basis) for pair in pairs)
    return sorted(declared) if len(set(map(frozenset, declared.values()))) > 1 else []
