"""MCP in both directions. The SDK takes a second to import, so `wire` and what imports it load on demand."""

import asyncio
import importlib


async def preload(module: str) -> None:
    """Import one of this package's modules off the event loop."""
    await asyncio.to_thread(importlib.import_module, f".{module}", __name__)
