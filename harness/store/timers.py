"""Timers and reminders that have not gone off yet."""

from dataclasses import dataclass
from typing import Literal

from .database import Database

Kind = Literal["timer", "reminder", "paused"]
"""A paused timer's times count from when it was paused, so `due` is what it has left."""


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

    def left(self, now: float) -> float:
        return self.due if self.kind == "paused" else self.due - now


class Timers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, kind: Kind, text: str, created: float, due: float, untrusted: bool = False) -> Timer:
        values = (kind, text, created, due, untrusted)
        sql = "INSERT INTO timers (kind, text, created, due, untrusted) VALUES (?, ?, ?, ?, ?)"
        return Timer(self._db.insert(sql, *values), *values)

    def put(self, timer: Timer) -> None:
        """Bring one back, or change it."""
        sql = "REPLACE INTO timers (id, kind, text, created, due, untrusted) VALUES (?, ?, ?, ?, ?, ?)"
        self._db.write(sql, timer.id, timer.kind, timer.text, timer.created, timer.due, timer.untrusted)

    def all(self) -> list[Timer]:
        """Soonest first, and the paused ones last."""
        sql = "SELECT id, kind, text, created, due, untrusted FROM timers ORDER BY kind = 'paused', due, id"
        return [Timer(*row) for row in self._db.rows(sql)]

    def pending(self, until: float = float("inf")) -> list[Timer]:
        """Those that are counting, soonest first."""
        sql = "SELECT id, kind, text, created, due, untrusted FROM timers WHERE due <= ? AND kind != 'paused'"
        return [Timer(*row) for row in self._db.rows(f"{sql} ORDER BY due, id", until)]

    def remove(self, timer: Timer) -> bool:
        """False if it was already gone."""
        return self._db.write("DELETE FROM timers WHERE id = ?", timer.id) > 0
