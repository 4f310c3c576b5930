"""What is known of the agents and their jobs, as plain data."""

from dataclasses import dataclass
from typing import Literal

from ..events import Event

Presence = Literal["present", "unrunnable", "unknown", "absent"]
JobState = Literal["working", "asking", "paused", "done", "failed", "cancelled", "interrupted"]
StepState = Literal["pending", "running", "done", "failed", "refused", "stopped"]


@dataclass(frozen=True)
class CatalogueTool:
    name: str
    description: str


@dataclass(frozen=True)
class Catalogue:
    """An operator's description of an agent's tools. It grants nothing."""

    source: str = ""
    scope: str = ""
    tools: tuple[CatalogueTool, ...] = ()
    why: str | None = None
    """Set when there is none, or the file breaks a rule."""


UNDECLARED = Catalogue(why="No catalogue is declared for it in VOICEBOX_HARNESS_TOOLS.")


@dataclass(frozen=True)
class HarnessRow:
    id: str
    name: str
    status: Presence | None
    """None while it is being probed."""
    version: str | None
    why: str | None
    catalogue: Catalogue
    install: str
    """The command that installs whatever is missing, or empty."""
    needs_adapter: bool = False
    """It runs, and `install` adds only its adapter."""

    @property
    def choosable(self) -> bool:
        return self.status in ("present", "unknown")


@dataclass(frozen=True)
class InventoryChanged(Event):
    rows: tuple[HarnessRow, ...]
    active: str | None
    direct: bool
    """The active harness is the conversation's model."""


@dataclass(frozen=True)
class PlanItem:
    text: str
    state: StepState


@dataclass(frozen=True)
class Step:
    id: str
    title: str
    state: StepState
    diff: str = ""


@dataclass(frozen=True)
class JobCard:
    id: int
    conversation: int
    harness: str
    name: str
    task: str
    state: JobState = "working"
    outcome: str = ""
    """How it ended or why it waits, fit to be spoken."""
    warning: str = ""
    plan: tuple[PlanItem, ...] = ()
    steps: tuple[Step, ...] = ()
    words: str = ""
    """The agent's latest prose."""
    files: tuple[str, ...] = ()

    @property
    def ended(self) -> bool:
        return self.state not in ("working", "asking", "paused")


@dataclass(frozen=True)
class JobChanged(Event):
    job: JobCard
