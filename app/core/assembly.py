"""The parts that every front shares: settings, history, the chat model, and sessions with all their tools."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...harness import features
from ...harness.agents.direct import DirectModel
from ...harness.agents.jobs import Jobs
from ...harness.authoring.manager import Manager
from ...harness.canvas.stage import Canvas
from ...harness.events import Project
from ...harness.host import Host, Options
from ...harness.mcp.lending import Lender
from ...harness.mcp.servers import Servers
from ...harness.registry import Domain
from ...harness.session import Session
from ...harness.store.database import Database
from ...harness.store.projects import ProjectStore
from ...models.weights import OnProgress, Weights
from ..errors import Failure
from ..hub import Hub
from ..paths import Paths
from ..settings.schema import Settings, load_settings
from ..settings.secrets import Secrets
from .agents import DIRECT, Agents
from .chat import Chat
from .mcp import own_door, server_entries


@dataclass(eq=False)
class Opened:
    session: Session
    canvas: Canvas
    tools: Manager
    jobs: Jobs
    direct: DirectModel
    servers: Servers


class Assembly:
    def __init__(self, paths: Paths, settings: Settings, hub: Hub, progress: OnProgress) -> None:
        self.paths = paths
        self.settings = settings
        self.hub = hub
        self.weights = Weights(paths.models)
        self.db = Database(paths.database)
        self.projects = ProjectStore(self.db)
        self.host = Host(hub.emit, private=paths.private, extensions=paths.extensions)
        self.lender = Lender(own_door)
        self.agents = Agents(paths, settings, hub.emit, self.lender.lend)
        self._progress = progress
        self._opened: list[Opened] = []
        self.chat = self._new_chat()

    @property
    def direct(self) -> bool:
        """Whether a coding agent is the conversation's model."""
        return self.settings.model.provider == DIRECT

    @property
    def model_label(self) -> str:
        return self.agents.label if self.direct else self.chat.label

    @property
    def weak_model(self) -> bool:
        return self.chat.weak and not self.direct

    async def warm(self, session: Session) -> None:
        if not self.direct:
            await self.chat.warm(session.lean_request())

    def project(self, folder: Path | None = None) -> Project:
        """The project of a folder; else the one last open, as long as its folder is still there."""
        if folder is None:
            last = self.projects.last_opened()
            if last and last.folder.is_dir():
                return last
            folder = self.paths.first_workspace
            if last and last.folder != folder.resolve():
                self.hub.notice("project", f"The folder of {last.name} is gone: {last.folder}")
            make_folder(folder)
        if not folder.is_dir():
            raise Failure(f"{folder} is not a folder.")
        if re.search("[\ud800-\udfff]", str(folder.resolve())):
            raise Failure(f"The name of {str(folder)!a} is not valid Unicode. Rename the folder.")
        if any(folder.resolve().is_relative_to(private) for private in self.paths.private):
            raise Failure(f"{folder} holds Voicebox's own data, so it cannot be a workspace.")
        return self.projects.at(folder)

    def open(self, project: Project) -> Opened:
        """A session with every feature installed and no conversation open yet."""
        session = Session(self.db, project, self.chat, self.host)
        canvas, tools = features.install(session)
        jobs = self.agents.install(session)
        opened = Opened(session, canvas, tools, jobs, self.agents.direct_model(session), Servers(session))
        self._configure(opened)
        self._opened.append(opened)
        session.resources.callback(self._opened.remove, opened)
        return opened

    async def apply(self, settings: Settings, *, new_key: bool = False) -> None:
        before, self.settings = self.settings, settings
        self.agents.apply(settings)
        retired = None
        if new_key or replace(before.model, steps=0) != replace(settings.model, steps=0):
            retired, self.chat = self.chat, self._new_chat()
        for opened in self._opened:
            self._configure(opened)
        if retired:
            await asyncio.gather(retired.close(), *(opened.direct.close() for opened in self._opened))

    async def close(self) -> None:
        await asyncio.gather(*(opened.session.close() for opened in tuple(self._opened)))
        await self.chat.close()
        self.db.close()

    def _new_chat(self) -> Chat:
        model = self.settings.model
        return Chat(
            model,
            lambda: Secrets(self.paths.keys).get(model.provider),
            self.weights,
            notice=self.hub.notice,
            progress=self._progress,
        )

    def _configure(self, opened: Opened) -> None:
        settings = self.settings
        domains = (Domain(name, d.description, d.patterns, d.tools) for name, d in settings.domains.items())
        opened.session.model = opened.direct if self.direct else self.chat
        opened.servers.apply(server_entries(settings))
        web = settings.web
        opened.session.configure(
            Options(settings.model.steps, tuple(domains), web.searxng, web.allow_hosts, self.chat.measure)
        )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Failure(f"Cannot create the folder {folder}: {error.strerror}.") from error


@asynccontextmanager
async def headless(
    allow: Iterable[str], emit: Callable[[object], None], progress: OnProgress = lambda _: None
) -> AsyncIterator[Assembly]:
    """For a command with nobody to ask."""
    paths, hub = Paths.find().create(), Hub()
    hub.add(emit)
    assembly = Assembly(paths, load_settings(paths.settings), hub, progress)
    assembly.host = replace(assembly.host, allow=frozenset(allow))
    try:
        if assembly.db.notice:
            hub.notice("history", assembly.db.notice)
        yield assembly
    finally:
        await assembly.close()


@asynccontextmanager
async def headless_session(
    workspace: Path | None, allow: Iterable[str], emit: Callable[[object], None]
) -> AsyncIterator[Opened]:
    async with headless(allow, emit) as assembly:
        opened = assembly.open(assembly.project(workspace))
        opened.session.open()
        yield opened
