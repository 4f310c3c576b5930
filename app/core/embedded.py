"""Keeps the embedded chat model running: fetched, started, warmed, and started again after it dies."""

import asyncio
import contextlib
import json
import logging
import sys
import threading
from collections.abc import AsyncGenerator, Callable
from dataclasses import asdict
from pathlib import Path

from ...audio.threads import Worker
from ...harness.process.children import Child, spawn
from ...models.embedded import server
from ...models.embedded.catalogue import (
    DEFAULT,
    FALLBACK,
    SMALL_BELOW_BYTES,
    chat_model,
    gguf_in,
    is_outdone,
    is_small,
    is_smollm,
)
from ...models.embedded.client import EmbeddedClient, plan_launch
from ...models.messages import ChatRequest, Message, ModelError, TextDelta, Waiting
from ...models.weights import Cancelled, OnProgress, Progress, Weights, WeightsError

log = logging.getLogger(__name__)

PROGRESS_NAME = "chat"
PREFIX_FOLDER = ".prefix"
LOAD_TIMEOUT = 300
STATUS_INTERVAL = 0.2
EXIT_PATIENCE = 2
LOGGED_ERROR_BYTES = 2000
ASSUMED_WINDOW = 4096


class Embedded:
    def __init__(
        self,
        name: str,
        window: int,
        weights: Weights,
        notice: Callable[[str, str], None],
        progress: OnProgress,
    ) -> None:
        self._name, self._window, self._weights = name, window, weights
        self._notice, self._progress = notice, progress
        self.window = window or ASSUMED_WINDOW
        self.label = "Embedded model"
        self.weak = False
        self._status = Waiting("Starting the chat model", starting=True)
        self._cancel = threading.Event()
        self._ready: asyncio.Future[EmbeddedClient] | None = None
        self._life: asyncio.Task[None] | None = None
        self._offered_better = False
        self._closed = False
        with contextlib.suppress(WeightsError):  # reported when it is started
            found = chat_model(name, weights)
            if file := found if isinstance(found, Path) else gguf_in(weights.path(found)):
                self._describe(file)
            elif not isinstance(found, Path):
                self.weak = is_smollm(Path(found.name)) or 0 < found.size < SMALL_BELOW_BYTES

    @property
    def starting(self) -> bool:
        return self._ready is not None and not self._ready.done()

    async def warm(self, request: ChatRequest) -> None:
        await asyncio.shield(self._start(request))

    async def stream(self, request: ChatRequest) -> AsyncGenerator[TextDelta | Waiting | Message, None]:
        weak, ready, shown = self.weak, self._start(request), None
        while not ready.done():
            if shown != self._status:
                yield (shown := self._status)
            await asyncio.wait([ready], timeout=STATUS_INTERVAL)
        life, client = self._life, ready.result()
        if self.weak != weak:
            raise ModelError("replaced", "Another chat model was downloaded. Ask again.")
        try:
            async with contextlib.aclosing(client.stream(request)) as stream:
                async for item in stream:
                    yield item
        except ModelError as error:
            if life is None or error.code not in ("unreachable", "broken", "stalled"):
                raise
            await asyncio.wait([life], timeout=EXIT_PATIENCE)
            await _stop(life)  # if it only hangs, so that the next request gets a fresh one
            raise _stopped() from None

    def cancel_download(self) -> None:
        self._cancel.set()

    async def aclose(self) -> None:
        self._closed = True
        self._cancel.set()
        if self._life:
            await _stop(self._life)

    def _start(self, request: ChatRequest) -> "asyncio.Future[EmbeddedClient]":
        """Starting is a task of its own, so that an aborted turn does not throw it away."""
        if self._closed:
            raise _closed()
        if self._ready is None:
            ready = self._ready = asyncio.get_running_loop().create_future()
            self._cancel = threading.Event()
            self._status = Waiting("Starting the chat model", starting=True)
            self._life = asyncio.create_task(self._live(request, ready))
            self._life.add_done_callback(lambda life: self._ended(life, ready))
        return self._ready

    def _ended(self, life: "asyncio.Task[None]", ready: "asyncio.Future[EmbeddedClient]") -> None:
        if self._ready is ready:
            self._ready = None
        if not ready.done():
            self._report("The chat model did not start", 1, 1)
            ready.set_exception((None if life.cancelled() else life.exception()) or _closed())
            ready.exception()  # else asyncio logs it, when nobody is waiting any more

    async def _live(self, request: ChatRequest, ready: "asyncio.Future[EmbeddedClient]") -> None:
        """One run of the child, from fetching its weights to its exit."""
        expected_weak, file = self.weak, await self._fetch()
        self._report(f"Loading {self.label}", 0, 0)
        launch = await asyncio.to_thread(
            plan_launch, file, self._window, self._weights.folder / PREFIX_FOLDER
        )
        self.window = launch.window
        try:
            child = await spawn([sys.executable, "-P", "-m", server.__name__], stdin=asyncio.subprocess.PIPE)
        except OSError as error:
            raise ModelError("model_failed", f"The chat model could not be started: {error}.") from error
        errors = asyncio.create_task(_last_errors(child))
        try:
            async with contextlib.aclosing(EmbeddedClient(await self._load(child, launch), launch)) as client:
                if self.weak == expected_weak:  # else requests will start differently
                    await client.read_prefix(request, self._report_reading)
                self._report(f"{self.label} is ready", 1, 1)
                ready.set_result(client)
                log.warning("The embedded model exited with status %s", await child.exited())
                self._ready = None
                self._notice(
                    "model_stopped", "The chat model stopped. It starts again with your next request."
                )
        except ModelError as error:
            raise _stopped() if error.code in ("unreachable", "broken") else error from None
        finally:
            await child.end(grace=0)
            if (text := await errors) and not ready.done():  # later ones might quote the conversation
                log.warning("The embedded model said: %s", text)

    async def _fetch(self) -> Path:
        loop, cancel = asyncio.get_running_loop(), self._cancel

        def report(progress: Progress) -> None:
            loop.call_soon_threadsafe(self._report, progress.label, progress.done, progress.total)

        def fetch() -> Path | None:
            found = chat_model(self._name, self._weights)
            return gguf_in(found if isinstance(found, Path) else self._weights.ensure(found, report, cancel))

        try:
            file = await _unless_cancelled(fetch, cancel)
        except WeightsError as error:
            raise ModelError(
                "cancelled" if isinstance(error, Cancelled) else "weights", str(error)
            ) from error
        if file is None:
            text = "The chat model's file is missing. Remove the model with voicebox models, and try again."
            raise ModelError("weights", text)
        self._describe(file)
        if self._name in ("", DEFAULT) and is_outdone(file) and not self._offered_better:
            self._offered_better = True
            self._notice(
                "weak_model",
                f"{self.label} is in use. {FALLBACK.label} does more, and is a download of about 2 GB. "
                f"To get it, choose it in Settings or run: voicebox models fetch {FALLBACK.name}",
            )
        return file

    async def _load(self, child: Child, launch: server.Launch) -> str:
        assert child.process.stdin
        assert child.process.stdout
        child.process.stdin.write(json.dumps(asdict(launch)).encode() + b"\n")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LOAD_TIMEOUT):
                async for line in child.process.stdout:
                    if line.startswith(b"http://"):
                        return line.decode().strip()
        raise ModelError(
            "model_failed",
            f"{self.label} could not be loaded. Its file may be damaged, or too large for the free memory. "
            "Choose another model in Settings.",
        )

    def _describe(self, file: Path) -> None:
        self.label = file.stem
        self.weak = is_small(file)

    def _report_reading(self, fraction: float | None) -> None:
        self._report(f"{self.label} is reading its instructions", min(99, int(100 * (fraction or 0))), 100)

    def _report(self, text: str, done: int, total: int) -> None:
        self._status = Waiting(text, done / total if total else None, starting=True)
        self._progress(Progress(PROGRESS_NAME, text, done, total))


async def _unless_cancelled(fetch: Callable[[], Path | None], cancel: threading.Event) -> Path | None:
    """A stalled download notices nothing until it times out. Neither Cancel nor quitting waits for that."""
    worker = Worker("chat-weights")
    fetching = worker.run(fetch)
    worker.retire()
    try:
        while not fetching.done():
            if cancel.is_set():
                raise Cancelled("The download of the chat model was cancelled. Start it again to resume.")
            await asyncio.wait([fetching], timeout=STATUS_INTERVAL)
        return fetching.result()
    finally:
        fetching.cancel()


def _stopped() -> ModelError:
    return ModelError("model_stopped", "The chat model stopped before it had answered.", retryable=True)


def _closed() -> ModelError:
    return ModelError("closed", "The chat model was changed or closed. Ask again.")


async def _stop(life: "asyncio.Task[None]") -> None:
    life.cancel()
    await asyncio.wait([life])


async def _last_errors(child: Child) -> str:
    """Keep reading, as a full pipe would block the child."""
    assert child.process.stderr
    tail = b""
    while chunk := await child.process.stderr.read(LOGGED_ERROR_BYTES):
        tail = (tail + chunk)[-LOGGED_ERROR_BYTES:]
    return tail.decode(errors="replace").strip()
