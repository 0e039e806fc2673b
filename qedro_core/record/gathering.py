"""Gathers jobs, declared activities and a register's rows under their entries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches

from qedro_core.documents.config import Settings
from qedro_core.documents.entries import EMPTY_ENTRY, ConfigEntry
from qedro_core.documents.rules import Rules
from qedro_core.documents.words.lists import letters_only
from qedro_core.evidence.history import History
from qedro_core.model.findings import Finding
from qedro_core.model.times import moment
from qedro_core.record import findings as kinds
from qedro_core.record.activity import declared_activity
from qedro_core.record.data_flows import PurposeRuns, runs_by_purpose
from qedro_core.record.directory import Directory, EntryKey
from qedro_core.record.gaps import Gap
from qedro_core.record.jobs import RuledJob, ruled_name
from qedro_core.record.values import Activity, AnswerGiven, DeclaredActivity
from qedro_core.wording import translatable

# These speak of a declared activity itself. Its other keys describe its entry.
_OF_THE_ACTIVITY = ("purpose", "legal_basis", "recipients", "transfers", "security_measures")


@dataclass
class Reviewed:
    """What returned workbooks did to an entry."""

    documents: ConfigEntry | None = None
    """What the config or the register says, where answers have changed `described`."""
    answers: list[AnswerGiven] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    controller: str | None = None
    going_on: bool = False
    """Somebody answered within the last year that it has not ended."""


@dataclass
class Group:
    """What makes up one entry."""

    key: EntryKey
    described: ConfigEntry = EMPTY_ENTRY
    jobs: list[tuple[Activity, PurposeRuns]] = field(default_factory=list)
    declared: list[DeclaredActivity] = field(default_factory=list)
    last_run: datetime | None = None
    """It may lie before the window."""
    reviewed: Reviewed = field(default_factory=Reviewed)

    @property
    def datasets(self) -> set[str]:
        return {name for _, runs in self.jobs for name in (*runs.reads, *runs.writes)}

    @property
    def controller(self) -> str | None:
        return self.key.controller or self.reviewed.controller

    @property
    def is_row(self) -> bool:
        return bool(self.described.place)

    @property
    def ran_after_its_end(self) -> bool:
        ended = self.described.text("ended")
        return bool(ended and self.last_run and self.last_run.date().isoformat() > ended)

    @property
    def owner(self) -> str | None:
        """Where nobody named one, those that its jobs name."""
        of_jobs = sorted({owner for activity, _ in self.jobs for owner in activity.owners})
        return self.described.text("owner") or ", ".join(of_jobs) or None

    @property
    def is_silent(self) -> bool:
        return not (self.jobs or self.declared or self.has_ended)

    @property
    def has_ended(self) -> bool:
        return bool(self.described.text("ended")) and not self.ran_after_its_end


def in_force(described: ConfigEntry, today: str) -> ConfigEntry:
    """An end that still lies ahead changes nothing yet."""
    if (described.text("ended") or "") <= today:
        return described
    return replace(
        described, values={key: value for key, value in described.values.items() if key != "ended"}
    )


class Gathering:
    """`today` is the day from which an entry with an earlier `ended` has ended."""

    def __init__(
        self, history: History, settings: Settings, jobs: Sequence[tuple[RuledJob, Activity]], today: str
    ) -> None:
        self.groups: dict[EntryKey, Group] = {}
        self._settings, self._directory, self._today = settings, Directory(settings), today
        self._add_jobs(jobs)
        self._add_declared_activities()
        self._note_earlier_runs(history)
        self._add_what_nothing_joined(has_lineage=bool(history.account.label))

    def _group(self, key: EntryKey) -> Group:
        if key not in self.groups:
            self.groups[key] = Group(key, in_force(self._directory.described(key), self._today))
        return self.groups[key]

    def _add_jobs(self, jobs: Sequence[tuple[RuledJob, Activity]]) -> None:
        for job, activity in jobs:
            for runs in runs_by_purpose(activity):
                group = self._group(self._directory.find(runs.purpose.value, job.rule.text("controller")))
                group.jobs.append((activity, runs))
                if runs.runs:
                    group.last_run = max(runs.last_seen, group.last_run or runs.last_seen)

    def _add_declared_activities(self) -> None:
        written: dict[EntryKey, list[ConfigEntry]] = defaultdict(list)
        for entry in sorted(self._settings.activities, key=lambda entry: entry.id):
            key = self._directory.find(entry.text("purpose"), entry.text("controller"))
            written[key].append(in_force(entry, self._today))
        for key, entries in written.items():
            group = self._group(key)
            going_on = [entry for entry in entries if not entry.text("ended")]
            # The entry ends with its last activity. Until then, one that has ended is listed by itself.
            for entry in (entry for entry in entries if entry.text("ended") and (going_on or group.jobs)):
                self._group(key._replace(name=f"{key.name}: {entry.id}")).described = entry
            for entry in going_on or ([] if group.jobs else entries):
                group.declared.append(declared_activity(entry, self._settings.vocabulary, key.controller))
                own = (*_OF_THE_ACTIVITY, *self._settings.vocabulary.classification)
                added = {name: value for name, value in entry.values.items() if name not in own}
                group.described = replace(group.described, values={**added, **group.described.values})

    def _note_earlier_runs(self, history: History) -> None:
        rules = Rules(self._settings.jobs)
        for series in history.earlier:
            _, rule = ruled_name([series.job], rules)
            purposes = [pair.purpose for pair in series.profile.declared.pairs] or [rule.text("purpose")]
            for purpose in filter(None, purposes):
                key = self._directory.find(purpose, rule.text("controller"))
                if key in self.groups or self._directory.described(key) is not EMPTY_ENTRY:
                    group, last = self._group(key), moment(max(series.last))
                    group.last_run = max(last, group.last_run or last)

    def _add_what_nothing_joined(self, *, has_lineage: bool) -> None:
        for key, row in self._directory.rows.items():
            group = self._group(key)
            # A row that lists purposes expects jobs, so without them it is silent.
            if not (
                group.jobs or group.declared or group.last_run or (has_lineage and row.texts("includes"))
            ):
                group.declared.append(declared_activity(row, self._settings.vocabulary, key.controller))
        in_use = {group.described.id for group in self.groups.values() if not group.is_row}
        for name, purpose in self._directory.purposes.items():
            if name not in in_use:
                self._group(EntryKey(self._directory.controller_of(purpose.entry), name))

    def findings(self) -> Iterator[Finding]:
        yield from self._directory.findings
        for key, group in self.groups.items():
            if group.ran_after_its_end:
                what = translatable(
                    "'{entry}' is said to have ended on {ended}, and ran at {time}.",
                    entry=key.name,
                    ended=datetime.fromisoformat(group.described.text("ended") or "").date(),
                    time=group.last_run,
                )
                yield kinds.RAN_AFTER_END.about("entry", key, what)
            if self._settings.registers and group.jobs and key.name and not group.is_row:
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
