"""One run of a server, from its start to its end."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client import MCPMessage, SendNext
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from ..events import Ran
from ..schema import schema_problem, strict_schema_problem
from ..tool import Result
from .entry import Entry
from .transports import PARTING_SECONDS, Endpoint, Program
from .wire import IDENTITY, from_wire

SILENCE_SECONDS = 120.0
MAX_TOOLS = 1000
MAX_SCHEMA_CHARACTERS = 30_000

_REASON_CHARACTERS = 500


class Lost(Exception):
    """The connection is of no more use. The message says why."""


@dataclass(frozen=True)
class Offer:
    """A tool as its server lists it."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    problem: str | None


class Connection:
    def __init__(self, entry: Entry) -> None:
        self._way = Program(entry) if entry.argv else Endpoint(entry)
        self._client: Client | None = None
        self._ready = asyncio.Event()
        self._failure = "it was stopped"
        self._listed: list[Any] = []
        self._known: dict[str, Offer] = {}
        # The SDK's client must be entered and left by one task.
        self._task = asyncio.create_task(self._hold())

    @property
    def alive(self) -> bool:
        return self._client is not None and not (self._task.cancelling() or self._way.broken)

    async def offers(self) -> list[Offer]:
        """Every page of its tools. One listing at a time."""
        client, cursors = await self._started(), list[str | None]([None])
        self._listed = []
        try:
            while len(self._listed) < MAX_TOOLS and len(cursors) < MAX_TOOLS:
                cursor = (await client.list_tools(cursor=cursors[-1])).next_cursor
                if not cursor or cursor in cursors:
                    break
                cursors.append(cursor)
        except (MCPError, ValueError) as error:
            raise Lost(self._explain(error)) from error
        self._known = await asyncio.to_thread(_examine, self._listed[:MAX_TOOLS], self._known)
        return list(self._known.values())

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> Result:
        """Raises `Lost` when it is unknown whether the tool ran."""
        client = await self._started()

        async def progressed(progress: float, total: float | None, message: str | None) -> None:
            silence.reschedule(asyncio.get_running_loop().time() + SILENCE_SECONDS)

        try:
            async with asyncio.timeout(SILENCE_SECONDS) as silence:
                return from_wire(await client.call_tool(tool, dict(arguments), progress_callback=progressed))
        except TimeoutError:
            raise Lost(f"it was silent for {SILENCE_SECONDS:g} seconds") from None
        except MCPError as error:
            if isinstance(error, ConnectionClosedError | SessionNotFoundError) or self._way.trouble:
                raise Lost(self._explain(error)) from error
            ran: Ran = "no" if error.code in (types.INVALID_PARAMS, types.METHOD_NOT_FOUND) else "unknown"
            return Result(f"The server reported: {self._explain(error)}", "error", ran, untrusted=True)
        except ValueError:
            return Result("The server's answer was malformed.", "error", "unknown")

    async def close(self) -> None:
        try:
            while not self._task.done():  # Again, if saying goodbye hangs too.
                self._task.cancel()
                await asyncio.wait([self._task], timeout=PARTING_SECONDS)
        finally:
            self._ready.set()
            await self._way.close()

    async def _started(self) -> Client:
        await self._ready.wait()
        if self._client is None:
            raise Lost(self._failure)
        return self._client

    async def _hold(self) -> None:
        try:
            async with Client(
                await self._way.open(),
                client_info=IDENTITY,
                cache=None,
                validate_tool_results=False,
                middleware=[self._sift],
            ) as self._client:
                self._ready.set()
                await asyncio.Event().wait()
        except Exception as error:
            self._failure = self._explain(error)
        finally:
            self._client = None
            self._ready.set()

    async def _sift(self, message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
        """Keep the tools as they came: for one malformed tool the SDK would refuse the whole list."""
        answer = await send(message)
        if message.method != "tools/list" or not isinstance(answer.get("tools"), list):
            return answer
        named = [
            tool for tool in answer["tools"] if isinstance(tool, dict) and isinstance(tool.get("name"), str)
        ]
        self._listed += named
        # The SDK reads the schemas for arguments that go in HTTP headers.
        kept = ({"name": tool["name"], "inputSchema": _parameters(tool)} for tool in named)
        return {**answer, "tools": [tool for tool in kept if _is_plain(tool["inputSchema"])]}

    def _explain(self, error: BaseException) -> str:
        while cause := error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__:
            if isinstance(error, httpx2.TransportError):
                break
            error = cause
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            host = error.request.url.netloc.decode()  # The rest of the address may hold a key.
            return f"nothing could be reached at {host} ({str(error) or 'timed out'})"
        words = self._way.trouble or str(error) or type(error).__name__
        return " ".join(words.split())[:_REASON_CHARACTERS].rstrip(".")


def _parameters(tool: Mapping[str, Any]) -> Any:
    schema = tool.get("inputSchema") or {}
    if not isinstance(schema, dict):
        return schema
    return {"type": "object", "properties": {}} | {key: schema[key] for key in schema if key != "$schema"}


def _is_plain(schema: Any) -> bool:
    required = schema.get("required", []) if schema_problem(schema) is None else None
    return isinstance(required, list) and all(isinstance(name, str) for name in required)


def _examine(listed: list[Any], known: Mapping[str, Offer]) -> dict[str, Offer]:
    offers = {}
    for tool in listed:
        name, parameters = tool["name"], _parameters(tool)
        if name in known and known[name].parameters == parameters:
            problem = known[name].problem
        elif len(json.dumps(parameters)) > MAX_SCHEMA_CHARACTERS:
            problem = f"its parameters take over {MAX_SCHEMA_CHARACTERS:,} characters"
        else:
            problem = strict_schema_problem(parameters)
        offers[name] = Offer(name, str(tool.get("description") or ""), parameters, problem)
    return offers
