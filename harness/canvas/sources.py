"""Where artefacts get their content: workspace files and collections."""

import asyncio
from base64 import b64decode
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from ..files.textfile import read_bytes
from ..files.workspace import Workspace
from ..store.database import to_json
from ..tool import ToolError
from .kinds import image_format

Collections = Callable[[str], tuple[Sequence[str], Sequence[Sequence[Any]]] | None]
"""Gives the field names and rows of the collection with this name, if there is one."""


class Sources:
    def __init__(self, workspace: Workspace, collections: Collections) -> None:
        self.workspace = workspace
        self.collections = collections

    async def collection(self, name: str) -> bytes | None:
        """Its rows as a table file."""
        found = self.collections(name)
        if found is None:
            return None
        fields, rows = found
        return (await asyncio.to_thread(to_json, [fields, *rows])).encode()

    def file(self, name: str) -> bytes:
        """A file that nobody was asked about, so never a protected one. Blocks."""
        if self.workspace.is_protected(name):
            raise ToolError(f"{name} is a protected file.")
        try:
            return read_bytes(self.workspace.resolve(name))
        except OSError as error:
            raise ToolError(f"{name} cannot be read: {error.strerror}.") from error

    def image(self, address: str, folder: str) -> bytes:
        """The picture that a document in `folder` refers to. Blocks."""
        if address.startswith("data:"):
            try:
                content = b64decode(unquote(address.partition(",")[2]))
            except ValueError:
                content = b""
        elif ":" in address or address.startswith(("/", "\\")):
            raise ToolError("only pictures in the workspace are loaded.")
        else:
            content = self.file(f"{folder}/{unquote(address)}")
        if not image_format(content):
            raise ToolError("it is not a PNG, JPEG, GIF, WebP or BMP picture.")
        return content

    def stamp(self, name: str) -> tuple[int, int, int] | None:
        """Differs once the file has changed."""
        try:
            status = self.workspace.resolve(name).stat()
        except (ToolError, OSError):
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino
