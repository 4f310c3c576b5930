"""One piece of delegated work, from its start to its card's last state."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from typing import Any, Literal

from ..authority.gate import Decision
from ..events import Announcement
from ..session import Session
from ..store.database import StoreError
from ..text import shorten
from ..tool import Call, Caller, Need
from . import undoing, wording
from .changes import Changed, Snapshot, without_edits
from .crew import Crew
from .diffs import one_diff
from .events import JobCard, JobChanged, JobState
from .known import AGENTS, AgentError
from .permits import Permits
from .progress import Progress
from .store import INTERRUPTED, JobStore
from .worker import Assignment, Worker

CARD_INTERVAL = 0.25
MAX_SHOWN_STEPS = 100
MAX_SHOWN_WORDS = 20_000
# Ahead of the task, so that no task is ever taken for one of the agent's slash commands.
_BRIEFING = "The user is listening, not reading: begin your last message with a one-sentence summary.\n\n"

logger = logging.getLogger(__name__)


class Job:
    def __init__(
        self, crew: Crew, session: Session, card: JobCard, prompt: str, on_end: Callable[[int], None]
    ) -> None:
        self.card = card
        self.session = session
        self._crew = crew
        self._agent = AGENTS[card.harness]
        self._on_end = on_end
        self._prompts = deque([prompt])
        self._caller = Caller("job", card.name)
        self._permits = Permits(session, self._agent, self._caller, card.conversation, self._decide)
        self._progress = Progress(session.workspace, lambda _: self._publish_soon())
        self._neighbours: list[Progress] = []
        self._snapshot: Snapshot | None = None
        self._step = undoing.record_start(session, card)
        self._assignment: Assignment | None = None
        self._one_question = asyncio.Lock()
        self._resumed = asyncio.Event()
        self._publishing: asyncio.TimerHandle | None = None
        self._stopped: Literal["cancelled", "interrupted"] | None = None
        self._winding_up = False
        self._work = asyncio.create_task(self._do_work())
        self._life = asyncio.create_task(self._live())
        self._publish()

    def meet(self, other: "Job") -> None:
        """The two work side by side, so neither answers for a file that only the other says it edited."""
        self._neighbours.append(other._progress)
        other._neighbours.append(self._progress)

    def tell(self, words: str) -> bool:
        """Queue words for when its current turn ends. False if it is too late for that."""
        if self._winding_up:
            return False
        self._prompts.append(words)
        return True

    def resume(self) -> None:
        self._resumed.set()

    def stop(self, why: Literal["cancelled", "interrupted"]) -> None:
        if not self._winding_up:
            self._stopped, self._winding_up = why, True
            self._work.cancel()

    async def ended(self) -> None:
        """Returns once its processes are gone and its card is final."""
        await asyncio.shield(self._life)

    async def _do_work(self) -> None:
        snapshot = Snapshot(self.session.workspace, self._progress.edited)
        async with self.session.changes.exclusively():
            await snapshot.take()
            self._snapshot = snapshot
            self.session.changes.watchers.append(snapshot.sparing)
        assigning = self._crew.assign(
            self._agent, self.session, self._caller, self.card.conversation, self._permits, self._progress
        )
        async with assigning as self._assignment, _open(self._assignment) as worker:
            try:
                while self._prompts:
                    await self._take_turn(worker)
            finally:
                self._winding_up = True

    async def _take_turn(self, worker: Worker) -> None:
        try:
            await worker.prompt(_BRIEFING + self._prompts.popleft())
        except AgentError as error:
            if error.code != "unfinished" or not self._prompts:
                raise

    async def _live(self) -> None:
        try:
            await asyncio.wait([self._work])
            self._winding_up = True
            self._progress.stop_unfinished()
            state, opening = self._verdict()
            changes = await self._own_changes()
            try:
                await self._make_undoable(changes)
            except StoreError:
                opening += " Its changes cannot be undone, since the history could not be saved."
            if state == "interrupted":
                self._publish(state=state, outcome=opening)
            else:
                await self._conclude(state, opening, changes)
        finally:
            self._on_end(self.card.id)

    def _verdict(self) -> tuple[JobState, str]:
        name = self.card.name
        error = None if self._work.cancelled() else self._work.exception()
        if self._stopped or self._work.cancelled():
            return (
                ("cancelled", f"{name} was cancelled.")
                if self._stopped == "cancelled"
                else ("interrupted", INTERRUPTED)
            )
        if error is None:
            return "done", f"{name} has finished. {wording.summary(self._progress.words)}".strip()
        if isinstance(error, AgentError | StoreError):
            return "failed", str(error)
        logger.error("A job crashed", exc_info=error)
        return (
            "failed",
            f"{name}'s job failed inside Voicebox ({type(error).__name__}). The log has the details.",
        )

    async def _own_changes(self) -> list[Changed]:
        if self._snapshot is None:
            return []
        async with self.session.changes.exclusively():
            self.session.changes.watchers.remove(self._snapshot.sparing)
            found = await self._snapshot.changes()
        others = {name for other in self._neighbours for name in other.edited()} - self._progress.edited()
        edits = self.session.changes.recorded_elsewhere("file", after=self._step)
        return [change for change in without_edits(found, edits) if change.name not in others]

    async def _make_undoable(self, changes: list[Changed]) -> None:
        """With nothing found, its first step stays if it may have written where nobody looks."""
        if changes:
            await undoing.record_end(self.session, self.card, changes)
        if changes or not self._progress.may_have_written:
            self.session.changes.discard(self._step)

    async def _conclude(self, state: JobState, opening: str, changes: list[Changed]) -> None:
        files = sorted({change.name for change in changes})
        if files:
            title = f"{self.card.name}, job {self.card.id}: {wording.short_task(self.card)}"
            artefact = {
                "title": title,
                "kind": "diff",
                "content": one_diff(change.diff for change in changes),
            }
            with suppress(StoreError):
                await self.session.call("show", artefact, self._caller, self.card.conversation)
        parts = (
            opening,
            wording.changed_files(files) if files or state == "done" else "",
            wording.refused(self._permits.refusals, by_policy=self.session.host.asker is None),
        )
        self._publish(state=state, outcome=" ".join(filter(None, parts)), files=tuple(files))
        if state != "cancelled":  # Whoever cancelled it has been told.
            self._announce()

    async def _decide(self, call: Call, needs: list[Need]) -> Decision:
        """No answer is not a refusal: the job waits until it is resumed, and then asks again."""
        gate = self.session.gate
        if not needs:
            return await gate.decide(call, needs)
        assert self._assignment is not None
        with self._assignment.watch.waiting():
            async with self._one_question:
                try:
                    while True:
                        self._publish(state="asking", outcome="")
                        decision = await gate.decide(call, needs)
                        if decision.allowed or decision.refusal == "denied":
                            return decision
                        await self._pause(needs[0])
                finally:
                    if not self.card.ended:
                        self._publish(state="working", outcome="")

    async def _pause(self, need: Need) -> None:
        self._resumed.clear()
        outcome = (
            f"{self.card.name} is paused: it wants to {need.action}. Say “resume the job” to be asked again."
        )
        self._publish(state="paused", outcome=outcome)
        self._announce()
        await self._resumed.wait()

    def _announce(self) -> None:
        self.session.emit(
            Announcement(f"{self.card.name}: {wording.short_task(self.card)}", self.card.outcome)
        )

    def _publish_soon(self) -> None:
        if self._publishing is None:
            self._publishing = asyncio.get_running_loop().call_later(CARD_INTERVAL, self._publish)

    def _publish(self, **changes: Any) -> None:
        if self._publishing:
            self._publishing.cancel()
            self._publishing = None
        progress = self._progress
        steps = tuple(progress.steps.values())[-MAX_SHOWN_STEPS:]
        words = shorten(progress.words, MAX_SHOWN_WORDS)
        self.card = replace(self.card, plan=progress.plan, steps=steps, words=words, **changes)
        with suppress(StoreError):  # A full disk is reported by the turn, and is no reason to drop the work.
            JobStore(self.session.db).save(self.card)
        self.session.emit(JobChanged(self.card))


def _open(assignment: Assignment) -> AbstractAsyncContextManager[Worker]:
    if assignment.agent.speaks_acp:
        from .acp_worker import open_acp

        return open_acp(assignment)
    from .aider import open_aider

    return open_aider(assignment)
