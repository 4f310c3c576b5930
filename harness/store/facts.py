"""What a project has been asked to remember."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ..events import Project
from .database import Database


@dataclass(frozen=True)
class Fact:
    id: int
    text: str
    created: float
    untrusted: int


class Facts:
    def __init__(self, db: Database, project: Project) -> None:
        self._db = db
        self._project = project.id

    def add(self, text: str, untrusted: bool) -> None:
        self._db.write(
            "INSERT INTO facts (project, text, created, untrusted) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (project, text) DO UPDATE "
            "SET created = excluded.created, untrusted = min(untrusted, excluded.untrusted)",
            *(self._project, text, time.time(), untrusted),
        )

    def newest(self, limit: int) -> list[Fact]:
        sql = "SELECT id, text, created, untrusted FROM facts WHERE project = ? ORDER BY created DESC LIMIT ?"
        return [Fact(*row) for row in self._db.rows(sql, self._project, limit)]

    def holding(self, words: Sequence[str], limit: int, *, every: bool) -> list[Fact]:
        """Those with every word, newest first, or those with any, best first."""
        if not words:
            return []
        terms = (" AND " if every else " OR ").join('"{}"'.format(word.replace('"', "")) for word in words)
        order = "created DESC" if every else "rank"
        sql = (
            "SELECT f.id, f.text, created, untrusted FROM fact_search s JOIN facts f ON f.id = s.rowid "
            f"WHERE project = ? AND fact_search MATCH ? ORDER BY {order} LIMIT ?"
        )
        return [Fact(*row) for row in self._db.rows(sql, self._project, terms, limit)]

    def remove(self, fact: Fact) -> None:
        self._db.write("DELETE FROM facts WHERE id = ?", fact.id)
