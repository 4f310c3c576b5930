"""Showing an agent's edits as unified diffs."""

import difflib
from collections.abc import Iterable

from ..files.textfile import decode
from ..files.workspace import Workspace
from ..text import shorten
from ..tool import ToolError

MAX_COMPARED_BYTES = 500_000
MAX_DIFF_CHARACTERS = 1_000_000


def one_diff(diffs: Iterable[str]) -> str:
    return shorten("".join(diffs), MAX_DIFF_CHARACTERS)


def describe_bytes(workspace: Workspace, name: str, old: bytes | None, new: bytes | None) -> str:
    if max(len(old or b""), len(new or b"")) > MAX_COMPARED_BYTES:
        return without_contents(name, "too large to show")
    try:
        before, after = (None if data is None else decode(data, name).raw for data in (old, new))
    except ToolError:
        return without_contents(name, "not text")
    return describe_edit(workspace, name, before, after)


def describe_edit(workspace: Workspace, path: str, old: str | None, new: str | None) -> str:
    """A unified diff that never shows what is in a protected file, or in one outside the workspace."""
    try:
        name = workspace.name(workspace.resolve(path))
        if workspace.is_protected(path):
            return without_contents(name, "protected, so its contents are not shown")
    except ToolError:
        return without_contents(path, "outside the workspace, so its contents are not shown")
    if max(len(old or ""), len(new or "")) > MAX_COMPARED_BYTES:
        return without_contents(name, "too large to show")
    return unified_diff(name, old, new) or without_contents(name, "no line differs")


def unified_diff(name: str, old: str | None, new: str | None) -> str:
    sides = ("/dev/null" if old is None else f"a/{name}", "/dev/null" if new is None else f"b/{name}")
    lines = difflib.unified_diff(_lines(old), _lines(new), *sides)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def _lines(text: str | None) -> list[str]:
    *whole, last = (text or "").split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def without_contents(name: str, why: str) -> str:
    return f"--- a/{name}\n+++ b/{name}\nChanged: {why}.\n"
