"""Finds the sources that received no events for too long, within the window or before its end."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, compress
from operator import sub

from qedro_core.evidence import ledger as columns
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.history import QuietSource
from qedro_core.evidence.ledger import Ledger, facts_of
from qedro_core.evidence.profiles import Profiles
from qedro_core.model.facts import OwnTask
from qedro_core.model.times import EARLIEST, Window
from qedro_core.sources.base import Heard

LongestSilence = Callable[[list[tuple[str, ...]]], Mapping[tuple[str, ...], int | None]]
"""Gives how long each source may be silent, by its names. None is for ever."""


def quiet_sources(
    ledger: Ledger, profiles: Profiles, account: ReadingAccount, window: Window, allowed: LongestSilence
) -> list[QuietSource]:
    if (end := window.heard_by) is None:
        return []
    signs = dict(_signs_of_life(ledger, profiles, account.parts_of_sources, window))
    sources = [*_heard(signs), *account.archived_sources]
    silences = allowed([source.names for source in sources])
    quiet: dict[tuple[str, ...], QuietSource] = {}
    for names, last in sorted(sources, key=lambda source: source.names):
        is_quiet = (silence := silences[names]) is not None and (last is None or last < end - silence)
        # A quiet archive speaks for all of its sources.
        if is_quiet and not any(names[:length] in quiet for length in range(len(names))):
            quiet[names] = QuietSource(names[-1], last, end)
    for label, times in sorted(signs.items()):
        first, last = _longest_gap(times, window.since or EARLIEST, end)
        # An archive may be silent for as long as any of its sources.
        own = (silence for names, silence in silences.items() if names[0] == label)
        if (label,) not in quiet and all(silence is not None and last - first > silence for silence in own):
            quiet[label,] = QuietSource(label, first, last)
    return list(quiet.values())


def _longest_gap(times: list[int], since: int, end: int) -> tuple[int, int]:
    """Between two events of the window. Before its first event, a source may not have existed."""
    times = times[bisect_left(times, since) : bisect_right(times, end)]
    if not (gaps := list(map(sub, times[1:], times))):
        return end, end
    longest = gaps.index(max(gaps))
    return times[longest], times[longest + 1]


def heard_in(
    ledger: Ledger, profiles: Profiles, sources: Mapping[str, Iterable[str]], window: Window
) -> Iterator[Heard]:
    """`sources` has the names of each source's parts. An event after the window is a sign of life too."""
    return _heard(dict(_signs_of_life(ledger, profiles, sources, window)))


def _heard(signs: Mapping[str, list[int]]) -> Iterator[Heard]:
    return (Heard((label,), times[-1] if times else None) for label, times in signs.items())


def _signs_of_life(
    ledger: Ledger, profiles: Profiles, sources: Mapping[str, Iterable[str]], window: Window
) -> Iterator[tuple[str, list[int]]]:
    """The times of each source's events, in order."""
    times, jobs = ledger.column(columns.TIME), ledger.column(columns.JOB)
    is_sign_of_life = (set(jobs) - _own_jobs(ledger, profiles)).__contains__
    rows_of: dict[str, list[slice]] = defaultdict(list)
    for summary, rows in ledger.parts():
        rows_of[summary.name].append(rows)
    for label, parts in sources.items():
        ranges = (rows for name in parts for rows in rows_of[name])
        own = sorted(
            chain.from_iterable(compress(times[rows], map(is_sign_of_life, jobs[rows])) for rows in ranges)
        )
        del own[bisect_right(own, window.latest_believable) :]
        yield label, own


def _own_jobs(ledger: Ledger, profiles: Profiles) -> set[int]:
    """The numbers of Qedro's own tasks, and of their workflows, which send events whenever they run."""
    rows: set[int] = set()
    for column in map(ledger.column, (columns.JOB_FACETS, columns.RUN_FACETS)):
        if own := {number for number in set(column) if OwnTask() in facts_of(profiles.facets(number))}:
            rows.update(compress(range(len(column)), map(own.__contains__, column)))
    jobs, links = ledger.column(columns.JOB), ledger.column(columns.LINKS)
    workflows = {parent.job for row in rows if (parent := profiles.links((links[row],)).parent)} - {None}
    return {jobs[row] for row in rows} | {job for job in set(jobs) if profiles.name(job) in workflows}
