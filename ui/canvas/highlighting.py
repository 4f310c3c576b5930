"""Source text as runs of a few named colours. No Qt here, so it can run on any thread."""

import re
from collections.abc import Iterator
from typing import Any

MAX_HIGHLIGHTED_CHARACTERS = 200_000

Run = tuple[str, str]
"""Text and the name of its colour, which is empty for plain text."""

_COLOURS = {
    "keyword": ("#7a3fc9", "#c9a2ff"),
    "string": ("#1b7f55", "#7fd6a8"),
    "number": ("#b3530f", "#f2b074"),
    "name": ("#2461c4", "#8ab8ff"),
    "comment": ("#747481", "#8d8d9c"),
}
COLOUR_NAMES = tuple(_COLOURS)
_TOKENS = {
    "Comment": "comment",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal": "number",
    **dict.fromkeys(("Name.Function", "Name.Class", "Name.Tag", "Name.Builtin", "Name.Decorator"), "name"),
}
# Pygments's own guess imports every lexer, and is seldom right about a few lines.
_SIGNS = {
    "json": r'\A\s*[\[{]\s*["\[{]',
    "html": r"\A\s*<",
    "bash": r"\A#!.*sh\b|^\s*(?:sudo|echo|cd|export) (?!default|const|function)",
    "python": r"^\s*(?:def \w+\(|from [\w.]+ import|import [\w.]+$|print\()",
    "rust": r"\bfn \w+",
    "go": r"^func ",
    "cpp": r"^#include",
    "java": r"\bpublic (?:static|class)",
    "sql": r"(?i)^\s*(?:select|create table|insert into) ",
}


def colour(name: str, dark: bool) -> str:
    return _COLOURS[name][dark]


def code_runs(text: str, filename: str = "", language: str = "") -> Iterator[Run]:
    head = text[:MAX_HIGHLIGHTED_CHARACTERS]
    for _, token, piece in _lexer(head[:4000], filename, language).get_tokens_unprocessed(head):
        kind = str(token).removeprefix("Token.")
        yield piece, next((name for prefix, name in _TOKENS.items() if kind.startswith(prefix)), "")
    yield text[len(head) :], ""


def diff_runs(text: str) -> Iterator[Run]:
    """Whole lines, each named "added", "removed", "file", "comment" or nothing."""
    lines = re.findall(r".*\n|.+", text)
    for index, line in enumerate(lines):
        pair = index - line.startswith("+++ ")
        names_file = [start[:4] for start in lines[max(pair, 0) : pair + 2]] == ["--- ", "+++ "]
        if names_file or line.startswith("diff "):
            yield line, "file"
        elif line.startswith(("@@", "index ", "\\")):
            yield line, "comment"
        else:
            yield line, {"+": "added", "-": "removed"}.get(line[0], "")


def _lexer(head: str, filename: str, language: str) -> Any:
    from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
    from pygments.util import ClassNotFound

    if filename and not filename.endswith(".txt") and (found := find_lexer_class_for_filename(filename)):
        return found()
    guess = next((name for name, sign in _SIGNS.items() if re.search(sign, head, re.MULTILINE)), "typescript")
    try:
        return get_lexer_by_name(language or (guess if filename.endswith(".txt") else "text"))
    except ClassNotFound:
        return get_lexer_by_name("text")
