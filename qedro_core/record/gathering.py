"""Gathers jobs, declared activities and a register's rows under their entries."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from difflib import get_close_matches

from msgspec.structs import replace as replace_members

from qedro_core.documents.entries import NOTHING_WRITTEN, WrittenEntry
from qedro_core.documents.settings import Settings
from qedro_core.documents.words.answers import is_answer
from qedro_core.documents.words.lists import letters_only
from qedro_core.documents.words.same_text import items_in
from qedro_core.evidence.history import History
from qedro_core.model.fields import field_for, fields
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.times import moment
from qedro_core.model.values import Day
from qedro_core.record import findings as kinds
from qedro_core.record.activities import JobRuns, RecordedJob
from qedro_core.record.directory import Directory, EntryKey, RowDecisions
from qedro_core.record.jobs import ruled_name
from qedro_core.record.merge import merge
from qedro_core.wording import some, translatable


@dataclass
class Group:
    """What has been gathered for one entry so far."""

    key: EntryKey
    written: WrittenEntry = NOTHING_WRITTEN
    jobs: list[JobRuns] = field(default_factory=list)
    declared: list[WrittenEntry] = field(default_factory=list)
    last_run: datetime | None = None
    """It may lie before the window."""
    stands_alone: bool = False
    """It is a row that nothing joined, and so is its own declared activity."""

    job_names: set[str] = field(default_factory=set)
    """Each name by which a row could mean one of its jobs, those before the window included."""
    tables: tuple[str, ...] = ()
    """The surveyed tables that it or its systems name."""

    def ran(self, time: datetime) -> None:
        self.last_run = max(time, self.last_run or time)


def in_force(statements: Iterable[Statement], today: date) -> Statements:
    """An end that still lies ahead changes nothing yet."""
    return Statements(
        found
        for found in statements
        if not (found.field == "ended" and isinstance(found.value, Day) and found.value.day > today)
    )


class Gathering:
    """`today` is the day from which an entry with an earlier `ended` has ended."""

    def __init__(
        self,
        history: History,
        settings: Settings,
        jobs: Sequence[RecordedJob],
        today: date,
        decided: RowDecisions,
    ) -> None:
        self.groups: dict[EntryKey, Group] = {}
        self._settings, self._directory, self._today = settings, Directory(settings, today, decided), today
        self.rows = self._directory.rows
        self._has_lineage = bool(history.account.label)
        self._add_jobs(jobs)
        self._add_declared_activities()
        self._note_earlier_runs(history, jobs)
        self._add_what_nothing_joined()

    def _group(self, key: EntryKey) -> Group:
        if key not in self.groups:
            self.groups[key] = Group(key, self._in_force(self._directory.written(key)))
        return self.groups[key]

    def _in_force(self, written: WrittenEntry) -> WrittenEntry:
        return replace(written, statements=in_force(written.statements, self._today))

    def _add_jobs(self, jobs: Sequence[RecordedJob]) -> None:
        bare_names = Counter(job.activity.name for job in jobs)
        for job in jobs:
            activity, has_several = job.activity, len({runs.purpose for runs in job.runs} - {None}) > 1
            # A name without its namespace counts only where no other job has it.
            names = (activity.job, *activity.emitted_as, *[activity.name] * (bare_names[activity.name] == 1))
            for runs in job.runs:
                group = self._group(
                    self._directory.find_for_job(names, runs.purpose, job.controller, has_others=has_several)
                )
                group.jobs.append(runs)
                group.job_names.update(names)
                if runs.count:
                    group.ran(runs.last_seen)

    def _add_declared_activities(self) -> None:
        by_entry: dict[EntryKey, list[WrittenEntry]] = defaultdict(list)
        for activity in sorted(self._settings.activities, key=lambda activity: activity.id):
            said = activity.statements
            by_entry[self._directory.find(said.text("purpose"), said.text("controller"))].append(
                self._in_force(activity)
            )
        for key, activities in by_entry.items():
            group = self._group(key)
            # The entry ends with its last activity. Until then, one that has ended is listed by itself.
            goes_on = group.jobs or not all(activity.statements.of("ended") for activity in activities)
            current = [
                activity for activity in activities if not (goes_on and activity.statements.of("ended"))
            ]
            role = _role_of(group, current)
            for activity in activities:
                if activity in current and activity.statements.text("role") in (None, role):
                    group.declared.append(activity)
                else:
                    self._list_by_itself(key, activity)
            _take_over_what_all_say(group)

    def _list_by_itself(self, key: EntryKey, activity: WrittenEntry) -> None:
        group = self._group(key._replace(name=f"{key.name}: {activity.id}"))
        if activity.statements.of("ended"):
            group.written = replace(activity, statements=Statements(_about(group, activity.statements)))
        else:
            group.written = WrittenEntry("", Statements(_about(group, activity.statements.of("purpose"))))
            group.declared = [activity]
            _take_over_what_all_say(group)

    def _note_earlier_runs(self, history: History, jobs: Sequence[RecordedJob]) -> None:
        rules = self._settings.job_rules
        every_job = {job.activity.job: job.activity.name for job in jobs}
        every_job |= {str(series.job): series.job.name for series in history.earlier}
        bare_names = Counter(every_job.values())
        for series in history.earlier:
            names = [str(series.job), *[series.job.name] * (bare_names[series.job.name] == 1)]
            of_rule = ruled_name([series.job], rules)[1].statements
            purposes = [pair.purpose for pair in series.profile.declared.pairs] or [of_rule.text("purpose")]
            for purpose in purposes:
                key = self._directory.find_for_job(
                    names, purpose, of_rule.text("controller"), has_others=len(purposes) > 1
                )
                if key.name and (key in self.groups or self._directory.written(key) is not NOTHING_WRITTEN):
                    self._group(key).ran(moment(max(series.last)))
                    self._group(key).job_names.update(names)

    def _add_what_nothing_joined(self) -> None:
        for key, row in self._directory.rows.items():
            group = self._group(key)
            # A row that lists purposes expects jobs, so without them it is silent.
            expects_jobs = group.last_run or (self._has_lineage and row.statements.of("includes"))
            group.stands_alone = not (group.jobs or group.declared or expects_jobs)
        in_use = {group.written.id for group in self.groups.values() if not group.written.is_row}
        for name, purpose in self._directory.purposes.items():
            if name not in in_use:
                self._group(EntryKey(self._directory.controller_of(purpose.entry), name))

    def findings(self) -> Iterator[Finding]:
        yield from self._directory.findings
        for key, group in self.groups.items():
            if self._settings.registers and group.jobs and key.name and not group.written.is_row:
                yield self._not_in_register(key, key.name)
            if self._has_lineage and not group.written.statements.of("ended"):
                yield from _jobs_not_joined(group)

    def _not_in_register(self, key: EntryKey, purpose: str) -> Finding:
        if rows := self._directory.rows_elsewhere(key):
            what = translatable(
                "Jobs ran for the purpose '{purpose}', "
                "and do not belong to the legal entity of the row {rows}.",
                purpose=purpose,
                rows=some(map(str, rows)),
            )
            return kinds.NOT_IN_REGISTER.about(
                "entry",
                key,
                what,
                fix=translatable("If they are that row's, give them a job rule with its 'controller:'."),
            )
        names = dict(self._directory.names_of_rows(key.controller))
        near = get_close_matches(letters_only(purpose), names, n=1, cutoff=0.75)
        fix = translatable("If it belongs to '{row}', add it to that row's 'includes'.")
        what = translatable(
            "Jobs ran for the purpose '{purpose}', which no row of the register has.", purpose=purpose
        )
        return kinds.NOT_IN_REGISTER.about(
            "entry", key, what, fix=fix.filled(row=names[near[0]]) if near else None
        )


def _jobs_not_joined(group: Group) -> Iterator[Finding]:
    texts = (text for text in group.written.statements.texts("job") if text not in group.job_names)
    if names := [
        name for text in texts for name in items_in(text) if name not in group.job_names and is_answer(name)
    ]:
        what = translatable(
            "The row '{row}' names {jobs} under 'job', and no such job joined it.",
            row=group.key.name,
            jobs=some(names),
        )
        yield kinds.JOB_NOT_JOINED.about("entry", group.key, what, aspects=names)


def _role_of(group: Group, activities: list[WrittenEntry]) -> str:
    """Work as a processor is an entry of its own, unless everything under the purpose is such work."""
    roles = {activity.statements.text("role") for activity in activities}
    is_for_others = roles == {"processor"} and not group.jobs
    return group.written.statements.text("role") or ("processor" if is_for_others else "controller")


def _take_over_what_all_say(group: Group) -> None:
    """What every one of its activities says is said of the entry. Anything else covers only its activity."""
    if group.jobs or not group.declared:
        return
    said = [activity.statements for activity in group.declared]
    of_a_whole = [
        known.key
        for known in (*fields("detail"), *fields("stated"))
        if known not in fields("stated", on="job")
    ]
    agreed = [key for key in of_a_whole if len({frozenset(own.values(key)) for own in said}) == 1]
    shared = said[0].of(*agreed)
    if "ended" not in agreed:
        shared += max((own.of("ended") for own in said), key=lambda ends: [end.value.text for end in ends])
    group.written = replace(
        group.written, statements=merge((*group.written.statements, *_about(group, shared))).own
    )
    taken = {
        key
        for key in agreed
        if field_for(key).kind == "stated"
        and not any(found.route != "activity" for found in group.written.statements.of(key))
    }
    group.declared = [
        replace(
            activity,
            statements=Statements(found for found in activity.statements if found.field not in taken),
        )
        for activity in group.declared
    ]


def _about(group: Group, statements: Iterable[Statement]) -> Iterator[Statement]:
    return (replace_members(found, subject=Subject("entry", str(group.key))) for found in statements)
