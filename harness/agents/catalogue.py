"""Reading the operator's tool catalogues. No message holds the file's path."""

import json
import os
import re
import stat
from pathlib import Path
from typing import Any

from ..files.textfile import decode
from ..tool import ToolError
from .events import UNDECLARED, Catalogue, CatalogueTool
from .known import AGENTS

VARIABLE = "VOICEBOX_HARNESS_TOOLS"
MAX_BYTES = 256 * 1024
MAX_SOURCE = 512
MAX_SCOPE = 1024
MAX_TOOLS = 128
MAX_NAME = 128
MAX_DESCRIPTION = 4096


class _BrokenRuleError(Exception):
    pass


def read_catalogues() -> dict[str, Catalogue]:
    """One for every harness, whatever state the file is in."""
    try:
        name = os.environ.get(VARIABLE)
        declared = _catalogues(_parse(_read(Path(name)))) if name else {}
    except _BrokenRuleError as rule:
        return dict.fromkeys(AGENTS, Catalogue(why=f"The catalogue file was not used: {rule}."))
    return {harness: declared.get(harness, UNDECLARED) for harness in AGENTS}


def _read(path: Path) -> bytes:
    if not path.is_absolute():
        raise _BrokenRuleError(f"{VARIABLE} must be an absolute path")
    # The flags keep a link or a pipe that is swapped in after the checks from being followed or waited on.
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            raise _BrokenRuleError("it must not be a link")
        if not stat.S_ISREG(mode):
            raise _BrokenRuleError("it must be a regular file")
        with open(path, "rb", opener=lambda name, usual: os.open(name, usual | flags)) as file:
            data = file.read(MAX_BYTES + 1) or b""
    except OSError as error:
        raise _BrokenRuleError(f"it cannot be read ({error.strerror})") from error
    if len(data) > MAX_BYTES:
        raise _BrokenRuleError(f"it must be at most {MAX_BYTES // 1024} KiB")
    return data


def _parse(data: bytes) -> Any:
    try:
        return json.loads(decode(data, "it").text, object_pairs_hook=_unique, parse_int=float)
    except ToolError as error:
        raise _BrokenRuleError("it must be text") from error
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise _BrokenRuleError(
            f"it is not valid JSON at {place} ({error.msg.removesuffix(' at')})"
        ) from error
    except RecursionError as error:
        raise _BrokenRuleError("it is nested too deeply") from error


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise _BrokenRuleError(f"the key {key[:40]!a} appears twice in one object")
        members[key] = value
    return members


def _catalogues(document: Any) -> dict[str, Catalogue]:
    for key in _object(document, "the top level"):
        if key not in AGENTS:
            raise _BrokenRuleError(f"the top-level key {key[:40]!a} must be one of {', '.join(AGENTS)}")
    return {harness: _catalogue(_object(entry, harness), harness) for harness, entry in document.items()}


def _catalogue(entry: dict[str, Any], place: str) -> Catalogue:
    source = _filled(entry.get("source"), f"{place}.source", MAX_SOURCE)
    scope = _filled(entry.get("scope"), f"{place}.scope", MAX_SCOPE)
    listed = entry.get("tools")
    if not isinstance(listed, list) or len(listed) > MAX_TOOLS:
        raise _BrokenRuleError(f"{place}.tools must be a list of at most {MAX_TOOLS} tools")
    tools: dict[str, CatalogueTool] = {}
    for index, item in enumerate(listed):
        at = f"{place}.tools[{index}]"
        name = _object(item, at).get("name")
        if not isinstance(name, str) or not re.fullmatch(rf"[A-Za-z0-9_.:-]{{1,{MAX_NAME}}}", name):
            raise _BrokenRuleError(f"{at}.name must be 1 to {MAX_NAME} letters, digits and _ . : -")
        if name in tools:
            raise _BrokenRuleError(f"{at}.name must be unique, and {name} is listed before")
        tools[name] = CatalogueTool(
            name, _text(item.get("description"), f"{at}.description", MAX_DESCRIPTION)
        )
    return Catalogue(source, scope, tuple(tools.values()))


def _object(value: Any, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _BrokenRuleError(f"{place} must be an object")
    return value


def _text(value: Any, place: str, limit: int) -> str:
    if value is None:
        return ""
    if not isinstance(value, str) or len(value) > limit:
        raise _BrokenRuleError(f"{place} must be text of at most {limit:,} characters")
    return value.encode(errors="replace").decode()  # JSON can spell half a character


def _filled(value: Any, place: str, limit: int) -> str:
    text = _text(value, place, limit)
    if not text.strip():
        raise _BrokenRuleError(f"{place} must not be missing or blank")
    return text
