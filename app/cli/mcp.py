"""`voicebox mcp`: the tools as an MCP server on stdio."""

import argparse
import asyncio
import signal
import sys
from contextlib import AsyncExitStack, redirect_stdout

from ...harness.events import Notice
from ...harness.mcp.guests import CLIENT, FOR_CLIENTS, Guest
from ..logs import start_logging
from ..paths import Paths
from .common import add_session_flags, printable
from .headless import headless


def configure(parser: argparse.ArgumentParser) -> None:
    add_session_flags(parser)


def run(args: argparse.Namespace) -> int:
    # The thread that waits on stdin cannot be cancelled, so a signal ends us at once. Our children follow.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    paths = Paths.find().create()
    start_logging(paths.logs)
    asyncio.run(_serve(args, paths))
    return 0


async def _serve(args: argparse.Namespace, paths: Paths) -> None:
    from ...harness.mcp.serving import over_stdio
    from ..api.mcp_relay import relay_to_app

    def report(event: object) -> None:
        if isinstance(event, Notice):
            print(printable(event.text), file=sys.stderr)

    async with AsyncExitStack() as stack:
        with redirect_stdout(sys.stderr):  # An extension may print as it loads.
            session = (await stack.enter_async_context(headless(args.workspace, args.allow, report))).session
            session.open()
        relay_to_app(session, paths.runtime)
        await over_stdio(Guest(session, CLIENT, session.conversation, FOR_CLIENTS))
