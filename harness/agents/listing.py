"""Which files of a workspace are a job's concern. It needs no repository, and never writes to one."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path, PurePosixPath

from ..files.workspace import MAX_WALKED_FILES
from ..process.children import run

_LISTING_SECONDS = 30
_LISTING_BYTES = 20_000_000
_NOT_WORK = (".git", ".hg", ".venv", "node_modules", "__pycache__")


@dataclass
class Listing:
    names: list[str] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    """Files and folders that are there but were not listed. "." is the whole workspace."""

    def may_have_missed(self, name: str) -> bool:
        return not self.left_out.isdisjoint(map(str, (name, *PurePosixPath(name).parents)))


async def list_work(root: Path) -> Listing:
    if (root / ".git").exists():
        with suppress(OSError):
            names = await _ask_git(root, "--cached")
            ignored = await _ask_git(root, "--ignored", "--directory")
            return await asyncio.to_thread(_walked, root, Listing(names, set(ignored)), names)
    return await asyncio.to_thread(_walked, root, Listing(), ["."])


async def _ask_git(root: Path, *options: str) -> list[str]:
    # The folder's own configuration must not start a program here.
    git = ["git", "-c", "core.fsmonitor=false", "-C", str(root), "ls-files", "-zo", "--exclude-standard"]
    done = await run([*git, *options], timeout=_LISTING_SECONDS, max_output=_LISTING_BYTES, cwd=os.sep)
    if done.code or done.truncated:
        raise OSError("git gave no listing")
    return [name.removesuffix("/") for name in done.output.split("\0")[:-1]]


def _walked(root: Path, listing: Listing, tops: list[str]) -> Listing:
    """Git names a submodule or a repository within its own, but not the files in there."""

    def walk(top: Path) -> Iterator[str]:
        for folder, folders, files in os.walk(top):
            here = Path(folder).relative_to(root)
            skipped = {name for name in folders if name in _NOT_WORK or name.endswith("_cache")}
            listing.left_out.update((here / name).as_posix() for name in skipped)
            folders[:] = sorted(set(folders) - skipped)
            yield from ((here / name).as_posix() for name in sorted(files))

    inner = (path for path in map(root.joinpath, tops) if os.path.isdir(path) and not path.is_symlink())  # noqa: PTH112
    found = chain.from_iterable(map(walk, inner))
    listing.names += list(islice(found, MAX_WALKED_FILES))
    if next(found, None):
        listing.left_out.add(".")
    return listing
