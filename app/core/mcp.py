"""MCP as the app sets it up."""

import asyncio
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from ...harness.mcp.entry import Entry
from ..settings.schema import Settings

if TYPE_CHECKING:
    from starlette.types import ASGIApp


def server_entries(settings: Settings) -> list[Entry]:
    return [
        Entry(
            name,
            (s.command, *s.args) if s.command else (),
            s.env,
            s.url,
            s.headers,
            s.description,
            s.patterns,
        )
        for name, s in settings.mcp_servers.items()
    ]


@asynccontextmanager
async def own_door(lent: "ASGIApp") -> AsyncIterator[str]:
    """A server with nothing but the lent tools, for a command that has no API."""
    await asyncio.to_thread(importlib.import_module, ".api.server", __package__)
    from ..api.server import ApiServer

    async with ApiServer(lent=lent) as server:
        yield server.lent_url
