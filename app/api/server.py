"""An HTTP server on a free loopback port, on the running event loop."""

import asyncio
import secrets
import socket
from collections.abc import Sequence
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp

from ..errors import Failure, explain
from .guard import LENT_PATH, Guard, refusal


class ApiServer:
    """`async with ApiServer(routes, lent) as server`. `lent` serves `/mcp`."""

    def __init__(self, routes: Sequence[BaseRoute] = (), lent: ASGIApp | None = None) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._socket.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self.port}"
        self.lent_url = self.origin + LENT_PATH
        self.token = secrets.token_urlsafe(32)
        app = Starlette(
            routes=routes, exception_handlers=dict.fromkeys((HTTPException, Failure, Exception), _refuse)
        )
        config = uvicorn.Config(
            Guard(app, lent, self.port, self.token),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    async def __aenter__(self) -> Self:
        # Not `serve()`, which takes over signals and wakes ten times a second.
        config = self._server.config
        await asyncio.to_thread(config.load)
        self._server.lifespan = config.lifespan_class(config)
        await self._server.startup([self._socket])
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._server.shutdown([self._socket])


def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    return refusal(400 if isinstance(error, Failure) else 500, explain(error))
