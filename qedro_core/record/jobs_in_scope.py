"""Decides which jobs are in the record, and which a rule may leave out."""

from typing import NamedTuple

from qedro_core.documents.rules import Rules
from qedro_core.evidence.history import History
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name, shown_names
from qedro_core.record.activities import datasets_of
from qedro_core.record.classification import Classifier
from qedro_core.record.findings import KEPT_IN_SCOPE
from qedro_core.record.jobs import RuledJob, apply_rules
from qedro_core.record.scope import LeftOut
from qedro_core.wording import Message, some, translatable


class JobsInScope(NamedTuple):
    jobs: list[RuledJob]
    left_out: list[LeftOut]
    all_datasets: set[Name]
    """Also those of the jobs that were left out."""
    findings: list[Finding]


def jobs_in_scope(history: History, rules: Rules, classifier: Classifier) -> JobsInScope:
    scope = JobsInScope([], [], set(), [])
    for job in apply_rules(history.in_role("activity"), rules):
        scope.all_datasets.update(datasets_of(job))
        if not (reason := job.rule.option("out_of_scope")):
            scope.jobs.append(job)
        elif objection := _why_it_stays_in_scope(job, classifier):
            scope.jobs.append(job)
            what = objection.filled(job=str(job.name), rule=job.rule.pattern)
            scope.findings.append(KEPT_IN_SCOPE.about("job", job.name, what))
        else:
            scope.left_out.append(LeftOut(str(job.name), reason))
    return scope


def _why_it_stays_in_scope(job: RuledJob, classifier: Classifier) -> Message | None:
    """None if a rule may take this job out of the record."""
    profiles = (profile for member in job.members for profile in member.profiles)
    if any(profile.declared.pairs or profile.declared.withdrawn for profile in profiles):
        return translatable(
            "{job} stays listed although the rule '{rule}' puts it out of scope: "
            "it declared a purpose or a legal basis."
        )
    if personal := shown_names(
        name for name in datasets_of(job) if not classifier.dataset(name).is_impersonal_by_evidence
    ):
        return translatable(
            "{job} stays listed although the rule '{rule}' puts it out of scope: "
            "it touched {datasets}, which no emitter or catalogue classified 'subject_type: none'.",
            datasets=some(personal),
        )
    return None
