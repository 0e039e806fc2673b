"""Where events wait, cut down and sorted into days, until the archive takes them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import BytesIO

from qedro_core.model.times import DAY, day_name
from qedro_core.model.zstandard import zstd
from qedro_core.sources.base import Part

_MOST_PLAIN_BYTES = 16 << 20


class WaitingRoom:
    """They wait in memory, compressed."""

    def __init__(self) -> None:
        self._blocks: dict[str, list[tuple[str, bytes]]] = defaultdict(list)
        """For each day, its compressed lines with their sources."""
        self._plain: dict[tuple[int, str], list[bytes]] = defaultdict(list)
        self._plain_bytes = 0

    def add(self, source: str, time: int, line: bytes) -> None:
        self._plain[time // DAY, source].append(line)
        self._plain_bytes += len(line)
        if self._plain_bytes > _MOST_PLAIN_BYTES:
            self.flush()

    def flush(self) -> None:
        for (number, source), lines in self._plain.items():
            self._blocks[day_name(number * DAY)].append((source, zstd.compress(b"\n".join(lines), 1)))
        self._plain.clear()
        self._plain_bytes = 0

    def merge(self, other: "WaitingRoom") -> None:
        for day, blocks in other._blocks.items():
            self._blocks[day] += blocks

    def days(self) -> list[str]:
        return sorted(self._blocks)

    def lines(self, day: str) -> list[bytes]:
        return [line for _, block in self._blocks[day] for line in zstd.decompress(block).split(b"\n")]

    def parts(self) -> Iterator[Part]:
        for blocks in self._blocks.values():
            yield from (Part(part_name(source), partial(_opened, block)) for source, block in blocks)


def part_name(source: str) -> str:
    """That of every part with events of this source."""
    return f"{source}.jsonl"


def _opened(block: bytes) -> BytesIO:
    return BytesIO(zstd.decompress(block))
