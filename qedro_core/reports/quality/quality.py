"""The quality report, and its document."""

from datetime import datetime

from msgspec import Struct

from qedro_core.model import document as doc
from qedro_core.model.origins import Origin
from qedro_core.model.placing import Placing
from qedro_core.record.jobs import DomainSource
from qedro_core.record.scope import Scope
from qedro_core.reports import cells
from qedro_core.reports.base import Report
from qedro_core.reports.cells import column, line, line_if, names_line
from qedro_core.reports.scope import draw_scope
from qedro_core.wording import say, say_count


class Expectation(Struct, frozen=True, kw_only=True):
    """`runs` counts the skipped ones too."""

    assertion: str
    column: str | None
    name: str | None
    severity: str | None
    runs: int
    failures: int
    skipped: int
    last_failure: datetime | None


class Checked(Struct, frozen=True, kw_only=True):
    dataset: str
    domain: str | None
    asserted_by: tuple[str, ...]
    runs: int
    expectations: tuple[Expectation, ...]
    last_check: datetime | None
    last_write: datetime | None


class LooseTests(Struct, frozen=True):
    """The tests of one job that name no dataset."""

    job: str
    domain: str
    runs: int
    expectations: tuple[Expectation, ...]


class Removed(Struct, frozen=True):
    """What --domain left out of one domain."""

    domain: str | None
    domain_source: DomainSource
    datasets: int
    jobs_with_tests: int

    def __str__(self) -> str:
        domain = self.domain or say("no domain")
        if self.domain_source == "guessed":
            domain = say("{domain} (guessed)", domain=domain)
        datasets = cells.count_of_datasets(self.datasets)
        if not self.jobs_with_tests:
            return say("{datasets} from {domain}", datasets=datasets, domain=domain)
        return say_count(
            "{datasets} and the tests of {count} job from {domain}",
            "{datasets} and the tests of {count} jobs from {domain}",
            self.jobs_with_tests,
            datasets=datasets,
            domain=domain,
        )


class QualityScope(Scope, frozen=True, kw_only=True):
    checked: int
    unchecked: int
    domains: tuple[str, ...]
    filtered_out: tuple[Removed, ...]
    domains_silent: tuple[str, ...]


class Quality(Report, frozen=True, kw_only=True):
    datasets: tuple[Checked, ...]
    unchecked: tuple[str, ...]
    dataset_domains: dict[str, tuple[str, ...]]
    """Of the checked and the unchecked datasets. One that several domains write has them all."""
    without_dataset: tuple[LooseTests, ...]
    scope: QualityScope

    def document(self) -> doc.Document:
        scope = self.scope
        subjects: list[Checked | LooseTests] = [*self.datasets, *self.without_dataset]
        checks = [check for subject in subjects for check in subject.expectations]
        counts = say(
            "{checked} checked, {unchecked} unchecked", checked=scope.checked, unchecked=scope.unchecked
        )
        lines = [
            line("datasets", say("datasets"), counts),
            line_if("domains", say("domains"), ", ".join(scope.domains)),
            line_if("filtered-out", say("filtered out"), ", ".join(map(str, scope.filtered_out))),
            names_line("silent", say("silent"), scope.domains_silent, always=True),
        ]
        tally = say_count(
            "Of {count} check, {failed} failed at least once and {skipped} got skipped at least once.",
            "Of {count} checks, {failed} failed at least once and {skipped} got skipped at least once.",
            len(checks),
            failed=sum(bool(check.failures) for check in checks),
            skipped=sum(bool(check.skipped) for check in checks),
        )
        limits = say(
            "This lists the checks that jobs reported. It does not judge whether they are the right checks, "
            "and a check that emits no lineage cannot appear here. A failed check does not affect the mark."
        )
        return doc.Document(
            say("Data quality checks"),
            self._verdict(say("Every dataset in view was checked."), tally if checks else ""),
            draw_scope(scope, self.context, say("Scope of this report"), lines, limits),
            self,
            self._body,
        )

    def _body(self) -> list[doc.Block]:
        with_checks = {checked.dataset for checked in self.datasets}
        unchecked = [
            doc.Row(
                [
                    dataset,
                    cells.listed(self.dataset_domains.get(dataset, ()), cells.no_domain()),
                    say("only skipped") if dataset in with_checks else say("no check at all"),
                ],
                placing=Placing(key=f"dataset:{dataset}"),
            )
            for dataset in self.unchecked
        ]
        columns = [
            column("dataset", say("dataset")),
            column("domain", say("domain"), filters=True),
            column("check", say("check")),
        ]
        return [
            self._checked_table(),
            doc.Table(say("Not checked"), columns, unchecked, main=True),
            *self._finding_tables(),
        ]

    def _placing(self, subject: Checked | LooseTests) -> Placing:
        failed = sum(bool(check.failures) for check in subject.expectations)
        problem = say_count("{count} check failed", "{count} checks failed", failed) if failed else ""
        if isinstance(subject, LooseTests):
            return Placing(key=f"job:{subject.job}", problem=problem)
        domains = self.dataset_domains.get(subject.dataset)
        return Placing(
            key=f"dataset:{subject.dataset}", filters={"domain": domains} if domains else {}, problem=problem
        )

    def _checked_table(self) -> doc.Table:
        """A card for each dataset. A spreadsheet gets a row for each check instead."""
        subjects: list[Checked | LooseTests] = [*self.datasets, *self.without_dataset]
        subjects.sort(key=lambda subject: not any(check.failures for check in subject.expectations))
        cards = [
            doc.Row(
                [
                    *_subject_cells(subject),
                    subject.runs,
                    *_last_check_and_write(subject),
                    doc.Items(list(map(_check_in_words, _failed_first(subject))), stacked=True),
                ],
                placing=self._placing(subject),
            )
            for subject in subjects
        ]
        rows = [
            doc.Row([*_subject_cells(subject), *_check_cells(check), *_last_check_and_write(subject)])
            for subject in subjects
            for check in _failed_first(subject)
        ]
        dataset, asserted_by, runs = (
            column("dataset", say("dataset")),
            column("asserted_by", say("asserted by")),
            column("runs", say("runs")),
        )
        last = [
            column("last_check", say("last check"), optional=True),
            column("last_write", say("last write"), optional=True),
        ]
        card_columns = [
            dataset,
            column("domain", say("domain"), aside=True, filters=True),
            asserted_by,
            runs,
            *last,
            column("checks", say("checks")),
        ]
        grid_columns = [
            dataset,
            column("domain", say("domain"), filters=True),
            asserted_by,
            column("check", say("check")),
            column("column", say("column")),
            column("severity", say("severity")),
            runs,
            column("failed", say("failed")),
            column("skipped", say("skipped")),
            column("last_failure", say("last failure")),
            *last,
        ]
        as_grid = doc.Table(say("Checked"), grid_columns, rows, main=True)
        return doc.Table(
            say("Checked"),
            card_columns,
            cards,
            "cards",
            say("No check was reported."),
            main=True,
            as_grid=as_grid,
        )


def _failed_first(subject: Checked | LooseTests) -> list[Expectation]:
    return sorted(subject.expectations, key=lambda check: not check.failures)


def _subject_cells(subject: Checked | LooseTests) -> list[doc.Cell]:
    if isinstance(subject, LooseTests):
        return [doc.Absent(say("no dataset"), key="no-dataset"), subject.domain, subject.job]
    return [
        subject.dataset,
        subject.domain or cells.no_domain(),
        doc.Items(list(map(cells.reporter, subject.asserted_by))),
    ]


def _last_check_and_write(subject: Checked | LooseTests) -> list[doc.Cell]:
    times = (subject.last_check, subject.last_write) if isinstance(subject, Checked) else (None, None)
    return [time or cells.not_reported() for time in times]


def _title(check: Expectation) -> str:
    return check.assertion if check.name in (None, check.assertion) else f"{check.assertion} ({check.name})"


def _check_cells(check: Expectation) -> list[doc.Cell]:
    return [
        _title(check),
        check.column or doc.Absent(say("no column"), key="no-column"),
        check.severity or cells.not_reported(),
        check.runs,
        check.failures,
        check.skipped,
        check.last_failure or doc.Absent(say("never"), key="never"),
    ]


def _check_in_words(check: Expectation) -> doc.Cell:
    about = [
        say("{check} on {column}", check=_title(check), column=check.column)
        if check.column
        else _title(check)
    ]
    about += [say("severity {severity}", severity=check.severity)] if check.severity else []
    results = [cells.count_of_runs(check.runs), say_count("{count} failed", "{count} failed", check.failures)]
    results += [say_count("{count} skipped", "{count} skipped", check.skipped)] if check.skipped else []
    results += [say("last failure {time}", time=check.last_failure)] if check.last_failure else []
    words = f"{', '.join(about)}: {', '.join(results)}"
    return doc.Sourced(words, Origin.FACET, say("failed")) if check.failures else words
