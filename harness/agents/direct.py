"""Direct mode: the active harness as the conversation's model."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...models.messages import ChatRequest, Message, ModelError, TextDelta, Waiting
from ..authority.gate import Decision
from ..events import CallEnded, CallStarted
from ..session import Session
from ..store.log import Log
from ..text import shorten
from ..tool import Call, Caller, Need
from ..turn.context import CUT_NOTE
from .crew import Crew
from .events import Step
from .known import Agent, AgentError
from .permits import Permits
from .progress import ENDINGS, News, Progress, Prose
from .worker import Assignment, first_of

if TYPE_CHECKING:
    from .acp_worker import AcpWorker

WINDOW = 10_000_000  # The agent keeps its own context, so ours is never compacted.
RECAP_CHARACTERS = 12_000
_BRIEFING = "The user is talking to you by voice. Your replies are read aloud, so keep them short and plain."

logger = logging.getLogger(__name__)


class DirectModel:
    window = WINDOW
    acts = True

    def __init__(self, crew: Crew, session: Session) -> None:
        self._crew = crew
        self._session = session
        self._talk: _Talk | None = None
        session.resources.push_async_callback(self.close)

    async def stream(self, request: ChatRequest) -> AsyncGenerator[TextDelta | Waiting | Message, None]:
        try:
            talk = await self._current_talk()
        except AgentError as error:
            raise ModelError(error.code, str(error)) from error
        turn, text = _Turn(request.messages), ""
        talk.turns.put_nowait(turn)
        try:
            yield Waiting(f"{talk.agent.name} is {'working' if talk.ready else 'starting'}")
            while (piece := await turn.reply.get()) is not None:
                if isinstance(piece, AgentError):
                    raise ModelError(piece.code, str(piece))
                text += piece
                yield TextDelta(piece)
            yield Message("assistant", text)
        finally:
            talk.abandon(turn)

    async def close(self) -> None:
        """End the agent. The next turn starts it again."""
        talk, self._talk = self._talk, None
        if talk:
            await talk.end()

    async def _current_talk(self) -> "_Talk":
        agent, talk = self._crew.conversationalist(), self._talk
        if talk is None or (talk.agent, talk.conversation) != (agent, self._session.conversation):
            await self.close()
            talk = self._talk = _Talk(self._crew, self._session, agent)
        return talk


@dataclass
class _Turn:
    messages: Sequence[Message]
    reply: asyncio.Queue[str | AgentError | None] = field(default_factory=asyncio.Queue)
    abandoned: asyncio.Event = field(default_factory=asyncio.Event)
    open_steps: set[str] = field(default_factory=set)
    closed_steps: set[str] = field(default_factory=set)


class _Talk:
    """One conversation with one agent. Its task outlives the turns, and restarts the agent when it must."""

    def __init__(self, crew: Crew, session: Session, agent: Agent) -> None:
        self.agent = agent
        self.conversation = session.conversation
        self.turns: asyncio.Queue[_Turn] = asyncio.Queue()
        self._crew = crew
        self._session = session
        # It speaks as the conversation's model, so its questions belong to the turn.
        self._permits = Permits(session, agent, Caller("model", agent.name), self.conversation, self._decide)
        self._progress = Progress(session.workspace, self._relay)
        self._assignment: Assignment | None = None
        self._turn = _Turn(())
        self._known = 0
        """How many of the conversation's messages the running agent has had."""
        self._task = asyncio.create_task(self._serve())

    @property
    def ready(self) -> bool:
        return self._known > 0

    def abandon(self, turn: _Turn) -> None:
        if turn is self._turn:
            self._progress.stop_unfinished()  # Now, so that the steps end within their turn.
        turn.abandoned.set()

    async def end(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        waiting = [self._turn, *(self.turns.get_nowait() for _ in range(self.turns.qsize()))]
        for turn in waiting:
            turn.reply.put_nowait(AgentError("closed", f"{self.agent.name} was closed before it answered."))

    async def _serve(self) -> None:
        while True:
            self._turn = await self.turns.get()
            try:
                await self._run_agent()
            except AgentError as error:
                self._turn.reply.put_nowait(error)
            except Exception as error:
                logger.exception("Direct mode crashed")
                text = f"Talking to {self.agent.name} failed inside Voicebox ({type(error).__name__})."
                self._turn.reply.put_nowait(AgentError("agent", text))
            self._known = 0

    async def _run_agent(self) -> None:
        borrower = Caller("job", self.agent.name)
        assigning = self._crew.assign(
            self.agent, self._session, borrower, self.conversation, self._permits, self._progress
        )
        async with assigning as self._assignment:
            from .acp_worker import open_acp

            async with open_acp(self._assignment) as worker:
                while self._turn.abandoned.is_set() or await self._take_turn(worker, self._assignment):
                    self._turn = await self.turns.get()

    async def _take_turn(self, worker: "AcpWorker", assignment: Assignment) -> bool:
        """False when the agent has to be ended to make sure that the turn is over."""
        turn, refusals = self._turn, len(self._permits.refusals)
        assignment.watch.restart(self._crew.limits)
        prompting = asyncio.create_task(worker.prompt(_prompt(turn.messages, self._known)))
        self._known = len(turn.messages)
        await first_of(prompting, asyncio.create_task(turn.abandoned.wait()))
        if prompting.cancelled():
            return await worker.cancel() and not (self.agent.leaves_commands and self._progress.cut_a_command)
        try:
            prompting.result()
        except AgentError as error:
            if error.code != "unfinished":
                raise
            left = len(self._permits.refusals) > refusals
            turn.reply.put_nowait("\n\nAll right, I left it." if left else error)
        turn.reply.put_nowait(None)
        return True

    async def _decide(self, call: Call, needs: list[Need]) -> Decision:
        assert self._assignment is not None
        with self._assignment.watch.waiting():
            return await self._session.gate.decide(call, needs)

    def _relay(self, news: News) -> None:
        if isinstance(news, Prose):
            self._turn.reply.put_nowait(news.text)
        elif isinstance(news, Step) and not self._turn.abandoned.is_set():
            self._show(news, self._turn)

    def _show(self, step: Step, turn: _Turn) -> None:
        if step.id in turn.closed_steps:
            return
        action = self._progress.action(step.id)
        name = f"{self.agent.id}:{action.kind}"
        if step.id not in turn.open_steps:
            turn.open_steps.add(step.id)
            self._session.emit(CallStarted(step.id, name, action.arguments, step.title))
        if ending := ENDINGS.get(step.state):
            turn.closed_steps.add(step.id)
            if action.may_have_written:
                self._session.changes.record_lasting(f"what {self.agent.name} did in direct mode")
            if action.kind in ("fetch", "other") and step.state == "done":
                Log(self._session.db, self.conversation).note_untrusted()
            self._session.emit(CallEnded(step.id, name, ending[0], step.diff, ending[1], step.title))


def _prompt(messages: Sequence[Message], known: int) -> str:
    """The user's new words, after whatever else the agent has missed."""
    missed = list(messages[known:] or messages[-1:])
    parts = [] if known else [_BRIEFING]
    if known and missed[0].role == "assistant" and CUT_NOTE in missed.pop(0).text:
        parts.append("[The user cut in and did not hear all of your last reply.]")
    words: list[str] = []
    while missed and missed[-1].role == "user":
        words.insert(0, missed.pop().text)
    if recap := "\n".join(f"{message.role}: {message.text}" for message in missed if message.text):
        parts.append(f"[Earlier in this conversation, for context only:\n{shorten(recap, RECAP_CHARACTERS)}]")
    text = "\n\n".join([*parts, *words])
    # A slash command could take the agent out of its asking mode.
    return f"The user says: {text}" if text.lstrip().startswith(("/", "$")) else text
