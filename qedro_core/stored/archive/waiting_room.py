"""Where events wait, cut down and sorted into days, until the archive takes them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import SEEK_END, BytesIO
from typing import IO

from qedro_core.model.times import DAY, day_name
from qedro_core.sources.base import Part

_MOST_BYTES_IN_MEMORY = 32 << 20


class WaitingRoom:
    """`file` should have no name, so that the system removes it however the process ends."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._blocks: dict[str, dict[str, list[range]]] = defaultdict(lambda: defaultdict(list))
        """For each day and source, where its lines stand in the file."""
        self._in_memory: dict[tuple[int, str], list[bytes]] = defaultdict(list)
        self._bytes_in_memory = 0

    def add(self, source: str, time: int, line: bytes) -> None:
        self._in_memory[time // DAY, source].append(line)
        self._bytes_in_memory += len(line)
        if self._bytes_in_memory > _MOST_BYTES_IN_MEMORY:
            self.flush()

    def flush(self) -> None:
        for (number, source), lines in self._in_memory.items():
            start = self._file.seek(0, SEEK_END)
            self._file.writelines(line + b"\n" for line in lines)
            self._blocks[day_name(number * DAY)][source].append(range(start, self._file.tell()))
        self._in_memory.clear()
        self._bytes_in_memory = 0

    def days(self) -> list[str]:
        return sorted(self._blocks)

    def lines(self, day: str) -> list[bytes]:
        return [
            line for blocks in self._blocks[day].values() for line in self._open(blocks).read().splitlines()
        ]

    def parts(self) -> Iterator[tuple[str, Part]]:
        """Each with its source."""
        for day, by_source in self._blocks.items():
            for source, blocks in by_source.items():
                yield source, Part(f"{source} {day}.jsonl", partial(self._open, blocks))

    def _open(self, blocks: list[range]) -> BytesIO:
        content = []
        for block in blocks:
            self._file.seek(block.start)
            content.append(self._file.read(len(block)))
        return BytesIO(b"".join(content))
