"""The inventory's routes."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...harness.agents.inventory import Inventory
from ...harness.agents.known import AgentError
from ..errors import Failure


def harness_routes(inventory: Inventory) -> list[Route]:
    async def listing(request: Request) -> Response:
        refresh = request.query_params.get("refresh") in ("1", "true")
        return JSONResponse(inventory.as_json(await inventory.survey(refresh=refresh, patient=refresh)))

    async def active(request: Request) -> Response:
        if request.method == "PUT":
            try:
                await inventory.choose(await _requested_id(request))
            except (AgentError, Failure) as error:
                raise HTTPException(409, str(error)) from error
        return JSONResponse({"id": inventory.active})

    return [Route("/api/harnesses", listing), Route("/api/harnesses/active", active, methods=["GET", "PUT"])]


async def _requested_id(request: Request) -> str | None:
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        body = {}
    match body:
        case None | {"id": None}:
            return None
        case {"id": str(harness)}:
            return harness
    raise HTTPException(400, 'Send JSON such as {"id": "claude"}, or {"id": null} for none.')
