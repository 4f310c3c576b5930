"""Turning charts and SVG into pictures, in a child process, so that a bad one costs only itself."""

import asyncio
import hashlib
import json
import sys
from base64 import b64decode
from contextlib import suppress
from subprocess import DEVNULL, PIPE
from typing import Any

from ..process.children import Child, child_environment, spawn
from ..tool import ToolError
from .events import Rendering

PAINT_SECONDS = 30
IDLE_SECONDS = 120
"""The child takes longer to start than to draw, so it stays for the next drawing."""

_REMEMBERED = 12
_STUDIO = (sys.executable, "-P", "-m", f"{__package__}.studio")
_WARM_UP = json.dumps({"chart": {"data": {"values": [{}]}, "mark": "point"}}).encode()


class Painter:
    def __init__(self) -> None:
        self._painted: dict[bytes, Rendering] = {}
        self._child: Child | None = None
        self._one_at_a_time = asyncio.Lock()
        self._warming: asyncio.Task[None] | None = None
        self._idling: asyncio.Task[None] | None = None

    async def paint(self, job: dict[str, Any]) -> Rendering:
        """Paint {"chart": spec} or {"svg": text}, from which every reference has been removed."""
        # In pieces, because json.dumps would hold the interpreter, and with it the window, until it was done.
        request = (await asyncio.to_thread("".join, json.JSONEncoder().iterencode(job))).encode()
        key = hashlib.sha256(request).digest()
        if key not in self._painted:
            reply = await self._ask(request)
            if "error" in reply:
                raise ToolError(f"It cannot be drawn: {reply['error'][:500]}")
            pictures = {theme: b64decode(png) for theme, png in reply["pictures"].items()}
            self._painted[key] = Rendering(reply["text"], pictures=pictures)
            while len(self._painted) > _REMEMBERED:
                del self._painted[next(iter(self._painted))]
        return self._painted[key]

    def warm(self) -> None:
        """Get ready for a chart that is likely to come."""
        if self._child is None and (self._warming is None or self._warming.done()):
            self._warming = asyncio.create_task(self._warm())

    async def close(self) -> None:
        if self._warming:
            self._warming.cancel()
            await asyncio.wait([self._warming])
        self._stay()
        await self._end_child()

    async def _warm(self) -> None:
        with suppress(ToolError):  # The chart itself will meet it again.
            await self._ask(_WARM_UP)

    async def _ask(self, request: bytes) -> Any:
        async with self._one_at_a_time:
            self._stay()
            reply = None
            try:
                async with asyncio.timeout(PAINT_SECONDS):
                    reply = await self._exchange(request)
            except TimeoutError:
                raise ToolError(
                    f"Drawing it took more than {PAINT_SECONDS} seconds. Make it simpler."
                ) from None
            except (ValueError, EOFError, OSError):
                raise ToolError("Drawing it crashed the renderer. Make it simpler.") from None
            finally:
                if reply is None:  # Also when cancelled, or its answer would be taken for the next one's.
                    await self._end_child()
            self._idling = asyncio.create_task(self._idle())
            return reply

    async def _exchange(self, request: bytes) -> Any:
        if self._child and self._child.process.returncode is not None:
            await self._end_child()
        if self._child is None:
            # Vega reads 2024-01-01 as UTC and labels it in local time, which in America is the year before.
            environment = {**child_environment(), "TZ": "UTC"}
            self._child = await spawn(_STUDIO, env=environment, stdin=PIPE, stderr=DEVNULL)
        process = self._child.process
        assert process.stdin is not None
        assert process.stdout is not None
        process.stdin.write(request + b"\n")
        return json.loads(await process.stdout.readexactly(int(await process.stdout.readline())))

    async def _idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        await self._end_child()

    def _stay(self) -> None:
        if self._idling:
            self._idling.cancel()

    async def _end_child(self) -> None:
        child, self._child = self._child, None
        if child:
            await child.end(grace=0)
