"""Finding the few kept tools that some words call for, among hundreds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from .definition import Definition

MAX_FOUND = 6
CONFIDENT = 2
"""One word of a name or phrase, or two of a description."""

_COMMON = (
    "a about all am an and any are as at be been but by can could did do does for from get give go had has "
    "have he hello her here hey him his how i if in into is it its just let like make many me much my need "
    "new no not now of ok okay on one or our out please s set she should show so some t take tell than "
    "thank thanks that the their them then there these they this those to tool up us use want was we were "
    "what whats when where which who why will with would yes you your"
)
COMMON_WORDS = frozenset(_COMMON.split())
_GENERIC = frozenset(("add", "list", "read", "write", "file", "time", "today", "find", "check", "create"))


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """Enough for runs, running and run to meet."""
    word = re.sub(r"(?<=\w\w)ies$", "y", word)
    word = re.sub(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$", "", word)
    return re.sub(r"([a-z])\1$", r"\1", word)


class Finder:
    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._weights: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for definition in definitions:
            name = definition.name
            spoken = re.sub(r"\{\w+\}", " ", " ".join([name, *definition.templates]))
            for text, weight in ((definition.description, 1), (spoken, CONFIDENT)):
                for word in _words(text):
                    self._weights[stem(word)][name] = 1 if word in _GENERIC else weight
            self._weights[name][name] = 10 * CONFIDENT

    def find(self, text: str, at_least: int) -> list[str]:
        scores: Counter[str] = Counter()
        for word in sorted({*map(stem, _words(text)), *re.findall(r"\w+_\w+", text.lower())}):
            scores.update(self._weights.get(word, {}))
        return [name for name, score in scores.most_common(MAX_FOUND) if score >= at_least]


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in COMMON_WORDS]
