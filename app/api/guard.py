"""What every request must pass before it reaches a route."""

import hmac

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_BODY_BYTES = 4 * 1024 * 1024
LENT_PATH = "/mcp"


class Guard:
    """The app's token opens `routes`. `lent` checks a job's token itself, and that opens nothing else."""

    def __init__(self, routes: ASGIApp, lent: ASGIApp | None, port: int, token: str) -> None:
        self._routes = routes
        self._lent = lent
        self._hosts = (f"127.0.0.1:{port}", f"localhost:{port}")
        self._authorisation = f"Bearer {token}".encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._admit(scope)(scope, receive, send)

    def _admit(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        # A web page can reach loopback by a name that it controls, or from its own origin.
        if headers.get("host") not in self._hosts:
            return refusal(403, "The Host header must name this loopback address.")
        if headers.get("origin") not in (None, *(f"http://{host}" for host in self._hosts)):
            return refusal(403, "Requests from web pages are refused.")
        lent = self._lent if scope["path"].rstrip("/") == LENT_PATH else None
        if not lent and not hmac.compare_digest(
            headers.get("authorization", "").encode(), self._authorisation
        ):
            return refusal(401, "The bearer token is missing or wrong.")
        if "transfer-encoding" in headers:
            return refusal(411, "Send a Content-Length.")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return refusal(413, f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MiB.")
        return lent or self._routes


def refusal(status: int, text: str) -> JSONResponse:
    return JSONResponse({"error": text}, status)
