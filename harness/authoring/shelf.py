"""The authored tools of a session: keeping the registry in step with the store, and running them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from ..canvas.stage import Canvas
from ..events import ConversationOpened, Event, Notice, TurnStarted
from ..registry import Domain
from ..session import Session
from ..store.database import StoreError
from ..text import spoken_list
from ..tool import Call, Need, Result, Tool, ToolError
from . import heard
from .definition import Definition
from .events import Scope, State, ToolsChanged
from .finder import CONFIDENT, Finder
from .folders import Folders
from .names import near_duplicates
from .primitives.base import Context
from .primitives.python import Python
from .sandbox import Sandbox
from .spoken import check_phrases
from .store import StoredTool, ToolStore
from .templates import Arguments, fill_text, with_clock
from .trackers.entering import enter
from .trackers.form import Form, form_of

KEPT = "kept"
_FEW_ENOUGH_TO_LOAD = 12
_TWINS_NAMED = 5


class Shelf:
    def __init__(self, session: Session, canvas: Canvas) -> None:
        self.session = session
        self.canvas = canvas
        self.store = ToolStore(session.db, session.project)
        self.folders = Folders(session, self.store)
        self.sandbox = Sandbox()
        self.tools: dict[str, StoredTool] = {}
        """Every tool that this conversation can see, working or not."""
        self.used: set[str] = set()
        """The tools that have succeeded since this was last cleared."""
        self.forms: dict[str, Form] = {}
        """Of the working tools that add records."""
        self._made: set[str] = set()
        self._registered: dict[str, StoredTool] = {}
        self._refused: dict[str, str] = {}
        self._unreadable: dict[tuple[Scope, str], str] = {}
        self._finder: Finder | None = None
        self._outside_changes = 0

    def notice(self, event: Event) -> None:
        if isinstance(event, ConversationOpened):
            self._made.clear()
        if isinstance(event, ConversationOpened) or (
            isinstance(event, TurnStarted) and self.store.outside_changes() != self._outside_changes
        ):
            with suppress(StoreError):  # What is registered stays, and the turn itself reports the fault.
                self.refresh()

    def refresh(self) -> None:
        """Read the store and the folders again, and register what may run."""
        self._outside_changes = self.store.outside_changes()
        self.tools = {tool.name: tool for tool in self._scan()}
        self._made |= {name for name, tool in self.tools.items() if tool.conversation}
        self._refused = {}
        wanted = {name: tool for name, tool in self.tools.items() if self.state(tool) == "active"}
        for name, tool in list(self._registered.items()):
            if name not in wanted or _identity(wanted[name]) != _identity(tool):
                self.session.registry.remove_tool(name)
                del self._registered[name]
                self.forms.pop(name, None)
        for name, tool in wanted.items():
            if name not in self._registered:
                self._register(tool)
        self._list_kept()

    def changed(self, tool: int | None = None) -> None:
        """Call after each change to the store. `tool` is one whose file has to follow."""
        if tool and (stored := self.store.get(tool)):
            self.folders.write(stored)
        self.refresh()
        self.session.emit(ToolsChanged())

    def named(self, name: str) -> StoredTool:
        if name in self.tools:
            return self.tools[name]
        if name in self.session.registry.tools:
            raise ToolError(f"{name} is not an authored tool.")
        raise ToolError(f"There is no tool called {name}.")

    def newest(self) -> str | None:
        """The tool that "it" means: the last one made in this conversation."""
        fresh = [tool for tool in self.tools.values() if tool.name in self._made]
        return max(fresh, key=lambda tool: tool.id).name if fresh else None

    def remove(self, tool: StoredTool) -> None:
        """Remove the tool, its versions and its file. Its records stay."""
        self.folders.delete(tool)
        self.store.remove(tool.id)
        self.changed()

    def state(self, tool: StoredTool) -> State:
        if self.problem(tool):
            return "blocked"
        return "unapproved" if not tool.approved else "active" if tool.enabled else "disabled"

    def problem(self, tool: StoredTool) -> str:
        return self._unreadable.get((tool.scope, tool.name)) or self._refused.get(tool.name, "")

    def find(self, words: str, at_least: int = CONFIDENT) -> list[str]:
        if self._finder is None:
            self._finder = Finder(tool.definition for tool in self._registered.values())
        return self._finder.find(words, at_least)

    def bring(self, names: Iterable[str]) -> None:
        """Offer kept tools to the model for the rest of the running turn, if there is one."""
        if self.session.busy:
            self.session.toolbox.bring(names)

    def check(self, definition: Definition) -> None:
        """Raises `ToolError` unless it can stand beside the other tools, in place of any of its own name."""
        name, registry = definition.name, self.session.registry
        # A stored one may be older than the built-in tool of its name.
        is_taken = registry.is_taken(name) if name in self.tools else name in registry.tools
        if is_taken and name not in self._registered:
            raise ToolError(f"{name} is a built-in tool, which cannot be replaced. Use it, or another name.")
        others = [*(tool.name for tool in registry.tools.values() if not tool.hidden), *self.tools]
        approved_before = name in self.tools and self.store.approved_versions(self.tools[name].id)
        if not approved_before and (twins := near_duplicates(name, set(others) - {name})[:_TWINS_NAMED]):
            way = ", or revise it: create_tool with its name and revise true" * bool(
                self.tools.keys() & twins
            )
            raise ToolError(f"{name} is too close to the existing tool {' or '.join(twins)}. Use that{way}.")
        definition.primitive.check(self.session)
        check_phrases(definition, registry)

    def _scan(self) -> list[StoredTool]:
        session = self.session
        with session.db.transaction():  # Or two processes could both take in the same new file.
            tools = self.store.visible(session.conversation)
            arrived, unreadable = self.folders.scan(tools)
        for place, problem in unreadable.items():
            if self._unreadable.get(place) != problem:
                session.emit(Notice("tools", problem))
        self._unreadable = unreadable
        if arrived:
            names = spoken_list(arrived[:3] + ["more"] * (len(arrived) > 3))
            session.emit(
                Notice("tools", f"New or changed on disk, and off until approved in Tools: {names}.")
            )
        return self.store.visible(session.conversation) if arrived else tools

    def _register(self, stored: StoredTool) -> None:
        definition, registry = stored.definition, self.session.registry
        form = form_of(definition)
        try:
            registry.add_tool(
                Tool(
                    definition.name,
                    definition.description,
                    form.parameters if form else definition.parameters,
                    partial(self._run, stored),
                    domain=None if stored.conversation else KEPT,
                    read_only=definition.primitive.read_only,
                    runs_on="sandbox" if isinstance(definition.primitive, Python) else "desktop",
                    needs=partial(self._needs, stored),
                    label=definition.data.get("label", ""),
                    snippet=definition.data.get("snippet", ""),
                    guidelines=tuple(definition.data.get("guidelines", ())),
                    prepare=_without_empty if form else None,
                    origin="authored",
                    examples=heard.examples(definition, form),
                    hearing=heard.hearing(
                        definition, form, lambda: len(self.forms) == 1, lambda: self.newest() == stored.name
                    ),
                )
            )
        except ValueError as error:  # An extension or a later release has taken its name.
            self._refused[stored.name] = str(error)
            return
        registry.add_phrase(definition.name, heard.phrase(definition, form))
        if form:
            self.forms[stored.name] = form
        self._registered[stored.name] = stored

    def _list_kept(self) -> None:
        self._finder = None
        kept = tuple(name for name, tool in self._registered.items() if not tool.conversation)
        if not kept:
            self.session.registry.domains.pop(KEPT, None)
            return
        loaded = kept if len(kept) <= _FEW_ENOUGH_TO_LOAD else ("find_tools",)
        self.session.registry.add_domain(Domain(KEPT, "tools made earlier", tools=loaded, select=self.find))

    def _needs(self, stored: StoredTool, call: Call) -> list[Need]:
        # Another process, or an editor, may have changed it since it was registered.
        now = self.store.get(stored.id)
        if now is None or not now.enabled or now.text != stored.text or self.folders.edited(now):
            self.changed()
            if stored.name not in self._registered:
                raise ToolError(f"{stored.name} was changed or switched off. It can be approved in Tools.")
            if self._registered[stored.name].text != stored.text:
                raise ToolError(f"{stored.name} has just been changed. Try it again.")
        definition = stored.definition
        return definition.primitive.needs(self.session, with_clock(definition.arguments(call.arguments)))

    async def _run(self, stored: StoredTool, call: Call) -> Result:
        definition = stored.definition
        context = Context(self.session, call, self.sandbox, self.canvas)
        form = self.forms.get(stored.name)
        result = await (enter(form, context, call.arguments) if form else _perform(definition, context))
        if result.status != "ok":
            return result
        self.store.count_use(stored.id)
        self.used.add(stored.name)
        return replace(result, label="") if "label" in definition.data else result


async def _perform(definition: Definition, context: Context) -> Result:
    arguments = definition.arguments(context.call.arguments)
    if not isinstance(definition.primitive, Python):
        arguments = with_clock(arguments)
    result = (await definition.primitive.run(context, arguments)).result
    if result.status == "ok" and (reply := definition.data.get("reply")):
        return replace(result, spoken=fill_text(reply, with_clock({**arguments, "result": result.output})))
    return result


def _without_empty(arguments: Arguments) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _identity(tool: StoredTool) -> tuple[int, Scope, str]:
    return tool.id, tool.scope, tool.text
