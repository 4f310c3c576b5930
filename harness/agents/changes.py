"""What changed in the workspace while a job ran. It needs no repository, and never writes to one."""

import asyncio
import difflib
import os
import stat
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ..files.textfile import decode
from ..files.workspace import MAX_WALKED_FILES, Workspace
from ..process.children import run
from ..text import shorten
from ..tool import ToolError

MAX_COMPARED_BYTES = 500_000
MAX_KEPT_BYTES = 50_000_000
MAX_DIFF_CHARACTERS = 1_000_000
_CLOCK_SLACK_NS = 2 * 10**9  # File times can be this coarse.
_LISTING_SECONDS = 30
_LISTING_BYTES = 20_000_000
_NOT_WORK = (".git", ".hg", ".venv", "node_modules", "__pycache__")


@dataclass(frozen=True)
class _Kept:
    stamp: tuple[int, int, int]
    packed: bytes | None
    """None for a file that is too large."""


class Snapshot:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files: dict[str, _Kept] = {}
        self._begun = time.time_ns() - _CLOCK_SLACK_NS

    async def take(self) -> None:
        await asyncio.to_thread(self._keep, await self._names())

    async def changes(self) -> dict[str, str]:
        """The diff of each file that is no longer as it was taken."""
        return await asyncio.to_thread(self._compare, await self._names())

    async def _names(self) -> list[str]:
        root = self._workspace.root
        if (root / ".git").exists():
            # Git knows what is ignored. The folder's own configuration must not start a program here.
            listing = [
                "git",
                "-c",
                "core.fsmonitor=false",
                "-C",
                str(root),
                "ls-files",
                "-zco",
                "--exclude-standard",
            ]
            with suppress(OSError):
                done = await run(listing, timeout=_LISTING_SECONDS, max_output=_LISTING_BYTES, cwd=os.sep)
                if done.code == 0:
                    return await asyncio.to_thread(self._opened, done.output.split("\0")[:-1])
        return await asyncio.to_thread(lambda: list(islice(self._walk(root), MAX_WALKED_FILES)))

    def _opened(self, names: list[str]) -> list[str]:
        """Git names a submodule or a repository within its own, but not the files in there."""
        paths = (self._workspace.root / name for name in names)
        inner = (path for path in paths if os.path.isdir(path) and not path.is_symlink())  # noqa: PTH112
        return [*names, *islice(chain.from_iterable(map(self._walk, inner)), MAX_WALKED_FILES)]

    def _walk(self, top: Path) -> Iterator[str]:
        for folder, folders, files in os.walk(top):
            folders[:] = sorted(n for n in folders if not (n in _NOT_WORK or n.endswith("_cache")))
            yield from (self._workspace.name(self._workspace.root / folder / name) for name in sorted(files))

    def _keep(self, names: list[str]) -> None:
        room = MAX_KEPT_BYTES
        for name in names:
            if stamp := self._stamp(name):
                data = self._read(name, stamp) if room > 0 else None
                self._files[name] = _Kept(stamp, None if data is None else zlib.compress(data, 1))
                room -= len(data or b"")

    def _compare(self, names: list[str]) -> dict[str, str]:
        diffs, room = {}, MAX_DIFF_CHARACTERS
        for name in sorted({*names, *self._files}):
            kept, stamp = self._files.get(name), self._stamp(name)
            if stamp == (kept and kept.stamp) or name.startswith(".aider.tags.cache"):
                continue
            if kept is None and stamp and max(stamp[1:]) < self._begun:
                continue  # It was there before, but ignored or beyond the limit of the listing.
            old = zlib.decompress(kept.packed) if kept and kept.packed is not None else None
            new = self._read(name, stamp) if stamp else None
            if old is not None and old == new:
                continue
            if room <= 0 or (kept and old is None) or (stamp and new is None):
                diffs[name] = _without_contents(name, "too large to show")
            else:
                diffs[name] = self._diff(name, old, new)
                room -= len(diffs[name])
        return diffs

    def _diff(self, name: str, old: bytes | None, new: bytes | None) -> str:
        try:
            before, after = (None if data is None else decode(data, name).raw for data in (old, new))
        except ToolError:
            return _without_contents(name, "not text")
        return describe_edit(self._workspace, name, before, after)

    def _stamp(self, name: str) -> tuple[int, int, int] | None:
        """None unless it is an ordinary file, and not one of Voicebox's own."""
        path = self._workspace.root / name
        try:
            status = path.lstat()
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode) or self._workspace.is_private(path):
            return None
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _read(self, name: str, stamp: tuple[int, int, int]) -> bytes | None:
        try:
            return (self._workspace.root / name).read_bytes() if stamp[0] <= MAX_COMPARED_BYTES else None
        except OSError:
            return None


def one_diff(diffs: dict[str, str]) -> str:
    return shorten("".join(diffs.values()), MAX_DIFF_CHARACTERS)


def describe_edit(workspace: Workspace, path: str, old: str | None, new: str | None) -> str:
    """A unified diff that never shows what is in a protected file, or in one outside the workspace."""
    try:
        name = workspace.name(workspace.resolve(path))
        if workspace.is_protected(path):
            return _without_contents(name, "protected, so its contents are not shown")
    except ToolError:
        return _without_contents(path, "outside the workspace, so its contents are not shown")
    if max(len(old or ""), len(new or "")) > MAX_COMPARED_BYTES:
        return _without_contents(name, "too large to show")
    return unified_diff(name, old, new) or _without_contents(name, "no line differs")


def unified_diff(name: str, old: str | None, new: str | None) -> str:
    sides = ("/dev/null" if old is None else f"a/{name}", "/dev/null" if new is None else f"b/{name}")
    lines = difflib.unified_diff(_lines(old), _lines(new), *sides)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _lines(text: str | None) -> list[str]:
    *whole, last = (text or "").split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _without_contents(name: str, why: str) -> str:
    return f"--- a/{name}\n+++ b/{name}\nChanged: {why}.\n"
