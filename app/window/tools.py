"""The Tools dialog's commands, for whichever project is open."""

from collections.abc import Callable
from pathlib import Path

from ...harness.authoring.events import Scope, ToolInfo
from ...harness.authoring.feature import manager
from ...harness.session import Session


class Tools:
    def __init__(self, session: Callable[[], Session]) -> None:
        self._session = session

    async def tools(self) -> list[ToolInfo]:
        return manager(self._session()).tools()

    async def approve(self, name: str, seen_hash: str) -> None:
        manager(self._session()).approve(name, seen_hash)

    async def set_enabled(self, name: str, enabled: bool) -> None:
        manager(self._session()).set_enabled(name, enabled)

    async def keep(self, name: str, scope: Scope) -> None:
        manager(self._session()).keep(name, scope)

    async def roll_back(self, name: str) -> None:
        manager(self._session()).roll_back(name)

    async def remove(self, name: str) -> None:
        manager(self._session()).remove(name)

    async def export(self, name: str, path: Path) -> None:
        manager(self._session()).export(name, path)

    async def import_file(self, path: Path) -> str:
        return manager(self._session()).import_file(path)
