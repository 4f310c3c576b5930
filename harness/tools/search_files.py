"""Finding workspace files by their names and contents."""

import heapq
import mimetypes
import time
import unicodedata
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..files.textfile import read_text
from ..files.workspace import Skipped, Workspace
from ..phrases.book import Phrase
from ..session import Session
from ..text import count, excerpt, spoken_list
from ..tool import Call, Result, Tool, ToolError, parameters
from .literal import one_request

TIME_LIMIT = 15.0
MAX_SEARCHED_BYTES = 10_000_000
MAX_FILES_FOUND = 50
LINES_PER_FILE = 3
LINE_CHARACTERS = 200
_SPOKEN_NAMES = 5
_TOO_LARGE = "very large file"


def register(session: Session) -> None:
    session.registry.add_tool(
        Tool(
            "search_files",
            "Find files whose name or text holds all these words.",
            parameters(query="string"),
            partial(_search, session.workspace),
            "files",
            read_only=True,
            label="Search the files for {query}",
        )
    )
    templates = [
        "(search|look) [in|through] [all] [my|the] (files|documents|workspace) for {query}",
        "search for {query} in [all] [my|the] (files|documents|workspace)",
        "(which|what) (file|files) (mention|mentions) {query}",
    ]
    session.registry.add_phrase("search_files", Phrase(templates, arguments=one_request))


def _search(workspace: Workspace, call: Call) -> Result:
    query = call.arguments["query"]
    words = [word for piece in _folded(query).split() if (word := piece.strip("\"'“”*"))]
    if len(words) > 1 and words[0] in ("the", "a", "an", "my"):
        del words[0]
    if not words:
        raise ToolError("Give some words to search for.")
    found: dict[str, list[str]] = {}
    deadline, searched, skipped = time.monotonic() + TIME_LIMIT, 0, Skipped()
    for path in workspace.walk(skipped=skipped):
        name = workspace.name(path)
        if len(found) == MAX_FILES_FOUND or time.monotonic() > deadline:
            skipped.stopped_at = name
            break
        try:
            if workspace.is_protected(name):
                skipped.kinds["protected file"] += 1
                continue
            text = _text_of(path, skipped)
        except (ToolError, OSError):
            skipped.kinds["unreadable file"] += 1
            text = ""
        searched += 1
        everything = _folded(f"{name}\n{text}")
        if all(word in everything for word in words):
            found[name] = _best_lines(name, text, words)
    notes = []
    if skipped.stopped_at:
        notes.append(
            f"The search stopped after {count(searched, 'file')}, so there may be more. "
            f"It skipped everything from {skipped.stopped_at} on."
        )
    if kinds := [count(n, kind) for kind, n in skipped.kinds.items() if not found or kind == _TOO_LARGE]:
        notes.append(f"I skipped the contents of {spoken_list(kinds)}.")
    if found:
        more = [f"{len(found) - _SPOKEN_NAMES} more"] * (len(found) > _SPOKEN_NAMES)
        said = f"I found it in {spoken_list([*found][:_SPOKEN_NAMES] + more)}."
    else:
        said = f"I found no {query} in {count(searched, 'file')}."
    lines = [line for lines in found.values() for line in lines] or [said]
    label = f"Found {count(len(found), 'file')}"
    return Result("\n".join(lines + notes), label=label, spoken=" ".join([said, *notes]))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.casefold())


def _text_of(path: Path, skipped: Skipped) -> str:
    is_large = path.stat().st_size > MAX_SEARCHED_BYTES
    with suppress(ToolError):
        if not is_large:
            return read_text(path).text
    if not (mimetypes.guess_type(path)[0] or "").startswith(("image/", "audio/", "video/")):
        skipped.kinds[_TOO_LARGE if is_large else "non-text file"] += 1
    return ""


def _best_lines(name: str, text: str, words: list[str]) -> list[str]:
    """The lines with most of the words, or the name alone if no line has any."""
    scores = (
        (-sum(word in line for word in words), index) for index, line in enumerate(_folded(text).split("\n"))
    )
    best = sorted(index for score, index in heapq.nsmallest(LINES_PER_FILE, scores) if score)
    lines = text.split("\n")
    return [f"{name}:{i + 1}: {excerpt(lines[i].strip(), words, LINE_CHARACTERS)}" for i in best] or [name]
