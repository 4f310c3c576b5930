"""The jobs of one open project."""

from contextlib import suppress
from functools import partial

from ..events import ConversationOpened, Event, TurnStarted
from ..session import Session
from ..store.database import StoreError
from . import wording
from .crew import Crew
from .events import JobCard, JobChanged
from .job import Job
from .known import Agent, AgentError
from .store import JobStore
from .undoing import revert_job

MAX_RUNNING = 8


class Jobs:
    def __init__(self, crew: Crew, session: Session, everywhere: dict[int, Job]) -> None:
        self.everywhere = everywhere
        """The jobs of all projects that have not ended, oldest first."""
        self._crew = crew
        self._session = session
        self._store = JobStore(session.db)
        self._closing = False
        session.changes.reverters["job"] = partial(revert_job, session, everywhere)
        session.listeners.add(self._on_event)
        session.resources.push_async_callback(self._interrupt)

    @property
    def running(self) -> list[Job]:
        """This project's jobs that have not ended, oldest first."""
        return [job for job in self.everywhere.values() if job.session is self._session]

    def start(self, agent: Agent, task: str, conversation: int, background: str = "") -> JobCard:
        if len(self.everywhere) >= MAX_RUNNING:
            raise AgentError(
                "busy", f"{MAX_RUNNING} jobs are running already. Cancel one, or wait for one to end."
            )
        card = self._store.add(conversation, agent, task)
        job = Job(self._crew, self._session, card, background + task, self._ended)
        for other in self.running:
            job.meet(other)
        self.everywhere[card.id] = job
        return job.card

    def cards(self, conversation: int) -> list[JobCard]:
        """The conversation's recent jobs, then all running ones: the one most likely meant comes last."""
        stored = [card for card in self._store.recent(conversation) if card.id not in self.everywhere]
        return [*stored, *(job.card for job in self.everywhere.values())]

    async def wait(self) -> None:
        while running := self.running:
            await running[0].ended()

    async def cancel_newest(self) -> str | None:
        """Cancel the newest job of any project, and say which it was. None if there is none."""
        return await cancel(next(reversed(self.everywhere.values()))) if self.everywhere else None

    async def _interrupt(self) -> None:
        self._closing = True
        for job in self.running:
            job.stop("interrupted")
        await self.wait()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, ConversationOpened):
            # These cards go below the last turn, so jobs that the talk has moved on from are left out.
            for card in (
                *self._store.untold(event.conversation),
                *(j.card for j in self.everywhere.values()),
            ):
                if card.conversation == event.conversation:
                    self._session.emit(JobChanged(card))
        elif isinstance(event, TurnStarted):
            self._tell_model()

    def _ended(self, job: int) -> None:
        del self.everywhere[job]
        if self._session.busy and not self._closing:
            self._tell_model()

    def _tell_model(self) -> None:
        def tell() -> None:
            for card in self._store.take_untold(self._session.conversation):
                self._session.note(wording.report(card), untrusted=True)

        with suppress(StoreError):  # They stay untold until the next turn.
            self._session.db.soon(tell)


async def cancel(job: Job) -> str:
    job.stop("cancelled")
    await job.ended()
    card = job.card
    if card.state != "cancelled":
        return f"{card.name} had already ended."
    changed = f" {wording.changed_files(card.files)}" if card.files else ""
    return f"I cancelled {card.name}'s job, “{wording.short_task(card)}”.{changed}"
