"""What several subcommands share."""

import argparse
import asyncio
import json
import re
import signal
import sys
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar, get_args

from ...harness.store.database import Database
from ...harness.tool import Kind
from ..logs import start_logging
from ..paths import Paths

T = TypeVar("T")

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def add_session_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="the folder to work in")
    parser.add_argument(
        "--allow",
        action="append",
        default=[],
        choices=get_args(Kind),
        metavar="KIND",
        help=f"allow without asking; may be repeated: {', '.join(get_args(Kind))}",
    )


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_limit_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, default=200, metavar="N", help="the newest N (200); -1 for all")


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Run a command's coroutine. Being terminated cleans up just as Ctrl+C does."""
    start_logging(Paths.find().create().logs)

    async def interruptible() -> T:
        task = asyncio.current_task()
        if task and sys.platform != "win32":
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await work

    try:
        return asyncio.run(interruptible())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


@contextmanager
def open_database() -> Iterator[Database]:
    with closing(Database(Paths.find().create().database)) as db:
        if db.notice:
            print(db.notice, file=sys.stderr)
        yield db


def printable(text: str) -> str:
    """Text that cannot drive the terminal, in characters that it can show."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        _CONTROL_CHARACTERS.sub("\ufffd", text.replace("\r\n", "\n"))
        .encode(encoding, "replace")
        .decode(encoding)
    )


def local_time(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp).astimezone().isoformat(timespec="seconds")


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(header), *([printable(" ".join(str(cell).split())) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
