"""Folds batches in other processes.

A worker is a fresh interpreter, not a fork or a `multiprocessing` child. That works the same
everywhere: in a daemon process, beside threads, and from a script with no main guard.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO

from qedro_core.errors import QedroError
from qedro_core.evidence.fold import Progress, fold
from qedro_core.evidence.ledger import Ledger
from qedro_core.model.facts import FacetReader
from qedro_core.sources.base import Part

# A plugin may print, so the result goes to a copy of the pipe and stdout to stderr.
_START = (
    "import os, pickle, sys; out = os.fdopen(os.dup(1), 'wb'); os.dup2(2, 1); "
    "sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from qedro_core.evidence.workers import serve; serve(sys.stdin.buffer, out)"
)
_FAILED, _CANNOT_LOAD = 3, 4

Batch = Sequence[Part]


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        # A container may be allowed fewer cores than it can see.
        with open("/sys/fs/cgroup/cpu.max") as limit:
            quota, period = map(int, limit.read().split())
    except (OSError, ValueError):
        return cores
    return max(1, min(cores, -(-quota // period)))


def fold_in_processes(batches: Sequence[Batch], readers: Sequence[FacetReader], progress: Progress) -> Ledger:
    """The first batch is folded here, as is any for which no process could be had."""
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker(batch, readers)) for batch in batches[1:]]
        ledger = fold(batches[0], readers, progress)
        for batch, worker in zip(batches[1:], workers, strict=True):
            folded = worker and _result(*worker)
            if folded:
                progress(len(folded.run_ids))
            ledger.merge(folded or fold(batch, readers, progress))
    return ledger


@contextmanager
def _worker(
    batch: Batch, readers: Sequence[FacetReader]
) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes]] | None]:
    with ExitStack() as stack:
        try:
            task, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            pickle.dump(sys.path, task)
            pickle.dump((batch, readers), task)
            task.seek(0)
            # -P: a module in the working directory must not stand in for the standard library's.
            command = [sys.executable, "-P", "-c", _START]
            process = subprocess.Popen(command, stdin=task, stdout=subprocess.PIPE, stderr=errors)
        except (OSError, pickle.PicklingError, AttributeError, TypeError):
            yield None
            return
        with process:
            try:
                yield process, errors
            finally:
                process.kill()


def _result(process: subprocess.Popen[bytes], errors: IO[bytes]) -> Ledger | None:
    output = process.stdout.read() if process.stdout else b""
    status = process.wait()
    if status == 0 and output:
        return Ledger.from_bytes(output)
    if status == _CANNOT_LOAD:
        return None
    if status == _FAILED:
        raise QedroError(output.decode())
    errors.seek(0)
    last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    raise QedroError(
        f"a worker {how} before it had read its share{last_words and f' ({last_words})'}. Try --workers 1"
    )


def serve(task: IO[bytes], out: IO[bytes]) -> None:
    status = 0
    try:
        batch, readers = pickle.load(task)
    except (ImportError, AttributeError):  # Defined in the caller's main script, say.
        os._exit(_CANNOT_LOAD)
    try:
        out.write(fold(batch, readers).to_bytes())
    except QedroError as error:
        out.write(str(error).encode())
        status = _FAILED
    out.flush()
    os._exit(status)  # Freeing everything first would only keep the caller waiting.
