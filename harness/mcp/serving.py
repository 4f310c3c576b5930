"""A guest's tools as an MCP server."""

import asyncio
import itertools
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, redirect_stdout
from typing import Any

from mcp import stdio_server, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp

from .guests import Guest
from .wire import IDENTITY, to_wire

HEARTBEAT_SECONDS = 15.0


def tool_server(guest: Guest) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=tool.name,
                    description=tool.description,
                    input_schema=dict(tool.parameters),
                    annotations=types.ToolAnnotations(read_only_hint=tool.read_only),
                )
                for tool in guest.tools.values()
            ]
        )

    async def call(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        beating = asyncio.create_task(_heartbeat(context))
        try:
            return to_wire(await guest.call(request.name, request.arguments or {}))
        finally:
            beating.cancel()

    return Server(IDENTITY.name, version=IDENTITY.version, on_list_tools=list_tools, on_call_tool=call)


async def _heartbeat(context: ServerRequestContext[Any]) -> None:
    """Lets the client tell a long call from a dead link."""
    for beat in itertools.count(1):
        await asyncio.sleep(HEARTBEAT_SECONDS)
        await context.session.report_progress(beat)


async def over_stdio(guest: Guest) -> None:
    """Serve until stdin closes."""
    server = tool_server(guest)
    try:
        async with stdio_server() as (incoming, outgoing):
            with redirect_stdout(sys.stderr):
                await server.run(incoming, outgoing, server.create_initialization_options())
    except* OSError:
        pass  # The client has gone.
    finally:
        await guest.leave()


@asynccontextmanager
async def over_http(guest: Guest) -> AsyncIterator[ASGIApp]:
    manager = StreamableHTTPSessionManager(
        tool_server(guest), json_response=True, session_idle_timeout=None, json_cancel_on_disconnect=True
    )
    running, finished = asyncio.Event(), asyncio.Event()

    async def run() -> None:
        async with manager.run():
            running.set()
            await finished.wait()

    # Entered here, the manager's task group would wrap the job's own errors in an ExceptionGroup.
    task = asyncio.create_task(run())
    try:
        await running.wait()
        yield manager.handle_request
    finally:
        try:
            await guest.leave()
        finally:
            finished.set()
            await task
