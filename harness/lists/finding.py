"""Finding a list under the name that a person uses for it. It reads files, so call it in a thread."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..files.naming import PROSE, files_named, name_words, stems, unprotected, visible_files
from ..files.textfile import read_text
from ..files.workspace import Workspace
from ..text import spoken_list
from ..tool import ToolError
from .entries import Listing, headings

MAX_LIST_BYTES = 200_000
OPENED_FILES = 40

_SAME_LIST = {
    "shopping": ("shopping", "groceries", "grocery shopping", "shop", "supermarket", "store", "to buy"),
    "todo": ("todo", "tasks", "chores", "jobs", "errands"),
    "packing": ("packing", "to pack"),
    "reading": ("reading", "to read", "books to read", "books"),
    "films": ("films", "movies", "watch", "watchlist", "to watch", "films to watch", "movies to watch"),
    "wish": ("wish", "wishlist"),
}
_KINDS = {name_words(name): kind for kind, names in _SAME_LIST.items() for name in names}


@dataclass(frozen=True)
class Kept:
    """Where a list is, or would be."""

    path: Path
    heading: str = ""

    @property
    def name(self) -> str:
        words = re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", self.heading or self.path.stem).lower()
        return re.sub(r"\bto ?dos?\b", "to-do", re.sub(r"^my | ?\blist$", "", words))

    @property
    def title(self) -> str:
        """Follows "your"."""
        return f"list of {self.name}" if " to " in self.name else f"{self.name} list".strip()

    @property
    def has_tasks(self) -> bool:
        return "todo" in {kind_of(word) for word in self.name.split()}

    def read(self) -> Listing:
        if self.path.exists() and self.path.stat().st_size > MAX_LIST_BYTES:
            raise ToolError(
                f"{self.path.name} is over {MAX_LIST_BYTES // 1000} kB, which is too long for a list."
            )
        return Listing(read_text(self.path), self.heading)


def kind_of(name: str) -> str:
    """For the lists that most people keep, the same for each of their names."""
    return _KINDS.get(name_words(name), "")


def find_list(workspace: Workspace, name: str) -> Kept | None:
    """By its file's name, another name for the same thing, or a heading. Raises `ToolError` for several."""
    names = [name, *_SAME_LIST.get(kind_of(name), ())]
    for other in names:
        if found := files_named(workspace, other, PROSE, partly=False):
            return _only(workspace, found)
    wanted = {name_words(other) for other in names}
    for path in _small_files(workspace):
        with suppress(ToolError, OSError):
            if title := next((t for t in headings(read_text(path).text) if name_words(t) in wanted), ""):
                return Kept(path, title)
    found = [path for path in files_named(workspace, name, PROSE) if is_list(workspace, path)]
    return _only(workspace, found) if found else None


def new_list(workspace: Workspace, name: str) -> Kept:
    """Beside the others, if they have a folder."""
    if others := files_named(workspace, name, partly=False):
        raise ToolError(f"{workspace.name(others[0])} is not a plain text list, so I left it as it is.")
    plain = re.sub(r"(?i)^(?:my|the|our|an?) |(?: list)?(?:\.(?:md|txt))?$", "", name.strip())
    stem = "-".join(re.findall(r"[^\W_]+", plain.lower().replace("'", "")))[:60].replace("to-do", "todo")
    if not stem:
        raise ToolError("A list needs a name.")
    folder = "lists/" * (workspace.root / "lists").is_dir()
    return Kept(workspace.resolve(f"{folder}{stem}{'.txt' if name.endswith('.txt') else '.md'}"))


def all_lists(workspace: Workspace) -> list[Kept]:
    named = [path for path in visible_files(workspace, PROSE) if is_named_as_list(workspace, path)]
    others = [path for path in _small_files(workspace) if path not in named and is_list(workspace, path)]
    return [Kept(path) for path in (*unprotected(workspace, named[:OPENED_FILES]), *others)]


def lists_holding(workspace: Workspace, item: str) -> list[Kept]:
    found = []
    for kept in all_lists(workspace):
        with suppress(ToolError, OSError):
            found += [kept] * any(not entry.done for entry in kept.read().like(item, tasks=kept.has_tasks))
    return found


def is_list(workspace: Workspace, path: Path) -> bool:
    """By its name, or by holding nothing but a few short or bulleted lines."""
    if is_named_as_list(workspace, path):
        return True
    with suppress(ToolError, OSError):
        if path.stat().st_size <= MAX_LIST_BYTES and name_words(path.stem) != ("note",):
            lines = [
                line.strip()
                for line in read_text(path).text.splitlines()
                if line.strip(" #") and line[0] != "#"
            ]
            return bool(lines) and all(
                re.fullmatch(r"[-*+•] .*|(?:\S+ ){0,2}\S*[^\s.!?,:;]", line) for line in lines
            )
    return False


def is_named_as_list(workspace: Workspace, path: Path) -> bool:
    return bool(kind_of(path.stem)) or not {"list", "todo"}.isdisjoint(stems(workspace.name(path)))


def _small_files(workspace: Workspace) -> list[Path]:
    found = []
    for path in unprotected(workspace, list(islice(visible_files(workspace, PROSE[1:]), OPENED_FILES))):
        with suppress(OSError):
            found += [path] * (path.stat().st_size <= MAX_LIST_BYTES)
    return found


def _only(workspace: Workspace, found: list[Path]) -> Kept:
    if found[1:]:
        raise ToolError(
            f"Say which you mean: there are {spoken_list([workspace.name(p) for p in found[:5]])}."
        )
    return Kept(found[0])
