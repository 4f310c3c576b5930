"""What people say to ask for each built-in tool, kept as data."""

import tomllib
from functools import cache
from importlib import resources

TALK = "_talk"
"""The label of whatever needs no tool: small talk, and questions of general knowledge."""
CANNOT = "_cannot"
"""The label of requests that no built-in tool can meet."""

Example = tuple[str, str]
"""A label, which is mostly a tool's name, and a sentence."""


@cache
def built_in_examples() -> tuple[Example, ...]:
    files = sorted((resources.files(__package__) / "english").iterdir(), key=lambda file: file.name)
    tables = [tomllib.loads(file.read_text("utf-8")) for file in files if file.name.endswith(".toml")]
    return tuple((label, line) for table in tables for label, lines in table.items() for line in lines)
