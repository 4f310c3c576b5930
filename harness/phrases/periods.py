"""Spans of days as people name them when they look back: "last month", "since March", "the 5th of May"."""

import re
from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from ..text import count
from .days import MONTH_NUMBERS, MONTHS, WEEKDAYS
from .numbers import PLACES, parse_number, parse_ordinal

_YEARS_SEARCHED = 30
_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1}
_DAYS = {"today": 0, "yesterday": -1, "day before yesterday": -2, "tomorrow": 1}
_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0, "tonight": 0, "last night": -1}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}

_MONTH = f"(?P<month>{'|'.join(MONTH_NUMBERS)})"
_DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th)?|{'|'.join(PLACES)})"
_YEAR = r"(?P<year>(?:19|20)\d\d|(?:this|last|next) year)"
_OF_YEAR = rf"(?: (?:of |in )?{_YEAR})?"
_UNIT = "(?P<unit>day|week|fortnight|month|quarter|year)s?"
_STEP = f"(?P<step>{'|'.join(_STEPS)})"
_CALENDAR_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"(?:month of )?{_MONTH}{_OF_YEAR}",
        rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
        rf"{_MONTH} (?:the )?{_DAY}{_OF_YEAR}",
        rf"(?:year )?{_YEAR}",
        rf"(?:q|quarter) (?P<quarter>[1-4]|one|two|three|four){_OF_YEAR}",
        rf"(?P<quarter>first|second|third|fourth|1st|2nd|3rd|4th) quarter{_OF_YEAR}",
        r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
    )
)
_RANGE = re.compile(r"(?:between (.+?) and|(?:from )?(.+?) (?:to|through|until|till)) (.+)")
_OPEN_ENDED = re.compile(r"(since|after|before|until|till|up to|up until) (.+)|from (.+) onwards?")
_ROLLING = re.compile(
    rf"(?:(?:the )?(?:last|past|previous) (?P<many>.+)|the last|(?:the |this )?past) {_UNIT}"
)
_AHEAD = re.compile(rf"(?:the )?(?:next|coming) (?P<many>.+) {_UNIT}")
_AGO = re.compile(rf"(?P<many>.+) {_UNIT} ago")
_STEPPED = re.compile(rf"{_STEP} (?P<name>\w+)")
_LOOSE_COUNTS = {"a": 1, "couple of": 2, "a couple of": 2}


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    label: str
    """Ready for a sentence: "in March 2031"."""
    yearless: bool = False
    """No year was said, so for a birthday any will do."""


def parse_period(text: str, today: date, has_rows: Callable[[Period], bool]) -> Period | None:
    """`text` is in lower case, unpunctuated. "March" is the latest one for which `has_rows` holds."""
    with suppress(ValueError, OverflowError):  # The 31st of April, or a million years ago.
        return _single(text, today, has_rows) or _joined(text, today, has_rows)
    return None


def day_name(day: date) -> str:
    return f"{day.day} {month_name(day)}"


def month_name(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.year}"


def _joined(text: str, today: date, has_rows: Callable[[Period], bool]) -> Period | None:
    if (ends := _RANGE.fullmatch(text)) and (end := _single(ends[3], today, has_rows)):
        opening = (ends[1] or ends[2]).removeprefix("the ")
        if re.fullmatch(_DAY, opening) and end.first == end.last:
            opening += f" {month_name(end.first).lower()}"
        # A start with no year is the last such before the end, but "last week" counts from today.
        start = _single(opening, today, lambda period: period.first <= end.last < _shifted(period.first, 12))
        return _from_to(start.first, end.last) if start and start.first <= end.last else None
    if (bound := _OPEN_ENDED.fullmatch(text)) and (edge := _single(bound[2] or bound[3], today, has_rows)):
        match bound[1]:
            case "since" | None:
                return Period(edge.first, date.max, f"since {day_name(edge.first)}")
            case "after":
                return Period(edge.last + timedelta(1), date.max, f"after {day_name(edge.last)}")
            case "before":
                return Period(date.min, edge.first - timedelta(1), f"before {day_name(edge.first)}")
        return Period(date.min, edge.last, f"up to {day_name(edge.last)}")
    return None


def _single(text: str, today: date, has_rows: Callable[[Period], bool]) -> Period | None:
    if rolling := _ROLLING.fullmatch(text):
        many = _count(rolling["many"] or "a")
        if not many:
            return None
        first = _moved(today, rolling["unit"], -many) + timedelta(1)
        return Period(first, today, f"in the last {count(many, rolling['unit']).removeprefix('1 ')}")
    if (ahead := _AHEAD.fullmatch(text)) and (many := _count(ahead["many"])):
        return Period(today, _moved(today, ahead["unit"], many), f"in the next {count(many, ahead['unit'])}")
    text = re.sub(r"^(?:the )?(?:(?:start|beginning) of (?:the |this )(?=week|month|year))", "this ", text)
    text = re.sub(r"^(week|month|year) to date$", r"this \1", text.removeprefix("the "))
    return _relative(text, today) or _calendar(text, today, has_rows)


def _relative(text: str, today: date) -> Period | None:
    if text in _DAYS:
        day = today + timedelta(_DAYS[text])
        return Period(day, day, {0: "today", -1: "yesterday"}.get(_DAYS[text], f"on {day_name(day)}"))
    if (ago := _AGO.fullmatch(text)) and (many := _count(ago["many"])):
        return _around(_moved(today, ago["unit"], -many), ago["unit"])
    if earlier := re.fullmatch(r"(week|month|year) before last", text):
        return _around(_moved(today, earlier[1], -2), earlier[1])
    stepped = _STEPPED.fullmatch(text)
    step, name = (_STEPS[stepped["step"]], stepped["name"]) if stepped else (0, text)
    if name in WEEKDAYS and step <= 0:
        back = (today.weekday() - WEEKDAYS.index(name)) % 7 or -7 * step
        return _around(today - timedelta(back), "day")
    if name == "weekend" and step <= 0:
        saturday = today - timedelta((today.weekday() - 5) % 7 - 7 * step * (today.weekday() >= 5))
        return _from_to(saturday, saturday + timedelta(1))
    if not stepped:
        return None
    if name == "week":
        return replace(_around(_moved(today, name, step), name), label=f"{stepped['step']} week")
    if name in _MONTHS_IN:
        return replace(_around(_moved(today, name, step), name), yearless=name == "month")
    if month := MONTH_NUMBERS.get(name):
        years = {-1: -(month >= today.month), 0: 0, 1: month <= today.month}[step]
        return _around(date(today.year + years, month, 1), "month")
    return None


def _calendar(text: str, today: date, has_rows: Callable[[Period], bool]) -> Period | None:
    found = next(filter(None, (form.fullmatch(text) for form in _CALENDAR_FORMS)), None)
    if found is None:
        return None
    parts = {name: part for name, part in found.groupdict().items() if part}
    if year := parts.get("year"):
        return _in_year(parts, int(year) if year.isdigit() else today.year + _STEPS[year.split()[0]])
    periods = []
    for number in range(today.year + 1, today.year - _YEARS_SEARCHED, -1):
        with suppress(ValueError):  # The 29th of February.
            periods.append(replace(_in_year(parts, number), yearless=True))
    begun = [period for period in periods if period.first <= today]
    coming = [period for period in reversed(periods) if period.first > today]
    return next(filter(has_rows, begun + coming), begun[0] if begun else None)


def _in_year(parts: dict[str, str], year: int) -> Period:
    if "quarter" in parts:
        return _around(date(year, 3 * _place(parts["quarter"]), 1), "quarter")
    if "month" not in parts:
        return _around(date(year, 1, 1), "year")
    month = MONTH_NUMBERS.get(parts["month"]) or int(parts["month"])
    return _around(date(year, month, _place(parts.get("day", "1"))), "day" if "day" in parts else "month")


def _around(day: date, unit: str) -> Period:
    """The day, week, month, quarter or year that holds a day. Weeks start on Monday."""
    if unit == "day":
        return Period(day, day, f"on {day_name(day)}")
    if unit in _DAYS_IN:
        monday = day - timedelta(day.weekday())
        return Period(monday, monday + timedelta(6), f"in the week of {day_name(monday)}")
    size = _MONTHS_IN[unit]
    first = date(day.year, day.month - (day.month - 1) % size, 1)
    last = _shifted(first, size) - timedelta(1)
    if unit == "quarter":
        return Period(first, last, f"in the {list(PLACES)[first.month // 3]} quarter of {day.year}")
    return Period(first, last, f"in {month_name(day) if unit == 'month' else day.year}")


def _from_to(first: date, last: date) -> Period:
    opening = day_name(first).removesuffix(f" {last.year}")
    return Period(first, last, f"from {opening} to {day_name(last)}")


def _moved(day: date, unit: str, many: int) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(many * _DAYS_IN[unit])
    return _shifted(day, many * _MONTHS_IN[unit])


def _shifted(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _count(words: str) -> int | None:
    many = _LOOSE_COUNTS.get(words) or parse_number(words)
    return many if isinstance(many, int) and many > 0 else None


def _place(word: str) -> int:
    return parse_ordinal(word) or int(parse_number(word) or 0)
