"""A server with nothing but the lent tools, for a command that has no API."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from starlette.types import ASGIApp


@asynccontextmanager
async def own_door(lent: "ASGIApp") -> AsyncIterator[str]:
    server = await asyncio.to_thread(importlib.import_module, ".server", __package__)
    async with server.ApiServer(lent=lent) as door:
        yield door.lent_url
