"""The agent loop: ask the model, run its calls, and go on until it has nothing more to do."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from ...models.messages import ChatModel, ChatRequest, Message, ModelError, TextDelta, Waiting
from ..events import Emit, Failed, Notice, Outcome, ReplyDelta, ReplyEnded, Working
from ..store.log import Log
from ..tool import MODEL
from .dispatch import Dispatcher

RETRY_SECONDS = (0.5, 2.0)
LEAST_SHARE = 0.25


class Steering:
    """Words that the user has said and the model has not yet been given."""

    def __init__(self, hold: Callable[[], Awaitable[None]] | None = None) -> None:
        self._hold = hold
        self._words: list[str] = []
        self.arrived = asyncio.Event()

    def add(self, words: str) -> None:
        self._words.append(words)
        self.arrived.set()

    def take(self) -> str:
        words, self._words = self._words, []
        self.arrived.clear()
        return " ".join(words)

    async def pending(self) -> bool:
        """Whether there are such words, once the user has finished what they are saying."""
        if self._hold:
            await self._hold()
        return self.arrived.is_set()


async def run_loop(
    model: ChatModel,
    next_request: Callable[[str, float], Awaitable[ChatRequest]],
    dispatcher: Dispatcher,
    log: Log,
    steering: Steering,
    emit: Emit,
    steps: int,
) -> Outcome:
    """Run one turn. Cancelling the task aborts it.

    `next_request` gets the user's new words, if any, and the share of the model's window to use.
    """
    share, said = 1.0, False
    for _ in range(steps):
        await steering.pending()
        request = await next_request(steering.take(), share)
        reply = _Reply(log, emit, steering.arrived)
        try:
            await _until_steered(reply.receive(model, request), steering)
        except ModelError as error:
            if error.code == "too_long" and share > LEAST_SHARE:
                share /= 2  # Our count of tokens is only an estimate.
                continue
            emit(Failed(error.code, str(error)))
            return "error"
        finally:
            rows = reply.store()
        said = said or bool(reply.message.text.strip())
        if rows:
            await dispatcher.run(reply.message.calls, MODEL, log, rows, steering.pending)
        elif not steering.arrived.is_set():
            if not said:
                emit(Notice("empty_reply", "The model gave an empty reply."))
            return "done"
    emit(Failed("step_limit", f"I stopped after {steps} steps. Say continue if you want me to go on."))
    return "step_limit"


async def _until_steered(work: Awaitable[None], steering: Steering) -> None:
    working = asyncio.ensure_future(work)
    steered = asyncio.ensure_future(steering.arrived.wait())
    try:
        await asyncio.wait([working, steered], return_when=asyncio.FIRST_COMPLETED)
    finally:
        steered.cancel()
        working.cancel()
        await asyncio.gather(working, steered, return_exceptions=True)
    if not working.cancelled():
        working.result()


class _Reply:
    """One reply of the model, kept as far as it got."""

    def __init__(self, log: Log, emit: Emit, overtaken: asyncio.Event) -> None:
        self._log = log
        self._overtaken = overtaken
        self._emit = emit
        self._id: int | None = None
        self.message = Message("assistant")

    async def receive(self, model: ChatModel, request: ChatRequest) -> None:
        for pause in (*RETRY_SECONDS, None):
            try:
                await self._stream(model, request)
                return
            except ModelError as error:
                if pause is None or not error.retryable or self.message.text:
                    raise
                await asyncio.sleep(pause)

    async def _stream(self, model: ChatModel, request: ChatRequest) -> None:
        async with aclosing(model.stream(request)) as stream:
            async for piece in stream:
                # Stored now, it would land after the words that overtook it.
                if self._overtaken.is_set():
                    return
                match piece:
                    case TextDelta(text) if text:
                        self._id = self._id or self._log.add_reply()
                        self.message = Message("assistant", self.message.text + text)
                        self._emit(ReplyDelta(self._id, text))
                    case Waiting(text, fraction):
                        self._emit(Working(text, fraction))
                    case Message():
                        self.message = piece

    def store(self) -> list[int]:
        """Returns the log rows of its calls."""
        if self._id is None and (self._overtaken.is_set() or not (self.message.text or self.message.calls)):
            return []
        self._id = self._id or self._log.add_reply()
        try:
            return self._log.finish_reply(self._id, self.message)
        finally:
            if self.message.text:
                self._emit(ReplyEnded(self._id, self.message.text))
