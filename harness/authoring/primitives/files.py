"""Workspace files under a given pattern."""

import asyncio
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ...files.textfile import TextFile, read_text
from ...files.workspace import Skipped, Workspace
from ...session import Session
from ...tool import Need, Result, ToolError
from ...tools.editing import change_text
from ...tools.files import appended
from ..documents import fill_document
from ..templates import SLOT, Arguments, fill_text, require
from .base import Context, Done, Primitive

_VERBS = {"read": "read", "list": "list", "write": "create and overwrite", "append": "create and add to"}


class Files(Primitive):
    KEYS = ("action", "pattern", "path", "content")
    EXAMPLE = '{"action":"append","pattern":"notes/*.md","path":"notes/{topic}.md","content":"{text}"}'

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self._action = self.choice("action", _VERBS)
        self.read_only = self._action in ("read", "list")
        self._path = self.text("path", "")
        self._pattern = self.text("pattern", SLOT.sub("*", self._path) or None).removeprefix("./")
        self._content = "" if self.read_only else self.text("content")
        if re.search(r"^[/~]|[\\:{}]|(?:^|/)\.\.(?:/|$)", self._pattern):
            raise self.refusal("bounds.pattern must lie inside the workspace, with * and ** but no slot.")
        if not self._path and self._action != "list" and "*" in self._pattern:
            raise self.refusal("bounds.path must say which file of the pattern is meant.")

    def reach(self) -> list[str]:
        which = "files matching" if "*" in self._pattern else "file"
        return [f"{_VERBS[self._action]} the workspace {which} {self._pattern}"]

    def needs(self, session: Session, arguments: Arguments) -> list[Need]:
        if self._action == "list":
            return []
        self._file(session.workspace, arguments)
        return session.workspace.needs(self._name(arguments), "read" if self.read_only else "change")

    async def run(self, context: Context, arguments: Arguments) -> Done:
        workspace = context.session.workspace
        if self._action == "list":
            names = await asyncio.to_thread(self._listing, workspace, skipped := Skipped())
            more = f"\nThe listing stopped at {skipped.stopped_at}." if skipped.stopped_at else ""
            return Done(Result(("\n".join(names) or "No files match.") + more), names)
        path = self._file(workspace, arguments)
        name = workspace.name(path)
        if self._action == "read":
            return Done(Result((await asyncio.to_thread(read_text, path)).text, label=f"Read {name}"))
        adding, kind = self._action == "append", path.suffix.lower().removeprefix(".")
        is_whole = SLOT.fullmatch(self._content) and not (adding and kind in ("csv", "tsv"))
        content = fill_document(self._content, arguments, "text" if is_whole else kind)
        put = appended if adding else TextFile.with_line_ends
        change = await change_text(context.session, path, lambda file: put(file, content))
        said = f"Added to {name}" if adding else f"Wrote {name}"
        return Done(Result(f"{said}.", label=said, change=change))

    def _name(self, arguments: Arguments) -> str:
        require(self._path, arguments)
        return fill_text(self._path, arguments) or self._pattern

    def _file(self, workspace: Workspace, arguments: Arguments) -> Path:
        # Matched once resolved, so that neither ".." nor a link leads out of the pattern.
        path = workspace.resolve(self._name(arguments))
        if not self._holds(workspace.name(path)):
            raise ToolError(f"{self._name(arguments)} is outside this tool's pattern, {self._pattern}.")
        return path

    def _listing(self, workspace: Workspace, skipped: Skipped) -> list[str]:
        return [name for name in map(workspace.name, workspace.walk(skipped=skipped)) if self._holds(name)]

    def _holds(self, name: str) -> bool:
        parts = name.split("/")
        matched = {0}  # How many parts the pattern can have used up so far.
        for piece in self._pattern.split("/"):
            if piece == "**":
                matched = set(range(min(matched, default=len(parts) + 1), len(parts) + 1))
            else:
                only_stars = re.sub(r"[\[?]", r"[\g<0>]", piece)
                matched = {n + 1 for n in matched if n < len(parts) and fnmatchcase(parts[n], only_stars)}
        return len(parts) in matched
