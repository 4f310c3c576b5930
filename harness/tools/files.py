"""Reading, writing, editing, listing and deleting workspace files."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..events import Event, TurnEnded
from ..session import Session
from ..text import count, spoken_list
from ..textfile import TextFile, decode, read_bytes
from ..tool import Call, Need, Result, Tool, ToolError, parameters
from .editing import contents, fingerprint, replace_file, revert_file

PAGE_CHARACTERS = 30_000
MAX_LISTED = 300
_SPOKEN_NAMES = 8


def register(session: Session) -> None:
    files = _Files(session)
    session.changes.reverters["file"] = partial(revert_file, session)
    for tool in (
        Tool(
            "read_file",
            "Read a text file.",
            parameters("page", path="string", page={"type": "integer", "minimum": 1}),
            files.read,
            read_only=True,
            needs=guard(session, "read"),
            label="Read {path}",
        ),
        Tool(
            "write_file",
            "Create or replace a file.",
            parameters(path="string", content="string"),
            files.write,
            needs=guard(session, "change"),
            label="Write {path}",
        ),
        Tool(
            "edit_file",
            "Replace old with new in a file. Empty old appends.",
            parameters(path="string", old="string", new="string"),
            files.edit,
            needs=guard(session, "change"),
            label="Edit {path}",
        ),
        Tool(
            "list_files",
            "List a folder.",
            parameters("path", path="string"),
            files.list_folder,
            read_only=True,
            needs=guard(session, "list"),
            label="List files",
        ),
        Tool(
            "delete_file",
            "Delete one file.",
            parameters(path="string"),
            files.delete,
            domain="files",
            needs=files.deletion,
            label="Delete {path}",
        ),
    ):
        session.registry.add_tool(tool)


def guard(session: Session, verb: str) -> Callable[[Call], list[Need]]:
    """The needs of a tool that does `verb` to its `path` argument."""
    return lambda call: session.workspace.needs(call.arguments.get("path", "."), verb)


class _Files:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace
        self._seen: dict[tuple[int, Path], str | None] = {}
        """Each file as a conversation's model last read it."""
        self._unread: set[tuple[int, Path]] = set()
        session.listeners.append(self._forget_unread)

    def _forget_unread(self, event: Event) -> None:
        # Having written a file is knowing it for that turn only: asked to add, small models replace.
        while isinstance(event, TurnEnded) and self._unread:
            self._seen.pop(self._unread.pop(), None)

    async def read(self, call: Call) -> Result:
        path, name = self._target(call)
        data = await asyncio.to_thread(read_bytes, path)
        text = (await asyncio.to_thread(decode, data, name)).text
        # A page has to survive the context's own trimming of results.
        pages = _pages(text, min(PAGE_CHARACTERS, self._session.model.window * 3 // 4))
        page = int(call.arguments.get("page", 1))
        if page > len(pages):
            raise ToolError(f"{name} has only {count(len(pages), 'page')}.")
        self._seen[call.conversation, path] = fingerprint(data)
        output = pages[page - 1] or f"({name} is empty.)"
        if len(pages) > 1:
            more = f" Use page={page + 1} for more." if page < len(pages) else ""
            output += f"\n[Page {page} of {len(pages)}.{more}]"
        return Result(output)

    async def write(self, call: Call) -> Result:
        path, name = self._target(call)
        before = await asyncio.to_thread(contents, path)
        file = TextFile()
        if before:
            seen = self._seen.get((call.conversation, path))
            if seen != fingerprint(before):
                why = "has changed since you read it" if seen else "already exists and you have not read it"
                raise ToolError(f"{name} {why}. Read it first, or add to it with edit_file.")
            file = decode(before, name)
        data = file.encode(file.with_line_ends(call.arguments["content"]))
        change = await replace_file(self._session, path, data)
        self._seen[call.conversation, path] = fingerprint(data)
        self._unread.add((call.conversation, path))
        return Result(f"Wrote {name}.", label=f"Wrote {name}", change=change)

    async def edit(self, call: Call) -> Result:
        path, name = self._target(call)
        before = await asyncio.to_thread(read_bytes, path)
        file = decode(before, name)
        old, new = call.arguments["old"], call.arguments["new"]
        data = file.encode(_replaced(file, old, new, name) if old else appended(file, new))
        change = await replace_file(self._session, path, data)
        if self._seen.get((call.conversation, path)) == fingerprint(before):
            self._seen[call.conversation, path] = fingerprint(data)
        return Result(f"Edited {name}.", label=f"Edited {name}", change=change)

    def list_folder(self, call: Call) -> Result:
        folder, name = self._target(call)
        if not folder.is_dir():
            raise ToolError(f"There is no folder called {name}.")
        entries = sorted(self._workspace.children(folder), key=lambda path: path.name.casefold())
        names = [path.name + "/" * path.is_dir() for path in entries]
        if not names:
            return Result("There are no files here yet.", label="Listed files")
        more = [f"… and {len(names) - MAX_LISTED} more"] * (len(names) > MAX_LISTED)
        visible = [name.rstrip("/") for name in names if not name.startswith(".")]
        said = visible[:_SPOKEN_NAMES] + [f"{len(visible) - _SPOKEN_NAMES} more"] * (
            len(visible) > _SPOKEN_NAMES
        )
        spoken = f"You have {spoken_list(said)}." if said else "There are only hidden files here."
        return Result("\n".join(names[:MAX_LISTED] + more), label="Listed files", spoken=spoken)

    def deletion(self, call: Call) -> list[Need]:
        path, name = self._target(call)
        if not path.is_file():
            raise ToolError(f"{name} is a folder." if path.is_dir() else f"There is no file called {name}.")
        given = self._workspace.root / call.arguments["path"]
        if given.is_symlink():
            raise ToolError(f"{given.name} is a link to {name}. Name the file itself to delete it.")
        return [Need("delete", f"delete {name}", "delete_file"), *guard(self._session, "delete")(call)]

    async def delete(self, call: Call) -> Result:
        path, name = self._target(call)
        change = await replace_file(self._session, path, None)
        return Result(f"Deleted {name}.", label=f"Deleted {name}", change=change)

    def _target(self, call: Call) -> tuple[Path, str]:
        path = self._workspace.resolve(call.arguments.get("path", "."))
        return path, self._workspace.name(path)


def appended(file: TextFile, addition: str) -> str:
    """The file's text with more at its end, on lines of their own."""
    gap = "\n" if file.raw and not file.raw.endswith(("\n", "\r")) and not addition.startswith("\n") else ""
    return file.raw + file.with_line_ends(gap + addition + "\n" * (not addition.endswith("\n")))


def _replaced(file: TextFile, old: str, new: str, name: str) -> str:
    # Matching in the saved text leaves every other line end alone, even in a file of mixed ones.
    ending = file.with_line_ends
    saved = ending(old) if ending(old) in file.raw else old
    found = file.raw.count(saved)
    if found != 1:
        advice = "Give more of the text around it." if found else "Read the file and copy the text exactly."
        raise ToolError(f"The old text occurs {count(found, 'time')} in {name}. {advice}")
    return file.raw.replace(saved, ending(new))


def _pages(text: str, size: int) -> list[str]:
    pages, start = [], 0
    while len(text) - start > size:
        end = text.rfind("\n", start + size // 2, start + size) + 1 or start + size
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]
