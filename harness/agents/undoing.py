"""A job as one step of undo."""

from collections.abc import Collection, Sequence

from ..files.undo import Facts
from ..session import Session
from ..text import spoken_list
from ..tool import ToolError
from ..tools.editing import revert_file
from . import wording
from .changes import Changed
from .events import JobCard

_NAMED_FILES = 4


def record_start(session: Session, card: JobCard) -> int:
    """A step that holds the job's place, so that undo does not reach past it unawares, even after a crash."""
    return session.changes.record("job", {"job": card.id, "title": wording.title(card)})


async def record_end(session: Session, card: JobCard, changes: Sequence[Changed]) -> None:
    kept = [change for change in changes if change.facts]
    facts = {
        "job": card.id,
        "title": wording.title(card),
        "files": [(c.facts, None if c.replaced is None else len(c.replaced)) for c in kept],
        "lost": [change.name for change in changes if not change.facts],
    }
    await session.changes.record_large("job", facts, b"".join(change.replaced or b"" for change in kept))


async def revert_job(session: Session, running: Collection[int], facts: Facts, packed: bytes | None) -> str:
    title = facts["title"]
    if facts["job"] in running:
        raise ToolError(f"{title} is still running. To take it back, cancel it first.")
    if not facts.get("files") and not facts.get("lost"):
        raise ToolError(f"I cannot undo {title}: I have no record of what it changed.")
    packed = packed or b""
    restored: list[str] = []
    removed: list[str] = []
    spared, end = [], len(packed)
    for file, size in reversed(facts["files"]):
        replaced = None if size is None else packed[end - size : end]
        end -= size or 0
        try:
            await revert_file(session, file, replaced, show=len(facts["files"]) <= _NAMED_FILES)
        except ToolError:
            spared.append(file["path"])
        else:
            (removed if replaced is None else restored).append(file["path"])
    details = [
        sentence.format(_named(names))
        for sentence, names in (
            ("I restored {}.", restored),
            ("I removed {}.", removed),
            ("I kept the later changes to {}.", spared),
            ("I have no earlier version of {}.", facts["lost"]),
        )
        if names
    ]
    if not restored and not removed:
        raise ToolError(" ".join([f"I could not undo {title}.", *details]))
    return " ".join([f"I undid {'part of ' * bool(spared or facts['lost'])}{title}.", *details])


def _named(paths: Collection[str]) -> str:
    names = sorted(set(paths))
    if len(names) > _NAMED_FILES + 1:
        names[_NAMED_FILES:] = [f"{len(names) - _NAMED_FILES:,} more files"]
    return spoken_list(names)
