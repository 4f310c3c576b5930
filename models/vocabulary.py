"""Which names from a vocabulary a transcript may have misheard.

A list of names in Whisper's prompt makes it worse at everything else, and is recited over unclear sound.
So Whisper first listens unprompted, and is then offered only the names that sound like something it wrote.
"""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher

MOST_TERMS = 300
MOST_OFFERED = 5
LONGEST_TERM = 60  # characters
MOST_WORDS_IN_TERM = 4
SHORT_SOUND = 4  # letters; anything shorter is a part of too many words
SPELLED_ALIKE = 0.76
SOUNDS_ALIKE = 0.7

_SPELLINGS = ((r"\B(?<![aeiou])e\b", ""), ("ph", "f"), ("x", "ks"), ("c(?=[eiy])", "s"), (r"[\W_h]", ""))
_ALIKE = str.maketrans("eiouyw" + "cqg" + "dbvzm", "aaaaaa" + "kkk" + "tpfsn")


def misheard(text: str, vocabulary: Sequence[str]) -> list[str]:
    """The terms that are not in the text but sound like a part of it, the likeliest first."""
    words = re.findall(r"[^\W_]+", text)
    stretches = {
        " ".join(words[start : start + count])
        for start in range(len(words))
        for count in range(1, MOST_WORDS_IN_TERM + 1)
    }
    heard = [(_letters(stretch), _sound(stretch)) for stretch in stretches]
    sounds = [_sound(word) for word in words]
    likeness = {
        term: 1.0 if _is_one_word(_sound(term), sounds) else _likeness(term, heard)
        for term in vocabulary[:MOST_TERMS]
        if len(term) <= LONGEST_TERM and _sound(term) and not contains(text, term)
    }
    return sorted(filter(likeness.get, likeness), key=likeness.__getitem__, reverse=True)[:MOST_OFFERED]


def contains(text: str, term: str) -> bool:
    """A term in lower case may also start a sentence."""
    text = text.lower() if term.islower() else text
    return term in text and bool(re.search(rf"(?<![a-zA-Z]){re.escape(term)}(?![a-zA-Z])", text))


def is_respelling(before: str, after: str) -> bool:
    """Whether two transcripts sound alike, so that a name was put right, not put in."""
    return SequenceMatcher(None, _sound(before), _sound(after), autojunk=False).ratio() >= SOUNDS_ALIKE


def _is_one_word(sound: str, words: list[str]) -> bool:
    """As "Aider" is in "Ada", with no final r, and in "Ascator", run together with the word before."""
    if len(sound) < SHORT_SOUND:
        return False
    return any(word == sound.removesuffix("r") or word.endswith(sound) for word in words)


def _likeness(term: str, heard: list[tuple[str, str]]) -> float:
    """0 unless a stretch of words has the term's sound or nearly its letters."""
    letters, sound = _letters(term), _sound(term)
    matcher, best = SequenceMatcher(None, b=letters), 0.0
    for their_letters, their_sound in heard:
        if their_sound == sound and len(sound) > SHORT_SOUND:
            return 1.0
        matcher.set_seq1(their_letters)
        if matcher.real_quick_ratio() >= SPELLED_ALIKE and matcher.quick_ratio() >= SPELLED_ALIKE:
            best = max(best, matcher.ratio())
    return best if best >= SPELLED_ALIKE else 0.0


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _sound(text: str) -> str:
    """A rough key, in which letters that are easily confused are the same."""
    text = unicodedata.normalize("NFKD", text.casefold())
    for spelling, sound in _SPELLINGS:
        text = re.sub(spelling, sound, text)
    return re.sub(r"(.)\1+", r"\1", text.translate(_ALIKE))
