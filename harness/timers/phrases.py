"""Openings that are tried as a timer's before any other phrase: "Delete the timer" is not about timer.py."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..phrases.book import Phrase
from ..registry import Registry
from ..tool import Tool

_OPENINGS = {
    "set_timer": ("set", "start", "create", "make", "timer"),
    "set_alarm": ("set", "wake"),
    "set_reminder": ("remind", "set", "remember"),
    "list_timers": ("list", "show", "read", "how"),
    "cancel_timer": ("cancel", "stop", "clear", "delete", "remove", "forget"),
    "change_timer": ("add", "take", "pause", "resume"),
}


def add_phrases(registry: Registry) -> None:
    for name, openings in _OPENINGS.items():
        for opening in openings:
            arguments = partial(_complete, registry.tools[name], opening)
            registry.add_phrase(name, Phrase([f"{opening} {{rest}}"], arguments=arguments))


def _complete(tool: Tool, opening: str, slots: dict[str, Any]) -> Mapping[str, Any] | None:
    arguments = tool.hearing.read and tool.hearing.read(f"{opening} {slots['rest']}")
    return (
        arguments if isinstance(arguments, Mapping) and arguments.keys() >= tool.hearing.asks.keys() else None
    )
