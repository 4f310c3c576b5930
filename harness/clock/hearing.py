"""Hearing questions about the time and the date."""

import re
from datetime import date

from ..phrases.days import MONTHS, WEEKDAYS, parse_day
from ..phrases.runs import strangers, take, vocabulary, words_of
from ..phrases.times import parse_delay, read_moment
from ..tool import Arguments
from .places import find_place

UNITS = ["days", "weeks", "months", "years"]
HERE = re.compile(r"here|us|me|we|home|local(?: time)?|(?:my|our) (?:local )?time(?: ?zone)?", re.IGNORECASE)

_ASKING = vocabulary(
    "what what's whats which it's do does have has got say says show read check find out get share see look",
    "up right currently current exact exactly present moment at on in are we there that and "
    "about information",
    "wonder wondering happen again",
)
_TIME_WORDS = _ASKING | vocabulary(
    "time hour minute clock watch late early local day over here zone timezone they set §"
)
_DATE_WORDS = _ASKING | vocabulary("date day month year week weekday today today's todays full this or")
_ZONE_WORDS = _TIME_WORDS | vocabulary(
    "zones timezones difference different differ between ahead behind how many much far hours later earlier",
    "than from with us same as or offset gap use uses used located fall falls if am you're where "
    "contains city",
    "search by clocks compare name under",
)
_DAY_WORDS = _DATE_WORDS | vocabulary("§ was were fall falls fell land lands going when when's calendar")
_COUNT_WORDS = _ASKING | vocabulary(
    *UNITS,
    "§ how many much long far away soon sleeps hours minutes time more left remain remaining go "
    "until till til",
    "before since between from ago was been passed count number work",
)
_NO_PLACE = re.compile(
    r"^(?:my|your|his|her|our|their|an?|another|other|this|that|some|words|military|seconds|minutes)\b|\d"
    r"|\b(?:and|or|when|if|is|format|morning|afternoon|evening|night|game|movie|film|video|book|story|world)\b"
)


def read_time(words: str) -> Arguments | None:
    places, rest = _places(words)
    if "§" in rest:  # "I'm ringing Chicago. What's the time there?"
        rest = re.sub(r"^[^§]*§(?: \w+){0,3}? (?=what.* there\b)", "§ ", rest)
    elif unknown := _unknown_place(words, r"time|late"):
        places, rest = unknown
    rest = re.sub(r"\b(?:for|with) my \w+ in §", "in §", rest)
    if len(places) > 1 or re.search(r"\bset (?!to\b)|\bi have\b|\ba time\b", rest):
        return None
    where = {"place": places[0]} if places else {}
    if re.search(r"\b(?:there|they)\b", rest) and not places:
        return None
    if not strangers(rest.replace("how late", "").replace("how early", ""), _TIME_WORDS | _DATE_WORDS):
        asks_time = re.search(r"\b(?:time|hour|clock|how late|how early)\b(?! ?zone)", rest)
        asks_date = re.search(
            r"\b(?:date|(?<!time of )day|weekday|month|year)\b|^what(?:'s| is)(?: it)? today$", rest
        )
        if not _is_about_now(rest) or not (asks_time or asks_date):
            return None
        return where | ({} if asks_time and asks_date else {"part": "time" if asks_time else "date"})
    is_it = re.fullmatch(rf"is (?:it|today) (?:a )?(?:(?:{'|'.join(WEEKDAYS)})(?: or)? ?)+(?:today)?", rest)
    return {"part": "date"} if is_it else None


def amend_place(last: Arguments, fragment: str) -> Arguments | None:
    said = re.sub(r"(?i)^(?:over )?(?:in|for|with) | (?:now|then)$", "", " ".join(words_of(fragment)))
    is_named = re.match(r"(?:over )?in [A-Z]", fragment) and not _NO_PLACE.search(said.lower())
    is_place = (
        find_place(said) or HERE.fullmatch(said) or (is_named and _day(said) is None and said not in MONTHS)
    )
    return {**last, "place": said} if is_place else None


def read_conversion(words: str) -> Arguments | None:
    found, rest = take(re.sub(r"(?i)\b(?:my|our|local) time\b", "here", words), _place_or_time)
    times = [each for each in found if _time_of_day(each)]
    known = _TIME_WORDS | vocabulary("if when when's convert change into from then where am")
    if len(times) != 1 or len(found) not in (2, 3) or strangers(rest, known):
        return None
    if not re.search(r"\b(?:what|what's|whats|when|convert|change)\b|§ (?:to|in) §$", rest):
        return None
    # The place that the time belongs to is the one that follows it directly, or else the one before it.
    at, gaps = found.index(times[0]), [gap.strip() for gap in rest.split("§")]
    places = [each for each in found if each != times[0]]
    follows = at + 1 < len(found) and gaps[at + 1] in ("", "in", "on", "over in", "from")
    origin = found[at + 1] if follows else places[0] if len(places) == 2 and at == 1 else "here"
    if len(places) == 1 and gaps[1] == "in" and at == 0 and not re.search(r"\b(?:if|when|for me)\b", rest):
        origin = "here"  # "What's 3 pm in Tokyo?"
    others = [each for each in places if each != origin] or ["here"]
    return (
        {"time": times[0], "origin": origin, "place": others[0]}
        if len(others) == 1 and others != [origin]
        else None
    )


def amend_conversion(last: Arguments, fragment: str) -> Arguments | None:
    return {**last, "time": fragment} if _time_of_day(fragment) else amend_place(last, fragment)


def read_difference(words: str) -> Arguments | None:
    places, rest = _places(words)
    cue = (
        r"\btime ?zones?\b|\btime (?:is )?differen|\bdifference in (?:time|hours)\b"
        r"|\b(?:ahead|behind|offset)\b"
    )
    if not re.search(cue, rest) or re.search(
        r"\bset\b|\btime (?:is it|it is|in|right now)\b|current time\b(?! z)", rest
    ):
        return None
    if not places and (unknown := _unknown_place(words, "zone|timezone")):
        places, rest = unknown
    if strangers(rest, _ZONE_WORDS) or len(places) > 2:
        return None
    if not places:
        return (
            {"place": "here"}
            if re.search(r"\bzone (?:am i|are we)\b|\bwhat.* my time ?zone$", rest)
            else None
        )
    if len(places) == 2 and re.search(r"(?:ahead of|behind) § is §", rest):
        places.reverse()
    return dict(zip(("place", "other"), places, strict=False))


def read_date(words: str) -> Arguments | None:
    days, rest = take(re.sub(r"(?i)\b(tomorrow|yesterday)'?s\b", r"\1", words), _day_or_delay)
    days = [day for day in days if day.lower() not in ("now", "today")]
    if len(days) == 2 and days[1].lower() in WEEKDAYS and re.fullmatch(r"is § (?:a|on a) §", rest):
        return {"day": days[0]}
    if len(days) != 1 or strangers(rest, _DAY_WORDS | {"time"} if parse_delay(days[0]) else _DAY_WORDS):
        return None
    is_holiday = re.fullmatch(r"when(?:'s| is| was| does| will it be) §(?: fall)?", rest)
    if not (re.search(r"\b(?:date|day|weekday|time)\b|will it be$", rest) or is_holiday):
        return None
    if re.search(r"\b(?:have|got|my|set|do i)\b|\b(?:a|an) (?:date|day)\b", rest):
        return None
    day, last = days[0], f"last {days[0].removeprefix('on ')}"
    return {"day": last if re.search(r"\b(?:was|fell)\b", rest) and _day(last) else day}


def amend_date(last: Arguments, fragment: str) -> Arguments | None:
    readings = (fragment, f"{last.get('day', '')} {fragment}")
    return next(({"day": day} for day in readings if _day(day)), None)


def read_count(words: str) -> Arguments | None:
    words = re.sub(
        r"(?i)(?:left|remain\w*) (?:in|of) (?:the|this) (year|month)", r"until the end of the \1", words
    )
    words = re.sub(r"(?i)\b(days|weeks|months|years|long) (from|before|ago)\b", r"\1 is \2", words)
    days, rest = take(words, lambda some: _day(some) or (_time_of_day(some) if "ago" not in some else None))
    if not 0 < len(days) < 3 or strangers(rest, _COUNT_WORDS):
        return None
    if not re.search(
        r"\b(?:how (?:long|far|soon|much time)|days|weeks|months|years|sleeps|hours|minutes)\b", rest
    ):
        return None
    unit = next(({"unit": name} for name in reversed(UNITS) if name in rest.split()), {})
    if re.search(r"\b(?:hours|minutes)\b", rest) and _day(days[-1]):
        return None
    if len(days) == 2:
        is_span = re.search(r"between § and §|from § (?:to|until|till) §", rest) and all(map(_day, days))
        return {"since": days[0], "until": days[1], **unit} if is_span else None
    if re.search(r"\b(?:since|ago)\b", rest):
        return {"since": days[0], **unit} if _day(days[0]) else None
    is_ahead = re.search(r"\b(?:until|till|til|before|to|away is|soon is|far is) §", rest)
    return {"until": days[0], **unit} if is_ahead else None


def amend_count(last: Arguments, fragment: str) -> Arguments | None:
    if unit := re.fullmatch(rf"(?:(?:what's|what is) that )?in ({'|'.join(UNITS)})", fragment.lower()):
        return {**last, "unit": unit[1]}
    side = "since" if fragment.lower().startswith("since ") or "until" not in last else "until"
    day = re.sub(r"(?i)^(?:until|till|to|since) ", "", fragment)
    return {side: day} if _day(day) else None


def _places(words: str) -> tuple[list[str], str]:
    return take(re.sub(r"(?i)(?<!what)(?<!it)(?<!today)(?<!that)'s\b", "", words), _place)


def _place(words: str) -> object:
    """Some towns are called Time, Date or Reading."""
    is_idle = not strangers(words, _ZONE_WORDS | _DATE_WORDS) and words not in ("US", "the US", "the us")
    return None if is_idle or re.search(r"(?i)zone$", words) else find_place(words)


def _unknown_place(words: str, subject: str) -> tuple[list[str], str] | None:
    """What stands where only a place can, so that it is said to be unknown."""
    said = re.sub(r"(?i) (?:right now|now|currently|at the moment)$", "", " ".join(words_of(words)))
    found = re.fullmatch(rf"(?i)(.*\b(?:{subject})\b.*? in) (\S+(?: \S+){{0,3}})", said)
    if not found or _NO_PLACE.search(found[2].lower()) or not strangers(found[2], _ZONE_WORDS):
        return None
    return [found[2]], f"{found[1].lower()} §"


def _is_about_now(rest: str) -> bool:
    """ "What time?" and "which day is that?" lean on what was said before."""
    leans = (
        r"^(?:at |on |for )?(?:what|which) (?:time|day|date)$|\b(?:that|will|would it|be)\b"
        r"|\ban? (?:da|year|hour|month)"
    )
    return "§" in rest or not re.search(
        rf"{leans}|\b(?:my|your) (?:da|time)|\bdo (?:i|we)\b|\b(?:time|day) (?:to|for|up|out)\b", rest
    )


def _place_or_time(words: str) -> object:
    return True if words.lower() == "here" else _time_of_day(words) or _place(words)


def _time_of_day(words: str) -> object:
    said = read_moment(words, date.today())
    is_plain = re.search(r"(?i)\d|clock|noon|mid|past|[ap]\.?m\b|morning|evening|afternoon|night", words)
    return said.times if said and said.times and is_plain else None


def _day_or_delay(words: str) -> object:
    return _day(words) or (parse_delay(words) if re.search(r"(?i)^in |from now$", words) else None)


def _day(words: str) -> date | None:
    return parse_day(words, date.today())
