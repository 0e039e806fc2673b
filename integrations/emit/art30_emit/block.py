"""`declare`: records a block or a function as one run."""

import functools
import inspect
import sys
import threading
import traceback
from collections.abc import AsyncGenerator, Callable, Generator
from types import TracebackType
from typing import Any, TypeVar, cast
from uuid import UUID

from art30_emit.declaration import Classification, Declaration, Id, Ids
from art30_emit.run import RecordedRun, checked_job
from art30_emit.run_details import Failure

Function = TypeVar("Function", bound=Callable[..., Any])


class declare:
    """Emit START on entry, then COMPLETE or FAIL, with the job's purpose and legal basis.

    Use it with `with` or `async with`, which give the run id, or as a decorator, where each call is
    a run. A mistake in the arguments or a failed delivery is logged as a warning, and never raised.
    """

    def __init__(
        self,
        job: Id,
        *,
        purpose: str | None = None,
        legal_basis: str | None = None,
        reads: Ids | None = None,
        writes: Ids | None = None,
        classify: Classification | None = None,
        run_id: str | UUID | None = None,
    ) -> None:
        self._declared = Declaration(purpose, legal_basis, reads, writes, classify)
        self._job = checked_job(job, self._declared)
        self._run_id = run_id
        self._open_runs: dict[RecordedRun, object] = {}

    def __enter__(self) -> str:
        run = self._new_run()
        try:
            run.start()
        except BaseException as interruption:
            self._take_open_run().end(_failure(interruption))
            raise
        return run.details.id

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._take_open_run().end(_failure(error))

    async def __aenter__(self) -> str:
        run = self._new_run()
        try:
            await _run_in_thread(run.start)
        except BaseException as cancellation:
            await self.__aexit__(None, cancellation, None)
            raise
        return run.details.id

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        await _run_in_thread(functools.partial(self._take_open_run().end, _failure(error)))

    def __call__(self, function: Function) -> Function:
        def plain(*args: Any, **kwargs: Any) -> Any:
            with self._copy_for_call():
                return function(*args, **kwargs)

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            async with self._copy_for_call():
                return await function(*args, **kwargs)

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            with self._copy_for_call():
                return (yield from function(*args, **kwargs))

        async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
            async with self._copy_for_call():
                # There is no `yield from` here, so what is sent or thrown is passed on by hand.
                inner = function(*args, **kwargs)
                step = inner.asend(None)
                while True:
                    try:
                        item = await step
                    except StopAsyncIteration:
                        return
                    try:
                        step = inner.asend((yield item))
                    except BaseException as thrown:
                        step = inner.athrow(thrown)

        wrapper: Callable[..., Any] = plain
        if inspect.iscoroutinefunction(function):
            wrapper = coroutine
        elif inspect.isgeneratorfunction(function):
            wrapper = generator
        elif inspect.isasyncgenfunction(function):
            wrapper = async_generator
        return cast(Function, functools.wraps(function)(wrapper))

    def _copy_for_call(self) -> "declare":
        """A copy with no open runs, because generators of one function may take turns in one thread."""
        duplicate = object.__new__(declare)
        vars(duplicate).update(vars(self), _open_runs={})
        return duplicate

    def _new_run(self) -> RecordedRun:
        run = RecordedRun(self._job, self._declared, self._run_id)
        self._open_runs[run] = _caller()
        return run

    def _take_open_run(self) -> RecordedRun:
        """Removes and returns the caller's innermost open run. Threads and tasks may share a declaration."""
        caller, runs = _caller(), self._open_runs.copy()
        candidates = [run for run, opener in runs.items() if opener == caller] or list(runs)
        del self._open_runs[candidates[-1]]
        return candidates[-1]


def _current_task() -> object:
    """The running asyncio task, if any. A job without asyncio is spared its import."""
    try:
        return sys.modules["asyncio"].current_task()
    except (KeyError, AttributeError, RuntimeError):
        return None


def _caller() -> object:
    return _current_task() or threading.get_ident()


async def _run_in_thread(work: Callable[[], None]) -> None:
    import asyncio

    try:
        pending = asyncio.get_running_loop().run_in_executor(None, work)
    except RuntimeError:  # Another kind of event loop, or one that is shutting down.
        work()
    else:
        await asyncio.shield(pending)


def _failure(error: BaseException | None) -> Failure | None:
    """It has the type and the place, but no message and no code, which may quote personal data."""
    if error is None or isinstance(error, GeneratorExit):
        return None
    if isinstance(error, SystemExit) and error.code in (None, 0):
        return None
    places = (
        f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}\n'
        for frame, line in traceback.walk_tb(error.__traceback__)
    )
    return Failure(type(error).__name__, "python", "".join(places))
