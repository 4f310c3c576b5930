"""What authoring tells whoever is watching, and how it describes a tool."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ..events import Event

Scope = Literal["conversation", "project", "everywhere"]
State = Literal["active", "disabled", "unapproved", "blocked"]


@dataclass(frozen=True)
class ToolsChanged(Event):
    """An authored tool was made, kept, switched or removed."""


@dataclass(frozen=True)
class ToolInfo:
    name: str
    description: str
    origin: str
    bounds: tuple[str, ...]
    """What it can touch, in the host's words."""
    definition: Mapping[str, Any]
    uses: int
    state: State = "active"
    scope: Scope | None = None
    """None for a tool that is not authored, which cannot be managed."""
    version: int = 1
    earlier: tuple[int, ...] = ()
    """The approved versions that it can be rolled back to, oldest first."""
    hash: str = ""
    problem: str = ""
    """Why it is blocked."""
