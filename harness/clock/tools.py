"""The tools that tell the time anywhere and do sums with dates."""

import re
import time
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from functools import partial

from dateutil.relativedelta import relativedelta

from ..phrases.book import Phrase
from ..phrases.days import parse_day, spoken_day
from ..phrases.times import (
    parse_delay,
    parse_moment,
    read_moment,
    spoken_duration,
    spoken_moment,
    spoken_time,
)
from ..registry import Domain
from ..session import Session
from ..text import count, spoken_list
from ..tool import Call, Hearing, Tool, ToolError, parameters
from . import hearing
from .places import Place, find_place

CALENDAR = Domain(
    "zones and dates",
    patterns=(
        r"\btime ?zones?\b|\btime difference\b|\bhours (?:ahead|behind)\b"
        r"|\bwhat time (?:is|would) (?:it|that)\b.* in\b",
        r"\bhow many (?:days|weeks|months) (?:\w+ ){0,3}(?:until|till|since|between)\b|\bday of the week\b",
        r"\b(?:days|weeks|months) from (?:now|today)\b",
    ),
)
_AMERICAN = {"E": "Eastern", "C": "Central", "M": "Mountain", "P": "Pacific"}


def register(session: Session) -> None:
    registry = session.registry
    registry.add_domain(CALENDAR)
    text = {"type": "string", "maxLength": 100}
    for tool in (
        Tool(
            "current_time",
            "The time and date, here or in a place.",
            parameters("place", "part", place=text, part={"type": "string", "enum": ["time", "date"]}),
            _current_time,
            "desktop",
            label="Look at the clock",
            hearing=Hearing(hearing.read_time, hearing.amend_place),
        ),
        Tool(
            "convert_time",
            "What a time in origin is in place. One left out is here.",
            parameters("origin", "place", time=text, origin=text, place=text),
            _convert_time,
            hearing=Hearing(hearing.read_conversion, hearing.amend_conversion),
        ),
        Tool(
            "time_difference",
            "A place's time zone, and how far it is ahead of another, or of here.",
            parameters("other", place=text, other=text),
            _time_difference,
            hearing=Hearing(hearing.read_difference, hearing.amend_place, {"place": "For which place?"}),
        ),
        Tool(
            "find_date",
            'The date and weekday of a day like "3 weeks from now", "last 5 May" or "Easter".',
            parameters(day=text),
            _find_date,
            hearing=Hearing(hearing.read_date, hearing.amend_date),
        ),
        Tool(
            "count_days",
            "How long until a day or time, or since a day. One left out is today.",
            parameters(
                "until",
                "since",
                "unit",
                until=text,
                since=text,
                unit={"type": "string", "enum": hearing.UNITS},
            ),
            _count_days,
            hearing=Hearing(hearing.read_count, hearing.amend_count),
        ),
    ):
        everyday = replace(tool.hearing, everyday=True)
        registry.add_tool(
            replace(tool, domain=tool.domain or CALENDAR.name, read_only=True, hearing=everyday)
        )
    for part, templates in (
        ("time", ["what time is it [now|right now]", "(what's|what is|tell me) the [current] time [now]"]),
        (
            "date",
            ["(what's|what is|tell me) (the|today's) date [today]", "what (day|date) is (it|today|it today)"],
        ),
    ):
        registry.add_phrase("current_time", Phrase(templates, arguments=partial(dict, part=part)))


def _current_time(call: Call) -> str:
    now, part, place = time.time(), call.arguments.get("part"), _place(call, "place")
    there = datetime.fromtimestamp(now, _zone(place))
    clock, day = spoken_time(now, there.tzinfo), spoken_day(there.date())
    if place is None:
        whole = f"{clock} on {day} (UTC{there.astimezone():%z})"
        return f"It is {clock if part == 'time' else day if part == 'date' else whole}."
    other_day = f" on {there:%A}" * (there.date() != date.fromtimestamp(now))
    return f"It is {day if part == 'date' else clock + other_day} in {place.name}.{_caveat(place)}"


def _convert_time(call: Call) -> str:
    words, origin, place = call.arguments["time"], _place(call, "origin"), _place(call, "place")
    if origin is None and place is None:
        raise ToolError("I need a place to convert the time to.")
    source, target = _zone(origin), _zone(place)
    today = datetime.fromtimestamp(time.time(), source).date()
    if not (said := read_moment(words, today)) or not said.times:
        raise ToolError(f"I need a time of day, such as “3 PM”, not “{words}”.")
    hour = next((each for each in said.times if each >= timedelta(hours=7)), said.times[0])
    start = datetime.combine(said.day or today, datetime.min.time(), source) + hour
    days = (start.astimezone(target).date() - start.date()).days
    other_day = " the next day" if days > 0 else " the day before" if days < 0 else ""
    before, after = (spoken_time(start.timestamp(), zone) for zone in (source, target))
    return f"{before} {_at(origin)} is {after}{other_day} {_at(place)}.{_caveat(origin)}{_caveat(place)}"


def _time_difference(call: Call) -> str:
    place, other = _place(call, "place"), _place(call, "other")
    if place is None:
        place, other = other, None
    there = datetime.fromtimestamp(time.time()).astimezone(_zone(place))
    if place is None:
        return f"You are on {_zone_name(there)}."
    ahead, whom = _offset(place.zone) - _offset(_zone(other)), other.name if other else "you"
    gap = f"{spoken_duration(abs(ahead))} {'ahead of' if ahead > 0 else 'behind'}".replace(
        "1 day", "24 hours"
    )
    zone = "" if other else f"on {_zone_name(there)}, which is "
    return (
        f"{place.name} is {zone}{gap if ahead else 'the same time as'} "
        f"{whom}.{_caveat(place)}{_caveat(other)}"
    )


def _find_date(call: Call) -> str:
    words, now = call.arguments["day"], time.time()
    today = date.fromtimestamp(now)
    if parse_day(words, today) is None and parse_delay(words) and (moment := parse_moment(words, now)):
        return f"That is {spoken_moment(moment, now)}."
    day = _day(words, today)
    return f"That {'was' if day < today else 'is'} {spoken_day(day)}."


def _count_days(call: Call) -> str:
    until, since, unit = (call.arguments.get(name, "") for name in ("until", "since", "unit"))
    now = time.time()
    today = date.fromtimestamp(now)
    if not (until or since):
        raise ToolError("I need a day to count to.")
    if not since and parse_day(until, today) is None and (moment := parse_moment(until, now)):
        if moment <= now:
            raise ToolError("That time has passed.")
        return (
            f"It is {spoken_duration(max(round((moment - now) / 60), 1) * 60)} until {spoken_time(moment)}."
        )
    first = _day(since, today, past=not until or _is_past(until, today)) if since else today
    last = _day(until, today if _is_relative(until) else first) if until else today
    if first == last:
        return "That is the same day." if since and until else "That is today."
    length = _length(min(first, last), max(first, last), unit)
    if since and until:
        return f"It is {length} from {spoken_day(first)} to {spoken_day(last)}."
    day = first if since else last
    return f"It is {length} {'since' if day < today else 'until'} {spoken_day(day)}."


def _is_past(words: str, today: date) -> bool:
    return _day(words, today) <= today


def _is_relative(words: str) -> bool:
    """Whether the day hangs on today's date, where "3 May" only has to follow the start."""
    return bool(re.search(r"(?i)\b(?:today|tomorrow|yesterday|now|next|last|this|ago|in)\b", words))


def _length(first: date, last: date, unit: str) -> str:
    days, between = (last - first).days, relativedelta(last, first)
    parts = {
        "weeks": {"week": days // 7, "day": days % 7},
        "months": {"month": between.years * 12 + between.months, "day": between.days},
        "years": {"year": between.years, "month": between.months, "day": between.days},
    }.get(unit, {"day": days})
    return spoken_list([count(many, name) for name, many in parts.items() if many])


def _day(words: str, today: date, *, past: bool = False) -> date:
    if (day := parse_day(words, today, past=past)) is None:
        raise ToolError(f"I do not know which day “{words}” is.")
    return day


def _place(call: Call, argument: str) -> Place | None:
    """None is here."""
    words = call.arguments.get(argument, "").strip()
    if not words or hearing.HERE.fullmatch(words):
        return None
    if (place := find_place(words)) is None:
        raise ToolError(f"I do not know the time zone of {words}. Try its country, or a large city near it.")
    return place


def _zone(place: Place | None) -> tzinfo | None:
    return place.zone if place else None


def _at(place: Place | None) -> str:
    return f"in {place.name}" if place else "here"


def _caveat(place: Place | None) -> str:
    return f" The time differs in other parts of {place.within}." if place and place.within else ""


def _offset(zone: tzinfo | None) -> float:
    return (datetime.fromtimestamp(time.time()).astimezone(zone).utcoffset() or timedelta()).total_seconds()


def _zone_name(at: datetime) -> str:
    offset, short = f"{at:%z}", at.tzname() or ""
    hours = f"{int(offset[1:3])}{f':{offset[3:5]}' * (offset[3:5] != '00')}"
    from_utc = "UTC" + f" {'minus' if offset[0] == '-' else 'plus'} {hours}" * (hours != "0")
    if (
        offset[0] == "-"
        and short[1:] in ("ST", "DT")
        and short[0] in _AMERICAN
        and "Havana" not in str(at.tzinfo)
    ):
        short = f"{_AMERICAN[short[0]]} {'Standard' if short[1] == 'S' else 'Daylight'} Time"
    return f"{short}, {from_utc}" if short[:1].isalpha() and short != "UTC" else from_utc
