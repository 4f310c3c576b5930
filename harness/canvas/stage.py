"""A project's canvas: what is on it, what is in front, and keeping that up to date."""

import asyncio
import logging
from dataclasses import replace
from pathlib import PurePosixPath

from ..events import Event
from ..session import Session
from ..store.database import StoreError
from ..tool import ToolError
from .events import ArtefactShown, CardsChanged, Kind, Page, Rendering
from .kinds import filename
from .pages import LivePage, Pages, page_ids
from .painter import Painter
from .rendering import render
from .sources import Collections, Sources
from .store import Artefact, ArtefactStore, Draft, Origin

MAX_CARDS = 30
WATCH_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Canvas:
    def __init__(self, session: Session, collections: Collections) -> None:
        self.store = ArtefactStore(session.db, session.project.id)
        self.sources = Sources(session.workspace, collections)
        self.painter = Painter()
        self.pages = Pages(self._tell_window, self._tell_model)
        self.has_window = session.host.canvas is not None
        self._session = session
        self._attached = True
        self._trail: list[int] = []
        """The artefacts that have been in front, for going back."""
        self._stamps: dict[str, object] = {}
        """The files behind the front page, as they were when it was drawn."""
        self._watcher: asyncio.Task[None] | None = None
        self._changing = asyncio.Lock()
        session.resources.push_async_callback(self.painter.close)
        session.resources.callback(self.detach)

    @property
    def front(self) -> Page | None:
        return self.pages.front.page if self.pages.front else None

    async def attach(self) -> None:
        """Fill the window with this project's artefacts, as they were left."""
        self._attached = True
        self._list_cards()
        await self.live_front()

    async def live_front(self) -> LivePage | None:
        """The page in front, which is brought back first if the window has only just opened."""
        async with self._changing:
            if not self.front and self.has_window and (last := self.store.last_viewed()):
                await self._view(last.card.id, None)
            elif not self.front:
                self.pages.present(None)
        return self.pages.front

    def detach(self) -> None:
        """Leave the window to another project. Jobs may still add artefacts to this one."""
        if self._watcher:
            self._watcher.cancel()
            self._watcher = None
        self.pages.close_all()
        self._attached = False

    async def put(self, draft: Draft, *, background: bool = False) -> tuple[Rendering, LivePage | None]:
        """Check and store a version, and bring it to the front unless that would disturb the user."""
        rendering = await self._render(draft.origin, draft.name, draft.title, draft.kind, draft.content)
        async with self._changing:
            artefact = await self.store.in_thread(lambda store: store.put(draft))
            card = artefact.card
            if not rendering.problem:
                self._session.emit(ArtefactShown(card.id, card.title, card.kind))
            self._list_cards()
            if not (self.has_window and self._attached):
                return rendering, None
            if background and self.front and not self._is_following(card.id):
                return rendering, None
            page = self._page(artefact, card.versions[-1], draft.kind, draft.content, rendering)
            return rendering, self._present(artefact, page)

    async def view(self, artefact_id: int, version: int | None = None, *, reload: bool = False) -> None:
        """Bring an artefact to the front, by default as it is now."""
        async with self._changing:
            await self._view(artefact_id, version, reload=reload)

    async def go_back(self) -> None:
        front = self.front.card.id if self.front else None
        cards = [artefact.card.id for artefact in self.store.newest(MAX_CARDS)]
        older = cards[cards.index(front) + 1 :] if front in cards else cards
        self._trail = [artefact for artefact in self._trail if artefact != front]
        if not (self._trail or older):
            raise ToolError("There is nothing to go back to.")
        await self.view(self._trail[-1] if self._trail else older[0])

    async def close(self, artefact: int) -> None:
        """Take it off the canvas. It stays in the store, and showing it again brings it back."""
        async with self._changing:
            await self._session.db.writable()
            self.store.close(artefact)
            self._trail = [other for other in self._trail if other != artefact]
            self.pages.close(artefact)
            self._list_cards()
        await self.live_front()

    async def show_collection(self, name: str) -> None:
        if content := await self.sources.collection(name):
            await self.put(Draft("collection", name, name, "table", content))

    def collection_changed(self, name: str) -> None:
        if name in self._stamps:
            self._session.chore(self._refresh_front())

    async def _view(self, artefact_id: int, version: int | None, *, reload: bool = False) -> None:
        artefact = self.store.get(artefact_id)
        if artefact is None:
            raise ToolError("That artefact is no longer there.")
        artefact = await self._refreshed(artefact)
        card = artefact.card
        number = version if version is not None and version in card.versions else card.versions[-1]
        live = self.pages.of(card.id)
        if live and live.page.kind == "html" and live.page.version == number and not (reload or live.ended):
            page = replace(live.page, card=card)
        else:
            kind, content = self.store.version(card.id, number)
            rendering = await self._render(artefact.origin, artefact.name, card.title, kind, content)
            page = self._page(artefact, number, kind, content, rendering)
        if self._attached:
            self._present(artefact, page)
            self._list_cards()

    async def _refreshed(self, artefact: Artefact) -> Artefact:
        """With a new version, if its file or collection has changed. A protected file is not read again."""
        content = None
        if artefact.origin == "collection":
            content = await self.sources.collection(artefact.name)
        elif artefact.origin == "file":
            try:
                content = await asyncio.to_thread(self.sources.file, artefact.name)
            except ToolError:
                return artefact
        card = artefact.card
        if content is not None and await self.store.in_thread(
            lambda own: own.revise(card.id, card.kind, content)
        ):
            return self.store.get(card.id) or artefact
        return artefact

    async def _render(self, origin: Origin, name: str, title: str, kind: Kind, content: bytes) -> Rendering:
        folder = str(PurePosixPath(name).parent) if origin == "file" else "."
        name = title if origin == "content" else name
        return await render(kind, content, name, folder, self.sources, self.painter)

    def _page(self, artefact: Artefact, number: int, kind: Kind, content: bytes, drawn: Rendering) -> Page:
        card = artefact.card
        if artefact.origin != "file":
            return Page(
                next(page_ids), card, number, kind, filename(card.title, kind, content), content, drawn
            )
        path = self._session.workspace.root / artefact.name
        newest = number == card.versions[-1]
        return Page(next(page_ids), card, number, kind, path.name, content, drawn, path if newest else None)

    def _present(self, artefact: Artefact, page: Page) -> LivePage | None:
        self.store.mark_viewed(page.card.id)
        self._trail = [*(other for other in self._trail[-MAX_CARDS:] if other != page.card.id), page.card.id]
        own = [artefact.name] * (artefact.origin != "content")
        # Unknown, and so checked once more: a file may have changed while the page was being prepared.
        self._stamps = dict.fromkeys([*own, *page.rendering.inputs], "unknown")
        if self._stamps and not self._watcher:
            self._watcher = asyncio.create_task(self._watch())
        return self.pages.present(page)

    def _is_following(self, artefact: int) -> bool:
        """Whether this is in front at its newest, so that a revision is an update and not a replacement."""
        front = self.front
        return bool(front and front.card.id == artefact and front.version == front.card.versions[-1])

    async def _watch(self) -> None:
        """Only the front page is watched. Any other is brought up to date when it is viewed."""
        while self._stamps:
            await asyncio.sleep(WATCH_SECONDS)
            if any(self.sources.stamp(name) != stamp for name, stamp in self._stamps.items()):
                try:
                    await self._refresh_front()
                except (ToolError, StoreError, OSError) as error:
                    logger.warning("an artefact was not refreshed: %s", type(error).__name__)
        self._watcher = None

    async def _refresh_front(self) -> None:
        async with self._changing:
            front = self.front
            self._stamps = {name: self.sources.stamp(name) for name in self._stamps if front}
            if not (front and (artefact := self.store.get(front.card.id))):
                return
            card = (await self._refreshed(artefact)).card
            rendering = front.rendering
            if rendering.inputs:
                rendering = await self._render(
                    artefact.origin, artefact.name, card.title, front.kind, front.content
                )
            if card != front.card or rendering != front.rendering:
                await self._view(card.id, None if self._is_following(card.id) else front.version)

    def _list_cards(self) -> None:
        if self.has_window:
            self._tell_window(CardsChanged(tuple(artefact.card for artefact in self.store.newest(MAX_CARDS))))

    def _tell_window(self, event: Event) -> None:
        if self._attached and self._session.host.canvas:
            self._session.host.canvas(event)

    def _tell_model(self, live: LivePage, problem: str) -> None:
        self._session.note(f"On the canvas, {live.page.card.title} has a problem: {problem}", untrusted=True)
