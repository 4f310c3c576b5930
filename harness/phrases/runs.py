"""Reading a sentence in any word order: take out the runs that mean something, and see what is left."""

import re
from collections.abc import Callable, Sequence

MOST_WORDS = 60
_LONGEST_RUN = 12
_WORD = re.compile(r"[^\s\"“”,;:!?]+(?:[,:]\d[^\s\"“”,;:!?]*)*")
_IDLE = (
    "a an the my me i i'd i'll i'm you u your please can could would will want wanna need like to for it "
    "is be of now just kindly know tell let give"
)


def words_of(text: str) -> list[str]:
    """Without the punctuation between them. None at all for a text too long to be a plain request."""
    words = [word for found in _WORD.findall(text.replace("’", "'")) if (word := found.rstrip("."))]
    return words if len(words) <= MOST_WORDS else []


def runs(words: Sequence[str], means: Callable[[str], object]) -> list[slice]:
    """The runs of words that mean something, in order. Of two that overlap, the longer counts."""
    found: list[slice] = []
    for size in range(min(len(words), _LONGEST_RUN), 0, -1):
        for start in range(len(words) - size + 1):
            is_free = all(start >= run.stop or start + size <= run.start for run in found)
            if is_free and means(" ".join(words[start : start + size])) is not None:
                found.append(slice(start, start + size))
    return sorted(found, key=lambda run: run.start)


def take(text: str, means: Callable[[str], object], mark: str = "§") -> tuple[list[str], str]:
    """Those runs, and the rest in lower case with a mark in the place of each."""
    words = words_of(text)
    found, rest = runs(words, means), [word.lower() for word in words]
    for run in reversed(found):
        rest[run] = [mark]
    return [" ".join(words[run]) for run in found], " ".join(rest)


def vocabulary(*lines: str) -> frozenset[str]:
    """These words, and those that change the meaning of no request."""
    return frozenset(" ".join([_IDLE, *lines]).split())


def strangers(words: str, known: frozenset[str]) -> list[str]:
    """The words that a reader cannot account for."""
    return [word for word in words.split() if word.lower() not in known]
