"""Lending tools to delegated agents over loopback HTTP, with a token for each job."""

import hmac
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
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


class Lender:
    """An ASGI app. `own_door` serves it for one job and gives the address, unless it has a `url` already."""

    def __init__(self, own_door: Callable[["ASGIApp"], AbstractAsyncContextManager[str]]) -> None:
        self.url = ""
        self._own_door = own_door
        self._leases: dict[bytes, ASGIApp] = {}

    @asynccontextmanager
    async def lend(self, session: Session, caller: Caller, conversation: int) -> AsyncIterator[Lease]:
        await preload("serving")
        from .serving import over_http

        token = secrets.token_urlsafe(32)
        authorisation = f"Bearer {token}".encode()
        async with (
            nullcontext(self.url) if self.url else self._own_door(self) as url,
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
