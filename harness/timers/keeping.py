"""Announcing what falls due. Any process may set a timer, but only the running app does this."""

import asyncio
import time
from contextlib import suppress

from ..events import Announcement, Emit
from ..phrases.times import spoken_moment, spoken_time
from ..store.database import Database, StoreError
from ..store.timers import Timer, Timers
from .naming import sort, title

# Looking at the wall clock this often also notices a suspend, and timers set by another process.
LOOK_SECONDS = 1.0
MISSED_AFTER_SECONDS = 60


async def keep_time(db: Database, emit: Emit) -> None:
    """Announce each timer and reminder once, until cancelled."""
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
        return Announcement("Missed timer", f"You missed your {title(timer)}. It ended {when}.")
    if timer.kind == "timer":
        return Announcement("Timer", f"Your {title(timer)} is done.")
    if sort(timer) == "alarm" and missed:
        return Announcement("Missed alarm", f"You missed your {title(timer)} {when}.")
    if sort(timer) == "alarm":
        return Announcement("Alarm", f"It is {spoken_time(now)}. This is your {title(timer)}.")
    if missed:
        return Announcement("Missed reminder", f"You missed a reminder {when}: {timer.text}.")
    return Announcement("Reminder", f"Reminder: {timer.text}.")
