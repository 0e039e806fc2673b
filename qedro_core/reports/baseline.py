"""The gate that lets a team start with gaps and add no new ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import msgspec

from qedro_core.errors import UsageError
from qedro_core.model.findings import FINDING_KINDS, Finding, OpenItem
from qedro_core.record.content.of_json import Content, content_of_record, current_entries
from qedro_core.reports.base import Report
from qedro_core.reports.deployer import USE_CASE_GONE
from qedro_core.reports.known_open_items import KnownOpenItems
from qedro_core.reports.purposes.copy_contents import is_a_copy
from qedro_core.reports.saved import checked_header, reading_record
from qedro_core.reports.spellings import spellings_of
from qedro_core.reports.views import BY_ENTRY
from qedro_core.wording import translatable


class _SavedFinding(msgspec.Struct):
    """Where it does not say which kind of subject or which job it is about, it stands for any."""

    code: str
    subject: str
    withholds: bool
    aspects: tuple[str, ...] = ()
    parameters: dict[str, Any] = {}
    subject_kind: str | None = None


class _SavedReport(msgspec.Struct):
    findings: list[_SavedFinding]


def new_since(report: Report, name: str, saved: Any) -> tuple[Finding | OpenItem, ...]:
    """The findings and open items that the baseline did not have, or had in a milder form."""
    header, ours = checked_header(name, saved), report.qedro
    views = BY_ENTRY if ours.view in BY_ENTRY else (ours.view,)
    if header.get("projection") != ours.projection or header.get("view") not in views or is_a_copy(saved):
        command = f"qedro {ours.projection}" + (f" --view {views[0]}" if ours.view else "")
        raise UsageError(f"the baseline {name} is another kind of report: write it with `{command}`")
    spellings = spellings_of(
        [(name, saved), ("the report", {"scope": msgspec.to_builtins(getattr(report, "scope", None))})]
    )

    def about(kind: str | None, subject: Any) -> Any:
        return spellings.shown(subject) if kind == "dataset" and isinstance(subject, str) else subject

    if about("dataset", saved.get("dataset")) != about("dataset", getattr(report, "dataset", None)):
        raise UsageError(f"the baseline {name} is about {saved.get('dataset')}: write one for this dataset")
    try:
        old_findings = msgspec.convert(saved, _SavedReport).findings
        with reading_record(name):
            parts = content_of_record(saved).parts if ours.view in (*BY_ENTRY, "deployer") else {}
        entries = list(current_entries(parts).values())
        known_items = KnownOpenItems(saved, entries, partial(about, "dataset"))
    except msgspec.ValidationError:
        raise UsageError(f"the baseline {name} has no findings that can be read: write it again") from None
    kinds_in_use = {finding.subject_kind for finding in report.findings}
    known = {
        (old.code, old.withholds, kind, about(kind, old.subject), aspect)
        for old in old_findings
        for kind in ([old.subject_kind] if old.subject_kind else kinds_in_use)
        for aspect in (None, *old.aspects)
    }

    def was_known(finding: Finding, aspect: str | None) -> bool:
        return any(
            (code, finding.withholds, finding.subject_kind, about(*finding.about), aspect) in known
            for code in (finding.code, *FINDING_KINDS[finding.code].milder_than)
        )

    by_subject = {(old.code, old.subject): old for old in old_findings}
    old_faults, new_faults = _faults_of_jobs(old_findings), _faults_of_jobs(report.findings)
    old_counts, new_counts = _counts_by_file(old_findings), _counts_by_file(report.findings)

    # One entry may have several processors without a contract, and each is a finding about the entry.
    of_subject = Counter((finding.code, about(*finding.about)) for finding in report.findings)
    of_subject.subtract((old.code, about(old.subject_kind, old.subject)) for old in old_findings)

    def is_new(finding: Finding) -> bool:
        if finding.subject_kind == "place" and finding.parameters.get("job"):
            # An emitter's fault comes again with each run, on another line.
            fault = _fault_of(finding)
            if fault not in old_faults:
                fault = _Fault(finding.code)
            return len(new_faults[fault]) > len(old_faults.get(fault, ()))
        if finding.subject_kind == "place":
            in_file = _in_file(finding)
            is_another = finding.parameters.get("problems", 1) > 1 or not was_known(finding, None)
            return is_another and new_counts[in_file] > old_counts[in_file]
        if not finding.withholds and of_subject[finding.code, about(*finding.about)] > 0:
            return True
        old = by_subject.get((finding.code, finding.subject))
        if old and _more_runs_lack(old, finding):
            return True
        return not all(was_known(finding, aspect) for aspect in finding.aspects or [None])

    return (
        *filter(is_new, report.findings),
        *(_use_cases_gone(entries, report) if ours.view == "deployer" else ()),
        *known_items.new_in(report),
    )


def newly_unchecked(not_checked: Iterable[Finding], name: str, saved: Any) -> list[Finding]:
    """Those that are about a recipient or an entry which the baseline did not have as unchecked."""
    try:
        old = msgspec.convert(saved.get("not_checked", ()), list[_SavedFinding])
    except msgspec.ValidationError:
        raise UsageError(f"the baseline {name} has no findings that can be read: write it again") from None
    known = {(own.code, aspect) for own in old for aspect in own.aspects}
    return [own for own in not_checked if not known.issuperset((own.code, one) for one in own.aspects)]


class _Fault(NamedTuple):
    """A kind of fault in events. It is not known by its sentence, which the next release may reword."""

    code: str
    job: str | None = None
    """None for any job."""
    names: tuple[str, ...] = ()
    """The facets and keys that it is about."""


def _fault_of(finding: Finding | _SavedFinding) -> _Fault:
    def names(problem: Any) -> Iterator[str]:
        for value in problem.get("values", {}).values() if isinstance(problem, dict) else ():
            yield from [value] if isinstance(value, str) else names(value)

    job, problem = finding.parameters.get("job"), msgspec.to_builtins(finding.parameters.get("problem"))
    return _Fault(finding.code, job and str(job), tuple(sorted(names(problem))))


def _faults_of_jobs(findings: Iterable[Finding | _SavedFinding]) -> dict[_Fault, set[str]]:
    """The different problems of each kind, to be counted."""
    problems: dict[_Fault, set[str]] = defaultdict(set)
    for finding in (own for own in findings if "problem" in own.parameters):
        # A saved finding counts for any job only if it names none.
        for fault in (_fault_of(finding), *[_Fault(finding.code)] * isinstance(finding, Finding)):
            problems[fault].add(str(finding.parameters["problem"]))
    return problems


def _in_file(finding: Finding | _SavedFinding) -> tuple[str, str]:
    return finding.code, re.sub(r":\d+$", "", finding.subject)


def _counts_by_file(findings: Iterable[Finding | _SavedFinding]) -> Counter[tuple[str, str]]:
    """A record that names no job is known only by its file, in which it may move."""
    counts: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        counts[_in_file(finding)] += _count(finding, "problems") or 1
    return counts


def _more_runs_lack(old: _SavedFinding, new: Finding) -> bool:
    """For the findings that count runs: whether a greater share lacks something, or the latest now does."""
    key = "declared" if "declared" in new.parameters else "missing"
    if not (key in old.parameters and "latest_run_lacks" in new.parameters):
        return False
    old_share, new_share = (Fraction(_count(own, key), max(1, _count(own, "count"))) for own in (old, new))
    # `since` is the advice to leave out early runs, which is given only while all later ones declare.
    had_mended, has_mended = ("since" in finding.parameters for finding in (old, new))
    if (new.parameters["latest_run_lacks"] and not old.parameters.get("latest_run_lacks")) or (
        had_mended and not has_mended
    ):
        return True
    return new_share < old_share if key == "declared" else new_share > old_share


def _count(finding: Finding | _SavedFinding, key: str) -> int:
    count = finding.parameters.get(key)
    return count if isinstance(count, int) else 0


def _use_cases_gone(entries: Iterable[Content], report: Report) -> Iterator[Finding]:
    """A job that stops sending its model version leaves the deployer's view, and so has no finding in it."""
    current = {case.job for case in getattr(report, "use_cases", ())}
    for job in (job for entry in entries for job in entry.texts("job") if job not in current):
        what = translatable("{job} is a use case in the baseline, and now reports no model.", job=job)
        yield USE_CASE_GONE.about("job", job, what)
