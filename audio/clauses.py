"""Cuts streamed text into pieces to synthesise.

Nothing sounds until a whole piece is done, so the first is a few words, and each is short enough to be made
while the one before it plays. When the text comes too slowly for that, a shorter piece beats a silence.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .prose import Prose


@dataclass(frozen=True)
class _Size:
    """From how many words a piece may end at each kind of break, and its limit in characters."""

    comma: int
    joint: int
    space: int
    characters: int


SIZES = (_Size(1, 3, 4, 60), _Size(3, 9, 13, 120), _Size(8, 22, 30, 220))
WIDE_CHARACTER = 3  # one Chinese character takes about as long to say as this many letters
SHORTEST_REST = 3  # words; a sentence is not cut just before its end

_CLOSERS = "\"'”’»)」』"
_WORD = re.compile(rf"[^\s。！？，、；：]+[。！？，、；：]*[{_CLOSERS}]*|[。！？，、；：]+[{_CLOSERS}]*")
_STOPS = (".", "!", "?", "…", "。", "！", "？", "।", "؟")
_COMMAS = (",", ";", ":", "—", "–", "，", "、", "；", "：", "،")
_ABBREVIATION = re.compile(
    r"\W*(?:(?i:mrs?|ms|dr|prof|st|mt|jr|sr|vs|approx|fig|inc|ltd)|[A-Z]|(?:[^\W\d]\.)+[^\W\d])\."
)
_JOINTS = (  # a speaker may draw breath before these
    "and|but|or|so|because|which|that|who|when|where|while|if|with|for|from|to|in|on|at|by|into|about|after"
    "|before|is|are|was|were|has|have|will|can"
)
_JOINT = re.compile(_JOINTS)
_LEANS_ON_NEXT = re.compile(
    rf"{_JOINTS}|a|an|the|of|as|my|your|his|her|its|our|their|this|i|we|you|they|not|very|most|.*\.", re.I
)


@dataclass(frozen=True)
class Piece:
    words: tuple[str, ...]
    ends: tuple[int, ...]  # how much had been written by the end of each word
    mid_clause: bool = False

    @property
    def text(self) -> str:
        """As the synthesiser gets it: a comma keeps the voice from falling where the sentence goes on."""
        return " ".join(self.words) + "," * self.mid_clause

    def heard(self, share: float) -> int:
        """How much of the written text has been heard once this share has played; 0 if not one word."""
        budget, heard = share * sum(len(word) + 1 for word in self.words), 0
        for word, end in zip(self.words, self.ends, strict=True):
            budget -= len(word) + 1
            if budget < 0:
                break
            heard = end
        return heard


class Clauses:
    def __init__(self) -> None:
        self.prose = Prose()
        self._at = 0
        self._taken = 0

    @property
    def unsaid(self) -> bool:
        """Some prose has not been taken yet."""
        return any(map(str.isalnum, self.prose.spoken[self._at :]))

    def take(self, *, hurried: bool = False) -> Piece | None:
        """The next piece, or None until more is written."""
        usual = min(self._taken, len(SIZES) - 1)
        sizes = SIZES[usual::-1] if hurried else [SIZES[usual]]
        while found := next(filter(None, map(self._find, sizes)), None):
            end, mid_clause = found
            words = list(re.finditer(r"\S+", self.prose.spoken[self._at : end]))
            ends = tuple(self.prose.ends[self._at + word.end() - 1] for word in words)
            piece = Piece(tuple(word.group() for word in words), ends, mid_clause)
            self._at = end
            if any(map(str.isalnum, piece.text)):
                self._taken += 1
                return piece
        return None

    def _find(self, size: _Size) -> tuple[int, bool] | None:
        """Where the next piece ends, and whether that is inside a clause."""
        text, start = self.prose.spoken, self._at
        limit = _reach(text, start, size.characters)
        newline = text.find("\n", start, limit + 1)
        whole = newline >= 0 or (self.prose.ended and len(text) <= limit)
        end = newline if newline >= 0 else min(len(text), limit + 1)
        words = list(_WORD.finditer(text, start, end))
        if words and not whole and words[-1].end() == end:
            words.pop()  # it may go on
        for count, word in enumerate(words, 1):
            if _closes(word.group(), _STOPS, first=count == 1):
                return word.end(), False
            if _closes(word.group(), _COMMAS) and (count >= size.comma or not word.group()[-1].isascii()):
                return word.end(), False
            # After "the design" may come "team".
            anywhere = count >= size.space and words[count - 2].group() not in ("a", "an", "the")
            if count >= size.joint and _may_breathe(words[count - 1 :], anywhere=anywhere):
                return word.end(), True
        if whole:
            return (min(end + 1, len(text)), False) if start < len(text) else None
        if len(text) > limit:
            return words[-1].end() if words else limit, False
        return None


def _reach(text: str, start: int, budget: int) -> int:
    """How far a piece may go. Past the end of `text` if there is still room."""
    end = start
    while budget > 0:
        budget -= WIDE_CHARACTER if text[end : end + 1] >= "\u2e80" else 1
        end += 1
    return end


def _closes(word: str, marks: tuple[str, ...], *, first: bool = False) -> bool:
    numbers_an_item = first and re.fullmatch(r"\d{1,2}\.", word)
    return word.rstrip(_CLOSERS).endswith(marks) and not (numbers_an_item or _ABBREVIATION.fullmatch(word))


def _may_breathe(words: Sequence[re.Match[str]], *, anywhere: bool) -> bool:
    """Whether a piece may end after the first of these words, which has no punctuation."""
    last, *rest = (word.group() for word in words[:SHORTEST_REST])
    if len(rest) < SHORTEST_REST - 1 or any(_closes(word, _STOPS + _COMMAS) for word in rest):
        return False
    if _LEANS_ON_NEXT.fullmatch(last) or last[-1] in _COMMAS:
        return False
    splits_a_name = rest[0] == "of" or (last[0].isupper() and rest[0][0].isupper()) or last[-1].isdigit()
    return bool(_JOINT.fullmatch(rest[0])) or (anywhere and not splits_a_name)
