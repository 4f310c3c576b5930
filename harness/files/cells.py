"""Numbers and dates as people write them in tables. A whole column is judged at once."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from unicodedata import normalize

Cell = str | float | None
Mark = Literal[".", ","]

MAX_DECIMALS = 10

_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_SPREADSHEET_ERRORS = {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
_UNIT = r"[$€£¥₹%]|R\$|US\$|USD|EUR|GBP|CHF|kr|zł"
_NUMBER = re.compile(
    rf"(?P<sign>[-+−–(]?)\s*(?P<before>{_UNIT})?\s*(?P<inner>[-−]?)(?P<digits>[.,]?\d[\d.,'’\s]*?)"
    rf"(?P<power>[eE][-+]?\d{{1,3}})?\s*(?P<after>{_UNIT})?(?P<end>[-)]?)",
    re.ASCII,
)
_WHOLE = r"0|[1-9]\d*|[1-9]\d{0,2}(?:[_'’ ]\d{2,3})*[_'’ ]\d{3}"
_DIGITS: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(rf"(?:{_WHOLE.replace('_', ',')})?(?:\.\d+)?"),
    ",": re.compile(rf"(?:{_WHOLE.replace('_', '.')})?(?:,\d+)?"),
}
_TIME = re.compile(r"(.+?)(?:,? |T)(\d{1,2}):(\d\d)(?::(\d\d))? ?([AaPp][Mm])?")
_DATES = (
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y",
    "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y",
)  # fmt: skip
_EITHER_WAY = (("%d/%m/%Y", "%m/%d/%Y"), ("%d/%m/%y", "%m/%d/%y"), ("%d-%m-%Y", "%m-%d-%Y"))
_EXACT_DIGITS = 15
_TELEPHONE = re.compile(r"\+[\d ]{9,}")


@dataclass(frozen=True)
class Reading:
    """How a column's texts are understood."""

    type: Literal["number", "date", "text"] = "text"
    values: dict[str, Cell] = field(default_factory=dict)
    unit: str = ""
    decimals: int = 0
    doubt: str = ""
    meant: Literal["number", "date", ""] = ""


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING or is_error(text)


def is_error(text: str) -> bool:
    return text.lower() in _SPREADSHEET_ERRORS


def is_number(text: str) -> bool:
    return bool(number_marks([text]))


def number_marks(texts: Iterable[str]) -> set[Mark]:
    """The decimal marks under which all of these are numbers."""
    marks = set(_DIGITS)
    for text in texts:
        match = _NUMBER.fullmatch(normalize("NFKC", text))
        if not match or (match["sign"] == "(") != (match["end"] == ")"):
            return set()
        marks = {mark for mark in marks if _DIGITS[mark].fullmatch(match["digits"])}
        if not marks:
            break
    return marks


def read_numbers(texts: Collection[str], mark: Mark) -> Reading:
    """Texts for which `number_marks` gave this mark."""
    values: dict[str, Cell] = {}
    units, decimals = set(), 0
    for text in texts:
        match = _NUMBER.fullmatch(normalize("NFKC", text))
        assert match
        whole, _, fraction = match["digits"].partition(mark)
        whole = whole if whole.isdigit() else re.sub(r"\D", "", whole)
        if len(whole) > _EXACT_DIGITS or _TELEPHONE.fullmatch(text):
            return Reading()  # An identifier, which arithmetic would spoil.
        value: float
        if fraction or match["power"]:
            value = float(f"{whole or 0}.{fraction or 0}{match['power'] or ''}")
            decimals = max(decimals, len(fraction) - int((match["power"] or "e0")[1:]))
        else:
            value = int(whole)
        if not math.isfinite(value):
            return Reading()
        values[text] = -value if match["sign"].strip("+") or match["inner"] or match["end"] else value
        units.add(match["before"] or match["after"])
    units -= {None}
    if len(units) > 1:
        return Reading(doubt=f"mixes {' and '.join(sorted(units))}, so it is read as text", meant="number")
    return Reading("number", values, "".join(units), min(decimals, MAX_DECIMALS))


def read_dates(texts: Collection[str]) -> Reading:
    """Dates become ISO 8601, which sorts. Where day and month could be either way round, they stay text."""
    parts = {}
    for text in texts:
        if not re.search(r"\d.*\d\d", text) or len(text) > 40:
            return Reading()
        parts[text] = _split_time(text)
    days = {day for day, _ in parts.values()}
    for forms in (_DATES, *_EITHER_WAY):
        if forms is _DATES:
            readings = [reading for reading in [_days(days, _DATES)] if reading]
        else:
            readings = [reading for form in forms if (reading := _days(days, [form]))]
        if len(readings) == 2 and readings[0] != readings[1]:
            example = min(day for day in days if readings[0][day] != readings[1][day])
            return Reading(
                doubt=f"is read as text: in {example} the day and the month could be either way round",
                meant="date",
            )
        if readings:
            timed = any(time not in ("", "T00:00:00") for _, time in parts.values())
            return Reading(
                "date", {text: readings[0][day] + time * timed for text, (day, time) in parts.items()}
            )
    return Reading()


def _split_time(text: str) -> tuple[str, str]:
    match = _TIME.fullmatch(text)
    if not match:
        return text, ""
    day, hour, minute, second, half = match.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    return day, f"T{hours:02}:{minute}:{second or '00'}"


def _days(days: Iterable[str], forms: Collection[str]) -> dict[str, str] | None:
    found = {}
    for day in days:
        for form in forms:
            try:
                found[day] = datetime.strptime(day, form).date().isoformat()
                break
            except ValueError:
                continue
        else:
            return None
    return found
