"""Timers and reminders that have not gone off yet."""

from dataclasses import dataclass
from typing import Literal

from .database import Database

Kind = Literal["timer", "reminder"]


@dataclass(frozen=True)
class Timer:
    id: int
    kind: Kind
    text: str
    created: float
    due: float
    untrusted: int

    @property
    def seconds(self) -> int:
        return round(self.due - self.created)


class Timers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, kind: Kind, text: str, created: float, due: float, untrusted: bool = False) -> Timer:
        values = (kind, text, created, due, untrusted)
        sql = "INSERT INTO timers (kind, text, created, due, untrusted) VALUES (?, ?, ?, ?, ?)"
        return Timer(self._db.insert(sql, *values), *values)

    def pending(self, until: float = float("inf")) -> list[Timer]:
        """Soonest first."""
        sql = "SELECT id, kind, text, created, due, untrusted FROM timers WHERE due <= ? ORDER BY due, id"
        return [Timer(*row) for row in self._db.rows(sql, until)]

    def remove(self, timer: Timer) -> bool:
        """False if it was already gone."""
        return self._db.write("DELETE FROM timers WHERE id = ?", timer.id) > 0
