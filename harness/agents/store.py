"""Jobs in the database."""

import json
import sqlite3
import time
from dataclasses import asdict, replace

from ..process.children import is_alive, process_identity
from ..store.database import Database, to_json
from .events import JobCard, PlanItem, Step
from .known import AGENTS, Agent
from .progress import halted

INTERRUPTED = "It was interrupted when Voicebox closed. Files that it had changed stay changed."
RECENT = 10
_DETAIL = ("warning", "plan", "steps", "words", "files")


class JobStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, conversation: int, agent: Agent, task: str) -> JobCard:
        sql = "SELECT 1 FROM jobs WHERE conversation = ? AND harness = ?"
        warning = "" if self._db.row(sql, conversation, agent.id) else agent.warning
        job = self._db.insert(
            "INSERT INTO jobs (conversation, harness, task, started, process, state) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            *(conversation, agent.id, task, time.time(), process_identity(), "working"),
        )
        return JobCard(job, conversation, agent.id, agent.name, task, warning=warning)

    def save(self, card: JobCard) -> None:
        detail = {name: value for name, value in asdict(card).items() if name in _DETAIL}
        self._db.write_soon(
            "UPDATE jobs SET state = ?, outcome = ?, detail = ?, "
            "process = iif(?, NULL, process) WHERE id = ?",
            *(card.state, card.outcome, to_json(detail), card.ended, card.id),
        )

    def recent(self, conversation: int) -> list[JobCard]:
        """Oldest first."""
        self._close_abandoned()
        sql = "SELECT * FROM jobs WHERE conversation = ? ORDER BY id DESC LIMIT ?"
        return [_card(row) for row in self._db.rows(sql, conversation, RECENT)[::-1]]

    def untold(self, conversation: int) -> list[JobCard]:
        """The ended jobs that the conversation's model has yet to hear of."""
        self._close_abandoned()
        sql = "SELECT * FROM jobs WHERE conversation = ? AND process IS NULL AND NOT told ORDER BY id"
        return [_card(row) for row in self._db.rows(sql, conversation)]

    def take_untold(self, conversation: int) -> list[JobCard]:
        cards = self.untold(conversation)
        for card in cards:
            self._db.write("UPDATE jobs SET told = 1 WHERE id = ?", card.id)
        return cards

    def _close_abandoned(self) -> None:
        for row in self._db.rows("SELECT * FROM jobs WHERE process IS NOT NULL"):
            if not is_alive(row["process"]):
                card = _card(row)
                steps = tuple(
                    replace(s, state="stopped") if s.state in ("pending", "running") else s
                    for s in card.steps
                )
                plan = halted(card.plan)
                self.save(replace(card, state="interrupted", outcome=INTERRUPTED, plan=plan, steps=steps))


def _card(row: sqlite3.Row) -> JobCard:
    detail = json.loads(row["detail"])
    return JobCard(
        row["id"],
        row["conversation"],
        row["harness"],
        AGENTS[row["harness"]].name,
        row["task"],
        row["state"],
        row["outcome"],
        detail.get("warning", ""),
        tuple(PlanItem(**item) for item in detail.get("plan", ())),
        tuple(Step(**step) for step in detail.get("steps", ())),
        detail.get("words", ""),
        tuple(detail.get("files", ())),
    )
