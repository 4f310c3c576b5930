"""Standing grants and the audit log."""

import json
import time
from typing import Any, Literal

from ..events import AuditEntry, Grant, Project
from ..tool import Call
from .database import Database, to_json

_AUDITED_LENGTH = 2000


class Grants:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, project: Project, kind: str, scope: str) -> None:
        sql = "INSERT OR IGNORE INTO grants (project, kind, scope, created) VALUES (?, ?, ?, ?)"
        self._db.write_soon(sql, project.id, kind, scope, time.time())

    def holds(self, project: Project, kind: str, scope: str) -> bool:
        sql = "SELECT 1 FROM grants WHERE project = ? AND kind = ? AND scope = ?"
        return self._db.row(sql, project.id, kind, scope) is not None

    def all(self) -> list[Grant]:
        sql = "SELECT g.id, name, kind, scope, created FROM grants g JOIN projects p ON p.id = project"
        return [Grant(*row) for row in self._db.rows(sql)]

    def revoke(self, grant: int) -> bool:
        return self._db.write("DELETE FROM grants WHERE id = ?", grant) > 0


class Audit:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self, project: Project, call: Call, stage: Literal["decision", "outcome"], result: str, reason: str
    ) -> None:
        caller = "you" if call.caller.kind == "user" else f"{call.caller.name} ({call.caller.kind})"
        if call.caller.through:
            caller += f" through {call.caller.through}"
        arguments = to_json({name: _clipped(value) for name, value in call.arguments.items()})
        self._db.write_soon(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(
                time.time(),
                project.name,
                caller,
                call.name,
                arguments,
                stage,
                result,
                reason[:_AUDITED_LENGTH],
            ),
        )

    def newest(self, limit: int = 200) -> list[AuditEntry]:
        """The newest entries, oldest first."""
        rows = self._db.rows(
            "SELECT time, project, caller, tool, arguments, stage, result, reason "
            "FROM audit ORDER BY id DESC LIMIT ?",
            limit,
        )
        return [
            AuditEntry(**{**row, "arguments": json.loads(row["arguments"])}) for row in map(dict, rows[::-1])
        ]


def _clipped(value: Any) -> Any:
    if isinstance(value, str) and len(value) > _AUDITED_LENGTH:
        return f"{value[:_AUDITED_LENGTH]}… ({len(value)} characters)"
    return value
