"""Gathers a table's rows or a topic's messages into pages. Each of them is meant to be one event."""

import codecs
from collections.abc import Iterable, Iterator

from qedro_core.sources.base import Notice, Part
from qedro_core.sources.json_values import NoEnd, value_end
from qedro_core.sources.streams import MEGABYTE
from qedro_core.wording import Message, translatable

_PAGE_BYTES = 4 * MEGABYTE
_PAGE_LINES = 100_000
_MOST_NOTICES = 1000


class Pages:
    """The pages of one source. Past `max_events` values, reading stops."""

    def __init__(self, label: str, max_events: int) -> None:
        self.stopped = False
        self._label = label
        self._max_events = max_events
        self._values = self._faults = 0

    def of(self, values: Iterable[tuple[int, bytes]], place: str, counted_by: str) -> Iterator[Part | Notice]:
        """The values come with rising numbers. Messages name one as in "`place` `counted_by` 17"."""
        pieces: list[bytes] = []
        first = last = size = 0

        def page() -> Part:
            # In a list of events, the reader takes nothing for noise. It is faster without the commas.
            return Part.of(f"{place} from {counted_by} {first}", b'{"events":[%s\n]}' % b"".join(pieces))

        for number, value in values:
            if self._values == self._max_events:
                self.stopped = True
                break
            self._values += 1
            value = value.removeprefix(codecs.BOM_UTF8).strip()
            # Checked one by one, so that a broken value cannot run into its neighbour.
            if fault := _fault(value):
                self._faults += 1
                if self._faults <= _MOST_NOTICES:
                    yield Notice("unusable-record", f"{place} {counted_by} {number}", fault)
                    continue
                value = b"null"  # The page's reader counts it, and limits how many it lists.
            if pieces and (size >= _PAGE_BYTES or number - first >= _PAGE_LINES):
                yield page()
                pieces, size = [], 0
            if pieces:
                # A number that is skipped gets an empty line, so that a line still leads to its value.
                pieces.append(b"\n" * (number - last))
            else:
                first = number
            pieces.append(value.replace(b"\n", b" "))
            last, size = number, size + len(value)
        if pieces:
            yield page()
        if self.stopped:
            yield stopped_at(self._max_events, self._label)


def _fault(value: bytes) -> Message | None:
    """Why a value is plainly no event. The page's reader judges the others."""
    if not value:
        return translatable("empty")
    if not value.startswith(b"{"):
        return translatable("the record is not a JSON object")
    end = value_end(value, 0)
    if end != len(value):
        return (end if isinstance(end, NoEnd) else NoEnd.BROKEN).value
    return None if b"eventTime" in value else translatable("the object is no OpenLineage event")


def stopped_at(max_events: int, label: str) -> Notice:
    message = translatable("reading stopped at --max-events {limit}", limit=str(max_events))
    return Notice("source-cut-short", label, message)
