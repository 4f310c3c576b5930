"""The tools that read and change lists. Code finds the file and edits the lines."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from ..files.textfile import TextFile
from ..phrases.book import Phrase
from ..registry import Domain
from ..session import Session
from ..text import count, spoken_list
from ..tool import Call, Hearing, Need, Result, Tool, ToolError, parameters
from ..tools.editing import change_text
from .entries import Entry, Listing, split_items
from .finding import Kept, all_lists, find_list, new_list
from .hearing import Ear

MAX_ITEMS_CHARACTERS = 4000
SPOKEN_ITEMS = 20

LISTS = Domain("kept lists", patterns=(r"\b(?:shopping|grocery|to[ -]?do|packing) list\b",))

Editor = Callable[[Kept, Listing, list[str]], str]
"""Changes a list with some items, and says what it did."""


def register(session: Session) -> None:
    lists, ear, registry = _Lists(session), Ear(session), session.registry
    items = {"type": "string", "maxLength": MAX_ITEMS_CHARACTERS}

    def add(
        name: str, description: str, action: str, run: Callable[[Call], Awaitable[Result]], question: str = ""
    ) -> None:
        asks = {"list": "What shall I call it?" if action == "start" else "Which list?"}
        hearing = Hearing(
            partial(ear.read, action),
            partial(ear.amend, action),
            asks | ({"items": question} if question else {}),
            ear.choices,
            partial(ear.settle, action),
            sample=("Jam for the shopping list", {"list": "shopping", "items": "Jam"})
            if action == "add"
            else None,
            everyday=True,
        )
        schema = parameters(
            *["items"] * (not question), list="string", **{"items": items} if action != "clear" else {}
        )
        needs = partial(lists.needs, action)
        registry.add_tool(
            Tool(name, description, schema, run, LISTS.name, action == "ask", needs=needs, hearing=hearing)
        )

    registry.add_domain(LISTS)
    add(
        "add_to_list",
        "Add items, parted by commas, to a named list.",
        "add",
        partial(lists.edit, _add),
        "What shall I add?",
    )
    add(
        "remove_from_list",
        "Take items off a list.",
        "remove",
        partial(lists.edit, _remove),
        "What shall I take off?",
    )
    add(
        "tick_off_list",
        "Mark a list's items as done.",
        "tick",
        partial(lists.edit, _tick),
        "What shall I tick off?",
    )
    add("read_list", "Read a list, or say whether items are on it.", "ask", lists.read)
    add("start_list", "Start a new list.", "start", partial(lists.edit, _add))
    add("clear_list", "Empty a list.", "clear", partial(lists.edit, _clear))
    naming = Hearing(partial(ear.read, "name"), everyday=True)
    registry.add_tool(
        Tool(
            "name_lists",
            "Say which lists there are.",
            parameters(),
            lists.names,
            LISTS.name,
            True,
            hearing=naming,
        )
    )
    registry.add_phrase("add_to_list", Phrase(["(add|append) {items} to {list}"], arguments=ear.phrase))


class _UnchangedError(Exception):
    """Leaves the file alone, and adds no step to undo."""


class _Lists:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._workspace = session.workspace

    def needs(self, action: str, call: Call) -> list[Need]:
        name = call.arguments["list"]
        kept = find_list(self._workspace, name)
        if kept is None and action not in ("add", "start"):
            others = [other.name for other in all_lists(self._workspace)[:5]]
            raise ToolError(f"There is no {name} list.{f' You have {spoken_list(others)}.' * bool(others)}")
        kept = kept or new_list(self._workspace, name)
        needs = self._workspace.needs(
            self._workspace.name(kept.path), "read" if action == "ask" else "change"
        )
        return [Need("delete", f"empty your {kept.title}", "clear_list")] * (action == "clear") + needs

    async def edit(self, editor: Editor, call: Call) -> Result:
        kept, said = await asyncio.to_thread(self._kept, call), ""
        items, is_new = (
            split_items(call.arguments.get("items", ""), tasks=kept.has_tasks),
            not kept.path.exists(),
        )

        def change(file: TextFile) -> str:
            nonlocal said
            if is_new and not file.raw and kept.path.suffix == ".md":
                listing = Listing(TextFile(f"# {kept.name.capitalize()}\n"))
            else:
                listing = Listing(file, kept.heading)
            said = editor(kept, listing, items)
            if listing.raw == file.raw and not is_new:
                raise _UnchangedError
            return listing.raw

        try:
            recorded = await change_text(self._session, kept.path, change)
        except _UnchangedError:
            return Result(said, label=f"Looked at {kept.path.name}")
        if is_new:
            said = f"I started your {kept.title}{f', with {spoken_list(items)}' * bool(items)}."
        return Result(said, label=f"Changed {self._workspace.name(kept.path)}", change=recorded)

    async def read(self, call: Call) -> Result:
        kept = await asyncio.to_thread(self._kept, call)
        listing, label = await asyncio.to_thread(kept.read), f"Read {self._workspace.name(kept.path)}"
        if items := split_items(call.arguments.get("items", ""), tasks=kept.has_tasks):
            return Result(" ".join(_presence(kept, listing, item) for item in items), label=label)
        left = [entry.text for entry in listing.entries if not entry.done]
        if not left:
            return Result(
                f"There is nothing {'left ' * bool(listing.entries)}on your {kept.title}.", label=label
            )
        opening = f"Your {kept.title} has {count(len(left), 'thing')}:"
        said = left[:SPOKEN_ITEMS] + [f"{len(left) - SPOKEN_ITEMS} more"] * (len(left) > SPOKEN_ITEMS)
        return Result("\n".join([opening, *left]), label=label, spoken=f"{opening} {spoken_list(said)}.")

    def names(self, call: Call) -> str:
        names = [kept.name or "list" for kept in all_lists(self._workspace)]
        return (
            f"You have {count(len(names), 'list')}: {spoken_list(names)}."
            if names
            else "You have no lists yet."
        )

    def _kept(self, call: Call) -> Kept:
        name = call.arguments["list"]
        kept = find_list(self._workspace, name) or new_list(self._workspace, name)
        if kept.path.exists():
            kept.read()  # Refuses one that is too long.
        return kept


def _add(kept: Kept, listing: Listing, items: list[str]) -> str:
    added, there = [], []
    for item in items:
        entry = listing.same(item)
        if entry and not entry.done and not any(map(str.isdigit, item.replace(entry.text, ""))):
            there.append(entry.text)
            continue
        listing.tick(entry, done=False) if entry and entry.done else listing.add(item)
        added.append(item)
    sentences = [f"I added {spoken_list(added)} to your {kept.title}."] * bool(added)
    sentences += [f"{'It' if added else f'Your {kept.title}'} already has {spoken_list(there)}."] * bool(
        there
    )
    return " ".join(sentences) or f"You already have your {kept.title}."


def _remove(kept: Kept, listing: Listing, items: list[str]) -> str:
    return _each(kept, listing, items, listing.remove, "took")


def _tick(kept: Kept, listing: Listing, items: list[str]) -> str:
    return _each(kept, listing, items, listing.tick, "ticked")


def _each(kept: Kept, listing: Listing, items: list[str], change: Callable[[Entry], None], verb: str) -> str:
    changed, remarks = [], []
    for item in [whole] if listing.same(whole := " and ".join(items)) else items:
        found = listing.like(item, tasks=kept.has_tasks)
        if not found:
            remarks.append(f"I found no {item.removeprefix('the ')} on your {kept.title}.")
        elif len({entry.text.casefold() for entry in found}) > 1:
            remarks.append(f"Say which you mean: it has {spoken_list([entry.text for entry in found[:5]])}.")
        elif found[0].done and verb == "ticked":
            remarks.append(f"{found[0].text} is already ticked off.")
        else:
            change(found[0])
            changed.append(found[0].text)
    if not changed:
        raise ToolError(" ".join(remarks) or "Name an item.")
    return " ".join([f"I {verb} {spoken_list(changed)} off your {kept.title}.", *remarks])


def _clear(kept: Kept, listing: Listing, _: list[str]) -> str:
    entries = listing.entries
    for entry in reversed(entries):
        listing.remove(entry)
    return (
        f"I took {count(len(entries), 'thing')} off your {kept.title}." if entries else "It is already empty."
    )


def _presence(kept: Kept, listing: Listing, item: str) -> str:
    found = listing.like(item, tasks=kept.has_tasks)
    if not found:
        return f"No, your {kept.title} does not have {item}."
    names = spoken_list([entry.text for entry in found[:5]])
    return (
        f"{names} is on your {kept.title}, ticked off."
        if found[0].done
        else f"Yes, your {kept.title} has {names}."
    )
