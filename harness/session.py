"""One open project: its registry, gate and current conversation, and the turns taken in it."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

from ..models.messages import ChatModel, ChatRequest, Message, ToolSpec
from .authority.gate import Gate
from .context import build_request
from .dispatch import Dispatcher, new_call
from .events import (
    ConversationOpened,
    Event,
    Failed,
    Outcome,
    Project,
    ReplyEnded,
    TurnEnded,
    TurnStarted,
    UserSaid,
)
from .host import Host, Options
from .instructions import Instructions
from .loop import Steering, run_loop
from .phrases.book import Match
from .registry import Registry
from .store.database import Database, StoreError
from .store.history import History
from .store.log import Log, close_abandoned_calls
from .tool import USER, Caller, Result
from .toolbox import Toolbox
from .undo import Changes
from .workspace import Workspace

_UNMET_PHRASE = {"skipped": "", "no_answer": "I got no answer, so I cannot say that it was done."}


@dataclass(frozen=True)
class Words:
    text: str
    spoken: bool = False
    caller: Caller = USER
    """Who a matching phrase acts for."""


class Session:
    """Holds no tool itself: features register theirs, then `open` is called."""

    log: Log

    def __init__(self, db: Database, project: Project, model: ChatModel, host: Host) -> None:
        self.db = db
        self.project = project
        self.model = model
        self.host = host
        self.options = Options()
        self.listeners: list[Callable[[Event], None]] = [host.emit]
        self.resources = AsyncExitStack()
        self.workspace = Workspace(project.folder, host.private)
        self.registry = Registry()
        self.toolbox = Toolbox(self.registry, self.emit)
        self.gate = Gate(db, project, host.asker, host.allow)
        self.changes = Changes(db, project, self.emit)
        self._dispatcher = Dispatcher(self.registry, self.gate, self.emit)
        self._instructions = Instructions(self.workspace, self.emit)
        self._steering: Steering | None = None

    @property
    def conversation(self) -> int:
        return self.log.conversation

    @property
    def busy(self) -> bool:
        return self._steering is not None

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def configure(self, options: Options) -> None:
        self.options = options
        self.toolbox.user_domains = options.domains

    def open(self, conversation: int | None = None) -> None:
        """Go to a conversation, or start a new one. No turn may be running."""
        close_abandoned_calls(self.db)
        self.log = Log(self.db, conversation or History(self.db).start(self.project))
        self.toolbox.forget()
        self.emit(ConversationOpened(self.project, self.conversation, tuple(self.log.replay())))

    async def close(self) -> None:
        await self.resources.aclose()

    async def call(
        self, name: str, arguments: Mapping[str, Any], caller: Caller, conversation: int | None = None
    ) -> Result:
        """One call from outside the conversation: a button, a job or another program."""
        log = Log(self.db, conversation or self.conversation)
        return (await self._dispatcher.run([new_call(name, arguments)], caller, log))[0]

    def lean_request(self) -> ChatRequest:
        """How every ordinary request starts, for warming a prefix cache."""
        instructions, tools = self._preamble()
        return ChatRequest(instructions, (), tools)

    async def respond(self, words: Words) -> Outcome | None:
        """Take a turn, or steer the running one and return None. Cancelling the task aborts the turn."""
        match = self.registry.phrases.match(words.text)
        if self._steering is not None:
            if match:
                await self._obey(words, match, aside=True)
            else:
                self._hear(words)
                self._steering.add(words.text)
            return None
        steering = self._steering = Steering(self.host.hold)
        outcome: Outcome = "error"
        self.emit(TurnStarted())
        try:
            outcome = await self._take_turn(words, match, steering)
        except StoreError as error:
            self.emit(Failed("history", str(error)))
        except asyncio.CancelledError:
            outcome = "aborted"
            raise
        finally:
            self._steering = None
            self.toolbox.end_run()
            self.emit(TurnEnded(outcome))
        return outcome

    async def _take_turn(self, words: Words, match: Match[str] | None, steering: Steering) -> Outcome:
        if match:
            await self._obey(words, match, aside=False)
            if not steering.arrived.is_set():
                return "done"
        else:
            self._hear(words)
            steering.add(words.text)
        return await run_loop(
            self.model,
            self._next_request,
            self._dispatcher,
            self.log,
            steering,
            self.emit,
            self.options.steps,
        )

    def _hear(self, words: Words, *, aside: bool = False) -> int:
        said = self.log.add_user(words.text, spoken=words.spoken, aside=aside)
        self.emit(UserSaid(said, words.text, words.spoken))
        return said

    async def _obey(self, words: Words, match: Match[str], *, aside: bool) -> None:
        """Run a phrase's tool with no model. An aside leaves the running turn's context alone."""
        calls = [new_call(match.target, match.arguments)]
        log = self.log
        rows = log.add_calls(self._hear(words, aside=aside), calls)
        place = log.add_reply(aside=aside)  # Ahead of any words that steer while the tool runs.
        (result,) = await self._dispatcher.run(calls, words.caller, log, rows)
        if result.status == "denied" and self.host.asker:
            reply = "All right, I left it."
        else:
            reply = result.spoken or _UNMET_PHRASE.get(result.status, result.output)
        if reply:
            log.finish_reply(place, Message("assistant", reply))
            self.emit(ReplyEnded(place, reply))

    async def _next_request(self, words: str) -> ChatRequest:
        if words:
            await self.toolbox.prepare_for(words)
        return build_request(self.log, *self._preamble(), self.model.window)

    def _preamble(self) -> tuple[str, tuple[ToolSpec, ...]]:
        tools = self.toolbox.offered()
        instructions = self._instructions.compose(tools, self.model.window, trusted=self.project.trusted)
        return instructions, tuple(ToolSpec(tool.name, tool.description, tool.parameters) for tool in tools)
