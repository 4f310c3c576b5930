"""MCP servers between the settings file and the dialog, which is never given their secrets."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ...harness.text import spoken_list
from ...ui.preference_commands import HIDDEN, McpServer
from ..errors import Failure
from ..settings.checking import WrongSetting, build
from ..settings.schema import McpServerSettings, Settings

SECTION = "mcpServers"
Servers = Mapping[str, McpServerSettings]
Changes = dict[tuple[str, ...], object]

_KEYS = {field.name for field in fields(McpServerSettings)}


def shown(name: str, server: McpServerSettings) -> McpServer:
    target = server.url or shlex.join((server.command, *server.args))
    return McpServer(name, target, dict.fromkeys(_values(server), HIDDEN), server.description)


def saving(server: McpServer, replacing: str, servers: Servers) -> Changes:
    """Key by key, so that the comments in an edited entry stay."""
    name, target = server.name.strip(), server.target.strip()
    if not (name and target):
        raise Failure("A server needs a name, and a command or an address.")
    if name != replacing:
        _require_free(name, servers)
    before = servers.get(replacing, McpServerSettings())
    saved = _values(before)
    if lost := [key for key, value in server.values.items() if HIDDEN in value and key not in saved]:
        raise Failure(f"Enter the value of {lost[0]}.")
    values = {key: saved[key] if value == HIDDEN else value for key, value in server.values.items()}
    entry: dict[str, object] = dict.fromkeys(("command", "args", "env", "url", "headers"))
    if target.startswith(("http://", "https://")):
        entry |= {"url": target, "headers": values}
    else:
        command, *args = _words(target)
        entry |= {"command": command, "args": args, "env": values}
    if bool(before.url) != bool(entry["url"]):
        entry["type"] = None
    entry |= {
        "description": server.description.strip(),
        "patterns": before.patterns,
        "examples": before.examples,
    }
    changes: Changes = {(SECTION, name, key): value or None for key, value in entry.items()}
    if replacing and replacing != name:
        changes[SECTION, replacing] = None
    return changes


def importing(text: str, servers: Servers) -> tuple[Changes, str]:
    """The changes for a JSON text as other programs keep it, and a sentence on them."""
    entries = {name: entry for name, entry in _entries(text).items() if entry.get("disabled") is not True}
    if not entries:
        raise Failure("Every server in this text is disabled.")
    known = {name: {key: entry[key] for key in entry if key in _KEYS} for name, entry in entries.items()}
    for name in known:
        _require_free(name, servers)
    try:
        build(Settings, {SECTION: known})
    except WrongSetting as error:
        raise Failure(f"{error}.") from error
    summary = f"Added {spoken_list(list(known))}."
    if unused := sorted({key for entry in entries.values() for key in entry} - _KEYS - {"disabled"}):
        summary += f" Voicebox has no use for {spoken_list(unused)}."
    return {(SECTION, name): entry for name, entry in known.items()}, summary


def _entries(text: str) -> dict[str, dict[str, Any]]:
    text = text.strip("\ufeff \t\r\n")
    if text.startswith('"'):  # copied from the middle of a file
        text = f"{{{text.rstrip(',')}}}"
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        raise Failure(f"That is not JSON. Line {error.lineno}: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise Failure("A value is too long or too deeply nested.") from error
    if isinstance(found, dict):
        found = found.get(SECTION, found.get("servers", found))
    if not (found and isinstance(found, dict) and all(isinstance(entry, dict) for entry in found.values())):
        raise Failure('Expected named servers, as in {"mcpServers": {"notes": {"command": "…"}}}.')
    return found


def _require_free(name: str, servers: Servers) -> None:
    if name in servers:
        raise Failure(f"There is already a server called {name}. Remove it, or use another name.")


def _values(server: McpServerSettings) -> Mapping[str, str]:
    return server.headers if server.url else server.env


def _words(command_line: str) -> list[str]:
    lexer = shlex.shlex(command_line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = lexer.escape = ""  # a backslash belongs to a Windows path
    try:
        return list(lexer)
    except ValueError as error:
        raise Failure("The command has a quotation mark that is never closed.") from error
