"""The first decision: whether a tool may exist."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from ..records.fields import Fields, collection_name, parse_fields
from ..store.database import to_json
from ..text import spoken_list
from ..tool import Call, Kind, Need, Result, Tool, ToolError, parameters
from .definition import PRIMITIVES, Definition, FieldsOf, digest, parse, unpacked
from .shelf import Shelf

MAX_CONVERSATION_TOOLS = 40

_TEXTS = {"type": "array", "items": {"type": "string"}}
_PARAMETERS = parameters(
    *("label", "snippet", "guidelines", "phrases", "examples", "reply", "revise"),
    name="string",
    description="string",
    parameters={"type": "object", "description": "JSON Schema of the arguments"},
    primitive={"type": "string", "enum": list(PRIMITIVES)},
    bounds="object",
    label="string",
    snippet="string",
    guidelines={**_TEXTS, "description": "Each must name the tool"},
    phrases={**_TEXTS, "description": "Spoken templates that run it: {slot}, [optional], (either|or)"},
    examples={**_TEXTS, "description": "Other things that people might say to ask for it"},
    reply={"type": "string", "description": "Said after a phrase. May hold {slot} and {result}"},
    revise={"type": "boolean", "description": "Replace the tool of this name"},
)
_GUIDELINES = (
    "To track something, call create_collection and every create_tool in one reply, so that the user is "
    'asked once. Example: create_collection {"name":"walks","fields":{"km":"number","date":"date"}} and '
    'create_tool {"name":"log_walk","description":"Log a walk.","parameters":{"type":"object","properties":'
    '{"km":{"type":"number"}},"required":["km"]},"primitive":"records","bounds":{"collection":"walks",'
    '"action":"add","values":{"km":"{km}","date":"{today}"}},"phrases":["log a {km} kilometre walk"],'
    '"reply":"Logged {km} kilometres."}',
    'create_tool bounds, where "{x}" is the argument x, {today} or {now}. '
    "records: collection, action (add|query|show|update|remove), values, where, order, limit. "
    'files: action (read|write|append|list), pattern ("notes/*.md"), path, content. '
    "http: url with a fixed host, method, headers, body, budget. "
    "canvas: kind, title, content. command: argv, with no shell. "
    "tool: tool (of the page or an MCP server), arguments.",
    'To calculate, give create_tool the primitive python, with bounds such as {"code":"price * 1.2"}. The '
    "arguments are variables and the last expression is the result. For anything else it needs "
    '"uses":[{"name":"walks","primitive":"records","bounds":{"collection":"walks","action":"query"}}], '
    "which the code calls as walks(), filling any {x} by walks(x=1). It can import json, re, "
    "math, datetime, csv and statistics, and has no files or network of its own.",
)
_POWERS: Mapping[Kind, str] = {
    "net": "reach the network",
    "mcp": "call an MCP server",
    "delete": "remove records",
    "persist": "stay kept in its new version",
}


def create_tool(shelf: Shelf) -> Tool:
    return Tool(
        "create_tool",
        "Make a new tool. Once the user approves, you can call it at once.",
        _PARAMETERS,
        partial(_create, shelf),
        "authoring",
        needs=lambda call: registration(shelf, _proposed(shelf, call)),
        label="Make the tool {name}",
        guidelines=_GUIDELINES,
        prepare=unpacked,
    )


def new_definition(shelf: Shelf, given: Mapping[str, Any], fields_of: FieldsOf) -> Definition:
    """Raises `ToolError` unless it can be added, or with `revise` put in its namesake's place."""
    definition = parse({key: given[key] for key in given if key != "revise"}, fields_of)
    name = definition.name
    shelf.check(definition)
    if name not in shelf.tools:
        if sum(bool(tool.conversation) for tool in shelf.tools.values()) >= MAX_CONVERSATION_TOOLS:
            raise ToolError(
                f"A conversation holds at most {MAX_CONVERSATION_TOOLS} new tools. Revise or keep one, "
                "or ask the user to remove some in Tools."
            )
    elif not given.get("revise"):
        raise ToolError(f"There is already a tool called {name}. Use it, or send revise true to replace it.")
    return definition


def registration(shelf: Shelf, definition: Definition, action: str = "") -> list[Need]:
    """What has to be approved. The card always gives its reach, however `action` words the question."""
    old = shelf.tools.get(definition.name)
    kept = old is not None and not old.conversation
    details = [*definition.reach()]
    if definition.templates:
        details.append(f"It runs when you say {' or '.join(f'“{t}”' for t in definition.templates)}.")
    details.append("It replaces a kept tool." if kept else "It lasts for this conversation, unless kept.")
    details.append(f"Fingerprint {definition.hash[:16]}")
    powers = [line.partition(", ")[0] for line in definition.primitive.reach()]
    summary = spoken_list(powers[:2] + ["more"] * (len(powers) > 2))
    action = action or f"{'change' if old else 'add'} the tool {definition.name}, which can {summary}"
    needs = [Need("register", action, details=tuple(details))]
    if "register" in shelf.session.host.allow:
        # Nobody reads a card then, so that one flag must not stand for the others.
        kinds = (k for k in _POWERS if k in definition.primitive.covers or (k == "persist" and kept))
        needs += [Need(kind, f"let {definition.name} {_POWERS[kind]}") for kind in kinds]
    return needs


def install(shelf: Shelf, definition: Definition, call: Call) -> None:
    """Put an approved definition in force."""
    name, store = definition.name, shelf.store
    old = shelf.tools.get(name)
    together = digest(to_json([request.arguments for request in call.batch]))
    with shelf.session.db.transaction():
        tool = old.id if old else store.add(name, "conversation", call.conversation, together)
        store.add_version(tool, definition, "model")
        store.approve(tool, definition.hash)
        store.set(tool, "enabled", True)
    shelf.changed(tool)
    shelf.bring([name])


async def _create(shelf: Shelf, call: Call) -> Result:
    definition = _proposed(shelf, call)
    label = f"{'Changed' if definition.name in shelf.tools else 'Made'} the tool {definition.name}"
    install(shelf, definition, call)
    return Result(
        f"{definition.name} is approved and ready to call. {' '.join(definition.reach())}", label=label
    )


def _proposed(shelf: Shelf, call: Call) -> Definition:
    return new_definition(shelf, call.arguments, partial(_fields_of, shelf, call))


def _fields_of(shelf: Shelf, call: Call, collection: str) -> Fields:
    """Counting the collections that the same reply makes, so that the answer is the same before and after."""
    fields = shelf.folders.fields_of(collection) or {}
    for request in call.batch:
        if request.name == "create_collection":
            with suppress(ToolError):  # That call reports it.
                if collection_name(str(request.arguments.get("name"))) == collection:
                    made = parse_fields(request.arguments.get("fields"))
                    fields = fields | made | fields
    return fields
