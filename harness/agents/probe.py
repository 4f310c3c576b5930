"""Finding out whether one agent runs. No finding holds a path, a variable's value or raw output."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..process.children import run
from .events import Presence
from .known import PI_ADAPTER, Agent
from .programs import adapter_package, environment_for, overriding

MAX_OUTPUT_BYTES = 8192
NO_INTERPRETER = 127

_VERSION = r"\d{1,9}\.\d{1,9}(?:\.\d{1,9})?(?:[-+.][0-9A-Za-z][0-9A-Za-z.+-]{0,40})?"
# A whole line, so that a version inside a warning or a path is not taken for the agent's.
_VERSION_LINE = re.compile(rf"(?:[A-Za-z][\w-]*:? ){{0,3}}v?({_VERSION})(?: \([^()]*\))?", re.ASCII)
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


@dataclass(frozen=True)
class Finding:
    status: Presence
    version: str | None = None
    why: str | None = None
    timed_out: bool = False


def absence(agent: Agent) -> Finding:
    if overriding(agent):
        return Finding("absent", why=f"{agent.override} is not the absolute path of anything that exists.")
    return Finding("absent", why="It is in no folder on the PATH.")


async def probe(agent: Agent, program: Path, seconds: float) -> Finding:
    if agent.id == PI_ADAPTER:  # It has no --version.
        return _from_metadata(program)
    try:
        done = await run(
            [program, "--version"],
            timeout=seconds,
            max_output=MAX_OUTPUT_BYTES,
            stop_at_limit=True,
            cwd=os.sep,
            env=environment_for(agent),
        )
    except OSError as error:
        return Finding("unrunnable", why=f"It would not start: {error.strerror}.")
    if done.truncated:
        return Finding("unrunnable", why=f"It printed more than {MAX_OUTPUT_BYTES:,} bytes for its version.")
    if done.timed_out:
        return Finding("unrunnable", why=f"It timed out: no version within {seconds:g} s.", timed_out=True)
    if done.code < 0:
        return Finding("unrunnable", why=f"It crashed, with signal {-done.code}.")
    if done.code:
        hint = " Node.js, or whatever else runs it, may not be on the PATH." * (done.code == NO_INTERPRETER)
        return Finding("unrunnable", why=f"It exited with status {done.code}.{hint}")
    for line in reversed(_COLOURS.sub("", done.output).splitlines()):
        if match := _VERSION_LINE.fullmatch(line.strip()):
            return Finding("present", match[1])
    return Finding("unknown", why="It ran, but printed no version that is recognised.")


def _from_metadata(path: Path) -> Finding:
    package = adapter_package(path)
    if package is None:
        status: Presence = "unknown" if path.is_file() else "unrunnable"
        return Finding(status, why="Its package metadata cannot be read.")
    version = package[1].get("version")
    recognised = isinstance(version, str) and re.fullmatch(_VERSION, version, re.ASCII)
    return Finding(
        "unknown",
        version if recognised else None,
        "It is never run for a check: only its package metadata was read.",
    )
