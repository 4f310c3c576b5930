"""Reading, writing, editing, listing and deleting workspace files."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ...models.messages import ToolCall
from ..events import Event, TurnEnded
from ..files.textfile import TextFile, read_text
from ..session import Session
from ..text import count, spoken_list
from ..tool import Call, Hearing, Need, Result, Tool, ToolError, parameters
from .editing import change_file, change_text, fingerprint, name_encoding
from .named import Named

PAGE_BYTES = 30_000
MAX_LISTED = 300
_SPOKEN_NAMES = 8
_ABOUT_A_FILE = (
    r"(?:summari[sz]e|sum up|explain|give me (?:a summary|the gist) of|what(?:'s| is| does)(?: in)?)"
    r" (?P<path>.+?)(?: about| say)?"
)
_DELETING = (
    r"(?:delete|remove|erase|trash|bin|get rid of|throw (?:away|out)) "
    r"(?!it$|th(?:at|is)$)(?P<path>[^,;]+)(?:[,;] i .*)?"
)


def register(session: Session) -> None:
    files, named = _Files(session), Named(session)
    for tool in (
        Tool(
            "read_file",
            "Read a text file.",
            parameters("page", path="string", page={"type": "integer", "minimum": 1}),
            files.read,
            read_only=True,
            needs=guard(session, "read"),
            label="Read {path}",
            hearing=named.hearing(_ABOUT_A_FILE, material=True),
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
            hearing=Hearing(choices=lambda _: {"path": []}),
        ),
        Tool(
            "delete_file",
            "Delete one file.",
            parameters(path="string"),
            files.delete,
            domain="files",
            needs=files.deletion,
            label="Delete {path}",
            hearing=named.hearing(_DELETING),
        ),
    ):
        session.registry.add_tool(tool)


def guard(session: Session, verb: str) -> Callable[[Call], list[Need]]:
    """The needs of a tool that does `verb` to its `path` argument."""
    return lambda call: session.workspace.needs(call.arguments.get("path", "."), verb)


@dataclass
class _Known:
    """A file as a conversation's model knows it."""

    fingerprint: str | None
    unread_pages: set[int] = field(default_factory=set)
    batch: tuple[ToolCall, ...] = ()
    """The reply that read it, whose other calls were made before the model saw the text."""
    only_written: bool = False


class _Files:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace
        self._known: dict[tuple[int, Path], _Known] = {}
        session.listeners.add(self._forget_written)

    async def read(self, call: Call) -> Result:
        path, name = self._target(call)
        file = await asyncio.to_thread(read_text, path)
        name_encoding(self._session, path, file)
        # A page has to survive the context's own trimming of results.
        pages = await asyncio.to_thread(
            _pages, file.text, min(PAGE_BYTES, self._session.model.window * 3 // 4)
        )
        page = int(call.arguments.get("page", 1))
        if page > len(pages):
            raise ToolError(f"{name} has only {count(len(pages), 'page')}.")
        known = self._known.get((call.conversation, path))
        if known is None or known.fingerprint != _fingerprint(file.raw):
            known = self._known[call.conversation, path] = _Known(
                _fingerprint(file.raw), set(range(len(pages)))
            )
        if page - 1 in known.unread_pages:
            known.unread_pages.remove(page - 1)
            known.batch = call.batch
        known.only_written = False
        output = pages[page - 1] or f"({name} is empty.)"
        if len(pages) > 1:
            more = f" Use page={page + 1} for more." if page < len(pages) else ""
            output += f"\n[Page {page} of {len(pages)}.{more}]"
        return Result(output)

    async def write(self, call: Call) -> Result:
        path, name = self._target(call)
        written = _Known(None, only_written=True)

        def replace(file: TextFile) -> str:
            if file.raw and (why := _ignorance(self._known.get((call.conversation, path)), file, call)):
                raise ToolError(f"{name} {why}. Read it first, or add to it with edit_file.")
            raw = file.with_line_ends(call.arguments["content"])
            written.fingerprint = _fingerprint(raw)
            return raw

        change = await change_text(self._session, path, replace)
        self._known[call.conversation, path] = written
        return Result(f"Wrote {name}.", label=f"Wrote {name}", change=change)

    async def edit(self, call: Call) -> Result:
        path, name = self._target(call)
        old, new = call.arguments["old"], call.arguments["new"]
        if not path.exists():
            raise ToolError(f"There is no file called {name}.")

        def edit(file: TextFile) -> str:
            raw = _replaced(file, old, new, name) if old else appended(file, new)
            known = self._known.get((call.conversation, path))
            if known and known.fingerprint == _fingerprint(file.raw):
                known.fingerprint = _fingerprint(raw)
            return raw

        change = await change_text(self._session, path, edit)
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
        change = await change_file(self._session, path, lambda _: None)
        return Result(f"Deleted {name}.", label=f"Deleted {name}", change=change)

    def _forget_written(self, event: Event) -> None:
        # Having written a file is knowing it for that turn only: asked to add, small models replace.
        if isinstance(event, TurnEnded):
            self._known = {key: known for key, known in self._known.items() if not known.only_written}

    def _target(self, call: Call) -> tuple[Path, str]:
        path = self._workspace.resolve(call.arguments.get("path", "."))
        return path, self._workspace.name(path)


def _fingerprint(raw: str) -> str | None:
    return fingerprint(raw.encode(errors="replace"))


def _ignorance(known: _Known | None, file: TextFile, call: Call) -> str | None:
    """Why the model cannot know what it would be replacing."""
    if known is None or (call.batch and known.batch == call.batch):
        return "already exists and you have not read it"
    if known.fingerprint != _fingerprint(file.raw):
        return "has changed since you read it"
    return "has pages that you have not read" if known.unread_pages else None


def appended(file: TextFile, addition: str) -> str:
    """The file's text with more at its end, on lines of their own."""
    gap = "\n" if file.raw and not file.raw.endswith(("\n", "\r")) and not addition.startswith("\n") else ""
    return file.raw + file.with_line_ends(gap + addition + "\n" * (not addition.endswith("\n")))


def _replaced(file: TextFile, old: str, new: str, name: str) -> str:
    found = file.count(old)
    if found != 1:
        advice = "Give more of the text around it." if found else "Read the file and copy the text exactly."
        raise ToolError(f"The old text occurs {count(found, 'time')} in {name}. {advice}")
    return file.replaced(old, new)


def _pages(text: str, size: int) -> list[str]:
    """Of at most `size` bytes each, ending at a line where one is near."""
    pages: list[str] = []
    start = 0
    while start < len(text) or not pages:
        page = text[start : start + size].encode()[:size].decode(errors="ignore")
        if start + len(page) < len(text):
            page = page[: page.rfind("\n", len(page) // 2) + 1] or page or text[start]
        pages.append(page)
        start += len(page)
    return pages
