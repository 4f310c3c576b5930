"""Putting arguments into the `{slots}` of a definition's bounds."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..text import as_text
from ..tool import ToolError

CLOCK_SLOTS = ("today", "now")
SLOT = re.compile(r"\{\{([A-Za-z_]\w*)\}\}|\{([A-Za-z_]\w*)\}")
"""Group 2 is a slot's name. Group 1 is a name in doubled braces, which stands for `{name}` itself."""
_TEXT_OR_BARE_SLOT = re.compile(r'("(?:[^"\\]|\\.)*"?)|\{[A-Za-z_]\w*\}')

Arguments = Mapping[str, Any]


def slots(template: Any) -> set[str]:
    """The slots in a text, or in the values of any JSON around texts."""
    if isinstance(template, str):
        return {slot[2] for slot in SLOT.finditer(template) if slot[2]}
    children = template.values() if isinstance(template, Mapping) else template
    return set().union(*map(slots, children)) if isinstance(template, Mapping | list) else set()


def with_clock(arguments: Arguments, now: datetime | None = None) -> dict[str, Any]:
    now = now or datetime.now()
    return {"today": f"{now:%Y-%m-%d}", "now": f"{now:%Y-%m-%d %H:%M}", **arguments}


def fill(template: Any, arguments: Arguments) -> Any:
    """A text that is just one slot becomes the argument itself, of its own type, or None without it."""
    if isinstance(template, Mapping):
        filled = {key: fill(value, arguments) for key, value in template.items()}
        return {key: value for key, value in filled.items() if value is not None}
    if isinstance(template, list):
        return [fill(value, arguments) for value in template]
    if not isinstance(template, str):
        return template
    whole = SLOT.fullmatch(template)
    return arguments.get(whole[2]) if whole and whole[2] else fill_text(template, arguments)


def fill_text(template: str, arguments: Arguments, escape: Callable[[str], str] = str) -> str:
    """One pass, so that braces in an argument are never read as a slot."""
    return SLOT.sub(
        lambda slot: escape(as_text(arguments.get(slot[2]))) if slot[2] else f"{{{slot[1]}}}", template
    )


def as_structure(template: Any) -> Any:
    """JSON that was written as a text, parsed, so that a quote in an argument cannot add to it."""
    if isinstance(template, str) and not SLOT.fullmatch(template):
        quoted = _TEXT_OR_BARE_SLOT.sub(lambda found: found[1] or f'"{found[0]}"', template)
        with suppress(ValueError):
            if isinstance(parsed := json.loads(quoted), dict | list):
                return parsed
    return template


def require(template: Any, arguments: Arguments) -> None:
    if missing := sorted(name for name in slots(template) if arguments.get(name) is None):
        raise ToolError(f"This call needs a value for {', '.join(missing)}.")
