"""What Voicebox has been asked to remember: about the person for every project, and about one project."""

import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from ..events import Project
from .database import Database

MAX_FACT_CHARACTERS = 4000

_HELD = "SELECT f.id, f.text, created, untrusted, project FROM facts f"
_HERE = "(project IS NULL OR project = ?)"


@dataclass(frozen=True)
class Fact:
    id: int
    text: str
    created: float
    untrusted: int
    project: int | None
    """None for a fact about the person."""


class Facts:
    """The facts that hold in one project."""

    def __init__(self, db: Database, project: Project) -> None:
        self._db = db
        self._project = project.id

    def add(self, text: str, untrusted: bool, *, everywhere: bool = False) -> Fact:
        (row,) = self._db.rows(
            "INSERT INTO facts (project, text, created, untrusted) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (ifnull(project, 0), text) DO UPDATE "
            "SET created = excluded.created, untrusted = min(untrusted, excluded.untrusted) "
            "RETURNING id, text, created, untrusted, project",
            *(None if everywhere else self._project, text, time.time(), untrusted),
        )
        return Fact(*row)

    def restore(self, fact: Fact) -> None:
        sql = "INSERT OR IGNORE INTO facts (id, text, created, untrusted, project) VALUES (?, ?, ?, ?, ?)"
        self._db.write(sql, *astuple(fact))

    def numbered(self, number: int) -> Fact | None:
        row = self._db.row(f"{_HELD} WHERE {_HERE} AND id = ?", self._project, number)
        return Fact(*row) if row else None

    def newest(self, limit: int | None = None) -> list[Fact]:
        sql = f"{_HELD} WHERE {_HERE} ORDER BY created DESC, id DESC LIMIT ?"
        return [Fact(*row) for row in self._db.rows(sql, self._project, limit or -1)]

    def holding(self, words: Sequence[str], limit: int, *, every: bool) -> list[Fact]:
        """Those with every word, newest first, or those with any, best first."""
        if not words:
            return []
        terms = (" AND " if every else " OR ").join('"{}"'.format(word.replace('"', "")) for word in words)
        order = "created DESC" if every else "rank"
        sql = (
            f"{_HELD} JOIN fact_search s ON f.id = s.rowid "
            f"WHERE {_HERE} AND fact_search MATCH ? ORDER BY {order} LIMIT ?"
        )
        return [Fact(*row) for row in self._db.rows(sql, self._project, terms, limit)]

    def remove(self, fact: Fact) -> None:
        self._db.write("DELETE FROM facts WHERE id = ?", fact.id)


class AllFacts:
    """Those of every project, for the person to look over."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def newest(self) -> list[Fact]:
        return [Fact(*row) for row in self._db.rows(f"{_HELD} ORDER BY created DESC, id DESC")]

    def correct(self, number: int, text: str) -> bool:
        """The words are the person's own from now on."""
        return bool(
            self._db.write("UPDATE OR IGNORE facts SET text = ?, untrusted = 0 WHERE id = ?", text, number)
        )

    def remove(self, number: int) -> None:
        self._db.write("DELETE FROM facts WHERE id = ?", number)
