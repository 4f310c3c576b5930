"""Adding authoring to a session."""

import asyncio
from functools import partial
from importlib import import_module

from ..canvas.stage import Canvas
from ..records import tools as records
from ..registry import Domain
from ..session import Session
from ..tool import Call, Result, Tool, parameters
from .creating import create_tool
from .keeping import Keeping
from .manager import Manager
from .shelf import Shelf

_MAKE = r"(?:make|create|build|write|add|give|set up)(?: (?:me|yourself))? (?:an?|another|some|your own)"
_MINE = r"(?:my|our|how|what|who|which|the \w+ I)\b"
_PATTERNS = (
    rf"\b(?:start|begin) (?:tracking|logging|recording|keeping (?:track|a log|a record) of) {_MINE}",
    rf"\b(?:keep track of|(?:help me|want to|like to) (?:track|log)) {_MINE}",
    r"(?:^|\b(?:you|please) )(?:track|log) (?:my|our|how)\b(?! (?:parcel|package|order|flight|delivery))",
    r"\b(?:start|keep) a (?:running )?(?:log|record|tally|count) of\b|\ba way to (?:track|log|record)\b",
    r"\b(?:need|want|like|into) an? (?:[\w-]+ ){0,2}(?:tool(?: that| to| for|\W*$)|tracker\b)",
    r"\bso that when(?:ever)? I say\b|\bwhenever I say\b",
    rf"\b{_MAKE}(?: [\w-]+){{0,2}} (?:tools?|tracker)\b(?! (?:bar|tip|chain|kit))",
    rf"\b{_MAKE}(?: new)? (?:collection|database (?:for|of) my|record type|voice command)\b",
    r"\b(?:keep|save|revise|change|fix|mend|update) (?:that|this|th[eo]se|the|my|your)"
    r"(?: [\w-]+){0,3} tools?\b",
    r"\b(?:teach yourself|give yourself a way)\b",
)


def register(session: Session, canvas: Canvas) -> Manager:
    shelf = Shelf(session, canvas)
    keeping = Keeping(shelf)
    session.listeners.add(shelf.notice)
    session.listeners.add(keeping.notice)
    session.resources.push_async_callback(shelf.sandbox.close)
    session.resources.push_async_callback(keeping.close)
    registry = session.registry
    registry.add_domain(Domain("authoring", "make tools and trackers", _PATTERNS, load=_import_checkers))
    registry.add_tool(create_tool(shelf))
    registry.add_tool(keeping.tool)
    registry.add_tool(
        Tool(
            "find_tools",
            "Search the tools made earlier, and load those found. An exact name gives its definition.",
            parameters(query="string"),
            partial(_find, shelf),
            "authoring",
            read_only=True,
            label="Look for a tool: {query}",
        )
    )
    records.register(session)
    return Manager(shelf)


async def _import_checkers() -> None:
    """Off the event loop, and before the first definition has to wait for them."""
    for module in ("jsonschema", "hassil"):
        await asyncio.to_thread(import_module, module)


async def _find(shelf: Shelf, call: Call) -> Result:
    query = call.arguments["query"].strip()
    tool = shelf.tools.get(query)
    if tool and shelf.state(tool) == "active":
        shelf.bring([query])
        return Result(tool.text)
    names = shelf.find(query, at_least=1)
    shelf.bring(names)
    found = "\n".join(f"{name}: {shelf.tools[name].definition.description}" for name in names)
    return Result(f"Now available:\n{found}" if found else "No tool made earlier matches.")
