"""Opening, migrating and querying the database.

Reading never waits. Writing does, while another connection writes, and the event loop must not. So
code on the loop first awaits `writable`, or hands its write to `soon`, or a large one to `in_thread`.
"""

import asyncio
import json
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 10
_RETRY_SECONDS = 0.02
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_BUSY = "The history cannot be saved just now: another program is holding it."
_PRAGMAS = (
    "journal_mode = WAL",
    "journal_size_limit = 4000000",
    "synchronous = NORMAL",
    "foreign_keys = ON",
    "secure_delete = ON",
)

T = TypeVar("T")

logger = logging.getLogger(__name__)


class StoreError(Exception):
    """The database cannot be used just now. The message says why, in a plain sentence."""

    fit_to_show = True


class _DamagedError(StoreError):
    pass


class _BusyError(StoreError):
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
        self._put_off: list[Callable[[], object]] = []
        self._retry: asyncio.TimerHandle | None = None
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
        self._catch_up()
        self._connection.close()

    async def writable(self) -> None:
        """Returns, with all earlier writes made, when the next ones will not have to wait."""
        deadline = time.monotonic() + _BUSY_SECONDS
        while self._is_held():
            if time.monotonic() > deadline:
                raise StoreError(_BUSY)
            await asyncio.sleep(_RETRY_SECONDS)
        self._catch_up()

    def soon(self, write: Callable[[], object]) -> None:
        """A write that nothing waits for: made now, or, in its order, once the database is free."""
        if self._is_held() and _on_event_loop():
            self._put_off.append(write)
            self._retry_later()
        else:
            self._catch_up()
            write()

    def write_soon(self, sql: str, *values: Any) -> None:
        self.soon(lambda: self.write(sql, *values))

    async def in_thread(self, work: Callable[["Database"], T]) -> T:
        """Work that takes long, on a connection of its own."""
        if self.path is None:
            return work(self)

        def connect_and_work() -> T:
            with closing(_Second(self.path)) as db:
                return work(db)

        await self.writable()
        return await asyncio.to_thread(connect_and_work)

    def rows(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._explained():
            return self._connection.execute(sql, _storable(values)).fetchall()

    def row(self, sql: str, *values: Any) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def insert(self, sql: str, *values: Any) -> int:
        """Returns the new row's id."""
        self._catch_up()
        with self._explained():
            return self._connection.execute(sql, _storable(values)).lastrowid or 0

    def write(self, sql: str, *values: Any) -> int:
        """Returns how many rows changed."""
        self._catch_up()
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

    def _is_held(self) -> bool:
        """Whether another connection is writing."""
        if self.path is None or self._connection.in_transaction:
            return False
        self.rows("PRAGMA busy_timeout = 0")
        try:
            self.rows("BEGIN IMMEDIATE")
            self._connection.rollback()
        except _BusyError:
            return True
        finally:
            self.rows(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")
        return False

    def _retry_later(self) -> None:
        def retry() -> None:
            self._retry = None
            if self._is_held():
                self._retry_later()
            else:
                self._catch_up()

        self._retry = self._retry or asyncio.get_running_loop().call_later(_RETRY_SECONDS, retry)

    def _catch_up(self) -> None:
        if self._retry:
            self._retry.cancel()
        writes, self._put_off, self._retry = self._put_off, [], None
        for write in writes:
            try:
                write()
            except (StoreError, sqlite3.IntegrityError):
                logger.exception("A write that had been put off failed")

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
        self._connect()
        try:
            self._migrate()
        except StoreError:
            self.close()
            raise

    def _connect(self) -> None:
        with self._explained():
            self._connection = sqlite3.connect(
                self.path or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row

    def _tune(self) -> None:
        for pragma in _PRAGMAS:
            self.rows(f"PRAGMA {pragma}")

    def _migrate(self) -> None:
        scripts = migrations()
        version = self.rows("PRAGMA user_version")[0][0]
        if version > max(scripts):
            raise StoreError(
                f"{self.path} was written by a newer Voicebox (format {version}; this one reads up to "
                f"{max(scripts)}). Update Voicebox to open it."
            )
        self._tune()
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
            if name.startswith("SQLITE_BUSY"):
                raise _BusyError(_BUSY) from error
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise StoreError("The history cannot be saved: the disk is full or failing.") from error
            raise StoreError(f"The history cannot be used: {error}.") from error


class _Second(Database):
    """Another connection to a file that is open, and so must not be set aside."""

    def _open_or_replace(self, path: Path) -> None:
        self._connect()
        self._tune()


def _on_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _damage_marker(path: Path) -> Path:
    return path.with_name(f"{path.name}.needs-setting-aside")


def _storable(values: tuple[Any, ...]) -> list[Any]:
    # Models and file names can bring lone surrogates, which SQLite refuses.
    return [value.encode(errors="replace").decode() if isinstance(value, str) else value for value in values]
