"""What the Tools dialog asks of the app. A refusal is an exception with a plain sentence."""

from pathlib import Path
from typing import Protocol

from ..harness.authoring.events import Scope, ToolInfo


class ToolCommands(Protocol):
    async def tools(self) -> list[ToolInfo]: ...

    async def approve(self, name: str, seen_hash: str) -> None: ...

    async def set_enabled(self, name: str, enabled: bool) -> None: ...

    async def keep(self, name: str, scope: Scope) -> None: ...

    async def roll_back(self, name: str) -> None: ...

    async def remove(self, name: str) -> None: ...

    async def export(self, name: str, path: Path) -> None: ...

    async def import_file(self, path: Path) -> str:
        """Returns the tool's name. It does nothing until it is approved."""
