"""File commands that are spoken phrases. They need no model, and none of them overwrites a file."""

import asyncio
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..phrases.book import Phrase
from ..session import Session
from ..textfile import TextFile, read_text
from ..tool import Call, Result, Tool, ToolError, parameters
from ..workspace import written_name
from .editing import replace_file
from .files import appended, guard

NOTES = "notes.md"
READ_ALOUD_CHARACTERS = 4000

# "with a three-day itinerary" describes what to write, which takes a model.
_DESCRIBES = re.compile(r"(?:a|an|the|some)\s", re.IGNORECASE)
_REFERS = re.compile(r"(?:that|this|it|these|those|them)\b", re.IGNORECASE)
_MISHEARD_TXT = re.compile(r"\.(?:[td]+e?x\.?t+|tex|tx|texts?)$")
_LIST_MARKER = re.compile(r"\s*[-*+] (?:\[[ xX]\] )?")

Slots = dict[str, Any]


def register(session: Session) -> None:
    registry = session.registry
    for name, run, schema, label, verb in (
        ("create_file", _create, parameters(path="string", content="string"), "Create {path}", "change"),
        ("append_line", _append, parameters(path="string", content="string"), "Add to {path}", "change"),
        ("read_aloud", _read_aloud, parameters(path="string"), "Read {path}", "read"),
    ):
        tool = Tool(
            name, label, schema, partial(run, session), needs=guard(session, verb), label=label, hidden=True
        )
        registry.add_tool(tool)
    undo = parameters("change", change="integer")
    registry.add_tool(Tool("undo", "Undo a change.", undo, partial(_undo, session), hidden=True))

    existing = existing_file(session)
    create = "(create|make) [me] [a] [new] [text] file (called|call|cold|named) {path}"
    for tool_name, templates, arguments in (
        ("create_file", [create + " (with|containing|saying) {content}", create], _new_file),
        ("append_line", ["(take|make) a note [that] {content}", "note that {content}"], _note),
        ("append_line", ["(add|append) {content} to {path}"], existing),
        ("read_aloud", ["read [me|out] {path} [aloud|to me]"], existing),
        ("delete_file", ["(delete|remove) {path}"], existing),
        (
            "list_files",
            ["(list|show [me]) [all] [my|the] files", "(what|which) files (do I have|are there)"],
            None,
        ),
        ("undo", ["undo [that|it|this|the last change]", "take that back"], None),
    ):
        registry.add_phrase(tool_name, Phrase(templates, arguments=arguments))


def existing_file(session: Session) -> Callable[[Slots], Mapping[str, Any] | None]:
    """For a phrase whose `path` slot has to name a file that is there."""

    def arguments(slots: Slots) -> Mapping[str, Any] | None:
        path = session.workspace.find(slots["path"]) if _is_literal(slots.get("content", "")) else None
        return {**slots, "path": session.workspace.name(path)} if path else None

    return arguments


def _is_literal(content: str) -> bool:
    return not (_DESCRIBES.match(content) or _REFERS.match(content))


def _new_file(slots: Slots) -> Mapping[str, Any] | None:
    name, content = written_name(slots["path"]), slots.get("content", "")
    has_suffix = re.search(r"\.\w+$", name)
    # More words than a name has, or words after its suffix, make it a request and not a name.
    if (
        not _is_literal(content)
        or re.search(r"\.\w+\W* | (?:with|and|that|about|for|in) ", name)
        or name.count(" ") > 3
    ):
        return None
    return {"path": name if has_suffix else f"{name}.txt", "content": content}


def _note(slots: Slots) -> Mapping[str, Any] | None:
    if re.match(r"(?:of|about|on)\s", slots["content"], re.IGNORECASE):
        return None
    return {"path": NOTES, "content": slots["content"]}


async def _create(session: Session, call: Call) -> Result:
    name, content = call.arguments["path"], call.arguments["content"]
    if call.caller.spoken:  # Capitals and odd suffixes are then the recogniser's, not the person's.
        name = _MISHEARD_TXT.sub(".txt", name.lower())
    path = session.workspace.resolve(name)
    name = session.workspace.name(path)
    if path.exists():
        raise ToolError(f"{name} already exists, so I left it alone. You can add to it.")
    change = await replace_file(session, path, f"{content}\n".encode() if content else b"")
    return Result(f"I created {name}.", label=f"Wrote {name}", change=change)


async def _append(session: Session, call: Call) -> Result:
    path = session.workspace.resolve(call.arguments["path"])
    name = session.workspace.name(path)
    file = await asyncio.to_thread(read_text, path) if path.exists() else TextFile()
    marker = _LIST_MARKER.match(file.text.rstrip().rpartition("\n")[2])
    bullet = re.sub("[xX]", " ", marker[0]) if marker else "- " * (name == NOTES)
    change = await replace_file(
        session, path, file.encode(appended(file, bullet + call.arguments["content"]))
    )
    return Result("Noted." if name == NOTES else f"Added to {name}.", label=f"Added to {name}", change=change)


async def _read_aloud(session: Session, call: Call) -> str:
    path = session.workspace.resolve(call.arguments["path"])
    text = (await asyncio.to_thread(read_text, path)).text.strip()
    if len(text) > READ_ALOUD_CHARACTERS:
        return f"{text[:READ_ALOUD_CHARACTERS].rpartition(' ')[0]}…\n\nThat is only the start of {path.name}."
    return text or f"{path.name} is empty."


async def _undo(session: Session, call: Call) -> Result:
    return Result(await session.changes.undo(call.arguments.get("change")), label="Undid a change")
