"""Keeps blocking work and waiting off the asyncio thread."""

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

CLOSING_WAIT = 5.0


class Worker(Executor):
    """One thread that runs jobs in order. It is a daemon, so a download never holds up quitting."""

    def __init__(self, name: str) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name=f"voicebox-{name}", daemon=True)

    def submit(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        if self._thread.ident is None:
            self._thread.start()
        future: Future[T] = Future()
        self._jobs.put((future, partial(fn, *args, **kwargs)))
        return future

    def run(self, job: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self, job)

    def retire(self) -> None:
        """Ends the thread after the jobs that it has."""
        self._jobs.put(None)

    async def close(self) -> None:
        """Waits for those jobs too: native code that is still running at exit can crash the process."""
        last = self.run(lambda: None)
        self.retire()
        await asyncio.wait([last], timeout=CLOSING_WAIT)

    def _serve(self) -> None:
        while entry := self._jobs.get():
            self._complete(*entry)
            del entry  # it may hold a recording

    @staticmethod
    def _complete(future: Future[T], job: Callable[[], T]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)


class Alarm:
    """A timer that can be set again or called off."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._handle: asyncio.TimerHandle | None = None

    @property
    def armed(self) -> bool:
        return self._handle is not None

    def set(self, seconds: float) -> None:
        self.cancel()
        self._handle = asyncio.get_running_loop().call_later(seconds, self._fire)

    def cancel(self) -> None:
        if self._handle:
            self._handle.cancel()
            self._handle = None

    def _fire(self) -> None:
        self._handle = None
        self._ring()


def now() -> float:
    return asyncio.get_running_loop().time()


async def stop(task: asyncio.Task[None] | None) -> None:
    if task:
        task.cancel()
        await asyncio.wait([task])
