"""Cutting requests, headings and cells into words that can be compared."""

import re
from dataclasses import dataclass
from functools import lru_cache

from ..files.naming import stems

Keys = tuple[str, ...]

_DATE = r"\d{4}-\d\d(?:-\d\d)?(?!\d)|\d\d?/\d\d?(?:/\d{2,4})?"
_NUMBER = r"(?:(?<![\w-])-)?\d+(?:,\d{3})*(?:\.\d+)?(?:(?:st|nd|rd|th)\b)?"
_LETTERS = r"[^\W\d_]+(?:['’][^\W\d_]+)?"
_SIGN = r"[<>!]=|[<>=$€£¥₹%#&+]"
_WORD = re.compile(f"{_DATE}|{_NUMBER}|{_LETTERS}|{_SIGN}")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|e)$")
_DOUBLED = re.compile(r"(?<=\w)([bdgmnpt])\1$")
_IRREGULAR = {
    "ran": "run", "swam": "swim", "rode": "ride", "drove": "drive", "drank": "drink", "drunk": "drink",
    "ate": "eat", "eaten": "eat", "slept": "sleep", "spent": "spend", "paid": "pay", "bought": "buy",
    "sold": "sell", "flew": "fly", "wrote": "write", "written": "write", "won": "win", "gave": "give",
    "practise": "practice", "practised": "practice", "people": "person", "children": "child", "&": "and",
}  # fmt: skip
# Without their endings these would pass for other words: "not", "on", "mad".
_KEPT = frozenset(("note", "notes", "one", "made", "evening", "even", "theme", "plane", "there", "here"))


@dataclass(frozen=True)
class Word:
    text: str
    key: str
    start: int
    end: int


def split(text: str) -> list[Word]:
    return [Word(word[0], _key(word[0].casefold()), *word.span()) for word in _WORD.finditer(text)]


def keys(text: str) -> Keys:
    """What a text's words share with their other forms: "Running costs" and "ran cost" have the same."""
    return tuple(_key(word.casefold()) for word in _WORD.findall(text))


def heading_keys(heading: str) -> Keys:
    return keys(_CAMEL_HUMP.sub(" ", heading))


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    if word.endswith(("n't", "n’t")):
        return "not"
    word = re.sub(r"['’](?:s|ve|d|re|m|ll)$", "", word)
    word = _IRREGULAR.get(word, word)
    if word in _KEPT:
        return word.removesuffix("s")
    if not word[0].isalpha():
        return word.replace(",", "")
    return _DOUBLED.sub(r"\1", _ENDING.sub("", "".join(stems(word)))) or word
