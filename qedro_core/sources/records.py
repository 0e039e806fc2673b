"""Reads the events of one part, and accounts for everything else in it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Generic, NamedTuple, TypeVar

from qedro_core.errors import cause
from qedro_core.model.problems import Problems
from qedro_core.sources.base import Part
from qedro_core.sources.envelopes import Contents, contents_of
from qedro_core.sources.framing import Frames, NotJsonError, Stray
from qedro_core.sources.json_values import TOO_DEEP, TOO_LARGE
from qedro_core.sources.streams import BLOCK, StreamError, open_text
from qedro_core.wording import Text, translatable

T = TypeVar("T")

CACHE_MAGIC = b"qedro-cache\0"

_EVENT_TRACES = re.compile(
    rb"""["'](?:eventTime|eventType|runId|_?schemaURL|_producer)\\*["']+\s*:"""
    rb"|(?:ConsoleTransport|transport\.console|console\.py)\W.{0,40}\{"
).search
_STARTS_AS_JSON = re.compile(rb'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{\]]|$))').match
_OWN_OUTPUT = re.compile(rb'\s*\{\s*"qedro"\s*:\s*\{|"?verdict"?,|<!doctype html><!-- qedro -->').match
_FAILED_REPLY = re.compile(rb'\s*\{\s*"(?:code|errors?|message|status|detail)"\s*:').match
_TOTAL = re.compile(rb'(?i)"total_?(?:count)?"\s*:\s*(\d{1,18})').search
# CloudWatch's `nextForwardToken` and Kinesis's `NextShardIterator` also stand on the last page.
_NEXT_PAGE = re.compile(
    rb'(?i)"next(?!forward|backward|shard)\w*"\s*:\s*(?:"[^"]|[1-9])'
    rb'|"(?:has_?(?:more|next)\w*|(?:is_?)?truncated)"\s*:\s*true|"MillisBehindLatest"\s*:\s*[1-9]'
).search
# An event in any other markup, JSON or gzip as base64 or hex, and what stands in for a file's content.
_OTHER_FORM = re.compile(
    rb"(?i:event_?time)\W{1,12}\d{4}-\d\d|(?<![\w.+/-])(?:eyJ|H4sI)[\w+/-]{72}"
    rb"|^-----BEGIN [A-Z ]*(?:MESSAGE|ENCRYPTED FILE)|^version https://git-lfs"
    rb"|x'?7[bB]22[0-9a-fA-F]{72}"
).search
_IN_ANOTHER_FORM = translatable("it may hold events in a form that must be converted or loaded first")
# What a crash leaves in a log, and the start of a compressed file that was joined to it.
_NO_TEXT = re.compile(rb"\0{64}|\x1f?\x8b\x08").search
_COMMENT_LINE = re.compile(rb"^\s*/[/*]", re.MULTILINE).search
_NO_EVENTS_MAGIC = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\0\0\0\1Bud1", b"crc\0", b"\0\5\x16\7")
_OFFICE_MEMBERS = (b"[Content_Types].xml", b"docProps/", b"xl/", b"word/", b"_rels/", b"mimetype")
_LINES_SUFFIXES = {".jsonl", ".ndjson"}
# These may quote an event as an example, which is no evidence.
_PROSE_AND_CODE = {".md", ".rst", ".adoc", ".html", ".py", ".sh", ".yaml", ".yml", ".toml"}


class Unusable(NamedTuple):
    """What a parser returns for an object that is no usable event."""

    record: bytes
    reason: Text
    foreign: bool = False
    time: int | None = None


class Records(Generic[T]):
    def __init__(self, part: Part, parse: Callable[[bytes], T | Unusable]) -> None:
        self.problems = Problems(part.name)
        self._part = part
        self._parse = parse
        self._frames: Frames[T | Unusable] = Frames(iter(()), parse)
        # Whether this is noise or damage is known only once the whole part has been seen.
        self._doubtful = Problems(part.name)
        self._bare = self._logged = self._foreign = 0
        self._has_another_form = False
        self._rejected = {True: 0, False: 0}

    @property
    def line(self) -> int:
        return self._frames.line

    @property
    def logged(self) -> bool:
        return bool(self._logged)

    def __iter__(self) -> Iterator[T]:
        try:
            with self._part.open() as file:
                small = file.read(BLOCK) if 0 < (self._part.size or 0) < BLOCK else b""
                if lone := self._lone_event(small):
                    yield lone[0]
                    self._frames.line += small.endswith(b"\n")
                    return
                head, blocks = open_text(file, small)
                if not self._set_aside(head, blocks):
                    self._frames = Frames(blocks, self._parse)
                    yield from self._events()
                    self._judge(head)
                    self._count_pages()
        except StreamError as error:
            self.problems.add("unread-file", error.reason)
        except OSError as error:
            self.problems.add("unread-file", cause(error))
        if self._frames.failure:
            self.problems.add("unread-file", self._frames.failure.reason, self.line)

    def _lone_event(self, content: bytes) -> list[T]:
        """Transports write a file for each event, and such a file needs none of the framing."""
        if len(content) == self._part.size and content.startswith(b'{"') and content.find(b"\n", 0, -1) < 0:
            with suppress(NotJsonError):
                if not isinstance(item := self._parse(content), Unusable):
                    return [item]
        return []

    def _suffixes(self) -> set[str]:
        return set(PurePosixPath(self._part.name.lower()).suffixes)

    def _set_aside(self, head: bytes, blocks: Iterator[bytes]) -> bool:
        path = self._part.name.lower()
        is_sql = re.search(r"\.sql(?:\.(?:gz|bz2|xz|zst))?$", path)
        if _OWN_OUTPUT(head) and b'"eventTime"' not in head:
            self.problems.add("passed-over", translatable("a report, not events"))
        elif head.startswith(CACHE_MAGIC):
            self.problems.add("passed-over", translatable("Qedro's cache"))
        elif head.startswith((b"{", b"[")):
            return False
        elif head.startswith(_NO_EVENTS_MAGIC) or (
            head[:2] == b"PK" and head[30:].startswith(_OFFICE_MEMBERS)
        ):
            self.problems.add("passed-over", translatable("holds no events"))
        elif head[:4] == b"PK\3\4" or head[257:262] == b"ustar":
            self.problems.add("unread-file", translatable("an archive, which must be unpacked first"))
        elif b"\0" in head and not _EVENT_TRACES(head):
            self.problems.add("unread-file", translatable("binary data of an unknown kind"))
        elif is_sql and any(map(_OTHER_FORM, blocks)):  # A dump of a table of events.
            self.problems.add("unread-file", _IN_ANOTHER_FORM)
        elif is_sql or (
            not _STARTS_AS_JSON(head)
            and (PurePosixPath(path).suffix in _PROSE_AND_CODE or PurePosixPath(path).stem == "readme")
        ):
            self.problems.add("passed-over", translatable("holds no events"))
        else:
            return False
        return True

    def _events(self) -> Iterator[T]:
        frames = self._frames
        prefix = b""
        for item in frames:
            if isinstance(item, Stray):
                self._stray(item, prefix if frames.prefixed else b"")
                prefix = item.text[-200:]
            elif isinstance(item, Unusable):
                yield from self._unwrapped(item)
            else:
                if frames.prefixed:
                    self._logged += 1
                else:
                    self._bare += 1
                yield item

    def _stray(self, stray: Stray, prefix: bytes) -> None:
        traced = _EVENT_TRACES(prefix + stray.text)
        if not (self._bare or self._logged or self._has_another_form):
            self._has_another_form = bool(_OTHER_FORM(stray.text))
        certain = traced or _NO_TEXT(stray.text) or (stray.fault in (TOO_LARGE, TOO_DEEP))
        self._reject(stray.fault or translatable("the text is not JSON"), certain=bool(certain))

    def _reject(self, reason: Text, *, certain: bool, time: int | None = None) -> None:
        certain = certain or self._frames.in_reply
        # A damaged line falls into many pieces, and is one problem.
        if self._frames.prefixed and self._rejected[certain] == self.line:
            return
        self._rejected[False] = self._rejected[certain] = self.line
        problems = self.problems if certain else self._doubtful
        # The time of one piece says nothing about the others.
        problems.add("unusable-record", reason, self.line, time=None if self._frames.prefixed else time)

    def _unwrapped(self, unusable: Unusable) -> Iterator[T]:
        """The events inside an object that is no event itself."""
        contents = contents_of(unusable.record) if unusable.foreign else Contents()
        listed, quoted = contents.listed, contents.quoted
        self._frames.beside_events += filter(None, [contents.beside_events])
        if contents.unreadable:
            reason = translatable("it holds encoded data that may be events, and that cannot be opened")
            self.problems.add("unread-file", reason, self.line)
        elif not (listed or quoted or contents.is_reply):
            self._foreign += 1
            certain = not unusable.foreign or bool(_EVENT_TRACES(unusable.record))
            self._reject(unusable.reason, certain=certain, time=unusable.time)
        for record in (*listed, *quoted):
            if contents.beside_events:
                self._frames.count_in_reply(record)
            try:
                item = self._parse(record)
            except NotJsonError:
                item = Unusable(record, translatable("the record is not a JSON object"))
            if isinstance(item, Unusable):
                self.problems.add("unusable-record", item.reason, self.line, time=item.time)
            else:
                self._logged += bool(quoted)
                self._bare += not quoted
                yield item

    def _judge(self, head: bytes) -> None:
        if self._logged and not self._bare:
            return
        if self._bare or self.problems or self._frames.failure or self._meant_for_events(head):
            self.problems.extend(self._doubtful or ())
        elif self._has_another_form:
            self.problems.add("unread-file", _IN_ANOTHER_FORM)
        elif not head.strip() and self._part.name.lower().endswith(".json"):
            # A transport makes a file for each event, and a full disk leaves it empty.
            self.problems.add("unread-file", translatable("it is empty, so its event may be lost"))
        else:
            self.problems.add(
                "passed-over", translatable("holds no events") if head.strip() else translatable("empty")
            )

    def _count_pages(self) -> None:
        """A saved reply may be only the first page. All pages may stand in one file."""
        replies, read = self._frames.beside_events, self._bare + self._logged - self._frames.repeated
        total = max((int(found[1]) for own in replies if (found := _TOTAL(own))), default=0)
        if read and not self.problems and (total > read or any(map(_NEXT_PAGE, replies[-1:]))):
            what = translatable("the saved reply says that it has further pages. Put them all into this file")
            self.problems.add("unread-file", what)

    def _meant_for_events(self, head: bytes) -> bool:
        """With nothing in it that resembles an event, is this damage, or just another kind of file?"""
        doubts = self._doubtful.total
        if not doubts or self._suffixes() & _LINES_SUFFIXES or _FAILED_REPLY(head):
            return bool(doubts)
        if b"eventTime" in head.partition(b"\n")[0]:  # The heading of a table of events.
            return True
        one_document = doubts == self._foreign and (doubts == 1 or head.lstrip().startswith(b"["))
        json_like = ".json" in self._suffixes() or _STARTS_AS_JSON(head)
        return bool(json_like) and not (one_document or _COMMENT_LINE(head))
