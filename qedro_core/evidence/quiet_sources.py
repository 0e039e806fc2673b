"""Finds the sources that stopped receiving events before the end of the window."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import nlargest
from itertools import compress

from qedro_core.evidence import ledger as columns
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.history import QuietSource
from qedro_core.evidence.ledger import Ledger, facts_of
from qedro_core.evidence.profiles import Profiles
from qedro_core.model.facts import OwnTask
from qedro_core.model.times import Window
from qedro_core.sources.base import Heard

LongestSilence = Callable[[list[tuple[str, ...]]], Mapping[tuple[str, ...], int | None]]
"""Gives how long each source may be silent, by its names. None is for ever."""


def quiet_sources(
    ledger: Ledger, profiles: Profiles, account: ReadingAccount, window: Window, allowed: LongestSilence
) -> list[QuietSource]:
    if (end := window.heard_by) is None:
        return []
    sources = [*heard_in(ledger, profiles, account.parts_of_sources, window), *account.archived_sources]
    silences = allowed([source.names for source in sources])
    quiet: dict[tuple[str, ...], QuietSource] = {}
    for names, last in sorted(sources, key=lambda source: source.names):
        is_quiet = (silence := silences[names]) is not None and (last is None or last < end - silence)
        # A quiet archive speaks for all of its sources.
        if is_quiet and not any(names[:length] in quiet for length in range(len(names))):
            quiet[names] = QuietSource(names[-1], last, end)
    return list(quiet.values())


def heard_in(
    ledger: Ledger, profiles: Profiles, sources: Mapping[str, Iterable[str]], window: Window
) -> Iterator[Heard]:
    """`sources` has the names of each source's parts. An event after the window is a sign of life too."""
    times, jobs = ledger.column(columns.TIME), ledger.column(columns.JOB)
    is_sign_of_life = (set(jobs) - _own_jobs(ledger, profiles)).__contains__
    newest: dict[str, list[int]] = defaultdict(list)
    for summary, rows in ledger.parts():
        signs = filter(
            window.latest_believable.__ge__, compress(times[rows], map(is_sign_of_life, jobs[rows]))
        )
        newest[summary.name] += nlargest(1, signs)
    for label, parts in sources.items():
        yield Heard((label,), max((time for name in parts for time in newest[name]), default=None))


def _own_jobs(ledger: Ledger, profiles: Profiles) -> set[int]:
    """The numbers of Qedro's own tasks, and of their workflows, which send events whenever they run."""
    rows: set[int] = set()
    for column in map(ledger.column, (columns.JOB_FACETS, columns.RUN_FACETS)):
        if own := {number for number in set(column) if OwnTask() in facts_of(profiles.facets(number))}:
            rows.update(compress(range(len(column)), map(own.__contains__, column)))
    jobs, links = ledger.column(columns.JOB), ledger.column(columns.LINKS)
    workflows = {parent.job for row in rows if (parent := profiles.links((links[row],)).parent)} - {None}
    return {jobs[row] for row in rows} | {job for job in set(jobs) if profiles.name(job) in workflows}
