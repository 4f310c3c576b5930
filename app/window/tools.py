"""The Tools dialog's commands, for whichever project is open."""

from collections.abc import Callable
from pathlib import Path

from ...harness.authoring.events import Scope, ToolInfo
from ...harness.authoring.manager import Manager


class Tools:
    def __init__(self, manager: Callable[[], Manager]) -> None:
        self._manager = manager

    async def tools(self) -> list[ToolInfo]:
        return self._manager().tools()

    async def approve(self, name: str, seen_hash: str) -> None:
        self._manager().approve(name, seen_hash)

    async def set_enabled(self, name: str, enabled: bool) -> None:
        self._manager().set_enabled(name, enabled)

    async def keep(self, name: str, scope: Scope) -> None:
        self._manager().keep(name, scope)

    async def roll_back(self, name: str) -> None:
        self._manager().roll_back(name)

    async def remove(self, name: str) -> None:
        self._manager().remove(name)

    async def export(self, name: str, path: Path) -> None:
        self._manager().export(name, path)

    async def import_file(self, path: Path) -> str:
        return self._manager().import_file(path)
