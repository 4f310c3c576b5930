"""The routes that drive the conversation. None of them answers an approval."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from .event_json import event_json

if TYPE_CHECKING:
    from ..running import Application

MAX_UNREAD_EVENTS = 10_000


def routes(app: "Application") -> list[Route]:
    def action(name: str, act: Callable[[], Awaitable[None]]) -> Route:
        async def endpoint(_: Request) -> Response:
            await act()
            return JSONResponse(app.status())

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    async def status(_: Request) -> Response:
        return JSONResponse(app.status())

    async def turn(request: Request) -> Response:
        try:
            text = (await request.json())["text"]
        except (ValueError, LookupError, TypeError, RecursionError):
            text = None
        if not isinstance(text, str) or not text.strip():
            raise HTTPException(400, 'Send JSON such as {"text": "What time is it?"}.')
        app.send_from_api(text)
        await asyncio.sleep(
            0
        )  # The turn's first step stores the words, so they outlast a crash once accepted.
        return JSONResponse(app.status(), 202)

    async def events(_: Request) -> Response:
        return StreamingResponse(_event_stream(app), media_type="text/event-stream")

    return [
        Route("/api/status", status),
        Route("/api/events", events),
        Route("/api/turns", turn, methods=["POST"]),
        action("press", app.press),
        action("release", app.release),
        action("toggle", app.toggle),
        action("hush", app.hush),
        action("abort", app.abort),
        action("raise", app.raise_window),
        action("quit", app.quit),
    ]


async def _event_stream(app: "Application") -> AsyncIterator[str]:
    unread: asyncio.Queue[dict[str, object] | None] = asyncio.Queue()

    def enqueue(event: object) -> None:
        line = event_json(event)
        if line and unread.qsize() <= MAX_UNREAD_EVENTS:
            # A reader that has fallen this far behind is cut off, never left with a silent gap.
            unread.put_nowait(line if unread.qsize() < MAX_UNREAD_EVENTS else None)

    with app.hub.listening(enqueue):
        yield ": listening\n\n"
        while line := await unread.get():
            yield f"data: {json.dumps(line)}\n\n"
            if line["type"] == "quitting":
                return
