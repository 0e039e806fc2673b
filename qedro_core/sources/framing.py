"""Cuts a stream of text into JSON objects: lines, arrays, indented objects, replies and logs."""

import re
from collections.abc import Callable, Iterator
from typing import Generic, NamedTuple, TypeVar

from qedro_core.sources.json_values import MOST_BYTES, TOO_LARGE, NoEnd, value_end
from qedro_core.sources.streams import HEAD, MEGABYTE, StreamError
from qedro_core.wording import Message, translatable

T = TypeVar("T")

# Byte-order marks turn up midway in joined files, and RFC 7464 puts 0x1e before each record.
_SPACE = re.compile(rb"(?:[\s\x1e]+|\xef\xbb\xbf)*+").match
_SPACE_OR_COMMA = re.compile(rb"(?:[\s,]+|\xef\xbb\xbf)*+").match
_MEMBER = rb'"\w{1,40}"\s*:\s*(?:[\w.+-]{1,40}|"[^"\\]{0,400}")'
LIST_START = re.compile(rb'(\{\s*(?:%s\s*,\s*)*"events"\s*:\s*\[)|\[(?=\s*(?:[{\]"]|null|$))' % _MEMBER).match
_REPLY_END = re.compile(rb"\]\s*(?:,\s*%s\s*)*\}" % _MEMBER).match
OPENING = re.compile(rb'\{\s*"[^"\n]{0,80}"').match
_INDENTED = re.compile(rb"\{[ \t]*\r?\n").match
_OBJECT_OR_LINE_END = re.compile(rb'\{[ \t]*["\r\n]|\n')
_ELEMENT_END = re.compile(rb"[{\]\n]")
_LINE_END = re.compile(rb"\n")
_MOST_RETRIES_IN_A_LINE = 8


class NotJsonError(Exception):
    """What looked like one object is not."""


class Stray(NamedTuple):
    """Text that is no JSON object, by its first bytes. `fault` is set where one had begun."""

    text: bytes
    fault: Message | None = None


class Frames(Generic[T]):
    """Yields each JSON object as `parse` returns it, and any text between the objects as a `Stray`.

    `line` is where the item just yielded starts, and `prefixed` whether text precedes it on that line.
    """

    def __init__(self, blocks: Iterator[bytes], parse: Callable[[bytes], T]) -> None:
        self.line = 1
        self.prefixed = False
        self.failure: StreamError | None = None
        self.beside_events: list[bytes] = []
        """For each saved reply, the text of its other members."""
        self.repeated = 0
        """How many records of a reply an earlier reply had too."""
        self._reply_of: dict[int, int] = {}
        self._blocks = blocks
        self._parse = parse
        self._buffer = b""
        self._at = 0
        self._list_end: bytes | None = None
        self._retries = 0

    @property
    def in_reply(self) -> bool:
        """Whether the item stands in the `events` of a saved reply."""
        return self._list_end == b"]}"

    def count_in_reply(self, record: bytes) -> None:
        reply = len(self.beside_events)
        self.repeated += self._reply_of.setdefault(hash(record), reply) != reply

    def __iter__(self) -> Iterator[T | Stray]:
        last_line = 0
        while self._have(HEAD):
            self._advance((_SPACE_OR_COMMA if self._list_end else _SPACE)(self._buffer, self._at).end())  # type: ignore[union-attr]
            if not self._have(HEAD) or self._buffer[self._at : self._at + 1].isspace():
                continue
            if self.line != last_line:
                self.prefixed, self._retries = False, 0
                yield from self._whole_lines()
                if self.line != last_line:
                    last_line = self.line
                    continue
            yield from self._next()
        if self._list_end and not self._retries:
            yield Stray(b"", translatable("the list of events is cut short"))

    def _whole_lines(self) -> Iterator[T]:
        """The common case, kept lean: one object on each line."""
        parse, buffer, at = self._parse, self._buffer, self._at
        while True:
            end = buffer.find(b"\n", at)
            if end < 0:
                self._at = at
                if len(buffer) - at > MEGABYTE or not self._read(1):
                    return
                buffer, at = self._buffer, self._at
                continue
            if buffer[at] != ord("{") or not buffer.endswith((b"}", b"}\r"), at, end):
                break
            try:
                parsed = parse(buffer[at:end])
            except NotJsonError:
                break
            yield parsed
            self.line += 1
            at = end + 1
        self._at = at

    def _next(self) -> Iterator[T | Stray]:
        buffer, at = self._buffer, self._at
        if self._list_end and buffer.startswith(b"]", at):
            reply = _REPLY_END(buffer, at) if self._list_end == b"]}" else None
            if reply:
                self.beside_events[-1] += reply[0]
            self._advance(reply.end() if reply else at + 1)
            self._list_end = None
        elif not (self._list_end or self.prefixed) and (start := LIST_START(buffer, at)):
            self.beside_events += [start[1]] if start[1] else ()
            self._advance(start.end())
            self._list_end = b"]}" if start[1] else b"]"
        elif buffer.startswith(b"{", at):
            yield from self._object()
        elif self._list_end:
            yield Stray(b"", translatable("the entry is not a JSON object"))
            self._skip_to(_ELEMENT_END)
        else:
            end = _OBJECT_OR_LINE_END.search(buffer, at)
            yield Stray(buffer[at : end.start() if end else None])
            self.prefixed = True
            self._skip_to(_OBJECT_OR_LINE_END)

    def _object(self) -> Iterator[T | Stray]:
        while (end := value_end(self._buffer, self._at)) is NoEnd.UNFINISHED:
            held = len(self._buffer) - self._at
            if held > MOST_BYTES or not self._read(min(3 * held, MOST_BYTES + 1 - held)):
                break
        if isinstance(end, NoEnd):
            large = end is NoEnd.UNFINISHED and len(self._buffer) - self._at > MOST_BYTES
            yield from self._broken(
                TOO_LARGE if large else end.value, retry=not large and end is not NoEnd.DEEP
            )
            return
        record = self._buffer[self._at : end].rstrip()
        if self.in_reply:
            self.count_in_reply(record)
        try:
            yield Stray(record[:HEAD], TOO_LARGE) if len(record) > MOST_BYTES else self._parse(record)
        except NotJsonError:
            yield Stray(record[:HEAD], NoEnd.BROKEN.value)
        self._retries = 0
        self._advance(self._at + len(record))

    def _broken(self, fault: Message, *, retry: bool) -> Iterator[Stray]:
        """Report the record, and move to where the next one most likely starts."""
        buffer, at = self._buffer, self._at
        indented = _INDENTED(buffer, at)
        if not self._retries:
            head = buffer[at : at + HEAD]
            yield Stray(head if indented else head.partition(b"\n")[0], fault)
        self._retries += 1
        starts = [_LINE_END.pattern]
        if indented:
            before = buffer[max(0, at - 64) : at].rpartition(b"\n")[2]
            starts = [rb'\n(?:[ \t]{0,%d}\{|[^\s}\]",])' % (0 if self.prefixed else len(before))]
        # A writer that died mid-record leaves the next one glued on, opening with the same key.
        opening = OPENING(buffer, at)
        if opening and (retry or self._list_end) and self._retries <= _MOST_RETRIES_IN_A_LINE:
            starts.append(re.escape(opening[0]))
        self._skip_to(re.compile(b"|".join(starts)))

    def _skip_to(self, pattern: re.Pattern[bytes]) -> None:
        self._advance(self._at + 1)
        while not (found := pattern.search(self._buffer, self._at)):
            self._advance(max(self._at, len(self._buffer) - HEAD))
            if not self._read(1):
                break
        self._advance(found.start() if found else len(self._buffer))

    def _advance(self, to: int) -> None:
        if self._buffer.find(b"\n", self._at, to) >= 0:
            self.line += self._buffer.count(b"\n", self._at, to)
        self._at = to

    def _have(self, wanted: int) -> bool:
        """Hold `wanted` bytes if there are so many. False when nothing is left."""
        missing = wanted - (len(self._buffer) - self._at)
        return missing <= 0 or self._read(missing) or missing < wanted

    def _read(self, wanted: int) -> bool:
        blocks = []
        try:
            while wanted > 0 and (block := next(self._blocks, b"")):
                blocks.append(block)
                wanted -= len(block)
        except StreamError as error:
            self.failure = error
        if blocks:
            rest = self._buffer[self._at :]
            self._buffer, self._at = b"".join([rest, *blocks] if rest else blocks), 0
        return bool(blocks)
