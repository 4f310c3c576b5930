"""When an entry happened, as people say it afterwards."""

import re
from datetime import date, datetime, time, timedelta

from ..phrases.days import MONTHS, WEEKDAYS
from ..phrases.periods import day_name, parse_period
from ..phrases.times import parse_moment, spoken_time

_WEEKDAY = "|".join(WEEKDAYS)
_MONTH = "|".join(MONTHS)
_PART = "morning|afternoon|evening|night"
_NTH = r"(?:\d\d?(?:st|nd|rd|th)?|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]+th))"
_PAST = (
    rf"(?:the )?day before yesterday|yesterday|(?:earlier )?today|tonight|this (?:{_PART})|just now"
    rf"|last (?:night|{_WEEKDAY})|(?:a couple of|\w+) days? ago"
)
_EITHER_WAY = (
    rf"{_WEEKDAY}|(?:the )?{_NTH} (?:of )?(?:{_MONTH})(?: \d{{4}})?"
    rf"|(?:{_MONTH}) (?:the )?{_NTH}(?:,? \d{{4}})?"
    r"|\d{4}-\d\d-\d\d"
)
_DAY = re.compile(
    rf"\b(?:(?:on|for|from) )?(?:(?P<past>{_PAST})|(?<!next )(?P<either>{_EITHER_WAY}))(?:'s)?"
    rf"(?: (?P<part>{_PART}))?\b",
    re.IGNORECASE,
)
_CLOCK = re.compile(
    r"\bat (?:(?:\d\d?(?:[:.]\d\d)?|[a-z]+(?: thirty)?) ?(?:[ap]\.? ?m\b\.?|o'clock)|\d\d?:\d\d|noon|midday)",
    re.IGNORECASE,
)
_OTHER_TIME = re.compile(
    rf"\b(?:tomorrow|ago|(?:last|next|this|every|each) (?:week|weekend|month|year|day|{_PART}|{_WEEKDAY})"
    rf"|(?:{_WEEKDAY})s|(?:in|last) (?:{_MONTH})|(?:at|over|on) the weekend|the other day"
    rf"|on the \d+[a-z]{{2}})\b",
    re.IGNORECASE,
)
_USUAL_HOURS = {"morning": 9, "afternoon": 15, "evening": 19, "night": 22}


def take_moment(words: str, gap: str = "", *, only_past: bool = False) -> tuple[str, str]:
    """The words with `gap` in place of their day and time, and those as `past_moment` reads them.

    `only_past` leaves "on Friday" alone, which may be still to come.
    """
    day = _DAY.search(words)
    if day and ((only_past and day["either"]) or past_moment(day[0]) is None):
        day = None
    if day:
        words = words[: day.start()] + gap + words[day.end() :]
    if clock := None if only_past else _CLOCK.search(words):
        words = words[: clock.start()] + gap + words[clock.end() :]
    return words, " ".join(found[0] for found in (day, clock) if found)


def names_a_time(words: str) -> bool:
    """Also true for "last week" and "tomorrow", which are no day that an entry can have."""
    return bool(_OTHER_TIME.search(words) or _DAY.search(words))


def past_moment(words: str) -> datetime | None:
    """ "Yesterday evening", "on Monday at 7 am", "the 3rd of May": the latest such moment."""
    now = datetime.now()
    day, clock = _DAY.search(words), _CLOCK.search(words)
    if _CLOCK.sub("", _DAY.sub("", words, count=1), count=1).strip(" ,.") or not (day or clock):
        return None
    said = (day["past"] or day["either"]).lower() if day else "today"
    if (on := _day(said, now.date())) is None:
        return None
    part = next((part for part in _USUAL_HOURS if part in words.lower()), "")
    midnight = datetime.combine(on, time())
    if clock:
        moment = parse_moment(f"{clock[0]} {part}".strip(), midnight.timestamp())
        return None if moment is None else datetime.fromtimestamp(moment)
    return (
        min(now, midnight + timedelta(hours=_USUAL_HOURS[part])) if part else datetime.combine(on, now.time())
    )


def spoken_day(stored: str) -> str:
    """A date or datetime field's value, to end a sentence with."""
    moment = datetime.fromisoformat(stored)
    day = {0: "today", 1: "yesterday"}.get((date.today() - moment.date()).days, f"on {day_name(moment)}")
    return f"{day} at {spoken_time(moment.timestamp())}" if " " in stored else day


def _day(said: str, today: date) -> date | None:
    said = {"last night": "yesterday", "just now": "today"}.get(said, said.removeprefix("earlier "))
    period = parse_period(re.sub(r",|(?<=[a-z])-", " ", said).replace("  ", " "), today, lambda _: True)
    return period.first if period and period.first == period.last else None
