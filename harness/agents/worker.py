"""What is common to every running agent: its process, its limits and the words for its failures."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from ..process.children import READ_BYTES, Child, spawn
from ..session import Session
from ..tool import Caller
from .known import Agent, AgentError
from .permits import Permits
from .probe import NO_INTERPRETER
from .programs import Launch
from .progress import Progress
from .watch import Watch

T = TypeVar("T")

_TAIL_BYTES = 8000
_QUOTED_CHARACTERS = 200
_LOGIN_TROUBLE = re.compile(
    r"\b401\b|unauthori[sz]ed|unauthenticated|authenticat|api[ _-]?key|not logged in|/login", re.IGNORECASE
)


class Lease(Protocol):
    """The way to our lent tools: MCP over HTTP, with a bearer token."""

    @property
    def url(self) -> str: ...

    @property
    def token(self) -> str: ...


Lend = Callable[[Session, Caller, int], AbstractAsyncContextManager[Lease]]


@dataclass(frozen=True)
class Assignment:
    """Everything that an agent is started with."""

    agent: Agent
    launch: Launch
    session: Session
    permits: Permits
    progress: Progress
    watch: Watch
    lease: Lease | None


class Worker(Protocol):
    async def prompt(self, text: str) -> None:
        """Take one turn. Raises `AgentError` unless the agent brought it to a proper end."""


class Running:
    """An agent's process. Its output is always drained, and counted against the limit."""

    def __init__(self, child: Child, assignment: Assignment, receive: Callable[[bytes], None]) -> None:
        self.child = child
        self._agent = assignment.agent
        self._watch = assignment.watch
        self._tail = b""
        self._pumps = [
            asyncio.create_task(self._pump(child.process.stdout, receive, progress=True)),
            # A log of retries on stderr is no sign of progress.
            asyncio.create_task(self._pump(child.process.stderr, self._keep_tail, progress=False)),
        ]

    @classmethod
    async def start(
        cls, assignment: Assignment, launch: Launch, receive: Callable[[bytes], None], stdin: int
    ) -> "Running":
        agent = assignment.agent
        try:
            child = await spawn(
                launch.argv, cwd=assignment.session.workspace.root, env=launch.environment, stdin=stdin
            )
        except OSError as error:
            remedy = f"Install it again with `{agent.install}`."
            text = f"{agent.name} would not start: {error.strerror or error}. {remedy}"
            raise AgentError("unrunnable", text) from error
        return cls(child, assignment, receive)

    async def within_limits(self, work: Awaitable[T]) -> T:
        working, breach = asyncio.ensure_future(work), asyncio.create_task(self._watch.breach())
        await first_of(working, breach)
        if self._watch.flooded or working.cancelled():
            raise await self._watch.breach()
        return working.result()

    async def crash(self) -> AgentError:
        """Why the process is gone."""
        await self.end()
        agent, code = self._agent, await self.child.exited()
        if code == NO_INTERPRETER:
            return AgentError(
                "unrunnable", f"{agent.name} could not start. Check that Node.js is on the PATH."
            )
        lines = [line.strip() for line in self._tail.decode(errors="replace").splitlines() if line.strip()]
        telling = [line for line in lines if re.search(r"error\b", line, re.IGNORECASE)] or lines
        return failure(
            agent, f"quit unexpectedly, with status {code}", telling[-1] if telling else "", "crash"
        )

    async def end(self) -> None:
        await self.child.end()
        await asyncio.gather(*self._pumps)

    async def _pump(
        self, stream: asyncio.StreamReader | None, receive: Callable[[bytes], None], *, progress: bool
    ) -> None:
        assert stream is not None
        while chunk := await stream.read(READ_BYTES):
            self._watch.heard(len(chunk), progress=progress)
            if not self._watch.flooded:
                receive(chunk)
        receive(b"")

    def _keep_tail(self, chunk: bytes) -> None:
        self._tail = (self._tail + chunk)[-_TAIL_BYTES:]


async def first_of(*tasks: asyncio.Future[Any]) -> None:
    """Wait until one is done. The others are cancelled, also when the caller is."""
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def not_logged_in(agent: Agent) -> AgentError:
    text = f"{agent.name} is not logged in, or its key was rejected. {agent.login}"
    if agent.key in os.environ:
        text += f" It gets your `{agent.key}` only if `agents.pass_env` in the settings names it."
    return AgentError("login", text)


def empty_turn(agent: Agent) -> AgentError:
    remedy = f"Its login may have been rejected. {agent.login}"
    return AgentError("empty", f"{agent.name} ended its turn without a word or a step. {remedy}")


def failure(agent: Agent, what: str, detail: str, code: str = "agent") -> AgentError:
    if _LOGIN_TROUBLE.search(detail):
        return not_logged_in(agent)
    quoted = " ".join(detail.split())[:_QUOTED_CHARACTERS].rstrip(".")
    said = f": {quoted}" if quoted else ""
    return AgentError(
        code, f"{agent.name} {what}{said}. Try again, or run it in a terminal to see what is wrong."
    )
