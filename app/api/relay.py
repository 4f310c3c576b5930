"""The route by which `voicebox mcp` reaches the user. A question asked here approves nothing."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...harness.agents.worker import first_of
from ...harness.mcp.guests import CLIENT
from ...harness.session import Session

RELAYED = ("show", "speak", "ask_user")
RELAY_PATH = "/api/relay"


def relay_route(current: Callable[[], Session]) -> Route:
    async def relay(request: Request) -> Response:
        try:
            body = await request.json()
            name, arguments, folder = body["name"], dict(body["arguments"]), Path(body["workspace"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise HTTPException(400, "Send JSON with name, arguments and workspace.") from None
        session = current()
        if name not in RELAYED:
            raise HTTPException(404, f"Only these are relayed: {', '.join(RELAYED)}.")
        if name == "show" and folder != session.project.folder:
            raise HTTPException(409, "Another project is open.")
        call = asyncio.create_task(session.call(name, arguments, CLIENT))
        await first_of(call, asyncio.ensure_future(request.receive()))  # The client may hang up.
        if call.cancelled():
            return Response(status_code=204)
        result = call.result()
        return JSONResponse({"output": result.output, "status": result.status, "ran": result.ran})

    return Route(RELAY_PATH, relay, methods=["POST"])
