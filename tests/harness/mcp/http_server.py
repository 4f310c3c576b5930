"""The SDK's own server behind a key, on the listening socket whose descriptor is given."""

import os
import sys

import uvicorn
from mcp.server.mcpserver import MCPServer
from starlette.responses import Response

server = MCPServer("sums", log_level="CRITICAL")


@server.tool()
def add(a: int, b: int) -> int:
    return a + b


@server.tool()
def learn() -> str:
    server.add_tool(lambda a: -int(a), name="negate")
    return "learnt"


@server.tool()
def die() -> str:
    os._exit(1)


async def app(scope, receive, send):
    admitted = scope["type"] != "http" or dict(scope["headers"]).get(b"x-key") == b"sesame"
    await (inner if admitted else Response(status_code=401))(scope, receive, send)


if __name__ == "__main__":
    inner = server.streamable_http_app()
    uvicorn.run(app, fd=int(sys.argv[1]), log_level="critical")
