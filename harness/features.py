"""Everything that a session offers with no more than a host."""

from . import extensions
from .authoring import feature as authoring
from .canvas import show
from .mcp import guests
from .session import Session
from .tools import desktop, domains, everyday, files, memory, query_table, search_files, shell, timers, web


def install(session: Session) -> None:
    # Order matters for phrases: the earlier one wins.
    domains.register(session)
    files.register(session)
    timers.register(session)  # "Delete the timer" is not about timer.py.
    desktop.register(session)
    memory.register(session)
    search_files.register(session)
    everyday.register(session)
    show.register(session)
    query_table.register(session)
    shell.register(session)
    web.register(session)
    guests.register(session)
    extensions.register(session)
    authoring.register(session)
