"""Everything that a session offers with no more than a host."""

from . import extensions
from .authoring import feature as authoring
from .canvas import show
from .session import Session
from .tools import everyday, files, query_table


def install(session: Session) -> None:
    # Order matters for phrases: the earlier one wins.
    files.register(session)
    everyday.register(session)
    show.register(session)
    query_table.register(session)
    extensions.register(session)
    authoring.register(session)
