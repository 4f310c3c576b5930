"""Changing workspace files so that each change can be undone."""

import asyncio
import hashlib
import stat
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..events import Event
from ..session import Session
from ..textfile import read_bytes, write_atomically
from ..tool import ToolError


@dataclass(frozen=True)
class FileChanged(Event):
    """A tool wrote, deleted or restored a workspace file."""

    path: Path


def fingerprint(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def contents(path: Path) -> bytes | None:
    return read_bytes(path) if path.exists() else None


async def replace_file(session: Session, path: Path, data: bytes | None) -> int:
    """Write the file, or delete it for None, keeping its old version. Returns the change to undo."""
    before = await asyncio.to_thread(contents, path)
    facts = {
        "path": session.workspace.name(path),
        "after": fingerprint(data),
        "mode": None if before is None else stat.S_IMODE(path.stat().st_mode),
    }
    # Recorded first: a crash between the two steps must not lose the old version.
    change = session.changes.record("file", facts, before)
    try:
        await _put(path, data, None)
    except OSError:
        session.changes.discard(change)
        raise
    session.emit(FileChanged(path))
    return change


async def revert_file(session: Session, facts: Mapping[str, Any], before: bytes | None) -> str:
    name = facts["path"]
    path = session.workspace.resolve(name)
    now = await asyncio.to_thread(contents, path)
    if now != before and fingerprint(now) != facts["after"]:
        raise ToolError(f"{name} has changed since, so I left it as it is.")
    await _put(path, before, facts["mode"])
    session.emit(FileChanged(path))
    return f"I removed {name} again." if before is None else f"I put {name} back as it was."


async def _put(path: Path, data: bytes | None, mode: int | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        await asyncio.to_thread(write_atomically, path, data, mode)
