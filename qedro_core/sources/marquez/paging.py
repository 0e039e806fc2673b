"""Gets every event out of an API whose offset pages can repeat or skip events of equal time.

Paging by time is safe: all events earlier than a page's last one have arrived, so the next page
starts at that time. Offsets are needed only where one instant fills a page, or where the backend
does not sort or filter. There the rows are counted, and read again until none is missing.
"""

from collections import Counter
from collections.abc import Generator, Iterator
from hashlib import blake2b

from qedro_core.model.times import moment
from qedro_core.sources.beginnings import time_of_event
from qedro_core.sources.marquez.client import EventPage, MarquezClient
from qedro_core.wording import Message, translatable

PAGE_SIZE = 1000

_LARGEST_PAGE = 50_000
_FAR_OFFSET = 2_000_000_000
_MOST_PASSES, _PASSES_THAT_SHOW_A_STABLE_ORDER = 40, 3
_SHORT_PAGES_THAT_SHOW_A_TRICKLE = 5
# The backend rounds nanoseconds where we cut them off.
_SLACK = 1

RawEvents = list[bytes]


def _times(page: EventPage) -> list[int]:
    """An event without one is delivered all the same, and reported as unusable."""
    return [time for time in map(time_of_event, page.events) if time is not None]


def _digest(event: bytes) -> bytes:
    return blake2b(event, digest_size=16).digest()


def _within(times: list[int], after: int, before: int) -> bool:
    return all(after - _SLACK <= time <= before for time in times)


class Pager:
    def __init__(self, client: MarquezClient) -> None:
        self.gaps: list[Message] = []
        self._client = client
        self._delivered: dict[bytes, int] = {}
        self._largest_page = 0

    def read(self, after: int, before: int) -> Iterator[RawEvents]:
        page = self._client.page(after, before, PAGE_SIZE)
        if not page.events:
            return
        oldest, newest = _times(page), _times(self._client.page(after, before, 10, direction="desc"))
        sorts = oldest and newest and oldest[0] < newest[0] and newest == sorted(newest, reverse=True)
        # Ending at the newest event of now, a read cannot chase a backend that is being written to.
        if not (sorts and (yield from self._by_time(page, after, min(before, newest[0] + _SLACK + 1)))):
            yield from self._by_offset(after, before, PAGE_SIZE)

    def _by_time(self, page: EventPage, cursor: int, before: int) -> Generator[RawEvents, None, bool]:
        """False where the backend turns out not to filter or sort."""
        while page.events:
            times = _times(page)
            if not times or times != sorted(times) or times[0] < cursor - _SLACK:
                return False
            yield self._new(page.events)
            if times[-1] > cursor:
                cursor = times[-1]
            else:
                whole_instant = min(max(PAGE_SIZE, (page.total or 0) + 1), _LARGEST_PAGE)
                if not (yield from self._by_offset(cursor, cursor + 1, whole_instant, must_filter=True)):
                    return False
                cursor += 1
            if cursor >= before:
                break
            page = self._client.page(cursor, before, PAGE_SIZE)
        return True

    def _by_offset(
        self, after: int, before: int, limit: int, *, must_filter: bool = False
    ) -> Generator[RawEvents, None, bool]:
        known: Counter[bytes] = Counter()
        passes: list[Counter[bytes]] = []
        instant = moment(after).isoformat() if must_filter else None
        for attempt in range(_MOST_PASSES):
            rows: Counter[bytes] = Counter()
            kept: dict[bytes, bytes] = {}
            for page in self._pass(after, before, limit, attempt, rows, instant):
                if must_filter and not _within(_times(page), after, before):
                    return False
                digests = Counter(map(_digest, page.events))
                kept.update((digest, event) for event in page.events if (digest := _digest(event)) in rows)
                rows.update(digests)
                for digest, count in digests.items():
                    known[digest] = max(known[digest], count)
                yield self._new(page.events)
            if known.total() >= rows.total():
                return True
            passes = [*passes, rows] if passes[-1:] == [rows] else [rows]
            if len(passes) == attempt + 1 == _PASSES_THAT_SHOW_A_STABLE_ORDER:
                # However the pages were cut, the rows were the same: the repeats are resent events.
                yield self._new([event for digest, event in kept.items() for _ in range(rows[digest])])
                return True
        self.gaps.append(
            translatable("the backend's order is unstable, and events at {time} may be missing", time=instant)
            if instant
            else translatable("the backend's order is unstable, and events in the window may be missing")
        )
        return True

    def _pass(
        self, after: int, before: int, limit: int, attempt: int, rows: Counter[bytes], instant: str | None
    ) -> Iterator[EventPage]:
        """Every row once, with the pages cut at other places in each attempt."""
        offset = short_pages = 0
        first_total = None
        direction = "desc" if attempt % 2 else "asc"
        while True:
            size = 1 + (attempt - 1) % max(1, self._largest_page) if attempt and not offset else limit
            page = self._client.page(after, before, size, offset, direction)
            if not page.events:
                return
            if (
                offset
                and all(_digest(event) in rows for event in page.events)
                and self._ignores_offset(after, before)
            ):
                whole = (
                    len(page.events) < self._largest_page
                    or len(page.events) == page.total
                    or len(page.events) > max(limit, page.total or 0)
                )
                if not whole:
                    self.gaps.append(
                        translatable(
                            "the backend ignores paging, and events at {time} may be missing", time=instant
                        )
                        if instant
                        else translatable(
                            "the backend ignores paging, and events in the window may be missing"
                        )
                    )
                return
            yield page
            first_total = page.total if not offset else first_total
            offset += len(page.events)
            short_pages = short_pages + 1 if len(page.events) < self._largest_page else 0
            growing = first_total is not None and (page.total or 0) > first_total and offset >= first_total
            if growing and short_pages >= _SHORT_PAGES_THAT_SHOW_A_TRICKLE:
                return

    def _ignores_offset(self, after: int, before: int) -> bool:
        return bool(self._client.page(after, before, 1, _FAR_OFFSET).events)

    def _new(self, events: RawEvents) -> RawEvents:
        """Those not yet delivered. An event that was stored twice is delivered twice."""
        self._largest_page = max(self._largest_page, len(events))
        here: Counter[bytes] = Counter()
        new = []
        for event in events:
            here[digest := _digest(event)] += 1
            if here[digest] > self._delivered.get(digest, 0):
                self._delivered[digest] = here[digest]
                new.append(event)
        return new
