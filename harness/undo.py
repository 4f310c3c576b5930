"""Changes that can be taken back, newest first, also after a restart."""

import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from .events import Emit, Project, Undone
from .store.database import Database, to_json
from .tool import ToolError

KEPT_CHANGES = 500

Reverter = Callable[[Mapping[str, Any], bytes | None], Awaitable[str]]
"""Takes a change back, given its data and the bytes from before it, and says what it did."""


class Changes:
    def __init__(self, db: Database, project: Project, emit: Emit) -> None:
        self._db = db
        self._project = project.id
        self._emit = emit
        self.reverters: dict[str, Reverter] = {"several": self._revert_several}

    def record(self, kind: str, data: Mapping[str, Any], before: bytes | None = None) -> int:
        with self._db.transaction():
            self._db.write(
                "DELETE FROM changes WHERE id IN "
                "(SELECT id FROM changes WHERE project = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                self._project,
                KEPT_CHANGES - 1,
            )
            return self._db.insert(
                "INSERT INTO changes (project, time, kind, data, before) VALUES (?, ?, ?, ?, ?)",
                *(self._project, time.time(), kind, to_json(data), before),
            )

    def join(self, changes: Sequence[int]) -> int | None:
        """One change that stands for all these, so that one undo takes a whole call back."""
        return self.record("several", {"changes": changes}) if changes[1:] else next(iter(changes), None)

    def discard(self, change: int) -> None:
        """Forget a change that was recorded but could not be made."""
        self._db.write("DELETE FROM changes WHERE id = ?", change)

    async def undo(self, change: int | None = None) -> str:
        row = self._db.row(
            "SELECT * FROM changes WHERE project = ?1 AND NOT undone AND (?2 IS NULL OR id = ?2) "
            "ORDER BY id DESC LIMIT 1",
            self._project,
            change,
        )
        if row is None:
            raise ToolError("There is nothing to undo.")
        said = await self.reverters[row["kind"]](json.loads(row["data"]), row["before"])
        self._db.write("UPDATE changes SET undone = 1 WHERE id = ?", row["id"])
        self._emit(Undone(row["id"]))
        return said

    async def _revert_several(self, facts: Mapping[str, Any], _: bytes | None) -> str:
        said = [
            await self.undo(change)
            for change in reversed(facts["changes"])
            if self._db.row("SELECT 1 FROM changes WHERE id = ? AND NOT undone", change)
        ]
        return " ".join(dict.fromkeys(said)) or "That was undone already."
