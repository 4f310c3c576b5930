"""Changing workspace files so that each change can be undone."""

import asyncio
import hashlib
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..events import Event
from ..files.textfile import TextFile, decode, read_bytes, write_atomically
from ..session import Session
from ..tool import ToolError


@dataclass(frozen=True)
class FileChanged(Event):
    """A tool wrote, deleted or restored a workspace file."""

    path: Path


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


async def change_file(session: Session, path: Path, change: Callable[[bytes | None], bytes | None]) -> int:
    """Put `change(old bytes)` in the file's place, where None is no file. Returns the change to undo."""
    async with session.changes.exclusively():
        before = await asyncio.to_thread(_contents, path)
        after = await asyncio.to_thread(change, before)
        facts = {
            "path": session.workspace.name(path),
            "after": fingerprint(after),
            "mode": None if before is None else stat.S_IMODE(path.stat().st_mode),
        }
        # Recorded first: a crash between the two steps must not lose the old version.
        recorded = session.changes.record("file", facts, before)
        try:
            await _put(path, after, None)
        except OSError:
            session.changes.discard(recorded)
            raise
    session.emit(FileChanged(path))
    return recorded


async def change_text(session: Session, path: Path, change: Callable[[TextFile], str]) -> int:
    """The same for a text file, which keeps its encoding. One that is not there starts empty."""

    def recode(before: bytes | None) -> bytes:
        file = decode(before or b"", path.name)
        return file.encode(change(file))

    return await change_file(session, path, recode)


async def revert_file(session: Session, facts: Mapping[str, Any], before: bytes | None) -> str:
    name = facts["path"]
    path = session.workspace.resolve(name)
    async with session.changes.exclusively():
        now = await asyncio.to_thread(_contents, path)
        if now != before and fingerprint(now) != facts["after"]:
            raise ToolError(f"{name} has changed since, so I left it as it is.")
        await _put(path, before, facts["mode"])
    session.emit(FileChanged(path))
    return f"I removed {name} again." if before is None else f"I put {name} back as it was."


def _contents(path: Path) -> bytes | None:
    return read_bytes(path) if path.exists() else None


async def _put(path: Path, data: bytes | None, mode: int | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        await asyncio.to_thread(write_atomically, path, data, mode)
