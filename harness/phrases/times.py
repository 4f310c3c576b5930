"""Lengths of time and moments: reading them as they are dictated, and wording them to be spoken."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from ..text import count, spoken_list
from .numbers import parse_number

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_PART = re.compile(
    r"(?:and )?(.+?)(?: |(?<=\d))(weeks?|days?|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z])"
    r"( and (?:a )?half)? ?"
)
_AMOUNTS = {"a": 1, "an": 1, "a couple": 2, "a half": 0.5, "a quarter": 0.25, "quarter": 0.25}
_AMOUNTS |= {"three quarters": 0.75}
_DAY = re.compile(rf"\b(?:on )?(?:this |next )?(today|tomorrow|{'|'.join(WEEKDAYS)})\b")
_PERIOD = re.compile(r"\b(?:in the |this |at )?(morning|afternoon|evening|night)\b")
_MERIDIEM = re.compile(r"(?<![a-z])([ap])\.? ?m\b\.?")
_USUAL_HOUR = {"": 9, "morning": 9, "afternoon": 15, "evening": 18, "night": 20}
_FIRST_WAKING_HOUR = 7
_LONGEST_TEXT = 100


def parse_duration(text: str) -> float | None:
    """Seconds in "twenty-five minutes", "an hour and a half" or "1h30m"."""
    rest = re.sub(r" ?½| 1/2", ".5", _plain(text))
    total = 0.0
    while part := _PART.match(rest):
        amount = _AMOUNTS.get(re.sub(r" of(?: an?)?$", "", part[1])) or parse_number(part[1])
        if amount is None:
            return None
        unit = next(size for name, size in _UNITS.items() if name[0] == part[2][0])
        total += (amount + 0.5 * bool(part[3])) * unit
        rest = rest[part.end() :]
    return total if total > 0 and not rest else None


def parse_moment(text: str, now: float) -> float | None:
    """The time meant by "in ten minutes", "at 5.30pm", "tomorrow morning" or an ISO date. It may be past."""
    words = _plain(text)
    if delay := parse_duration(re.sub(r"^(?:in|after) | from now$|'?s?'? time$", "", words)):
        return now + delay
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError, OverflowError, OSError):
            usual = f"T{_USUAL_HOUR['']:02}:00" * (len(text) == len("2000-01-01"))
            return datetime.fromisoformat(text + usual).timestamp()
        return None
    words, day = _take(_DAY, words.replace("tonight", "today night"))
    words, period = _take(_PERIOD, words)
    words, meridiem = _take(_MERIDIEM, words)
    words = re.sub(r"^(?:at|by) | ?o'? ?clock", "", words)
    if words:
        times = _times_of_day(words, meridiem, period)
    else:
        times = [timedelta(hours=_USUAL_HOUR[period])] if (day or period) and not meridiem else []
    today = datetime.fromtimestamp(now).date()
    moments = []
    for ahead in _days_ahead(day, today):
        midnight = datetime.combine(today + timedelta(ahead), time())
        # "Tomorrow at three" is not in the night, whereas "at three" is whichever comes first.
        waking = [t for t in times if t >= timedelta(hours=_FIRST_WAKING_HOUR)] if day and ahead else []
        moments += [(midnight + t).timestamp() for t in waking or times]
    return min((moment for moment in moments if moment > now), default=max(moments, default=None))


def _plain(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        return ""
    words = re.sub(r"(?<=\w)-|,(?!\d{3})", " ", text.lower().replace("’", "'"))
    return " ".join(words.split()).rstrip(".")


def _take(pattern: re.Pattern[str], words: str) -> tuple[str, str]:
    found = pattern.search(words)
    return " ".join(pattern.sub(" ", words, count=1).split()), found[1] if found else ""


def _days_ahead(day: str, today: date) -> tuple[int, ...]:
    if day in WEEKDAYS:
        return ((WEEKDAYS.index(day) - today.weekday()) % 7 or 7,)
    return {"today": (0,), "tomorrow": (1,), "": (0, 1)}[day]


def _times_of_day(words: str, meridiem: str, period: str) -> list[timedelta]:
    """What the words may mean, counted from the day's start: one time, or two that are 12 hours apart."""
    offset = 0
    if near := re.fullmatch(r"(?:a )?(.+?)(?: minutes?)? (past|after|to) (.+)", words):
        minutes = {"half": 30, "quarter": 15}.get(near[1]) or parse_number(near[1])
        if not isinstance(minutes, int) or not 0 < minutes < 60:
            return []
        offset, words = -minutes if near[2] == "to" else minutes, near[3]
    if named := re.fullmatch(r"(?:12 |twelve )?(noon|midday|midnight)", words):
        return [timedelta(hours=24 if named[1] == "midnight" else 12, minutes=offset)]
    if (reading := _hour_and_minute(words)) is None:
        return []
    hour, minute = reading
    if hour > 12 or (words.startswith("0") and not meridiem):
        hours = [hour]
    elif period == "night" and meridiem != "p" and hour % 12 < 5:
        hours = [24 + hour % 12]
    elif meridiem or period:
        hours = [hour % 12 + 12 * (meridiem == "p" if meridiem else period != "morning")]
    else:
        hours = [hour % 12, hour % 12 + 12]
    return [timedelta(hours=hour, minutes=minute + offset) for hour in hours]


def _hour_and_minute(words: str) -> tuple[int, int] | None:
    if digits := re.fullmatch(r"(\d{1,2})[:. ]?(\d\d)", words):
        first, rest = digits[1], digits[2]
    else:
        first, _, rest = words.partition(" ")
    hour, minute = parse_number(first), parse_number(re.sub(r"^oh? ", "", rest) or "0")
    if isinstance(hour, int) and isinstance(minute, int) and 0 <= hour < 24 and 0 <= minute < 60:
        return hour, minute
    return None


def spoken_duration(seconds: float) -> str:
    """Such as "1 hour and 30 minutes"."""
    left, parts = max(round(seconds), 1), []
    for name, size in _UNITS.items():
        many, left = divmod(left, size)
        parts += [count(many, name)] * bool(many)
    return spoken_list(parts)


def spoken_time(moment: float) -> str:
    at = datetime.fromtimestamp(moment)
    return f"{at.hour % 12 or 12}{f':{at.minute:02}' * bool(at.minute)} {'PM' if at.hour >= 12 else 'AM'}"


def spoken_date(moment: float) -> str:
    at = datetime.fromtimestamp(moment)
    return f"{at:%A}, {at.day} {at:%B %Y}"


def spoken_moment(moment: float, now: float) -> str:
    """Such as "at 5 PM" or "tomorrow at 9:30 AM"."""
    days = (date.fromtimestamp(moment) - date.fromtimestamp(now)).days
    day = {-1: "yesterday ", 0: "", 1: "tomorrow "}.get(days, f"on {spoken_date(moment)} ")
    return f"{day}at {spoken_time(moment)}"
