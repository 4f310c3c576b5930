"""Everything that a session offers with no more than a host."""

from typing import NamedTuple

from . import extensions
from .authoring import feature as authoring
from .authoring.manager import Manager
from .canvas import show
from .canvas.stage import Canvas
from .clock import tools as clock
from .figures import feature as figures
from .mcp import guests
from .records.store import Collections
from .session import Session
from .sums import tools as sums
from .timers import tools as timers
from .tools import (
    desktop,
    domains,
    editing,
    everyday,
    files,
    memory,
    query_table,
    search_files,
    shell,
    web,
)


class Features(NamedTuple):
    """The parts that a front works directly."""

    canvas: Canvas
    tools: Manager


def install(session: Session) -> Features:
    canvas = Canvas(session, Collections(session.db, session.project).table)
    # Order matters for phrases: the earlier one wins.
    domains.register(session)
    editing.register(session)
    files.register(session)
    timers.register(session)  # "Delete the timer" is not about timer.py.
    clock.register(session)
    sums.register(session)
    desktop.register(session)
    memory.register(session)
    search_files.register(session)
    everyday.register(session)
    show.register(session, canvas)
    query_table.register(session)
    figures.register(session, canvas)
    shell.register(session)
    web.register(session)
    guests.register(session)
    extensions.register(session)
    return Features(canvas, authoring.register(session, canvas))
