"""Finding workspace files by their names and contents."""

import heapq
import time
import unicodedata
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..files.textfile import read_text
from ..files.workspace import Workspace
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
    notes: list[str] = []
    deadline, searched, too_large = time.monotonic() + TIME_LIMIT, 0, 0
    for path in workspace.walk():
        if len(found) == MAX_FILES_FOUND or time.monotonic() > deadline:
            notes.append(f"The search stopped after {count(searched, 'file')}, so there may be more.")
            break
        name = workspace.name(path)
        with suppress(ToolError, OSError):  # It has gone since it was listed.
            if workspace.is_protected(name):
                continue
            searched += 1
            fits = path.stat().st_size <= MAX_SEARCHED_BYTES
            too_large += not fits
            text = _text_of(path) if fits else ""
            everything = _folded(f"{name}\n{text}")
            if all(word in everything for word in words):
                found[name] = _best_lines(name, text, words)
    if too_large:
        notes.append(f"Only the name was searched for {count(too_large, 'very large file')}.")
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


def _text_of(path: Path) -> str:
    try:
        return read_text(path).text
    except (ToolError, OSError):
        return ""


def _best_lines(name: str, text: str, words: list[str]) -> list[str]:
    """The lines with most of the words, or the name alone if no line has any."""
    scores = (
        (-sum(word in line for word in words), index) for index, line in enumerate(_folded(text).split("\n"))
    )
    best = sorted(index for score, index in heapq.nsmallest(LINES_PER_FILE, scores) if score)
    lines = text.split("\n")
    return [f"{name}:{i + 1}: {excerpt(lines[i].strip(), words, LINE_CHARACTERS)}" for i in best] or [name]
