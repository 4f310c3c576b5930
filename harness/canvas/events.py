"""What passes between the canvas and whoever watches or draws it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..events import Event

Kind = Literal["markdown", "text", "code", "diff", "table", "chart", "svg", "image", "pdf", "html"]
Subject = Literal["text", "selection", "form", "picture", "tool"]

MAX_ANSWER_CHARACTERS = 100_000
MAX_PICTURE_CHARACTERS = 8_000_000
MAX_PROBLEMS = 8
"""For each page. One that fails in a loop would otherwise fill the model's context."""


@dataclass(frozen=True)
class ArtefactShown(Event):
    """A new artefact, or a new version of one. The only event here that goes beyond the window."""

    id: int
    title: str
    kind: Kind


@dataclass(frozen=True)
class Card:
    id: int
    title: str
    kind: Kind
    versions: range


@dataclass(frozen=True)
class Grid:
    headers: tuple[str, ...]
    decimals: tuple[int | None, ...]
    """For each column: how many to show, or None where it does not hold numbers."""
    rows: Sequence[Sequence[str | float | None]]


@dataclass(frozen=True)
class Rendering:
    """A version, checked and made ready to draw. Drawing it needs no file and no network."""

    text: str = ""
    source: str = ""
    """The whole text, for copying, where `text` may be only its start."""
    grid: Grid | None = None
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    """Markdown's images by address. A drawing as "light", and as "dark" if that differs."""
    notes: tuple[str, ...] = ()
    problem: str = ""
    """Why there is nothing to draw."""
    blocked: tuple[str, ...] = ()
    """What was left out, each as a sentence."""
    inputs: tuple[str, ...] = ()
    """The files and collections that it draws on."""


@dataclass(frozen=True)
class Page:
    """One version of an artefact, live in the window."""

    id: int
    card: Card
    version: int
    kind: Kind
    filename: str
    content: bytes
    rendering: Rendering
    path: Path | None = None
    """The workspace file, while this version is the newest."""


@dataclass(frozen=True)
class CardsChanged(Event):
    cards: tuple[Card, ...]
    """Newest first."""


@dataclass(frozen=True)
class PagePresented(Event):
    """Put this page in front, drawing it unless it is still live. None empties the canvas."""

    page: Page | None


@dataclass(frozen=True)
class PageDismissed(Event):
    page: int


@dataclass(frozen=True)
class PageAsked(Event):
    page: int
    question: int
    subject: Subject
    tool: str = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Loaded:
    pass


@dataclass(frozen=True)
class Problem:
    text: str


@dataclass(frozen=True)
class Reloaded:
    """The page reloaded itself."""


@dataclass(frozen=True)
class Died:
    reason: str
    """Completes "The page …"."""


@dataclass(frozen=True)
class Offered:
    definition: str
    """A tool, as unchecked JSON."""


@dataclass(frozen=True)
class Answered:
    question: int
    answer: str
    """Unchecked JSON, which should be {"value": …} or {"error": "…"}."""


Report = Loaded | Problem | Reloaded | Died | Offered | Answered
"""All that a page can say. None of it starts an action."""
