"""Primitives that make one call to another tool, through the same gate."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...session import Session
from ...tool import ToolError
from ..documents import fill_document
from ..templates import SLOT, Arguments, as_structure, fill, fill_text, slots
from .base import Context, Done, Primitive

_KINDS = ("markdown", "text", "code", "diff", "table", "chart", "svg", "html")


class PlacedTool(Primitive):
    KEYS = ("tool", "arguments")
    EXAMPLE = '{"tool":"server__search","arguments":{"query":"{topic}"}}'

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self._tool = self.text("tool")
        self._arguments = self.mapping("arguments")
        self._server = self._tool.partition("__")[0] if "__" in self._tool else None
        self.covers = {"mcp"} if self._server else set()
        if slots(self._tool):
            raise self.refusal("bounds.tool must be one fixed name.")

    def reach(self) -> list[str]:
        place = f"on the server {self._server}" if self._server else "in the page on the canvas"
        given = f" with {json.dumps(self._arguments, ensure_ascii=False)}" if self._arguments else ""
        return [f"call {self._tool} {place}{given}"]

    def check(self, session: Session) -> None:
        tool = session.registry.tools.get(self._tool)
        if tool is None and self._server in session.registry.domains:
            return  # The server starts at its first call.
        if tool is None or tool.hidden:
            raise self.refusal(f"There is no tool called {self._tool}.")
        if tool.runs_on != ("server" if self._server else "page"):
            raise ToolError(
                f"{self._tool} runs neither in the page nor on an MCP server, and a tool cannot borrow the "
                "powers of any other. Use the primitive for what it touches."
            )

    async def run(self, context: Context, arguments: Arguments) -> Done:
        self.check(context.session)
        return await _call(context, self, self._tool, fill(self._arguments, arguments))


class Canvas(Primitive):
    KEYS = ("kind", "title", "content")
    EXAMPLE = '{"kind":"markdown","title":"Packing list","content":"# {place}"}'

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self._kind = self.choice("kind", _KINDS, "markdown")
        self._title = self.text("title")
        content = self.bounds.get("content")
        self._content = as_structure(content) if self._kind in ("chart", "table") else content
        if not isinstance(self._content, str | dict | list):
            raise self.refusal("bounds.content must be a text, or JSON for a chart or a table.")

    def reach(self) -> list[str]:
        data = ", which may draw on workspace tables and collections" if self._kind == "chart" else ""
        return [f"show things on the canvas as {self._kind}{data}"]

    async def run(self, context: Context, arguments: Arguments) -> Done:
        if isinstance(self._content, str) and not SLOT.fullmatch(self._content):
            content = fill_document(self._content, arguments, self._kind)
        else:
            content = fill(self._content, arguments)
        shown = {
            "title": fill_text(self._title, arguments),
            "kind": self._kind,
            "content": content if isinstance(content, str) else json.dumps(content),
        }
        return await _call(context, self, "show", shown)


async def _call(context: Context, primitive: Primitive, tool: str, arguments: Arguments) -> Done:
    call = context.call
    caller = replace(call.caller, through=call.name, covered=frozenset(primitive.covers))
    return Done(await context.session.call(tool, arguments, caller, call.conversation))
