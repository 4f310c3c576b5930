"""Authored tools and their versions in the database."""

import json
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ..events import Project
from ..store.database import Database
from .definition import Definition, digest
from .events import Scope

KEPT_VERSIONS = 20

Origin = Literal["model", "imported", "found", "edited"]

_SELECT = (
    "SELECT id, name, project, conversation, version, enabled, uses, offer, stamp, origin, definition, "
    "approved FROM tools JOIN tool_versions ON tool = id AND number = version"
)


@dataclass(frozen=True)
class StoredTool:
    """A tool with the version that is in force."""

    id: int
    name: str
    project: int | None
    conversation: int | None
    version: int
    enabled: bool
    uses: int
    offer: str | None
    stamp: str | None
    origin: Origin
    text: str
    approved_hash: str | None

    @property
    def scope(self) -> Scope:
        return "conversation" if self.conversation else "project" if self.project else "everywhere"

    @property
    def approved(self) -> bool:
        return self.approved_hash == digest(self.text)

    @cached_property
    def definition(self) -> Definition:
        return Definition(json.loads(self.text))


class ToolStore:
    def __init__(self, db: Database, project: Project) -> None:
        self._db = db
        self._project = project.id

    def visible(self, conversation: int) -> list[StoredTool]:
        """The widest scope first, so that a narrower tool of the same name comes later and wins."""
        rows = self._db.rows(
            f"{_SELECT} WHERE conversation = ? OR (conversation IS NULL AND ifnull(project, ?2) = ?2) "
            "ORDER BY conversation, project, id",
            *(conversation, self._project),
        )
        return [StoredTool(*row) for row in rows]

    def get(self, tool: int) -> StoredTool | None:
        row = self._db.row(f"{_SELECT} WHERE id = ?", tool)
        return StoredTool(*row) if row else None

    def add(self, name: str, scope: Scope, conversation: int, offer: str | None = None) -> int:
        """A tool with no version yet. Give it one in the same transaction."""
        sql = "INSERT INTO tools (name, project, conversation, offer) VALUES (?, ?, ?, ?)"
        return self._db.insert(sql, name, *self._place(scope, conversation), offer)

    def add_version(self, tool: int, definition: Definition, origin: Origin) -> None:
        """Put a new version in force, unapproved."""
        with self._db.transaction():
            sql = "SELECT ifnull(max(number), 0) + 1 FROM tool_versions WHERE tool = ?"
            number = self._db.rows(sql, tool)[0][0]
            self._db.write(
                "DELETE FROM tool_versions WHERE tool = ?1 AND number NOT IN (SELECT number FROM "
                "tool_versions WHERE tool = ?1 AND approved IS NOT NULL ORDER BY number DESC LIMIT ?2)",
                *(tool, KEPT_VERSIONS - 1),
            )
            self._db.write(
                "INSERT INTO tool_versions VALUES (?, ?, ?, ?, ?, NULL)",
                *(tool, number, time.time(), origin, definition.text),
            )
            self.set(tool, "version", number)

    def approve(self, tool: int, definition_hash: str) -> None:
        self._db.write(
            "UPDATE tool_versions SET approved = ?2 "
            "WHERE tool = ?1 AND number = (SELECT version FROM tools WHERE id = ?1)",
            *(tool, definition_hash),
        )

    def approved_versions(self, tool: int) -> list[int]:
        sql = "SELECT number FROM tool_versions WHERE tool = ? AND approved IS NOT NULL ORDER BY number"
        return [row[0] for row in self._db.rows(sql, tool)]

    def keep(self, tool: int, scope: Scope) -> None:
        sql = "UPDATE tools SET project = ?, conversation = ?, offer = NULL WHERE id = ?"
        self._db.write(sql, *self._place(scope, 0), tool)

    def set(self, tool: int, column: Literal["version", "enabled", "offer", "stamp"], value: object) -> None:
        self._db.write(f"UPDATE tools SET {column} = ? WHERE id = ?", value, tool)

    def count_use(self, tool: int) -> None:
        self._db.write_soon("UPDATE tools SET uses = uses + 1 WHERE id = ?", tool)

    def remove(self, tool: int) -> None:
        self._db.write("DELETE FROM tools WHERE id = ?", tool)

    def outside_changes(self) -> int:
        """A number that changes whenever another process has written to the database."""
        return int(self._db.rows("PRAGMA data_version")[0][0])

    def _place(self, scope: Scope, conversation: int) -> tuple[int | None, int | None]:
        return (
            None if scope == "everywhere" else self._project,
            conversation if scope == "conversation" else None,
        )
