"""The person's own ways of asking for a call. They hold in every project."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .database import Database, to_json


@dataclass(frozen=True)
class Wording:
    id: int
    words: str
    meant: str
    """The request that was understood."""
    tool: str
    arguments: Mapping[str, Any]


class Wordings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, words: str, meant: str, tool: str, arguments: Mapping[str, Any]) -> int:
        sql = "INSERT INTO wordings (words, meant, tool, arguments, created) VALUES (?, ?, ?, ?, ?)"
        return self._db.insert(sql, words, meant, tool, to_json(arguments), time.time())

    def newest(self) -> list[Wording]:
        rows = self._db.rows("SELECT * FROM wordings ORDER BY id DESC")
        return [Wording(r["id"], r["words"], r["meant"], r["tool"], json.loads(r["arguments"])) for r in rows]

    def remove(self, number: int) -> bool:
        return bool(self._db.write("DELETE FROM wordings WHERE id = ?", number))
