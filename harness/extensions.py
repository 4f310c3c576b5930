"""Extensions written by people: Python that adds tools, domains and phrases, with the user's full rights."""

import logging
import os
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from importlib import metadata
from inspect import iscoroutinefunction
from pathlib import Path
from types import ModuleType
from uuid import uuid4

from .events import ConversationOpened, Emit, Event, Notice
from .registry import Domain, Registry
from .session import Session
from .tool import Tool, ToolError

ENTRY_POINTS = "voicebox.extensions"
PROJECT_FOLDER = ".voicebox/extensions"

Loader = Callable[[], object]

logger = logging.getLogger(__name__)


def register(session: Session) -> None:
    loaded = False

    def load_once(event: Event) -> None:
        # After every built-in feature, so that none of those finds its name or phrase taken.
        nonlocal loaded
        if isinstance(event, ConversationOpened) and not loaded:
            loaded = True
            for name, loader in _extensions(session):
                _load(session, name, loader)

    session.listeners.add(load_once)


class _ExtensionRegistry(Registry):
    """The session's registry, noting where each tool came from. An extension may hold on to it."""

    def __init__(self, shared: Registry, origin: str, emit: Emit) -> None:
        vars(self).update(vars(shared))
        self._origin = origin
        self._emit = emit

    def add_tool(self, tool: Tool) -> None:
        super().add_tool(replace(tool, origin=self._origin))

    def add_domain(self, domain: Domain) -> None:
        """Its hooks run before a turn's first request, so a fault in one must not end the turn."""
        load = domain.load and partial(self._guarded_load, domain.load)
        select = domain.select and partial(self._guarded_select, domain.select)
        super().add_domain(replace(domain, load=load, select=select))

    async def _guarded_load(self, load: Callable[[], Awaitable[None]]) -> None:
        try:
            await load()
        except ToolError:
            raise
        except Exception as error:
            raise ToolError(self._failure(error)) from error

    def _guarded_select(self, select: Callable[[str], Iterable[str]], words: str) -> list[str]:
        try:
            return list(select(words))
        except Exception as error:
            self._emit(Notice("extension", self._failure(error)))
            return []

    def _failure(self, error: Exception) -> str:
        logger.error("an extension failed", exc_info=error)
        return f"The {self._origin} failed. {type(error).__name__}: {error}"


def _extensions(session: Session) -> Iterator[tuple[str, Loader]]:
    guarded = session.workspace.guarded
    for entry in metadata.entry_points(group=ENTRY_POINTS):
        yield entry.name, entry.load
        # An editable install may lie in the workspace.
        package = sys.modules.get(entry.module.partition(".")[0])
        sources = getattr(package, "__path__", None) or filter(None, [getattr(package, "__file__", None)])
        guarded += [Path(source).resolve() for source in sources]
    project = session.workspace.root / PROJECT_FOLDER
    for folder, trusted in ((session.host.extensions, True), (project, session.project.trusted)):
        if folder:
            files = sorted(path for path in folder.glob("*.py") if not path.name.startswith(("_", ".")))
            # Wherever their links lead. `Path.resolve` would raise at a loop.
            guarded += [Path(os.path.realpath(path)) for path in (folder, *files)]
            if trusted:
                yield from ((path.name, partial(_run_file, path)) for path in files)


def _run_file(path: Path) -> ModuleType:
    # Compiled afresh, so that no cached bytecode can stand in for the source that the user read.
    module = ModuleType(f"voicebox_extension_{uuid4().hex}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module


def _load(session: Session, name: str, loader: Loader) -> None:
    registry = session.registry
    tools, domains, phrases = dict(registry.tools), dict(registry.domains), list(registry.phrases.entries)
    try:
        with redirect_stdout(sys.stderr):  # Standard output may be carrying JSON.
            found = loader()
            function = getattr(found, "register", found)
            if not callable(function) or iscoroutinefunction(function):
                raise TypeError("it needs a plain function register(registry)")
            function(_ExtensionRegistry(registry, f"extension {name}", session.emit))
    except (Exception, SystemExit) as error:
        registry.tools.clear()
        registry.tools.update(tools)
        registry.domains.clear()
        registry.domains.update(domains)
        registry.phrases.entries = phrases
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).name == name]
        place = f" on line {lines[-1]}" if lines else ""
        reason = f"{type(error).__name__}{place}: {error}"
        session.emit(Notice("extension", f"The extension {name} was skipped. {reason}"))
