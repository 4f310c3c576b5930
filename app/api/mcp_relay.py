"""`voicebox mcp` has no window or voice, so it passes what needs them to the running app."""

import json
from collections.abc import Awaitable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import httpx2

from ...harness.session import Session
from ...harness.tool import Call, Result, Tool
from .relay import RELAY_PATH, RELAYED


def relay_to_app(session: Session, runtime: Path) -> None:
    tools = session.registry.tools
    for name in RELAYED:
        tools[name] = replace(tools[name], run=partial(_relay, tools[name], session, runtime))


async def _relay(tool: Tool, session: Session, runtime: Path, call: Call) -> Result:
    body = {"name": tool.name, "arguments": call.arguments, "workspace": str(session.project.folder)}
    try:
        door = json.loads(runtime.read_bytes())
        async with httpx2.AsyncClient(timeout=None, trust_env=False) as http:
            response = await http.post(
                f"http://127.0.0.1:{door['port']}{RELAY_PATH}",
                json=body,
                headers={"Authorization": f"Bearer {door['token']}"},
            )
        return Result(**response.raise_for_status().json())
    except (OSError, ValueError, LookupError, httpx2.ConnectError, httpx2.HTTPStatusError):
        if tool.name != "show":
            return Result("Voicebox is not running, so the user cannot be reached.", "no_answer", "no")
    except httpx2.TransportError:
        return Result("Voicebox quit before it answered.", "no_answer", "unknown")
    # It is stored, and appears when its project is next opened.
    return await cast("Awaitable[Result]", tool.run(call))
