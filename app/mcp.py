"""MCP as the app sets it up."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.types import ASGIApp


@asynccontextmanager
async def own_door(lent: "ASGIApp") -> AsyncIterator[str]:
    """A server with nothing but the lent tools, for a command that has no API."""
    await asyncio.to_thread(importlib.import_module, ".api.server", __package__)
    from .api.server import ApiServer

    async with ApiServer(lent=lent) as server:
        yield server.lent_url
