"""The project and conversation that are open, and moving between them."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from ...harness.events import ConversationSummary, Project
from ...harness.files.textfile import write_atomically
from ...harness.session import Session
from ...harness.store.history import History
from ...ui.events import ProjectsChanged
from ..errors import Failure
from .assembly import Assembly, Opened, make_folder

MAX_PROJECT_NAME = 60


class Projects:
    def __init__(self, assembly: Assembly, project: Project, *, visiting: bool = False) -> None:
        """A project that is only being visited does not become the one that the next launch opens."""
        self._visited = project if visiting else None
        self._assembly = assembly
        self._history = History(assembly.db)
        self.current = assembly.open(project)
        self._working: list[Opened] = []
        """Projects that were left while their jobs ran."""
        self.moving = asyncio.Lock()
        self.before_moving: Callable[[], Awaitable[object]] | None = None

    @property
    def session(self) -> Session:
        return self.current.session

    def resume(self) -> None:
        """Reopen the conversation that this project had open."""
        self._show(
            self._assembly.projects.open_conversation(self.session.project) or self.latest_conversation()
        )

    def latest_conversation(self) -> int | None:
        return next((found.id for found in self._history.conversations(self.session.project, limit=1)), None)

    def named(self, spoken: str) -> Project | None:
        return next((p for p in self._assembly.projects.all() if _plain(p.name) == _plain(spoken)), None)

    async def create_project(self, name: str) -> None:
        name = " ".join(name.split())
        folder_name = re.sub(r"[^\w '-]", "", name).strip()
        if not _plain(name) or len(name) > MAX_PROJECT_NAME:
            raise Failure(
                f"A project's name needs a letter or digit, and at most {MAX_PROJECT_NAME} characters."
            )
        if self.named(name):
            raise Failure(f"There is already a project called {name}.")
        folder = self._assembly.paths.projects / folder_name
        make_folder(folder)
        await self.switch_project(self._assembly.projects.at(folder, name))

    async def open_folder(self, folder: Path) -> None:
        project = self._assembly.project(folder)
        self._visited = None
        async with self._move():
            if project != self.session.project:
                await self._enter(project)

    async def switch_project(self, project: Project) -> None:
        await self.open_folder(project.folder)

    async def set_trusted(self, trusted: bool) -> None:
        await self.switch_project(self._assembly.projects.set_trusted(self.session.project, trusted))

    async def conversations(self, query: str = "") -> list[ConversationSummary]:
        return self._history.conversations(self.session.project, query)

    async def open_conversation(self, conversation: int | None) -> None:
        if conversation is not None and not self._history.exists(conversation):
            raise Failure("That conversation has been deleted.")
        async with self._move():
            self._show(conversation)

    async def export_conversation(self, conversation: int, file: Path) -> None:
        try:
            await asyncio.to_thread(write_atomically, file, self._history.export(conversation).encode())
        except OSError as error:
            raise Failure(f"Cannot write {file}: {error.strerror}.") from error

    async def delete_conversation(self, conversation: int) -> None:
        if conversation == self.session.conversation:
            await self.open_conversation(None)
        self._history.delete(conversation)

    @asynccontextmanager
    async def _move(self) -> AsyncIterator[None]:
        async with self.moving:
            if self.before_moving:
                await self.before_moving()
            yield

    async def _enter(self, project: Project) -> None:
        kept = next((opened for opened in self._working if opened.session.project == project), None)
        entered = kept or self._assembly.open(project)
        left = [opened for opened in (*self._working, self.current) if opened is not entered]
        self.current = entered
        self._working = [opened for opened in left if opened.jobs.running]
        self.resume()
        await asyncio.gather(*(opened.session.close() for opened in left if opened not in self._working))

    def _show(self, conversation: int | None) -> None:
        session, store = self.session, self._assembly.projects
        self._assembly.hub.emit(ProjectsChanged(session.project, tuple(store.all())))
        session.open(conversation)
        if session.project != self._visited:
            store.note_opened(session.project, session.conversation)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
