"""The findings about reading, which every report that reads events shares."""

import shlex
from collections.abc import Iterator
from datetime import date, datetime

from qedro_core.evidence.fold import UNKNOWN_TYPE
from qedro_core.evidence.history import History, QuietSource
from qedro_core.model.findings import Finding, FindingKind
from qedro_core.model.problems import Problem
from qedro_core.model.times import in_utc, moment, optional_moment
from qedro_core.record.findings import SOURCE_CUT_SHORT
from qedro_core.record.missing_nodes import missing_node_findings
from qedro_core.sources.archive_index import EVENT_FILE_SUFFIX, INDEX
from qedro_core.sources.archives import HISTORY_DELETED, KEPT_LESS, PERHAPS_DELETED, STARTS_DELETED, is_damage
from qedro_core.wording import Message, some, translatable, translatable_count

_MEND = translatable("Repair it, or correct the job that emits it.")
_PROBLEM_KINDS = (
    FindingKind(
        code="unusable-record",
        withholds_mark=True,
        summary=translatable_count(
            "{count} record cannot be used: {names}.",
            "{count} records cannot be used: {names}.",
        ),
        fix=translatable("Repair or remove the record."),
    ),
    FindingKind(
        code="unusable-dataset",
        withholds_mark=True,
        summary=translatable_count(
            "{count} record names a dataset that cannot be used: {names}.",
            "{count} records name a dataset that cannot be used: {names}.",
        ),
        fix=_MEND,
    ),
    FindingKind(
        code="unusable-tag",
        withholds_mark=True,
        summary=translatable_count(
            "{count} record holds a tag that cannot be used: {names}.",
            "{count} records hold a tag that cannot be used: {names}.",
        ),
        fix=_MEND,
    ),
    FindingKind(
        code="unusable-field",
        withholds_mark=True,
        summary=translatable_count(
            "{count} record holds a value that cannot be used: {names}.",
            "{count} records hold a value that cannot be used: {names}.",
        ),
        fix=_MEND,
    ),
    FindingKind(
        code="unread-file",
        withholds_mark=True,
        summary=translatable_count(
            "{count} file could not be read: {names}.", "{count} files could not be read: {names}."
        ),
        fix=translatable("Repair the file, or move it out of the source."),
    ),
    SOURCE_CUT_SHORT,
)
PROBLEM_KINDS = {kind.code: kind for kind in _PROBLEM_KINDS}
"""The reading problems that withhold the mark, by code."""

CREDENTIALS_MASKED = FindingKind(
    code="credentials-masked",
    withholds_mark=False,
    fix=translatable("The events still hold it, so change it."),
)
UNKNOWN_EVENT_TYPE = FindingKind(
    code="unknown-event-type",
    withholds_mark=False,
    fix=translatable("End each run with COMPLETE, FAIL or ABORT."),
)
EMPTY_SOURCE = FindingKind(
    code="empty-source",
    withholds_mark=True,
    summary=translatable_count(
        "{count} source holds no event: {names}.", "{count} sources hold no event: {names}."
    ),
    fix=translatable("Check its spelling, or leave it out."),
)
SILENT_ENVIRONMENT = FindingKind(
    code="silent-environment",
    withholds_mark=True,
    fix=translatable("Check its spelling under 'environments:' in the config."),
)
ARCHIVE_KEPT_LESS = FindingKind(
    code=KEPT_LESS,
    withholds_mark=False,
    fix=translatable(
        "To have it all, archive the sources again into a new folder, if they still hold the events."
    ),
)
QUIET_SOURCE = FindingKind(
    code="quiet-source",
    withholds_mark=True,
    summary=translatable_count(
        "{count} source has gone quiet: {names}.", "{count} sources have gone quiet: {names}."
    ),
    fix=translatable(
        "Find out why events no longer arrive. If that is expected, set 'quiet_after:' in the config."
    ),
)
NO_EVENTS = FindingKind(code="no-events", withholds_mark=True)
NOT_READ = (*PROBLEM_KINDS, EMPTY_SOURCE.code, NO_EVENTS.code, QUIET_SOURCE.code)
"""The codes of the findings that say that events are missing from a report."""


_HOW_TO_MEND_AN_ARCHIVE = {
    INDEX: translatable("Put the index back, or archive the events again into a new folder."),
    EVENT_FILE_SUFFIX: translatable(
        "Run qedro archive again on a source that still has that day. "
        "If none has, add --accept-loss --by NAME."
    ),
}


def kind_of_problem(problem: Problem) -> FindingKind | None:
    """None for a problem that costs no mark, or that has a finding of its own."""
    if not is_damage(problem) or problem.code == EMPTY_SOURCE.code:
        return None
    return PROBLEM_KINDS.get(problem.code, SOURCE_CUT_SHORT)


def how_to_answer(place: str, first_day: date) -> Message:
    """For the missing oldest days of an archive of format 1."""
    command = f"qedro archive --to {shlex.quote(place)}"
    deleted, lost = f"{command} --delete-before {first_day}", f"{command} --restore"
    return translatable(
        "If they were deleted on purpose, run `{deleted}`. If not, run `{lost}` with its sources.",
        deleted=deleted,
        lost=lost,
    )


def days_deleted(history: History) -> Iterator[tuple[str, date]]:
    """Each archive whose oldest days were deleted, with the day that it reaches back to."""
    for problem in history.account.problems:
        if problem.code == HISTORY_DELETED:
            yield problem.place, date.fromisoformat(str(problem.message))


def facets_not_kept(history: History, code: str) -> Iterator[Finding]:
    for problem in history.account.problems:
        if problem.code == code:
            what = translatable(
                "The archive {place} did not keep all that is now read of these facets: {facets}."
            )
            yield ARCHIVE_KEPT_LESS.about(
                "source", problem.place, what.filled(place=problem.place, facets=problem.message)
            )


def _about_archives(history: History) -> Iterator[Finding]:
    yield from facets_not_kept(history, KEPT_LESS)
    since, until = (optional_moment(time) for time in (history.window.since, history.window.until))
    for problem in (problem for problem in history.account.problems if problem.code == STARTS_DELETED):
        ended = datetime.fromisoformat(str(problem.message))
        if not since or since <= ended:
            what = translatable(
                "A run that lasted until {time} named its datasets on a day that was deleted from {place}. "
                "Start the window after that time.",
                time=ended,
                place=problem.place,
            )
            yield SOURCE_CUT_SHORT.about("source", problem.place, what)
    in_question = {problem.place for problem in history.account.problems if problem.code == PERHAPS_DELETED}
    for place, day in days_deleted(history):
        if place in in_question and (since is None or since.date() < day):
            what = translatable("The days before {day} are missing from {place}.", place=place, day=day)
            yield SOURCE_CUT_SHORT.about("source", place, what, fix=how_to_answer(place, day))
        elif (asked := since or until) and asked.date() < day:
            what = translatable(
                "The window reaches into days that were deleted from {place}, which begins on {day}."
            )
            yield SOURCE_CUT_SHORT.about("source", place, what.filled(place=place, day=day))


def _how_to_mend(problem: Problem) -> Message | None:
    if problem.clear_from is not None:
        return translatable(
            "For the record, --since {since} leaves that out. "
            "To reach further back, keep the events in an archive, and read that instead.",
            since=in_utc(problem.clear_from),
        )
    return next((fix for end, fix in _HOW_TO_MEND_AN_ARCHIVE.items() if problem.file.endswith(end)), None)


def _quiet(source: QuietSource) -> Finding:
    what = (
        translatable("'{source}' has no event but those of Qedro's own tasks.")
        if source.last is None
        else translatable("'{source}' has no event between {last} and {end}.", last=moment(source.last))
    )
    return QUIET_SOURCE.about("source", source.name, what.filled(source=source.name, end=moment(source.end)))


def reading_findings(history: History, *, with_missing_nodes: bool = True) -> list[Finding]:
    account = history.account
    findings = [
        kind.about(
            "place",
            problem.place,
            translatable(
                "{place}: {problem}.",
                place=problem.place,
                problem=problem.message,
                job=problem.job,
                problems=problem.count,
            ),
            fix=_how_to_mend(problem),
        )
        for problem in account.problems
        if (kind := kind_of_problem(problem))
    ]
    if masked := [problem.place for problem in account.problems if problem.code == CREDENTIALS_MASKED.code]:
        what = translatable(
            "A password or token in a name or URL was masked, in {places}.", places=some(masked)
        )
        findings.append(CREDENTIALS_MASKED.about("place", masked[0], what))
    findings += _about_archives(history)
    findings += missing_node_findings(
        own
        for own in history.missing_nodes
        if with_missing_nodes and own.may_have_run_after(history.window.since)
    )
    if unknown := history.event_types[UNKNOWN_TYPE]:
        what = translatable_count(
            "The eventType of {count} event is none of OpenLineage's, so it ends no run.",
            "The eventType of {count} events is none of OpenLineage's, so it ends no run.",
            unknown,
        )
        findings.append(UNKNOWN_EVENT_TYPE.about("report", "source", what))
    for name in history.silent_environments:
        what = translatable(
            "No run in the window has the environment '{name}', and those of {others} were left out.",
            name=name,
            others=some(sorted(history.environments_left_out)),
        )
        findings.append(SILENT_ENVIRONMENT.about("environment", name, what))
    if history.event_types:
        findings += map(_quiet, history.quiet_sources)
        findings += (
            EMPTY_SOURCE.about("source", label, translatable("'{source}' holds no event.", source=label))
            for label in account.empty_sources
            if not any(kind_of_problem(problem) for problem in account.problems if problem.file == label)
        )
    elif history.events_outside:
        what = translatable_count(
            "None of the {count} event falls in the window.",
            "None of the {count} events falls in the window.",
            history.events_outside,
        )
        findings.append(
            NO_EVENTS.about(
                "report", "window", what, fix=translatable("Widen it with --since, --until or --days.")
            )
        )
    elif account.label:  # With a register, the sources may be left out.
        what = translatable("No events were found in '{source}'.", source=account.label)
        fix = translatable("Check that OpenLineage events are sent there, and within the window.")
        findings.append(NO_EVENTS.about("source", "source", what, fix=fix))
    return findings
