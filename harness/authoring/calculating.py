"""Hearing the one argument of a tool that only calculates."""

import re
from collections.abc import Callable

from ..records.units import quantities, unit_named
from ..tool import Arguments
from .definition import Definition, slot_kind
from .finder import COMMON_WORDS
from .trackers.topics import roots

MAX_CHARACTERS = 300

_GENERAL = (
    "calculate compute convert count check find work turn return give tell get say spell put change whether "
    "word text string sentence phrase number value given input whats using use every some its there degrees"
)
_GENERAL_ROOTS = frozenset(roots(f"{_GENERAL} {' '.join(COMMON_WORDS)}"))
_USE_IT = re.compile(
    r"(?:(?:use|try|run|test) (?:it|that|(?:the|that|this|your) (?:new )?tool)(?: out)? (?:on|with|for)"
    r"|try(?: on| with)?(?= \d)) (.+)",
    re.IGNORECASE,
)
_KIND_OF_TEXT = re.compile(r"^(?:the|this) (?:word|text|sentence|phrase|name|string)[:,]? ", re.IGNORECASE)
_ELSEWHERE = re.compile(
    r"^(?:it|that|this|them|(?:my|an?|any) .*)$|\w\.\w|\b(?:file|clipboard)\b", re.IGNORECASE
)


class Calculation:
    def __init__(self, definition: Definition, is_newest: Callable[[], bool]) -> None:
        self._definition = definition
        self._is_newest = is_newest
        self._wanted = list(definition.parameters.get("required") or definition.properties)

    def read(self, words: str) -> Arguments | None:
        """With two arguments or more, only a model can tell which is which."""
        if len(self._wanted) != 1 or len(words) > MAX_CHARACTERS:
            return None
        (name,) = self._wanted
        if (using := _USE_IT.fullmatch(words)) and self._is_newest():
            return self._argument(name, using[1])
        said = set(_roots(words))
        names = (self._definition.name, self._definition.description)
        marks = [set(_roots(text)) - _GENERAL_ROOTS for text in names]
        if not any(mark and mark <= said for mark in marks):
            return None
        known = _GENERAL_ROOTS.union(*marks, _roots(name))
        if slot_kind(self._definition.properties[name]) == "text":
            return self._argument(name, _text_among(words, known, marks[0] | marks[1]))
        figures = [found for found in quantities(words) if not found.article]
        if len(figures) != 1:
            return None
        before, after = words[: figures[0].start], f"{figures[0].unit} {words[figures[0].end :]}"
        # "5 km in miles" is not for miles_to_km.
        target = set(_roots(self._definition.name.partition("_to_")[2])) - _GENERAL_ROOTS
        starts_at_target = target.intersection([root for root in _roots(after) if root in marks[0]][:1])
        backwards = starts_at_target and not re.match(r"\s*(?:in|to|into|as)\b", after)
        plain = known.issuperset(_roots(f"{before} {after}"))
        return {name: figures[0].value} if plain and not backwards else None

    def amend(self, arguments: Arguments, fragment: str) -> Arguments | None:
        missing = [name for name in self._wanted if name not in arguments]
        if not missing and (len(self._wanted) != 1 or len(fragment.split()) > 3):
            return None
        value = self._argument((missing or self._wanted)[0], re.sub(r"^(?:in|for|of) ", "", fragment))
        return value and {**arguments, **value}

    def _argument(self, name: str, words: str) -> Arguments | None:
        match slot_kind(self._definition.properties[name]):
            case "number":
                figures = [found for found in quantities(words) if not found.article]
                return {name: figures[0].value} if len(figures) == 1 else None
            case "text":
                text = _KIND_OF_TEXT.sub("", words).strip(" ,:\"“”'")
                return {name: text} if text and not _ELSEWHERE.search(text) else None
        return None


def _roots(text: str) -> list[str]:
    """With one name for each unit, so that km meets kilometres."""
    return roots(re.sub(r"[^\W\d_]+", lambda word: u.name if (u := unit_named(word[0])) else word[0], text))


def _text_among(words: str, known: frozenset[str], marks: set[str]) -> str:
    """The banana of "count the vowels in banana" and of "is banana a palindrome", or nothing if unsure."""
    parts = words.split()
    unknown = [at for at, word in enumerate(parts) if not known.issuperset(_roots(word))]
    if not unknown:
        return ""
    marked = [at for at, word in enumerate(parts) if marks.intersection(_roots(word))]
    start, end = unknown[0], unknown[-1] + 1
    if marked[0] < start:  # Little words after the request may be part of the text: "in the old house".
        opening = max(at for at in marked if at < start) + 1
        lead = re.match(r"(?:(?:are|is|there|does) )*(?:(?:in|of|for|on|from) )?", " ".join(parts[opening:]))
        start = opening + len(lead[0].split() if lead else ())
    elif not re.fullmatch(r"(?i)\w+(?: me)?(?: if| whether)?(?: the \w+)?", " ".join(parts[:start])):
        return ""
    if marked[-1] < end and parts[-1] != "have":
        end = len(parts)
    return "" if any(start <= at < end for at in marked) else " ".join(parts[start:end])
