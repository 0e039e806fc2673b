"""Marquez as a source."""

from collections.abc import Iterator
from contextlib import closing

from qedro_core.model.times import DAY, LATEST, SECOND, micros
from qedro_core.sources.base import Notice, Part, Source, SourceRequest
from qedro_core.sources.beginnings import Beginnings
from qedro_core.sources.marquez.client import MarquezClient, endpoint, shown
from qedro_core.sources.marquez.paging import Pager, RawEvents
from qedro_core.sources.pages import stopped_at
from qedro_core.wording import translatable

_MARGIN_DAYS = 7


def marquez_source(request: SourceRequest) -> Source:
    label, client = shown(request.location), MarquezClient(endpoint(request.location), request.token)
    return Source(label, _parts(label, client, request), "page")


def _parts(label: str, client: MarquezClient, request: SourceRequest) -> Iterator[Part | Notice]:
    pager, room = Pager(client), request.max_events
    with closing(client):
        for number, events in enumerate(filter(None, _pages(client, pager, request)), 1):
            if room:
                lines = (event.replace(b"\n", b" ") for event in events[:room])
                yield Part.of(f"{label} page {number}", b'{"events":[%s]}' % b",\n".join(lines))
            if len(events) > room:
                yield stopped_at(request.max_events, label)
                break
            room -= len(events)
    yield from (Notice("source-cut-short", label, gap) for gap in dict.fromkeys(pager.gaps))
    yield Notice(
        "note",
        label,
        translatable("this API returns run events only, so no JobEvent or DatasetEvent is in view"),
    )
    if request.since:
        note = translatable(
            "read from {days} days before the window, and further back only for runs that began "
            "earlier, so older symlinks and tags are not in view",
            days=_MARGIN_DAYS,
        )
        yield Notice("note", label, note)


def _pages(client: MarquezClient, pager: Pager, request: SourceRequest) -> Iterator[RawEvents]:
    since = micros(request.since) if request.since else 0
    after, stretch = max(0, since - _MARGIN_DAYS * DAY), _MARGIN_DAYS * DAY
    # Always sent, as Marquez's own default ends in 2030.
    before = min(LATEST, micros(request.until) + SECOND) if request.until else LATEST
    beginnings, silent = Beginnings(since), True
    for events in pager.read(after, before):
        silent = False
        if after:
            beginnings.note(events)
        yield events
    if silent and (request.since or request.until):
        # One event from outside the window tells a quiet backend from a wrong address.
        yield client.page(0, LATEST, 1).events[:1]
    while after and (wanted := beginnings.missing()):
        before, stretch = after, 4 * stretch
        after = max(0, before - stretch)
        for events in pager.read(after, before):
            yield [event for event, run in zip(events, beginnings.note(events), strict=True) if run in wanted]
