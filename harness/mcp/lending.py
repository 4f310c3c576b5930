"""Lending tools to delegated agents over loopback HTTP, with a token for each job."""

import hmac
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..session import Session
from ..tool import Caller
from . import preload
from .guests import FOR_JOBS, Guest

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send


@dataclass(frozen=True)
class Lease:
    url: str
    token: str = field(repr=False)


Door = Callable[["ASGIApp"], AbstractAsyncContextManager[str]]
"""Serves the app for as long as one job needs it, and gives its address."""


class Lender:
    """An ASGI app."""

    def __init__(self, door: Door) -> None:
        self._door = door
        self._leases: dict[bytes, ASGIApp] = {}

    @asynccontextmanager
    async def lend(self, session: Session, caller: Caller, conversation: int) -> AsyncIterator[Lease]:
        await preload("serving")
        from .serving import over_http

        token = secrets.token_urlsafe(32)
        authorisation = f"Bearer {token}".encode()
        async with (
            self._door(self) as url,
            over_http(Guest(session, caller, conversation, FOR_JOBS)) as app,
        ):
            self._leases[authorisation] = app
            try:
                yield Lease(url, token)
            finally:
                del self._leases[authorisation]

    async def __call__(self, scope: "Scope", receive: "Receive", send: "Send") -> None:
        from starlette.responses import JSONResponse

        given = dict(scope["headers"]).get(b"authorization", b"")
        app = next((app for known, app in self._leases.items() if hmac.compare_digest(given, known)), None)
        if app is None:
            app = JSONResponse({"error": "This needs the token of a job that is running."}, 401)
        elif scope["method"] == "GET":
            app = JSONResponse({"error": "There is no event stream here."}, 405, {"Allow": "POST, DELETE"})
        await app(scope, receive, send)
