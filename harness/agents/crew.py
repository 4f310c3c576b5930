"""What the jobs and direct conversations of all open projects share."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field

from ..session import Session
from ..tool import Caller
from .inventory import Inventory
from .known import Agent, AgentError
from .permits import Permits
from .programs import Launch, plan_launch
from .progress import Progress
from .watch import Limits, Watch
from .worker import Assignment, Lend


@dataclass
class Crew:
    inventory: Inventory
    lend: Lend | None = None
    limits: Limits = field(default_factory=Limits)
    pass_env: tuple[str, ...] = ()
    """API keys that agents may have after all."""

    def configure(self, limits: Limits, pass_env: tuple[str, ...]) -> None:
        self.limits, self.pass_env = limits, pass_env

    def launch(self, agent: Agent) -> Launch:
        return plan_launch(agent, self.pass_env)

    def conversationalist(self) -> Agent:
        """The agent for direct mode."""
        agent = self.inventory.pick()
        if not agent.speaks_acp:
            raise AgentError(
                "no_harness", f"{agent.name} cannot hold a conversation. Choose another harness."
            )
        return agent

    @asynccontextmanager
    async def assign(
        self,
        agent: Agent,
        session: Session,
        borrower: Caller,
        conversation: int,
        permits: Permits,
        progress: Progress,
    ) -> AsyncIterator[Assignment]:
        """Tools are lent for as long as this is open."""
        launch, lend = self.launch(agent), self.lend if agent.speaks_acp else None
        if agent.speaks_acp:
            await asyncio.to_thread(importlib.import_module, "acp")  # It takes a second or two.
        async with lend(session, borrower, conversation) if lend else nullcontext() as lease:
            yield Assignment(agent, launch, session, permits, progress, Watch(agent.name, self.limits), lease)
