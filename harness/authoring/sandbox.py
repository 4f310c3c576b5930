"""Running model-written code in a pydantic-monty worker, never in this interpreter."""

import asyncio
import datetime
import json
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Mapping
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from decimal import Decimal
from functools import partial
from numbers import Real
from threading import Lock
from typing import TYPE_CHECKING, Any

from ..process.children import adopt
from ..tool import ToolError

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyError

MAX_SECONDS = 5.0
MAX_MEMORY_BYTES = 128_000_000
MAX_PRINTED_BYTES = 200_000
MAX_VALUE_CHARACTERS = 1_000_000
_WORKERS = 4

HostCall = Callable[[str, Mapping[str, Any]], Coroutine[Any, Any, Any]]


class Stop(Exception):
    """Raised by a host call to end the run, whatever the code catches."""


class Sandbox:
    """Starts its worker at the first run.

    It drives Monty's blocking pool from threads of its own, because the asynchronous pool can abort
    the interpreter as it exits.
    """

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_WORKERS, "sandbox")
        self._starting = Lock()
        self._resources = ExitStack()
        self._pool: Monty | None = None

    async def run(
        self, code: str, inputs: Mapping[str, Any], functions: Iterable[str], call: HostCall
    ) -> Any:
        """The last expression's value, else what was printed. A `ToolError` gives the failing line."""
        loop = asyncio.get_running_loop()
        run = _Run(loop, call)
        try:
            return await loop.run_in_executor(
                self._threads, lambda: run.execute(self._started(), code, inputs, functions)
            )
        finally:
            run.abandon()

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
        self._resources.close()

    def _started(self) -> "Monty":
        from pydantic_monty import Monty

        with self._starting:
            if self._pool is None:
                self._pool = self._resources.enter_context(Monty(max_processes=_WORKERS))
            return self._pool


class _Run:
    def __init__(self, loop: asyncio.AbstractEventLoop, call: HostCall) -> None:
        self._loop = loop
        self._call = call
        self._lock = Lock()
        self._stopped = False
        self._worker: int | None = None
        self._pending: Future[Any] | None = None

    def execute(self, pool: "Monty", code: str, inputs: Mapping[str, Any], functions: Iterable[str]) -> Any:
        from pydantic_monty import CollectString, MontyError

        printed = CollectString(MAX_PRINTED_BYTES)
        try:
            with pool.checkout(
                limits={"max_feed_duration_secs": MAX_SECONDS, "max_memory": MAX_MEMORY_BYTES},
                os_policy={"sleep": "zero", "timezone": {"offset_seconds": time.localtime().tm_gmtoff}},
            ) as session:
                self._worker = session.worker_pid
                if self._worker:
                    adopt(self._worker)  # Only the pool can stop one long step, such as a huge power.
                try:
                    value = None
                    if not self._stopped:
                        value = session.feed_run(
                            code,
                            inputs=dict(inputs),
                            external_lookup={name: partial(self._host_call, name) for name in functions},
                            print_callback=printed,
                        )
                finally:
                    with self._lock:
                        self._worker = None
        except MontyError as error:
            if not self._stopped:
                raise ToolError(_explained(error)) from None
        if self._stopped:
            raise Stop
        return printed.output.strip() if value is None else _as_json(value)

    def abandon(self) -> None:
        """End the code now, if it is still running."""
        with self._lock:
            self._stopped = True
            if self._pending:
                self._pending.cancel()
            if self._worker:
                with suppress(OSError):
                    os.kill(self._worker, signal.SIGTERM)

    def _host_call(self, name: str, /, *unnamed: Any, **arguments: Any) -> Any:
        if unnamed:
            raise TypeError(f"{name}() takes only keyword arguments, named as the slots in its bounds")
        try:
            arguments = _as_json(arguments)
            with self._lock:
                if self._stopped:
                    raise Stop
                self._pending = asyncio.run_coroutine_threadsafe(self._call(name, arguments), self._loop)
            return self._pending.result()
        except (Stop, CancelledError):
            self.abandon()
            raise RuntimeError("stopped") from None
        except ToolError as error:
            raise RuntimeError(str(error)) from None


def _as_json(value: Any) -> Any:
    """Encoded piece by piece: a list that holds one list twice, many times over, is small only until then."""
    pieces, size = [], 0
    try:
        for piece in json.JSONEncoder(ensure_ascii=False, default=_simpler).iterencode(value):
            pieces.append(piece)
            if (size := size + len(piece)) > MAX_VALUE_CHARACTERS:
                raise ToolError(f"The code gave a value of over {MAX_VALUE_CHARACTERS:,} characters.")
        return json.loads("".join(pieces))
    except (TypeError, ValueError, RecursionError) as error:
        raise ToolError(f"The code gave a value that is not plain data: {error}.") from None


def _simpler(value: Any) -> Any:
    if isinstance(value, set | frozenset | deque):
        return list(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    raise TypeError("use texts, numbers, dates, lists and dicts")


def _explained(error: "MontyError") -> str:
    from pydantic_monty import MontyCrashedError, MontyRuntimeError, MontySyntaxError

    if isinstance(error, MontyCrashedError) and error.timed_out:
        return f"The code was stopped at its time limit of {MAX_SECONDS:g} seconds."
    if not isinstance(error, MontyRuntimeError | MontySyntaxError):
        return f"The code was stopped: {error}"
    place = "".join(
        f" on line {frame.line} ({(frame.source_line or '').strip()[:120]})"
        for frame in error.traceback()[-1:]
    )
    return f"The code failed{place}: {error.display('type-msg')}"
