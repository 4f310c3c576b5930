"""What a job has changed in the workspace, told apart from what the user is known to have changed."""

import asyncio
import stat
import threading
import time
import zlib
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..files.edits import Edit
from ..files.textfile import read_bytes
from ..files.undo import Facts
from ..files.workspace import Workspace
from ..tool import ToolError
from ..turn.dispatch import current_call
from .diffs import MAX_DIFF_CHARACTERS, describe_bytes, without_contents
from .listing import Listing, list_work

MAX_KEPT_FILE_BYTES = 10_000_000
MAX_KEPT_BYTES = 50_000_000
_CLOCK_SLACK_NS = 2 * 10**9  # File times can be this coarse.


@dataclass(frozen=True)
class Changed:
    """One stretch of a job's work on a file. An edit by the user ends a stretch."""

    name: str
    diff: str
    facts: Facts | None = None
    """Those of its undo step. None if the file cannot be put back."""
    replaced: bytes | None = None


@dataclass(frozen=True)
class _Seen:
    size: int
    mode: int
    times: tuple[int, int]


class Snapshot:
    """`claimed` gives the files that the agent says it has edited."""

    def __init__(self, workspace: Workspace, claimed: Callable[[], Collection[str]] = tuple) -> None:
        self._workspace = workspace
        self._claimed = claimed
        self._first = Listing()
        self._seen: dict[str, _Seen] = {}
        self._packed: dict[str, bytes] = {}
        self._found: list[Changed] = []
        self._commands = 0
        self._room_for_diffs = MAX_DIFF_CHARACTERS
        self._looking = threading.Lock()
        self._begun = time.time_ns() - _CLOCK_SLACK_NS

    async def take(self) -> None:
        self._first = await list_work(self._workspace.root)
        await asyncio.to_thread(self._keep_first)

    async def changes(self) -> list[Changed]:
        """All of the job's, oldest first."""
        await self._catch_up(None)
        return self._found

    @asynccontextmanager
    async def sparing(self, path: Path | None) -> AsyncIterator[None]:
        """A `Watcher`: what happens to the file in here is not the job's doing."""
        if (call := current_call.get(None)) and call.caller.kind == "job":
            yield
            return
        await self._catch_up(path)
        self._commands += path is None
        try:
            yield
        finally:
            try:
                await self._catch_up(path, blame=path is None)
            finally:
                self._commands -= path is None

    async def _catch_up(self, path: Path | None, *, blame: bool = True) -> None:
        workspace = self._workspace
        # While a command of the user's runs, only the agent's word tells who changed a file.
        only = () if not blame else self._claimed() if self._commands else None
        names = [workspace.name(path)] if path else (await list_work(workspace.root)).names

        def compare() -> None:
            with self._looking:
                for name, edit in self._differing(names if path else sorted({*names, *self._seen})):
                    if only is None or name in only:
                        self._found.append(self._described(name, edit))

        await asyncio.to_thread(compare)

    def _keep_first(self) -> None:
        """Small files first, so that a few films do not crowd out the notes."""
        self._seen = {name: seen for name in self._first.names if (seen := self._look(name))}
        room = MAX_KEPT_BYTES
        for name, seen in sorted(self._seen.items(), key=lambda item: item[1].size):
            if seen.size > min(room, MAX_KEPT_FILE_BYTES):
                break
            self._keep(name, self._read(name))
            room -= seen.size

    def _differing(self, names: Iterable[str]) -> Iterator[tuple[str, Edit | None]]:
        """Each file that is not as last seen, which is now seen anew. No edit, if a side is unknown."""
        for name in names:
            old, now = self._seen.get(name), self._look(name)
            if now == old or name.startswith(".aider.tags.cache"):
                continue
            missed = old is None and self._first.may_have_missed(name)
            if missed and now and max(now.times) < self._begun:
                continue
            packed = self._packed.pop(name, None)
            before = None if packed is None else zlib.decompress(packed)
            after = self._read(name) if now else None
            if now:
                self._seen[name] = now
                self._keep(name, after)
            else:
                del self._seen[name]
            if missed or (old and before is None) or (now and after is None):
                yield name, None
            elif before != after:
                yield name, Edit(name, before, after, old.mode if old else None)

    def _described(self, name: str, edit: Edit | None) -> Changed:
        if edit is None:
            return Changed(name, without_contents(name, "no earlier version was kept"))
        if self._room_for_diffs > 0:
            diff = describe_bytes(self._workspace, name, edit.before, edit.after)
            self._room_for_diffs -= len(diff)
        else:
            diff = without_contents(name, "too large to show")
        return Changed(name, diff, *edit.packed())

    def _keep(self, name: str, data: bytes | None) -> None:
        if data is not None and len(data) <= MAX_KEPT_FILE_BYTES:
            self._packed[name] = zlib.compress(data, 1)

    def _look(self, name: str) -> _Seen | None:
        """None unless it is an ordinary file, and not one of Voicebox's own."""
        path = self._workspace.root / name
        try:
            status = path.lstat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode) or self._workspace.is_private(path):
            return None
        return _Seen(status.st_size, stat.S_IMODE(status.st_mode), (status.st_mtime_ns, status.st_ctime_ns))

    def _read(self, name: str) -> bytes | None:
        """Never through a link: a folder that git knows may have become one."""
        with suppress(ToolError, OSError):
            if (path := self._workspace.resolve(name)) == self._workspace.root / name:
                return read_bytes(path)
        return None


def without_edits(changes: list[Changed], edits: Collection[Facts]) -> Iterator[Changed]:
    """Leaves out the edits that another Voicebox has made, which no watcher saw."""
    for change in changes:
        theirs = [edit for edit in edits if edit["path"] == change.name]
        if not theirs or not change.facts or change.facts["was"] == theirs[-1]["after"]:
            yield change
        elif (change.facts["was"], change.facts["after"]) != (theirs[0]["was"], theirs[-1]["after"]):
            yield Changed(change.name, without_contents(change.name, "also by you, meanwhile"))
