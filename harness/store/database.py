"""Opening, migrating and querying the database."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 10
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


class StoreError(Exception):
    """The database cannot be used just now. The message says why, in a plain sentence."""


class _DamagedError(StoreError):
    pass


def migrations() -> dict[int, Path]:
    """Each script by the format version that it leads to. A released script never changes."""
    return {int(script.name.partition("_")[0]): script for script in sorted(_MIGRATIONS.glob("*.sql"))}


def to_json(value: object) -> str:
    return json.dumps(value, default=dict, ensure_ascii=False)


class Database:
    """One connection, used by one thread at a time. With no path, it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.notice: str | None = None
        """Set when a damaged database had to be put aside."""
        if path is None:
            self._open()
            return
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                self._open_or_replace(path)
        except OSError as error:
            raise StoreError(f"The history in {path} cannot be opened: {error.strerror}.") from error

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(sql, _storable(values)).fetchall()

    def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def insert(self, sql: str, *values: Any) -> int:
        """Returns the new row's id."""
        with self._explained():
            return self._connection.execute(sql, _storable(values)).lastrowid or 0

    def write(self, sql: str, *values: Any) -> int:
        """Returns how many rows changed."""
        with self._explained():
            return self._connection.execute(sql, _storable(values)).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Never await inside: other tasks share the connection."""
        if self._connection.in_transaction:
            yield
            return
        self.write("BEGIN IMMEDIATE")
        try:
            yield
            self.write("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def _open_or_replace(self, path: Path) -> None:
        if _damage_marker(path).exists():
            self._set_aside(path)
        try:
            self._open()
        except _DamagedError:
            self._set_aside(path)
            self._open()

    def _open(self) -> None:
        if self.path:
            self.path.touch(mode=0o600)
        with self._explained():
            self._connection = sqlite3.connect(
                self.path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row
        try:
            self._migrate()
        except StoreError:
            self.close()
            raise

    def _migrate(self) -> None:
        scripts = migrations()
        version = self.rows("PRAGMA user_version")[0][0]
        if version > max(scripts):
            raise StoreError(
                f"{self.path} was written by a newer Voicebox (format {version}; this one reads up to "
                f"{max(scripts)}). Update Voicebox to open it."
            )
        for pragma in (
            "journal_mode = WAL",
            "synchronous = NORMAL",
            "foreign_keys = ON",
            "secure_delete = ON",
        ):
            self.rows(f"PRAGMA {pragma}")
        for number, script in scripts.items():
            if number > version:
                with self._explained():
                    sql = script.read_text("utf-8")
                    self._connection.executescript(
                        f"BEGIN IMMEDIATE; {sql}\nPRAGMA user_version = {number}; COMMIT;"
                    )

    def _set_aside(self, path: Path) -> None:
        aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
        _damage_marker(path).unlink(missing_ok=True)
        self.notice = f"The history was damaged, so a new one was started. The old file is kept as {aside}."

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(_DAMAGE):
                # A full check at every launch would grow with the history, so damage is noted when met.
                if self.path:
                    with suppress(OSError):
                        _damage_marker(self.path).touch()
                raise _DamagedError("The history is damaged. Restart Voicebox to set it aside.") from error
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise StoreError("The history cannot be saved: the disk is full or failing.") from error
            raise StoreError(f"The history cannot be used: {error}.") from error


def _damage_marker(path: Path) -> Path:
    return path.with_name(f"{path.name}.needs-setting-aside")


def _storable(values: tuple[Any, ...]) -> list[Any]:
    # Models and file names can bring lone surrogates, which SQLite refuses.
    return [value.encode(errors="replace").decode() if isinstance(value, str) else value for value in values]
