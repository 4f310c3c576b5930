"""Changes that can be taken back, newest first, also after a restart."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import Any

from filelock import AsyncFileLock

from ..events import Emit, Project, Undone
from ..store.database import Database, to_json
from ..tool import ToolError

KEPT_CHANGES = 500

Reverter = Callable[[Mapping[str, Any], bytes | None], Awaitable[str]]
"""Takes a change back, given its data and the bytes from before it, and says what it did."""


class Changes:
    def __init__(self, db: Database, project: Project, emit: Emit) -> None:
        self._db = db
        self._project = project.id
        self._emit = emit
        self._changing = asyncio.Lock()
        self._refused: set[int] = set()
        self.reverters: dict[str, Reverter] = {"several": self._revert_several}

    @asynccontextmanager
    async def exclusively(self) -> AsyncIterator[None]:
        """Keeps other tasks, and other Voicebox processes, from changing files meanwhile."""
        others = (
            AsyncFileLock(f"{self._db.path}.files.lock", run_in_executor=False) if self._db.path else None
        )
        async with self._changing, others or nullcontext():
            yield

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
        """With none named, the newest change that has not already been found impossible to undo."""
        row = self._db.row(
            "SELECT * FROM changes WHERE project = ?1 AND NOT undone AND iif(?2 IS NULL, "
            "id NOT IN (SELECT value FROM json_each(?3)), id = ?2) ORDER BY id DESC LIMIT 1",
            *(self._project, change, to_json(list(self._refused))),
        )
        if row is None:
            raise ToolError("There is nothing to undo.")
        try:
            said = await self.reverters[row["kind"]](json.loads(row["data"]), row["before"])
        except ToolError:
            self._refused.add(row["id"])
            raise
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
