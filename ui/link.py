"""The one bridge between Qt's thread and the conversation's."""

import asyncio
import itertools
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from ..harness.events import Notice

T = TypeVar("T")


@dataclass(frozen=True)
class _Due:
    """The function waiting under this id should run now."""

    id: int


class Link(QObject):
    """Create it on Qt's thread. Events, results and requests arrive there in the order they were made."""

    events = Signal(object)
    _posted = Signal(object)

    def __init__(self, loop: asyncio.AbstractEventLoop, explain: Callable[[BaseException], str]) -> None:
        super().__init__()
        self._loop = loop
        self._explain = explain
        self._ids = itertools.count()
        # Only ids cross over, so the last reference to a widget is never dropped on another thread.
        self._waiting: dict[int, Callable[[], None]] = {}
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def post(self, event: object) -> None:
        """From any thread."""
        self._posted.emit(event)

    def send(
        self,
        command: Coroutine[Any, Any, T],
        then: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Run a command on the loop, then call back here with its result or the text of its error."""
        if self._loop.is_closed():
            command.close()
            return
        future = asyncio.run_coroutine_threadsafe(command, self._loop)
        due = self._keep(lambda: self._finish(future, then, failed or self.report))
        future.add_done_callback(lambda _: self.post(due))

    def report(self, problem: str) -> None:
        self.post(Notice("command_failed", problem))

    async def on_qt(self, function: Callable[[], T]) -> T:
        """From the loop: run a function on Qt's thread. Cancelled in time, it does not run."""
        future: Future[T] = Future()

        def answer() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except Exception as error:
                    future.set_exception(error)

        self.post(self._keep(answer))
        return await asyncio.wrap_future(future)

    def _keep(self, function: Callable[[], None]) -> _Due:
        due = _Due(next(self._ids))
        self._waiting[due.id] = function
        return due

    @Slot(object)
    def _deliver(self, item: object) -> None:
        if isinstance(item, _Due):
            self._waiting.pop(item.id)()
        else:
            self.events.emit(item)

    def _finish(
        self, future: Future[T], then: Callable[[T], object] | None, failed: Callable[[str], object]
    ) -> None:
        if future.cancelled():
            return
        if error := future.exception():
            problem = self._explain(error)
            if not _call_unless_deleted(failed, problem):
                self.report(problem)
        elif then:
            _call_unless_deleted(then, future.result())


def _call_unless_deleted(callback: Callable[[T], object], value: T) -> bool:
    """A dialog may be closed before its answer comes."""
    try:
        callback(value)
    except RuntimeError as error:
        if "deleted" not in str(error):
            raise
        return False
    return True
