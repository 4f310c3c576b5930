"""The names that recognition should expect to hear, most important first."""

import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..harness.agents.known import VOCABULARY
from ..harness.session import Session
from .settings import Settings

RECENT_FILES = 40
_FILES_LOOKED_AT = 1000


def vocabulary(settings: Settings, session: Session) -> list[str]:
    return [*settings.speech.vocabulary, *VOCABULARY, *_recent_files(session.workspace.root)]


def _recent_files(folder: Path) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        files = [e for e in islice(entries, _FILES_LOOKED_AT) if e.is_file() and not e.name.startswith(".")]
        return [entry.name for entry in sorted(files, key=lambda e: -e.stat().st_mtime)[:RECENT_FILES]]
    return []
