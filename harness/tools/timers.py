"""The time, timers and reminders. Any process may set one; the running app announces them."""

import asyncio
import re
import time
from contextlib import suppress

from ..events import Announcement, Emit
from ..phrases.times import (
    parse_duration,
    parse_moment,
    spoken_date,
    spoken_duration,
    spoken_moment,
    spoken_time,
)
from ..session import Session
from ..store.database import Database, StoreError
from ..store.timers import Kind, Timer, Timers
from ..text import count, keywords, spoken_list
from ..tool import Call, Need, Result, Tool, ToolError, parameters
from .provenance import may_be_steered
from .timer_phrases import add_phrases

MAX_YEARS_AHEAD = 10
MAX_TEXT_CHARACTERS = 1000
# Looking at the wall clock this often also notices a suspend, and timers set by another process.
LOOK_SECONDS = 1.0
MISSED_AFTER_SECONDS = 60


def register(session: Session) -> None:
    clock = _Clock(session)
    text = {"type": "string", "maxLength": MAX_TEXT_CHARACTERS}
    which = parameters("which", which="string")
    for tool in (
        Tool(
            "current_time",
            "The local time and date.",
            parameters("part", part={"type": "string", "enum": ["time", "date"]}),
            _current_time,
            "desktop",
            read_only=True,
            label="Look at the clock",
        ),
        Tool(
            "set_timer",
            'Start a timer. duration is like "10 minutes".',
            parameters("name", duration="string", name=text),
            clock.set_timer,
            "desktop",
            label="Set a timer for {duration}",
        ),
        Tool(
            "set_reminder",
            'Remind the user once. when is like "in 2 hours", "tomorrow 5pm" or an ISO time.',
            parameters(when="string", text=text),
            clock.set_reminder,
            "desktop",
            label="Set a reminder: {text}",
        ),
        Tool("list_timers", "List timers and reminders.", which, clock.describe, "desktop", read_only=True),
        Tool(
            "cancel_timer",
            'Cancel a timer or reminder. which is words from it, or "all".',
            which,
            clock.cancel,
            "desktop",
            needs=clock.cancellation,
        ),
    ):
        session.registry.add_tool(tool)
    add_phrases(session.registry, lambda which: bool(clock.named(which)))


async def keep_time(db: Database, emit: Emit) -> None:
    """Announce each timer and reminder once, until cancelled. Only the running app calls this."""
    timers, started = Timers(db), time.time()
    announced: set[int] = set()
    """Those that could not be removed, as on a full disk."""
    while True:
        now, coming = time.time(), []
        with suppress(StoreError):
            coming = timers.pending(until=now + LOOK_SECONDS)
        for timer in (timer for timer in coming if timer.due <= now):
            try:
                is_news = timers.remove(timer) and timer.id not in announced
            except StoreError:
                is_news = timer.id not in announced
                announced.add(timer.id)
            if is_news:
                missed = timer.due < max(started, now - MISSED_AFTER_SECONDS)
                emit(_announcement(timer, now, missed))
        await asyncio.sleep(min([LOOK_SECONDS, *(timer.due - now for timer in coming if timer.due > now)]))


def _announcement(timer: Timer, now: float, missed: bool) -> Announcement:
    when = spoken_moment(timer.due, now)
    if timer.kind == "timer" and missed:
        return Announcement("Missed timer", f"You missed your {_title(timer)}. It ended {when}.")
    if timer.kind == "timer":
        return Announcement("Timer", f"Your {_title(timer)} is done.")
    if missed:
        return Announcement("Missed reminder", f"You missed a reminder {when}: {timer.text}.")
    return Announcement("Reminder", f"Reminder: {timer.text}.")


def _title(timer: Timer) -> str:
    if timer.kind == "reminder":
        return f"reminder “{timer.text}”"
    return f"{timer.text} timer" if timer.text else f"timer for {spoken_duration(timer.seconds)}"


def _current_time(call: Call) -> str:
    now = time.time()
    match call.arguments.get("part"):
        case "time":
            return f"It is {spoken_time(now)}."
        case "date":
            return f"It is {spoken_date(now)}."
        case _:
            return f"It is {spoken_time(now)} on {spoken_date(now)} (UTC{time.strftime('%z')})."


class _Clock:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._timers = Timers(session.db)

    async def set_timer(self, call: Call) -> Result:
        duration, now = call.arguments["duration"], time.time()
        seconds = parse_duration(duration)
        if seconds is None:
            raise ToolError(f'{duration!r} is not a length of time. Give one such as "10 minutes".')
        name = re.sub(r"\btimer$", "", call.arguments.get("name", ""), flags=re.IGNORECASE)
        timer = self._add(call, "timer", name, now, now + seconds)
        title = f"{timer.text} timer".strip()
        length = spoken_duration(seconds)
        return Result(f"{title[0].upper()}{title[1:]} set for {length}.", label=f"Set a timer for {length}")

    async def set_reminder(self, call: Call) -> Result:
        when, text, now = call.arguments["when"], call.arguments["text"], time.time()
        due = parse_moment(when, now)
        if due is None:
            raise ToolError(f'{when!r} is not a time. Give one such as "tomorrow 5pm" or "2030-01-31T17:00".')
        if not text.strip(" ."):
            raise ToolError("A reminder needs something to say.")
        timer = self._add(call, "reminder", text, now, due)
        delay = parse_duration(when.lower().removeprefix("in "))
        moment = f"in {spoken_duration(delay)}" if delay else spoken_moment(due, now)
        return Result(f"I will remind you {moment}: {timer.text}.", label=f"Set a reminder {moment}")

    async def describe(self, call: Call) -> Result:
        now, lines = time.time(), []
        timers = self.named(_which(call)) or self._timers.pending()
        for timer in timers:
            left = timer.due - now
            if left <= 0:
                state = f"was due {spoken_moment(timer.due, now)}"
            elif timer.kind == "timer":
                state = f"has {spoken_duration(left if left < 3600 else round(left / 60) * 60)} left"
            else:
                state = f"is due {spoken_moment(timer.due, now)}"
            lines.append(f"Your {_title(timer)} {state}.")
        output = "\n".join(lines) or "There are no timers or reminders."
        return Result(output, label="Listed timers", untrusted=any(timer.untrusted for timer in timers))

    def cancellation(self, call: Call) -> list[Need]:
        """One timer is easily set again, but several reminders are not."""
        doomed = self.named(_which(call)) if _means_all(call) else []
        if len(doomed) < 2 or all(timer.kind == "timer" for timer in doomed):
            return []
        return [Need("delete", f"cancel all {len(doomed)}", "cancel_timer", tuple(map(_title, doomed)))]

    async def cancel(self, call: Call) -> Result:
        timers, now = self.named(_which(call)), time.time()
        if not timers:
            raise ToolError("There is no such timer or reminder.")
        untrusted = any(timer.untrusted for timer in timers)
        if not _means_all(call):
            if len({_title(timer) for timer in timers}) > 1:
                titles = spoken_list([f"the {_title(timer)}" for timer in timers])
                return Result(f"Say which one to cancel. You have {titles}.", "error", untrusted=untrusted)
            timers = [max(timers, key=lambda timer: timer.created)]
        for timer in timers:
            self._timers.remove(timer)
        first = timers[0]
        what = f"your {_title(first)}" + f", due {spoken_moment(first.due, now)}" * (first.kind == "reminder")
        if len(timers) > 1:
            kinds = [timer.kind for timer in timers]
            what = spoken_list([count(kinds.count(kind), kind) for kind in dict.fromkeys(kinds)])
        return Result(f"Cancelled {what}.", label=f"Cancelled {what}", untrusted=untrusted)

    def _add(self, call: Call, kind: Kind, text: str, now: float, due: float) -> Timer:
        if due <= now:
            raise ToolError(f"That time has passed. It is {spoken_time(now)} on {spoken_date(now)}.")
        if due - now > MAX_YEARS_AHEAD * 366 * 86_400:
            raise ToolError(f"That is more than {MAX_YEARS_AHEAD} years away.")
        text = " ".join(text.split()).rstrip(".")
        return self._timers.add(kind, text, now, due, bool(text) and may_be_steered(self._session, call))

    def named(self, which: str) -> list[Timer]:
        """Those that `which` describes, by kind, and by words, length or time."""
        which = which.lower()
        kinds = re.findall(r"\b(timer|reminder)s?\b", which)
        rest = re.sub(r"\b(?:timers?|reminders?|all|both|of(?= my| the)|the|my|for|called)\b", " ", which)
        words = {word.removesuffix("s") for word in keywords(rest)}
        seconds, moment = parse_duration(rest), parse_moment(rest.replace("alarm", ""), time.time())
        return [
            timer
            for timer in self._timers.pending()
            if (not kinds or timer.kind in kinds)
            and (
                words <= {word.removesuffix("s") for word in keywords(timer.text)}
                or timer.seconds == seconds
                or timer.due == moment
            )
        ]


def _which(call: Call) -> str:
    return str(call.arguments.get("which", ""))


def _means_all(call: Call) -> bool:
    return bool(re.search(r"^(?:all|both)\b|\b(?:timers|reminders|alarms)$", _which(call), re.IGNORECASE))
