"""Sets the checked datasets against all that were in use."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from qedro_core.documents.settings import Settings
from qedro_core.evidence.history import History
from qedro_core.model.findings import FindingKind
from qedro_core.model.identity import Name, in_order, sorted_names
from qedro_core.model.times import moment, optional_moment
from qedro_core.record.jobs import DomainSource, RuledJob, apply_rules, silent_domains
from qedro_core.record.reading import reading_findings
from qedro_core.record.scope import scope_of
from qedro_core.record.twins import twin_findings
from qedro_core.reports.base import judged
from qedro_core.reports.quality.quality import (
    Checked,
    Expectation,
    LooseTests,
    Quality,
    QualityScope,
    Removed,
)
from qedro_core.reports.quality.results import CheckedSubject, CheckKey, Result, Results
from qedro_core.reports.tracing import NO_DATASET
from qedro_core.wording import some, translatable, translatable_count

Domain = tuple[str | None, DomainSource]

UNCHECKED = FindingKind(
    code="unchecked",
    withholds_mark=True,
    summary=translatable_count(
        "{count} dataset was never checked: {names}.", "{count} datasets were never checked: {names}."
    ),
    fix=translatable("Add a test that emits its result."),
)
EMPTY_FILTER = FindingKind(code="empty-filter", withholds_mark=True)
DOMAIN_NOT_FOUND = FindingKind(code="domain-not-found", withholds_mark=False)
STALE_CHECK = FindingKind(
    code="stale-check", withholds_mark=False, fix=translatable("Run its checks after each write.")
)

_NO_DOMAIN: list[Domain] = [(None, "guessed")]


def build_quality(history: History, settings: Settings, wanted: Sequence[str]) -> Quality:
    rules = settings.job_rules
    activities = apply_rules(history.in_role("activity"), rules)
    checks = apply_rules(history.in_role("check"), rules)
    jobs = [*activities, *checks, *apply_rules(history.in_role("parent"), rules)]
    dataset_events = [
        sent._replace(times=tuple(filter(history.in_window, sent.times)))
        for sent in history.descriptions
        if sent.job is None and history.in_window(sent.last)
    ]
    results = Results(jobs, dataset_events)
    domains = {
        name: _NO_DOMAIN for sent in dataset_events for name in sent.profile.datasets.facets
    } | _domains(activities, checks)
    removed: Counter[tuple[Domain, bool]] = Counter()

    def kept(candidates: list[Domain], *, dataset: bool) -> Domain | None:
        found = next((candidate for candidate in candidates if not wanted or candidate[0] in wanted), None)
        if found is None:
            removed[candidates[0], dataset] += 1
        return found

    last_writes = _last_writes(activities)
    checked, unchecked, in_view = [], [], 0
    for dataset in sorted_names(domains.keys() | results.datasets.keys()):
        if domain := kept(domains.get(dataset, _NO_DOMAIN), dataset=True):
            in_view += 1
            subject = results.datasets[dataset]
            runs, expectations = _counted(subject)
            if expectations:
                checked.append(
                    Checked(
                        dataset=str(dataset),
                        domain=domain[0],
                        asserted_by=tuple(sorted(subject.jobs)),
                        runs=runs,
                        expectations=expectations,
                        last_check=optional_moment(_last_check(subject)),
                        last_write=optional_moment(last_writes.get(dataset, (None, None))[1]),
                    )
                )
            if all(check.skipped == check.runs for check in expectations):
                unchecked.append(str(dataset))
    loose = [
        LooseTests(str(job.name), job.domain, *_counted(results.loose[job.name]))
        for job in sorted({job.name: job for job in jobs}.values(), key=lambda job: in_order(job.name))
        if job.name in results.loose and kept([(job.domain, job.domain_source)], dataset=False)
    ]

    shown = {found.dataset for found in checked}
    findings = [*reading_findings(history), *twin_findings(history, history.datasets)]
    findings += (
        UNCHECKED.about("dataset", dataset, translatable("No check ran on {dataset}.", dataset=dataset))
        for dataset in unchecked
    )
    for dataset, (started, ended) in sorted(last_writes.items()):
        last_check = _last_check(results.datasets[dataset]) if str(dataset) in shown else None
        # A run may check its output before it ends, so only a later start shows a write with no check.
        if last_check is not None and last_check < started:
            what = translatable(
                "{dataset} was last checked at {checked}, and written again at {written}.",
                dataset=str(dataset),
                checked=moment(last_check),
                written=moment(ended),
            )
            findings.append(STALE_CHECK.about("dataset", dataset, what))
    silent = silent_domains(
        [name for name in settings.domains if not wanted or name in wanted], [*activities, *checks]
    )
    listed = {*unchecked, *(found.dataset for found in checked)}
    known = sorted({domain for found in domains.values() for domain, _ in found if domain})
    fix = translatable("The domains with datasets are {domains}.", domains=some(known, 10)) if known else None
    if wanted and removed and not in_view:
        what = translatable_count(
            "--domain {wanted} leaves none of the {count} dataset.",
            "--domain {wanted} leaves none of the {count} datasets.",
            len(domains),
            wanted=some(wanted, None),
        )
        findings.append(EMPTY_FILTER.about("report", "filter", what, fix=fix))
    elif history.event_types and not in_view:
        findings.append(
            NO_DATASET.about("report", "report", translatable("No job in the window names any dataset."))
        )
    else:
        findings += (
            DOMAIN_NOT_FOUND.about(
                "domain", name, translatable("No dataset is in the domain '{domain}'.", domain=name), fix=fix
            )
            for name in wanted
            if name not in known
        )
    filtered_out = [
        Removed(*domain, removed[domain, True], removed[domain, False])
        for domain in sorted({domain for domain, _ in removed}, key=lambda found: (found[0] or "", found[1]))
    ]
    return Quality(
        **judged("quality", findings + silent),
        datasets=tuple(checked),
        unchecked=tuple(unchecked),
        dataset_domains={
            str(dataset): tuple(dict.fromkeys(name for name, _ in domains[dataset] if name))
            for dataset in sorted_names(domains)
            if str(dataset) in listed
        },
        without_dataset=tuple(loose),
        scope=QualityScope(
            **scope_of(history, in_view).members(),
            checked=in_view - len(unchecked),
            unchecked=len(unchecked),
            domains=tuple(wanted),
            filtered_out=tuple(filtered_out),
            domains_silent=tuple(finding.subject for finding in silent),
        ),
    )


def _domains(activities: list[RuledJob], checks: list[RuledJob]) -> dict[Name, list[Domain]]:
    """Every dataset in use, with its writers' domains, else its readers'.

    What a check writes is its own scratch table, and no dataset to be checked.
    """
    tiers: list[dict[Name, set[Domain]]] = [defaultdict(set) for _ in range(3)]
    for jobs, read_tier, write_tier in ((activities, tiers[1], tiers[2]), (checks, tiers[0], None)):
        for job in jobs:
            domain = job.domain, job.domain_source
            for datasets in job.datasets | {sent.profile.datasets for sent in job.descriptions}:
                for dataset in datasets.reads:
                    read_tier[dataset].add(domain)
                if write_tier is not None:
                    for dataset in datasets.writes:
                        write_tier[dataset].add(domain)
    return {dataset: sorted(found) for tier in tiers for dataset, found in tier.items()}


def _last_writes(activities: list[RuledJob]) -> dict[Name, tuple[int, int]]:
    """The start and the end of the last completed run that wrote each dataset."""
    last: dict[Name, tuple[int, int]] = {}
    for series in (series for job in activities for series in job.series):
        if series.profile.outcome == "completed":
            span = max(zip(series.started, series.ended, strict=True))
            for dataset in series.profile.datasets.writes:
                last[dataset] = max(span, last.get(dataset, span))
    return last


def _last_check(subject: CheckedSubject) -> int | None:
    results = (result for of_check in subject.checks.values() for result in of_check.values())
    return max((result.time for result in results if result.held is not None), default=None)


def _counted(subject: CheckedSubject) -> tuple[int, tuple[Expectation, ...]]:
    runs = {run for results in subject.checks.values() for run in results}
    keys = sorted(subject.checks, key=lambda key: [part or "" for part in key])
    return len(runs), tuple(_expectation(key, list(subject.checks[key].values())) for key in keys)


def _expectation(key: CheckKey, results: list[Result]) -> Expectation:
    failures = [result.time for result in results if result.held is False]
    severities = [(result.time, result.severity) for result in results if result.severity]
    return Expectation(
        assertion=key.assertion,
        column=key.column,
        name=key.name,
        severity=max(severities)[1] if severities else None,
        runs=len(results),
        failures=len(failures),
        skipped=sum(result.held is None for result in results),
        last_failure=optional_moment(max(failures, default=None)),
    )
