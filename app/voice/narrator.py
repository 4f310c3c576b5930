"""Speaks what the harness says, and records how much of each reply was really played."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Protocol

from ...harness.events import (
    Announcement,
    ConversationOpened,
    Failed,
    QuestionAsked,
    QuestionClosed,
    ReplyCut,
    ReplyDelta,
    ReplyEnded,
    TurnEnded,
)
from ..hub import Hub, Tasks

if TYPE_CHECKING:
    from ...audio.speech import Speech


class Mouth(Protocol):
    def speak(self) -> "Speech": ...

    def hush(self) -> None: ...

    def say(self, text: str) -> "Speech": ...


class Narrator:
    """`gap` returns when nobody is speaking. With no microphone there is nothing to wait for."""

    def __init__(
        self,
        mouth: Mouth | None,
        hub: Hub,
        mark_cut: Callable[[int, int], None],
        gap: Callable[[], Awaitable[None]] = lambda: asyncio.sleep(0),
    ) -> None:
        self._gap = gap
        self._mouth = mouth
        self._hub = hub
        self._mark_cut = mark_cut
        self._tasks = Tasks(hub)
        self._writing: dict[int, Speech | None] = {}
        self._playing: dict[Speech, asyncio.Task[None]] = {}
        self._asking: asyncio.Task[None] | None = None
        self.aloud = False
        """Whether this turn is spoken. A typed one is not."""
        self.last_reply = ""
        self.asked_until = -math.inf
        """When the live question stopped sounding, on the loop's clock."""
        hub.add(self._on_event)

    def hush(self) -> None:
        if self._mouth:
            self._mouth.hush()

    def ask_again(self, text: str) -> None:
        self._stop_asking()
        self._start_asking(text, in_gap=False)

    async def record_cuts(self) -> None:
        """Returns once history knows of every finished reply that has been cut off."""
        if cut := [task for speech, task in self._playing.items() if speech.over]:
            await asyncio.wait(cut)

    async def finish(self) -> None:
        await self._tasks.wait()

    async def close(self) -> None:
        self.hush()
        await self.record_cuts()
        await self._tasks.cancel()

    def _on_event(self, event: object) -> None:
        match event:
            case ReplyDelta(reply, text):
                if speech := self._speech_for(reply):
                    speech.write(text)
            case ReplyEnded(reply, text):
                self._end_reply(reply, text)
            case TurnEnded():
                for unfinished in filter(None, self._writing.values()):
                    unfinished.cancel()
                self._writing.clear()
            case Failed(text=text) if self._mouth and self.aloud:
                self._tasks.start(self._mouth.say(text).played())
            case QuestionAsked(question) if self.aloud or not question.from_turn:
                self._start_asking(question.spoken, in_gap=not question.from_turn)
            case QuestionClosed():
                self._stop_asking()
            case Announcement(text=text) if self._mouth:
                self._tasks.start(self._announce(self._mouth, text))
            case ConversationOpened(replay=replay):
                self.last_reply = next((e.text for e in reversed(replay) if isinstance(e, ReplyEnded)), "")

    def _speech_for(self, reply: int) -> "Speech | None":
        if reply not in self._writing:
            self._writing[reply] = self._mouth.speak() if self._mouth and self.aloud else None
        return self._writing[reply]

    def _end_reply(self, reply: int, text: str) -> None:
        streamed = reply in self._writing
        speech = self._speech_for(reply)
        del self._writing[reply]
        self.last_reply = text
        if speech:
            if not streamed:
                speech.write(text)
            speech.end()
            self._playing[speech] = self._tasks.start(self._record(reply, speech))

    async def _record(self, reply: int, speech: "Speech") -> None:
        try:
            played = await speech.played()
        finally:
            del self._playing[speech]
        # With no speaker at all the person reads the reply, so it stays whole.
        if played.cut and (played.heard or not played.failed):
            self._mark_cut(reply, played.heard)
            self._hub.emit(ReplyCut(reply, played.heard))

    async def _announce(self, mouth: Mouth, text: str) -> None:
        await self._gap()
        self.last_reply = text
        await mouth.say(text).played()

    def _start_asking(self, text: str, *, in_gap: bool) -> None:
        if self._mouth:
            self.asked_until = math.inf
            self._asking = self._tasks.start(self._ask(self._mouth, text, in_gap))

    async def _ask(self, mouth: Mouth, text: str, in_gap: bool) -> None:
        if in_gap:
            await self._gap()
        speech = mouth.say(text)
        try:
            self.asked_until = (await speech.played()).ended_at
        except asyncio.CancelledError:
            speech.cancel()
            raise

    def _stop_asking(self) -> None:
        if self._asking:
            self._asking.cancel()
        self._asking, self.asked_until = None, -math.inf
