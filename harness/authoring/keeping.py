"""The second decision: whether a tool outlives its conversation."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from ..events import CallStarted, ConversationOpened, Event, Notice, TurnEnded, TurnStarted
from ..store.database import StoreError
from ..text import spoken_list
from ..tool import MODEL, Call, Need, Result, Tool, ToolError, parameters
from .events import Scope
from .folders import MAX_KEPT_TOOLS
from .managing import keeping_heard
from .shelf import Shelf
from .store import StoredTool

_PLACES: dict[Scope, str] = {"project": "for this project", "everywhere": "for every project"}


def keep(shelf: Shelf, tools: Sequence[StoredTool], scope: Scope) -> None:
    check_room(shelf, tools, scope)
    for tool in tools:
        shelf.folders.delete(tool)
        shelf.store.keep(tool.id, scope)
        shelf.changed(tool.id)


def check_room(shelf: Shelf, tools: Sequence[StoredTool], scope: Scope) -> None:
    kept = [tool for tool in shelf.store.visible(0) if tool.id not in {tool.id for tool in tools}]
    if len(kept) + len(tools) > MAX_KEPT_TOOLS:
        raise ToolError(f"At most {MAX_KEPT_TOOLS} tools are kept. Remove some in Tools first.")
    taken = {other.name for other in kept if other.scope == scope}
    if clash := next((tool.name for tool in tools if tool.name in taken), None):
        raise ToolError(f"Another {clash} is already kept {_PLACES[scope]}. Remove one of the two in Tools.")


class Keeping:
    """`keep_tool`, and the one offer to call it that follows a tool's first success."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._session = shelf.session
        self._offer: asyncio.Task[None] | None = None
        self.tool = Tool(
            "keep_tool",
            "Keep a tool, and those in also, beyond this conversation. Only when the user asks for that.",
            parameters(
                *("scope", "also"),
                name="string",
                scope={"type": "string", "enum": list(_PLACES)},
                also={"type": "array", "items": {"type": "string"}},
            ),
            self._keep,
            "authoring",
            needs=self._needs,
            label="Keep {name}",
            hearing=keeping_heard(shelf),
        )

    def notice(self, event: Event) -> None:
        match event:
            case TurnStarted() | ConversationOpened() if self._offer:
                # The user has moved on, and an open offer would hold up the new turn's questions.
                self._offer.cancel()
                self._offer = None
            case CallStarted(name="keep_tool", arguments={"name": str(name)}):
                self._settle(self._due({name}))
            case TurnEnded("done") if self._shelf.used:
                host = self._session.host
                if host.asker and "persist" not in host.allow:  # The flag would answer for the user.
                    self._offer = asyncio.create_task(self._make_offer())

    async def close(self) -> None:
        if self._offer:
            self._offer.cancel()
            await asyncio.wait([self._offer])

    async def _make_offer(self) -> None:
        with suppress(StoreError):  # The next turn reports it.
            due = self._due(self._shelf.used)
            self._shelf.used.clear()
            # An offer that is passed over before a tracker's first entry is made again after it.
            if any(tool.uses for tool in due):
                self._settle(due)
            if names := [tool.name for tool in due]:
                result = await self._session.call("keep_tool", {"name": names[0], "also": names[1:]}, MODEL)
                if result.status == "denied":
                    self._settle(due)
                if result.status in ("ok", "error"):
                    self._session.emit(Notice("tools", result.output))

    def _due(self, names: set[str]) -> list[StoredTool]:
        """These tools and those approved with them, if not yet offered."""
        shelf = self._shelf
        unkept = (shelf.store.get(tool.id) for tool in shelf.tools.values() if tool.conversation)
        waiting = [tool for tool in unkept if tool and tool.offer and shelf.state(tool) == "active"]
        offers = {tool.offer for tool in waiting if tool.name in names}
        return [tool for tool in waiting if tool.offer in offers]

    def _settle(self, tools: Sequence[StoredTool]) -> None:
        """They are never offered again."""
        for tool in tools:
            self._shelf.store.set(tool.id, "offer", None)

    def _wanted(self, call: Call) -> tuple[list[StoredTool], Scope]:
        scope: Scope = call.arguments.get("scope", "project")
        names = dict.fromkeys([call.arguments["name"], *call.arguments.get("also", ())])
        tools = [tool for tool in map(self._shelf.named, names) if tool.scope not in (scope, "everywhere")]
        if off := [tool.name for tool in tools if self._shelf.state(tool) != "active"]:
            raise ToolError(f"{off[0]} is off. The user can approve or enable it in Tools.")
        check_room(self._shelf, tools, scope)
        return tools, scope

    def _needs(self, call: Call) -> list[Need]:
        tools, scope = self._wanted(call)
        if not tools:
            return []
        details = tuple(f"{tool.name}: {' '.join(tool.definition.reach())}" for tool in tools)
        return [Need("persist", f"keep {_listed(tools)} {_PLACES[scope]}", details=details, insist=True)]

    async def _keep(self, call: Call) -> Result:
        tools, scope = self._wanted(call)
        if not tools:
            return Result("That is kept already.")
        keep(self._shelf, tools, scope)
        self._shelf.bring(tool.name for tool in tools)
        said = f"Kept {_listed(tools)} {_PLACES[scope]}"
        return Result(f"{said}.", label=said)


def _listed(tools: Sequence[StoredTool]) -> str:
    return spoken_list([tool.name for tool in tools])
