"""The ways of asking for the time, a timer or a reminder that need no model."""

import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from ..phrases.book import Phrase
from ..phrases.days import WEEKDAYS
from ..phrases.times import parse_duration, parse_moment
from ..registry import Registry

MAX_TIME_WORDS = 10

_STARTS_A_TIME = re.compile(r"in|at|on|by|after|this|next|today|tonight|tomorrow", re.IGNORECASE)
_REPEATS = re.compile(r"\b(?:every|each|daily|weekly|monthly|hourly)\b", re.IGNORECASE)
_ABOUT_A_DAY = re.compile(
    rf"\b(?:{'|'.join(WEEKDAYS)}|today|tonight|tomorrow|week|weekend|month|days?|\d+(?:st|nd|rd|th)|january"
    r"|february|march|april|may|june|july|august|september|october|november|december|before|after)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d]+(?: [^\W\d]+){0,2}")

Slots = dict[str, Any]


def add_phrases(registry: Registry, is_set: Callable[[str], bool]) -> None:
    """`is_set` tells whether some words describe a timer. Wording that may mean other things needs one."""
    start = "(set|start) [me] [a|an|the|another]"
    make = "(set|start|create|make) [me] [a|an|the|another]"  # "Make a Python timer" asks for a program.
    left = "(how long|how much time|how much longer) [is|is there|do I have]"
    kinds = "(timers|reminders|alarms)"
    for tool, templates, arguments in (
        (
            "current_time",
            ["what time is it [now|right now]", "(what's|what is|tell me) the [current] time [now]"],
            lambda _: {"part": "time"},
        ),
        (
            "current_time",
            [
                "(what's|what is|tell me) (the|today's) date [today]",
                "what (day|date) is (it|today|it today)",
            ],
            lambda _: {"part": "date"},
        ),
        (
            "set_timer",
            [
                f"{start} timer [for] {{duration}} (called|named|for) [the|my] {{name}}",
                f"{start} timer for [the|my] {{name}} for {{duration}}",
                f"{make} timer [for] {{duration}}",
                f"{start} {{duration}} timer (called|named|for) [the|my] {{name}}",
                f"{start} {{name}} timer for {{duration}}",
                f"{make} {{duration}} timer",
                "[a] timer [for] {duration}",
                "[a|an] {duration} timer",
            ],
            _timer,
        ),
        ("set_reminder", ["remind me {words}", "{lead} remind me {words}"], _reminder),
        ("set_reminder", [f"{make} reminder [for] {{words}}"], _reminder),
        ("set_reminder", [f"{make} alarm [for] {{when}}", "wake me [up] {when}"], _alarm),
        (
            "list_timers",
            [
                f"{left} (left|remaining) on (the|my) timer",
                f"{left} (left|remaining) on (the|my) {{which}} timer",
                "(check|how's|how is) (the|my) timer",
            ],
            lambda slots: {"which": f"{slots.get('which', '')} timer".strip()},
        ),
        (
            "list_timers",
            [
                f"(list|show [me]|what are) [all] [my|the] {kinds}",
                f"(what|which) {kinds} (do I have|are there|are set|are running)",
                f"do I have any {kinds}",
            ],
            None,
        ),
        (
            "list_timers",
            [f"{left} (left|remaining)"],
            lambda _: {"which": "timer"} if is_set("timer") else None,
        ),
        ("cancel_timer", ["(cancel|stop|clear) {which}"], _cancellation),
        (
            "cancel_timer",
            ["(delete|remove) {which}"],
            lambda slots: slots if _cancellation(slots) and is_set(slots["which"]) else None,
        ),
    ):
        registry.add_phrase(tool, Phrase(templates, arguments=arguments))


def _timer(slots: Slots) -> Mapping[str, Any] | None:
    name = slots.get("name")
    if name is not None and (not _NAME.fullmatch(name) or re.search(r"\b(?:and|then|an?)\b", name)):
        return None
    if name in ("me", "the", "another", "new"):
        del slots["name"]
    return slots if parse_duration(slots["duration"]) else None


def _alarm(slots: Slots) -> Mapping[str, Any] | None:
    said = slots["when"]
    readings = [f"{said} morning"] * ("tomorrow" in said.lower()) + [said]
    when = next((reading for reading in readings if parse_moment(reading, time.time())), None)
    return {"when": when, "text": "your alarm"} if when else None


def _reminder(slots: Slots) -> Mapping[str, Any] | None:
    """The time may come before what to say, after it, or both: "tomorrow to call Sam at five"."""
    words = f"{slots.get('lead', '')} {slots['words']}".split()
    if _REPEATS.search(" ".join(words)):
        return None
    for joint in reversed(range(min(len(words) - 1, MAX_TIME_WORDS))):
        link = words[joint].lower()
        if link not in ("to", "that", "about"):
            continue
        # In "that the meeting is at five", the time is part of what to say.
        ends = range(max(joint + 2, len(words) - MAX_TIME_WORDS), len(words))
        tails = [end for end in ends if _STARTS_A_TIME.fullmatch(words[end])]
        for end in [*tails * (link == "to" or (link == "about" and not joint)), len(words)]:
            when, text = " ".join(words[:joint] + words[end:]), " ".join(words[joint + 1 : end])
            if parse_moment(when, time.time()):
                half_understood = end < len(words) and _ABOUT_A_DAY.search(text)
                return None if half_understood else {"when": when, "text": text.rstrip(",")}
    return None


def _cancellation(slots: Slots) -> Mapping[str, Any] | None:
    kind = r"(?:timer|reminder|alarm)s?"
    named = rf"(?:[\w-]+ ){{0,5}}{kind}|(?:the |my )?{kind} (?:to|about|for|called) .+"
    elsewhere = re.search(rf"\b(?:from|in|with|about|and|to) .*{kind}$", slots["which"], re.IGNORECASE)
    return slots if re.fullmatch(named, slots["which"], re.IGNORECASE) and not elsewhere else None
