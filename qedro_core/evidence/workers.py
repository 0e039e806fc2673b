"""Reads batches in other processes.

A worker is a fresh interpreter, not a fork or a `multiprocessing` child. That works the same
everywhere: in a daemon process, beside threads, and from a script with no main guard.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple, TypeVar

from qedro_core.errors import QedroError
from qedro_core.evidence.fold import Progress
from qedro_core.sources.base import Part

# A plugin may print, so the result goes to a copy of the pipe and stdout to stderr.
_START = (
    "import os, pickle, sys; out = os.fdopen(os.dup(1), 'wb'); os.dup2(2, 1); "
    "sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from qedro_core.evidence.workers import serve; serve(sys.stdin.buffer, out)"
)
_FAILED, _CANNOT_LOAD = 3, 4

Batch = Sequence[Part]
T = TypeVar("T")


def in_processes(work: Callable[..., T], batches: Sequence[Batch], progress: Progress) -> list[T]:
    """What `work(batch, progress=...)` gives for each batch. Both `work` and its result must pickle.

    The first batch is done here, as is any for which no process could be had.
    """
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker(work, batch)) for batch in batches[1:]]
        results = [work(batches[0], progress=progress)]
        for batch, worker in zip(batches[1:], workers, strict=True):
            if done := worker and _result(*worker):
                progress(done.events)
            results.append(done.result if done else work(batch, progress=progress))
    return results


class _Done(NamedTuple):
    result: Any
    events: int


@contextmanager
def _worker(
    work: Callable[..., object], batch: Batch
) -> Iterator[tuple[subprocess.Popen[bytes], IO[bytes]] | None]:
    with ExitStack() as stack:
        try:
            task, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in range(2))
            pickle.dump(sys.path, task)
            pickle.dump((work, batch), task)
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


def _result(process: subprocess.Popen[bytes], errors: IO[bytes]) -> _Done | None:
    output = process.stdout.read() if process.stdout else b""
    status = process.wait()
    if status == 0 and output:
        return _Done(*pickle.loads(output))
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
        work, batch = pickle.load(task)
    except (ImportError, AttributeError):  # Defined in the caller's main script, say.
        os._exit(_CANNOT_LOAD)
    try:
        counts: list[int] = []
        result = work(batch, progress=counts.append)
        out.write(pickle.dumps((result, sum(counts))))
    except QedroError as error:
        out.write(str(error).encode())
        status = _FAILED
    out.flush()
    os._exit(status)  # Freeing everything first would only keep the caller waiting.
