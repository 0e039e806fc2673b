"""Divides files and objects among workers, by how long each will take to read."""

import os
from collections.abc import Sequence

from qedro_core.evidence.pieces import cut
from qedro_core.sources.archives import CheckedFile
from qedro_core.sources.base import Part

# In bytes of events that take as long to read.
_COST_OF_A_FILE = 8 << 10
_COST_OF_A_FETCH = 16 << 10
_COST_OF_A_WORKER = 32 << 20
_COMPRESSION = 12
_COST_OF_A_CUT_BYTE = 3  # An archive's events hold nothing that can be skipped.
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zstd")


def for_this_machine(parts: Sequence[Part], workers: int | None, *, may_cut: bool = True) -> list[list[Part]]:
    """One batch for each process. Without a number of `workers`, for as many as are worth starting."""
    worth = sum(map(_cost, parts)) // _COST_OF_A_WORKER
    if workers == 1 or (workers is None and worth < 2):
        return [list(parts)]
    # The first process starts reading while the others are still starting up.
    head_start = _COST_OF_A_WORKER if worth > 3 else 0
    return in_batches(
        parts, workers or min(_available_cores(), worth), head_start=head_start, may_cut=may_cut
    )


def _cost(part: Part) -> int:
    if isinstance(part.open, CheckedFile):
        return part.open.plain_size * _COST_OF_A_CUT_BYTE + _COST_OF_A_FILE
    expansion = _COMPRESSION if part.name.lower().endswith(_COMPRESSED) else 1
    return (part.size or 0) * expansion + (_COST_OF_A_FETCH if part.remote else _COST_OF_A_FILE)


def in_batches(
    parts: Sequence[Part], count: int, *, head_start: int = 0, may_cut: bool = True
) -> list[list[Part]]:
    """Divides the parts among workers. Neighbours stay together, as they share the most content."""
    costs = list(map(_cost, parts))
    share = max(1, -(-(sum(costs) - head_start) // count))
    batches: list[list[Part]] = [[] for _ in range(count)]
    done = -head_start
    for part, cost in zip(parts, costs, strict=True):
        pieces = [part]
        if may_cut and cost > share // 8:
            ends = range(max(share, done - done % share + share), done + (part.size or 0), share)
            pieces = cut(part, [end - done for end in ends])
        for piece in pieces:
            own = cost * (piece.size or 0) // (part.size or 1) if len(pieces) > 1 else cost
            batches[min(count - 1, max(0, (done + own // 2) // share))].append(piece)
            done += own
    return [batch for batch in batches if batch]


def _available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        # A container may be allowed fewer cores than it can see.
        with open("/sys/fs/cgroup/cpu.max") as limit:
            quota, period = map(int, limit.read().split())
    except (OSError, ValueError):
        return cores
    return max(1, min(cores, -(-quota // period)))
