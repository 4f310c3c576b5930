"""Kept tools as JSON files, which people may edit and share. A file proposes; only an approval decides."""

import json
import os
from contextlib import suppress
from pathlib import Path

from ..files.textfile import read_text, write_atomically
from ..records.fields import Fields
from ..records.store import Collections
from ..session import Session
from ..tool import ToolError
from .definition import MAX_DEFINITION_CHARACTERS, Definition, parse
from .events import Scope
from .store import StoredTool, ToolStore

MAX_KEPT_TOOLS = 500
PROJECT_FOLDER = ".voicebox/tools"


class Folders:
    def __init__(self, session: Session, store: ToolStore) -> None:
        self._session = session
        self._store = store

    def read(self, path: Path) -> Definition:
        """Raises `ToolError` that names the file."""
        try:
            if path.stat().st_size > 10 * MAX_DEFINITION_CHARACTERS:
                raise ToolError("It is too large to be a tool.")
            return parse(json.loads(read_text(path).text), self.fields_of)
        except OSError as error:
            raise ToolError(f"{path} cannot be read: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise ToolError(f"{path} is not JSON: {error}.") from error
        except ToolError as error:
            raise ToolError(f"{path}: {error}") from error

    def fields_of(self, name: str) -> Fields | None:
        collection = Collections(self._session.db, self._session.project).find(name)
        return collection.fields if collection else None

    def write(self, tool: StoredTool) -> None:
        # The database holds the tool, so a read-only folder costs only the copy.
        with suppress(OSError):
            if path := self._path(tool):
                write_atomically(path, tool.definition.as_file())
                self._store.set(tool.id, "stamp", _stamp(path))

    def delete(self, tool: StoredTool) -> None:
        if path := self._path(tool):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise ToolError(f"{path} cannot be deleted: {error.strerror}.") from error

    def edited(self, tool: StoredTool) -> bool:
        path = self._path(tool)
        return path is not None and _stamp(path) not in (None, tool.stamp)

    def scan(self, tools: list[StoredTool]) -> tuple[list[str], dict[tuple[Scope, str], str]]:
        """Take in new and edited files, unapproved. Returns their names, and why others were left out."""
        known = {(tool.scope, tool.name): tool for tool in tools}
        arrived: list[str] = []
        problems: dict[tuple[Scope, str], str] = {}
        scope: Scope
        for scope in ("everywhere", "project"):
            for name, file in self._files(scope):
                tool, stamp = known.get((scope, name)), _stamp(file)
                if tool and tool.stamp == stamp:
                    continue
                try:
                    if tool is None and len(known) + len(arrived) >= MAX_KEPT_TOOLS:
                        raise ToolError(f"{file} was left out: at most {MAX_KEPT_TOOLS} tools are kept.")
                    if tool is None and ("everywhere", name) in known:
                        raise ToolError(f"{file} was left out: a tool called {name} is kept everywhere.")
                    arrived += [name] * self._take_in(Path(file), scope, tool, stamp)
                except ToolError as error:
                    problems[scope, name] = str(error)
        return arrived, problems

    def _take_in(self, path: Path, scope: Scope, tool: StoredTool | None, stamp: str | None) -> bool:
        definition = self.read(path)
        if definition.name != path.stem:
            raise ToolError(f"{path} defines {definition.name}, so it must be called {definition.name}.json.")
        changed = tool is None or definition.data != tool.definition.data
        with self._session.db.transaction():
            number = tool.id if tool else self._store.add(definition.name, scope, 0)
            if changed:
                self._store.add_version(number, definition, "edited" if tool else "found")
            self._store.set(number, "stamp", stamp)
        return changed

    def _files(self, scope: Scope) -> list[tuple[str, str]]:
        try:
            entries = list(os.scandir(folder)) if (folder := self._folder(scope)) else []
        except OSError:
            return []
        return sorted((entry.name[:-5], entry.path) for entry in entries if entry.name.endswith(".json"))

    def _path(self, tool: StoredTool) -> Path | None:
        folder = self._folder(tool.scope)
        return folder and folder / f"{tool.name}.json"

    def _folder(self, scope: Scope) -> Path | None:
        if scope == "project":
            with suppress(ToolError):  # A link that leads out of the workspace is not followed.
                return self._session.workspace.resolve(PROJECT_FOLDER)
        extensions = self._session.host.extensions
        return extensions / "tools" if extensions and scope == "everywhere" else None


def _stamp(path: Path | str) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (hundreds at launch, and a Path costs more than the call)
    except OSError:
        return None
    return f"{status.st_mtime_ns} {status.st_size}"
