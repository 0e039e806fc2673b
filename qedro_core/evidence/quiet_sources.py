"""Finds the sources that received no events for too long, within the window or before its end."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, compress

from qedro_core.evidence import ledger as columns
from qedro_core.evidence.account import ReadingAccount
from qedro_core.evidence.history import QuietSource
from qedro_core.evidence.ledger import Ledger, facts_of
from qedro_core.evidence.profiles import Profiles
from qedro_core.model.facts import OwnTask
from qedro_core.model.times import DAY, EARLIEST, LATEST, Window
from qedro_core.sources.base import Heard

LongestSilence = Callable[[list[tuple[str, ...]]], Mapping[tuple[str, ...], int | None]]
"""Gives how long each source may be silent, by its names. None is for ever."""


def quiet_sources(
    ledger: Ledger, profiles: Profiles, account: ReadingAccount, window: Window, allowed: LongestSilence
) -> list[QuietSource]:
    if (end := window.heard_by) is None and window.since is None:
        return []
    sources = [*heard_in(ledger, profiles, account.parts_of_sources, window), *account.archived_sources]
    limits = allowed([source.names for source in sources])
    quiet: dict[tuple[str, ...], QuietSource] = {}
    for source in sorted(sources, key=lambda source: source.names):
        names, last, limit = source.names, source.last, limits[source.names]
        # A quiet archive speaks for all of its sources.
        if limit is None or any(names[:length] in quiet for length in range(len(names))):
            continue
        if end is not None and (last is None or last < end - limit):
            quiet[names] = QuietSource(names[-1], last, end)
            continue
        start, stop = _longest_silence(source, window.since or EARLIEST, end or LATEST)
        # An archive may be silent for as long as any of its sources.
        within = (own for inner, own in limits.items() if inner[: len(names)] == names)
        if all(own is not None and stop - start > own for own in within):
            quiet[names] = QuietSource(names[-1], start, stop)
    return list(quiet.values())


def _longest_silence(source: Heard, since: int, end: int) -> tuple[int, int]:
    """Within the window. Before its very first event, a source may not have existed."""
    within = ((max(start, since), min(stop, end)) for start, stop in source.silences if start > EARLIEST)
    return max(within, key=lambda own: own[1] - own[0], default=(end, end))


def silences_of_both(first: Heard, second: Heard) -> tuple[tuple[int, int], ...]:
    """For two readings of one source, each of which may have events that the other lacks."""
    ours, theirs = ((*own.silences, (own.last or EARLIEST, LATEST)) for own in (first, second))
    shared = (
        (max(one[0], other[0]), min(one[1], other[1]))
        for one in ours
        for other in theirs
        if one[0] < other[1] and other[0] < one[1]
    )
    return tuple((start, stop) for start, stop in shared if stop - start > DAY and stop < LATEST)


def heard_in(
    ledger: Ledger, profiles: Profiles, sources: Mapping[str, Iterable[str]], window: Window
) -> Iterator[Heard]:
    """`sources` has the names of each source's parts. An event after the window is a sign of life too."""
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
        yield Heard((label,), own[-1] if own else None, tuple(_silences(own)))


def _silences(times: list[int]) -> Iterator[tuple[int, int]]:
    """It goes on by a day at a time, as a day may have thousands of events."""
    place, last = 0, EARLIEST
    while place < len(times):
        if times[place] - last > DAY:
            yield last, times[place]
        last = times[(place := max(place + 1, bisect_right(times, last + DAY))) - 1]


def _own_jobs(ledger: Ledger, profiles: Profiles) -> set[int]:
    """The numbers of Qedro's own tasks, and of their workflows, which send events whenever they run."""
    rows: set[int] = set()
    for column in map(ledger.column, (columns.JOB_FACETS, columns.RUN_FACETS)):
        if own := {number for number in set(column) if OwnTask() in facts_of(profiles.facets(number))}:
            rows.update(compress(range(len(column)), map(own.__contains__, column)))
    jobs, links = ledger.column(columns.JOB), ledger.column(columns.LINKS)
    workflows = {parent.job for row in rows if (parent := profiles.links((links[row],)).parent)} - {None}
    return {jobs[row] for row in rows} | {job for job in set(jobs) if profiles.name(job) in workflows}
