"""Turns a part's bytes into UTF-8 text, whatever its compression and encoding."""

import codecs
from collections.abc import Callable, Iterator
from io import BufferedIOBase, BufferedReader, RawIOBase
from itertools import chain
from typing import Any, BinaryIO

from qedro_core.errors import cause
from qedro_core.wording import Message, translatable

BLOCK = 1 << 17  # Small enough to stay in the processor's cache, and for malloc to reuse.
MEGABYTE = 1 << 20
HEAD = 4096
_MOST_LAYERS = 3
_STOPPED = translatable("reading stopped: {cause}")
_DAMAGED = translatable("the compressed data is damaged: {cause}")

_BYTE_ORDER_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


class StreamError(Exception):
    """The rest of a part cannot be read."""

    def __init__(self, reason: Message) -> None:
        super().__init__(str(reason))
        self.reason = reason


class _Replay(RawIOBase):
    """A file made of blocks, as pipes cannot be rewound after a look at their head."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count] = self._rest[:count]
        self._rest = self._rest[count:]
        return count


def as_file(blocks: Iterator[bytes]) -> BinaryIO:
    return BufferedReader(_Replay(filter(None, blocks)))


def open_text(file: BinaryIO, already_read: bytes = b"") -> tuple[bytes, Iterator[bytes]]:
    """The first bytes, and all the blocks, those bytes included. Both may raise StreamError."""
    head, blocks = _peek(chain(filter(None, [already_read]), _blocks(file.read, _STOPPED)))
    for _ in range(_MOST_LAYERS):
        if not (opener := _decompressor(head)):
            break
        # read1 hands over what precedes a damaged spot, where read would drop it.
        head, blocks = _peek(_blocks(opener(as_file(blocks)).read1, _DAMAGED))
    if encoding := wide_encoding(head):
        head, blocks = _peek(_transcoded(blocks, encoding))
    return head.removeprefix(codecs.BOM_UTF8), blocks


def wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4:
        for encoding, low, high in (("utf-16-le", 0, 1), ("utf-16-be", 1, 0)):
            if not any(head[high:8:2]) and all(9 <= byte < 127 for byte in head[low:8:2]):
                return encoding
    return None


def _blocks(read: Callable[[int], bytes], trouble: Message) -> Iterator[bytes]:
    while True:
        try:
            block = read(BLOCK)
        except StreamError:
            raise
        except Exception as error:  # Each codec and each store has error classes of its own.
            raise StreamError(trouble.filled(cause=cause(error))) from None
        if not block:
            return
        yield block


def _peek(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    start = b""
    try:
        while len(start) < HEAD and (block := next(blocks, b"")):
            start += block
    except StreamError as error:
        if not start:
            raise
        blocks = _failing(error)
    return start[:HEAD], chain([start] if start else [], blocks)


def _failing(error: StreamError) -> Iterator[bytes]:
    yield from ()
    raise error


def _decompressor(head: bytes) -> Callable[[BinaryIO], BufferedIOBase] | None:
    if head.startswith(b"\x1f\x8b"):
        import gzip

        return lambda file: gzip.GzipFile(fileobj=file)
    if head.startswith(b"BZh") and head[3:4].isdigit():
        import bz2

        return bz2.BZ2File
    if head.startswith(b"\xfd7zXZ\0"):
        import lzma

        return lzma.LZMAFile
    # Parallel compressors open with a skippable frame.
    if head.startswith(b"\x28\xb5\x2f\xfd") or (head[1:4] == b"\x2a\x4d\x18" and head[0] >> 4 == 5):
        from qedro_core.model.zstandard import zstd

        return zstd.ZstdFile
    return None


def _transcoded(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    # A lone surrogate passes through, to cost only the record that holds it.
    decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")
    try:
        for block in blocks:
            if text := decoder.decode(block):
                yield text.encode("utf-8", "surrogatepass")
        decoder.decode(b"", final=True)
    except UnicodeError:
        raise StreamError(
            translatable("the text is not valid {encoding}", encoding=encoding.upper())
        ) from None
