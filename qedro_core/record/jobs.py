"""Jobs as the config sees them: matched to rules, merged, and given a domain."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal

from qedro_core.documents.rules import NO_RULE, Rule, Rules
from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import Description, History, Job, RunDatasets, Series
from qedro_core.model.findings import Finding, FindingKind
from qedro_core.model.identity import Name, sorted_names
from qedro_core.record.merge import merge
from qedro_core.wording import some, translatable, translatable_count

DomainSource = Literal["rule", "guessed"]

SILENT_DOMAIN = FindingKind(
    code="silent-domain",
    withholds_mark=True,
    summary=translatable_count(
        "{count} configured domain has no lineage in the window: {names}.",
        "{count} configured domains have no lineage in the window: {names}.",
    ),
    fix=translatable(
        "Give its jobs a rule with 'domain:', make them emit lineage, or remove it from 'domains'."
    ),
)


@dataclass
class RuledJob:
    """A job together with its rule. A rule with `merge_as` makes one of several `members`."""

    name: Name
    rule: Rule
    members: list[Job] = field(default_factory=list)

    @property
    def reported_names(self) -> list[Name]:
        """Those that the events of its members used."""
        return [name for job in self.members for name in job.names]

    @property
    def series(self) -> list[Series]:
        return [series for job in self.members for series in job.series]

    @property
    def descriptions(self) -> list[Description]:
        return [description for job in self.members for description in job.descriptions]

    @property
    def datasets(self) -> set[RunDatasets]:
        return {series.profile.datasets for series in self.series}

    @property
    def domain(self) -> str:
        return self.rule.statements.text("domain") or _guessed_domain(self.name.namespace)

    @property
    def domain_source(self) -> DomainSource:
        return "rule" if self.rule.statements.text("domain") else "guessed"


@lru_cache(maxsize=1 << 10)
def _guessed_domain(namespace: str) -> str:
    """The last word of the namespace. The last word of a host's name means nothing, so a host stays whole."""
    namespace = namespace.rstrip("/.")
    host = re.fullmatch(r"[\w+.-]+://(?:[^/]*@)?([^/]+?)(?::\d+)?|([\w.-]+):\d+|(\d+(?:\.\d+){3})", namespace)
    return "".join(filter(None, host.groups())) if host else re.split(r"[/.]", namespace)[-1]


def ruled_name(names: Iterable[Name], rules: Rules) -> tuple[Name, Rule]:
    """The name and rule of a job that is known by `names`, its own first."""
    name, applied = rules_of_job(names, rules)
    if len(applied) < 2:
        return name, applied[0] if applied else NO_RULE
    rule, onward = applied
    statements = merge((*rule.statements, *onward.statements)).own
    return name, Rule(rule.pattern, statements, {**onward.options, **rule.options}, rule.place)


def rules_of_job(names: Iterable[Name], rules: Rules) -> tuple[Name, list[Rule]]:
    """What a merging rule leaves unsaid may come from a second rule, for the job's new name."""
    own, *others = names
    rule = rules.first([own, *others])
    if rule is None or not (target := rule.option("merge_as")):
        return own, [rule] if rule else []
    name = Name.parse(target)
    if not name.namespace or target.startswith(f"{own.namespace}/"):
        name = Name(own.namespace, target.removeprefix(f"{own.namespace}/"))
    return name, list(filter(None, (rule, rules.first([name], other_than=rule))))


def apply_rules(jobs: Iterable[Job], rules: Rules) -> list[RuledJob]:
    ruled: dict[Name, RuledJob] = {}
    for job in jobs:
        name, rule = ruled_name(job.names, rules)
        merged = ruled.setdefault(name, RuledJob(name, rule))
        if rule.pattern and (not merged.rule.pattern or rules.position(rule) < rules.position(merged.rule)):
            merged.rule = rule
        merged.members.append(job)
    return [ruled[name] for name in sorted_names(ruled)]


def silent_domains(configured: Iterable[str], jobs: list[RuledJob]) -> list[Finding]:
    heard = {job.domain for job in jobs if job.series}
    guessed = sorted({job.domain for job in jobs if job.domain_source == "guessed"})
    if guessed:
        what = translatable(
            "The domain '{domain}' has no lineage in the window (guessed from namespaces: {guessed}).",
            guessed=some(guessed, 8),
        )
    else:
        what = translatable("The domain '{domain}' has no lineage in the window.")
    return [
        SILENT_DOMAIN.about("domain", domain, what.filled(domain=domain))
        for domain in configured
        if domain not in heard
    ]


def job_ruler(history: History, settings: Settings) -> Callable[[Name], tuple[Name, Rule]]:
    """Gives the name that a job has in the record, and its rule."""

    @cache
    def ruled(job: Name) -> tuple[Name, Rule]:
        return ruled_name(history.names_of_job(job), settings.job_rules)

    return ruled


def job_namer(history: History, settings: Settings) -> Callable[[Name], str]:
    """Gives the name that a job has in the record, so that `merge_as` holds in every report."""
    ruled = job_ruler(history, settings)
    return lambda job: str(ruled(job)[0])


def only_checks_or_starts_jobs(series: Series, history: History) -> bool:
    profile = series.profile
    is_parent = series.job in history.parents or profile.kind.kind == "DAG"
    return profile.is_check or (is_parent and not profile.does_work)
