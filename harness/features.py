"""Everything that a session offers with no more than a host."""

from .session import Session
from .tools import everyday, files


def install(session: Session) -> None:
    # Order matters for phrases: the earlier one wins.
    files.register(session)
    everyday.register(session)
