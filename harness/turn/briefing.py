"""What the model is told about the person's surroundings, beside their words."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Clue:
    text: str
    """One short line. A small model takes a twentieth of a second for each token."""
    untrusted: bool = False


Source = Callable[[str], Awaitable[Sequence[Clue]]]
"""Gives what bears on some words, the most telling first. For most requests that is nothing."""


class Briefing:
    def __init__(self) -> None:
        self.sources: list[Source] = []
