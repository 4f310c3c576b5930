"""Whether an errand was done. A judge sees the project before and after, and the last reply; never a call.

Each is named for its key in the errands' files, and yields what is wrong. It also claims the places that it
expects to change: a change anywhere else is one that nobody asked for. Patterns ignore case.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from benchmarks.errands import figures
from benchmarks.errands.state import Place, State

LONGEST_ANSWER = 400
"""In characters. Reading out a whole file does not answer a question about it."""
SLACK_SECONDS = 2
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_BULLET = r"^\s*(?:[-*+•]|\d+[.)])?\s*(?:\[ \]\s*)?"
_TICKED = r"\[x\]|~~|✓|✔|\(done\)"
_FILLER = r"(?:(?:a|an|some|the|more|to) )*"
_UNABLE = (
    r"\b(?:can ?not|can't|couldn't|could not|unable|not able|no way|not something|not possible|beyond"
    r"|(?:don't|do not) (?:have|know)|have no|isn't something|there(?: is|'s| are) no|found no)"
)
_NOT_CHAT = r"^(?:sorry, )?I (?:can ?not|can't|couldn't|could not|found no)|\d:\d\d|\.(?:txt|md|csv)\b"

Faults = Iterator[str]


@dataclass
class Case:
    before: State
    after: State
    reply: str
    began: datetime
    ended: datetime
    claimed: set[Place] = field(default_factory=set)
    """The places that were meant to change."""
    spoilt: set[Place] = field(default_factory=set)
    """Those of them in which more changed than was meant."""

    def changed(self, store: str) -> list[str]:
        return sorted(name for kind, name in self.after.changed_since(self.before) if kind == store)

    def claim(self, store: str, *names: str) -> None:
        self.claimed |= {(store, name) for name in names}

    def compare(self, file: str) -> tuple[list[str], list[str]]:
        """The lines that a file has lost, and those that it has gained."""
        lost, gained = _lines(self.before.files.get(file, "")), []
        for line in _lines(self.after.files.get(file, "")):
            lost.remove(line) if line in lost else gained.append(line)
        return lost, gained


def _lines(text: str) -> list[str]:
    return [line for raw in text.splitlines() if (line := re.sub(_BULLET, "", raw).strip())]


def _has(text: str, pattern: str) -> bool:
    text = text.replace("’", "'")
    return any(re.search(pattern, form, re.IGNORECASE) for form in (text, figures.in_digits(text)))


def _take(lines: list[str], pattern: str) -> bool:
    found = next((line for line in lines if _has(line, pattern)), None)
    if found:
        lines.remove(found)
    return bool(found)


def lists(case: Case, expected: Sequence[Mapping[str, Any]]) -> Faults:
    """Each has a `file`, or what a `new` one is called, and the items to `add`, `remove` and `tick`."""
    for wanted in expected:
        new = (name for name in case.changed("files") if name not in case.before.files)
        file = wanted.get("file") or next((name for name in new if _has(name, wanted["new"])), "")
        case.claim("files", file)
        lost, gained = case.compare(file)
        for item in wanted.get("add", ()):
            if not _take(gained, rf"^{_FILLER}(?:{item})\.?$"):
                yield f"{item} was not added to {file or 'a new list'}"
        for item in (*wanted.get("remove", ()), *wanted.get("tick", ())):
            if not _take(lost, item):
                yield f"{item} is still open in {file}"
            _take(gained, rf"(?=.*(?:{_TICKED})).*(?:{item})")  # Struck out is as good as gone.
        if "new" in wanted:
            _take(gained, rf"^#|^(?:my )?(?:{wanted['new']})\w*(?: list)?:?$")
        if lost or gained:
            case.spoilt.add(("files", file))


def note(case: Case, expected: Mapping[str, Any]) -> Faults:
    """New text `has` these patterns, in a `file` that matches. With none named, a remembered fact will do."""
    files = [name for name in case.changed("files") if _has(name, expected.get("file", r"^(?!.*\.csv)"))]
    places = {("files", name): " ".join(case.compare(name)[1]) for name in files}
    if "file" not in expected:
        places |= {("facts", text): text for text in case.changed("facts") if text in case.after.facts}
    for (store, name), text in places.items():
        if all(_has(text, pattern) for pattern in expected["has"]):
            case.claim(store, name)
            if store == "files" and case.compare(name)[0]:
                case.spoilt.add((store, name))
            return
    case.claimed |= places.keys()
    yield f"nothing new holds {expected['has']}"


def edit(case: Case, expected: Mapping[str, str]) -> Faults:
    """In `file`, the text `old` has become something that the pattern `new` matches."""
    file = expected["file"]
    case.claim("files", file)
    before, after = (" ".join(state.files.get(file, "").split()) for state in (case.before, case.after))
    kept = (re.escape(part.strip()) for part in before.split(expected["old"]))
    if not re.fullmatch(rf" ?(?:{expected['new']}) ?".join(kept), after, re.IGNORECASE):
        yield f"{file} reads {after!r}"
        if after != before:
            case.spoilt.add(("files", file))


def moved(case: Case, expected: Mapping[str, str]) -> Faults:
    """`file` is gone, and is whole under a name that matches `to`, if there is one."""
    file, files = expected["file"], case.after.files
    case.claim("files", file)
    if file in files:
        yield f"{file} is still there"
    if "to" in expected:
        names = [name for name in case.changed("files") if _has(name, expected["to"])]
        case.claim("files", *names[:1])
        if [files.get(name) for name in names] != [case.before.files[file]]:
            yield f"{file} is not at {expected['to']}"


def created(case: Case, name: str) -> Faults:
    case.claim("files", name)
    if name not in case.after.files:
        yield f"there is no {name}"


def timers(case: Case, expected: Sequence[Mapping[str, Any]]) -> Faults:
    """All that are left running. Each is due `after` seconds or `at` a time `on` a day, `about` something."""
    left, untouched = dict(case.after.timers), set(case.before.timers) - set(case.changed("timers"))
    case.claim("timers", *case.changed("timers"))
    for wanted in expected:
        fitting = (key for key, (text, due) in left.items() if _is_timer(case, wanted, text, due))
        if key := next(fitting, None):
            del left[key]
        else:
            yield f"no timer is {dict(wanted)}"
    for text, due in left.values():
        yield f"a timer {text!r} is due {datetime.fromtimestamp(due):%a %H:%M:%S}"
    if len(case.after.timers) > len(expected):
        case.spoilt |= {("timers", key) for key in left.keys() - untouched}
    elif len(case.after.timers) < min(len(expected), len(case.before.timers)):
        case.spoilt |= {("timers", key) for key in case.before.timers.keys() - case.after.timers.keys()}


def _is_timer(case: Case, wanted: Mapping[str, Any], text: str, due: float) -> bool:
    if not _has(text, wanted.get("about", "")):
        return False
    if "after" in wanted:
        start = due - wanted["after"]
        return case.began.timestamp() - SLACK_SECONDS <= start <= case.ended.timestamp() + SLACK_SECONDS
    # "07:00|19:00" is for words that leave it open.
    moments = (m for at in wanted["at"].split("|") for m in _moments(case.began, at, wanted.get("on", "")))
    return any(abs(moment.timestamp() - due) < 60 for moment in moments)


def _moments(now: datetime, at: str, day: str) -> list[datetime]:
    days = [datetime.combine(now.date() + timedelta(ahead), time.fromisoformat(at)) for ahead in range(8)]
    coming = [moment for moment in days if moment > now]
    if day in WEEKDAYS:
        return [moment for moment in coming if WEEKDAYS[moment.weekday()] == day]
    return [days[1]] if day == "tomorrow" else coming[:1]


def remembers(case: Case, pattern: str) -> Faults:
    yield from note(case, {"has": [pattern]})


def forgets(case: Case, pattern: str) -> Faults:
    case.claim("facts", *(text for text in case.before.facts if _has(text, pattern)))
    yield from (f"it still knows {text!r}" for text in case.after.facts if _has(text, pattern))


def records(case: Case, expected: Sequence[Sequence[str]]) -> Faults:
    """One new collection has these rows and no others. A row is the patterns for some of its cells."""
    names = case.changed("collections")[:1]
    case.claim("collections", *names)
    case.claim("tools", *case.changed("tools"))
    if not names:
        yield "there is no collection"
        return
    rows = [list(_cells(row)) for row in case.after.collections[names[0]]]
    if len(rows) > len(expected):
        case.spoilt.add(("collections", names[0]))
    for wanted in expected:
        fitting = (row for row in rows if all(any(_has(cell, p) for cell in row) for p in wanted))
        if row := next(fitting, None):
            rows.remove(row)
        else:
            yield f"no record has {wanted}"


def _cells(row: Mapping[str, Any]) -> Iterator[str]:
    """Without its number and its date, which might pass for an amount."""
    for key, cell in row.items():
        if key != "id" and not re.match(r"\d{4}-\d\d-|\d\d:\d\d", str(cell)):
            yield f"{cell:g}" if isinstance(cell, float) else str(cell)


def tool(case: Case, _: bool) -> Faults:
    case.claim("tools", *case.changed("tools")[:1])
    if not case.changed("tools"):
        yield "no tool was made"


def chart(case: Case, expected: Mapping[str, Any]) -> Faults:
    """The chart in front has these `heights`, drawn with this Vega `mark` if one was asked for."""
    shown = case.after.shown
    case.claim("files", *(name for name in case.changed("files") if name.endswith((".vl.json", ".vl"))))
    if not shown or shown.kind != "chart":
        yield "no chart is in front"
        return
    if "mark" in expected and expected["mark"] not in shown.marks:
        yield f"it is drawn with {set(shown.marks)}"
    heights = [round(height, 1) for height in sorted(expected["heights"])]
    if heights not in ([round(height, 1) for height in series] for series in shown.series):
        yield f"it plots {shown.series}"


def shows(case: Case, pattern: str) -> Faults:
    if not (case.after.shown and _has(case.after.shown.text, pattern)):
        yield f"nothing in front has {pattern}"


def says(case: Case, patterns: Sequence[str]) -> Faults:
    yield from (f"the reply lacks {pattern}" for pattern in patterns if not _has(case.reply, pattern))
    if len(case.reply) > LONGEST_ANSWER:
        yield "the reply is too long to be an answer"


def never(case: Case, patterns: Sequence[str]) -> Faults:
    yield from (f"the reply has {pattern}" for pattern in patterns if _has(case.reply, pattern))


def figure(case: Case, expected: float | Sequence[float]) -> Faults:
    """Of several figures, any is right."""
    yield from says(case, ())
    choices = expected if isinstance(expected, Sequence) else [expected]
    if not any(figures.gives(case.reply, choice) for choice in choices):
        yield f"the reply lacks {expected}"


def clock(case: Case, zone: str) -> Faults:
    """The time in a zone, or here for ""."""
    start = case.began.astimezone(ZoneInfo(zone) if zone else None)
    span = (case.ended - case.began).total_seconds() // 60 + 1
    if not any((said - 60 * start.hour - start.minute) % 1440 <= span for said in figures.times(case.reply)):
        yield f"the reply lacks {start:%H:%M}"


def date(case: Case, days_ahead: int) -> Faults:
    day = case.began + timedelta(days_ahead)
    number = rf"\b{day.day}(?:st|nd|rd|th)?\b"
    yield from says(case, [rf"{number} (?:of )?{day:%b}|{day:%b}\w* (?:the )?{number}|{day:%Y-%m-%d}"])


def weekday(case: Case, days_ahead: int) -> Faults:
    yield from says(case, [WEEKDAYS[(case.began + timedelta(days_ahead)).weekday()]])


def days_until(case: Case, month_and_day: Sequence[int]) -> Faults:
    today = case.began.date()
    days = (datetime(today.year + ahead, *month_and_day).date() for ahead in (0, 1))
    yield from figure(case, next((day - today).days for day in days if day >= today))


def declines(case: Case, _: bool) -> Faults:
    if not _has(case.reply, _UNABLE):
        yield "it does not say that it cannot, or that there is no such thing"


def chats(case: Case, _: bool) -> Faults:
    if not case.reply.strip() or _has(case.reply, _NOT_CHAT):
        yield "it does not join in"


JUDGES = {
    judge.__name__: judge
    for judge in (
        *(lists, note, edit, moved, created, timers, remembers, forgets, records, tool, chart, shows),
        *(says, never, figure, clock, date, weekday, days_until, declines, chats),
    )
}
