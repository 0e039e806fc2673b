"""Gathers jobs, declared activities and a register's rows under their entries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from difflib import get_close_matches

from msgspec.structs import replace as replace_members

from qedro_core.documents.config import Settings
from qedro_core.documents.entries import NOTHING_WRITTEN, WrittenEntry
from qedro_core.documents.rules import Rules
from qedro_core.documents.words.lists import letters_only
from qedro_core.evidence.history import History
from qedro_core.model.findings import Finding, Subject
from qedro_core.model.statements import Statement, Statements
from qedro_core.model.times import moment
from qedro_core.model.values import Day
from qedro_core.record import findings as kinds
from qedro_core.record.activities import Job, JobRuns
from qedro_core.record.directory import Directory, EntryKey
from qedro_core.record.jobs import ruled_name
from qedro_core.record.merge import merge
from qedro_core.wording import translatable

# These speak of a declared activity itself. Its other keys describe its entry.
_OF_THE_ACTIVITY = ("purpose", "legal_basis", "recipients", "transfers", "security_measures")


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

    def __init__(self, history: History, settings: Settings, jobs: Sequence[Job], today: date) -> None:
        self.groups: dict[EntryKey, Group] = {}
        self._settings, self._directory, self._today = settings, Directory(settings), today
        self._add_jobs(jobs)
        self._add_declared_activities()
        self._note_earlier_runs(history)
        self._add_what_nothing_joined(has_lineage=bool(history.account.label))

    def _group(self, key: EntryKey) -> Group:
        if key not in self.groups:
            self.groups[key] = Group(key, self._in_force(self._directory.written(key)))
        return self.groups[key]

    def _in_force(self, written: WrittenEntry) -> WrittenEntry:
        return replace(written, statements=in_force(written.statements, self._today))

    def _add_jobs(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            for runs in job.runs:
                group = self._group(self._directory.find(runs.purpose, job.controller))
                group.jobs.append(runs)
                if runs.count:
                    group.ran(runs.last_seen)

    def _add_declared_activities(self) -> None:
        by_entry: dict[EntryKey, list[WrittenEntry]] = defaultdict(list)
        for activity in sorted(self._settings.activities, key=lambda activity: activity.id):
            said = activity.statements
            by_entry[self._directory.find(said.text("purpose"), said.text("controller"))].append(
                self._in_force(activity)
            )
        own_keys = {*_OF_THE_ACTIVITY, *self._settings.vocabulary.classification}
        for key, activities in by_entry.items():
            group = self._group(key)
            going_on = [activity for activity in activities if not activity.statements.of("ended")]
            # The entry ends with its last activity. Until then, one that has ended is listed by itself.
            for activity in activities if going_on or group.jobs else ():
                if activity.statements.of("ended"):
                    apart = self._group(key._replace(name=f"{key.name}: {activity.id}"))
                    apart.written = replace(
                        activity, statements=Statements(_about(apart, activity.statements))
                    )
            group.declared = going_on or ([] if group.jobs else activities)
            lent = (
                found
                for activity in group.declared
                for found in activity.statements
                if found.field not in own_keys
            )
            group.written = replace(
                group.written, statements=merge((*group.written.statements, *_about(group, lent))).own
            )

    def _note_earlier_runs(self, history: History) -> None:
        rules = Rules(self._settings.jobs)
        for series in history.earlier:
            of_rule = ruled_name([series.job], rules)[1].statements
            purposes = [pair.purpose for pair in series.profile.declared.pairs] or [of_rule.text("purpose")]
            for purpose in filter(None, purposes):
                key = self._directory.find(purpose, of_rule.text("controller"))
                if key in self.groups or self._directory.written(key) is not NOTHING_WRITTEN:
                    self._group(key).ran(moment(max(series.last)))

    def _add_what_nothing_joined(self, *, has_lineage: bool) -> None:
        for key, row in self._directory.rows.items():
            group = self._group(key)
            # A row that lists purposes expects jobs, so without them it is silent.
            expects_jobs = group.last_run or (has_lineage and row.statements.of("includes"))
            group.stands_alone = not (group.jobs or group.declared or expects_jobs)
        in_use = {group.written.id for group in self.groups.values() if not group.written.is_row}
        for name, purpose in self._directory.purposes.items():
            if name not in in_use:
                self._group(EntryKey(self._directory.controller_of(purpose.entry), name))

    def findings(self) -> Iterator[Finding]:
        yield from self._directory.findings
        for key, group in self.groups.items():
            if self._settings.registers and group.jobs and key.name and not group.written.is_row:
                names = dict(self._directory.names_of_rows(key.controller))
                near = get_close_matches(letters_only(key.name), names, n=1, cutoff=0.75)
                fix = translatable("If it belongs to '{row}', add it to that row's 'includes'.")
                what = translatable("Jobs ran for the purpose '{purpose}', which no row of the register has.")
                yield kinds.NOT_IN_REGISTER.about(
                    "entry",
                    key,
                    what.filled(purpose=key.name),
                    fix=fix.filled(row=names[near[0]]) if near else None,
                )


def _about(group: Group, statements: Iterable[Statement]) -> Iterator[Statement]:
    return (replace_members(found, subject=Subject("entry", str(group.key))) for found in statements)
