"""What a transcript says about whose turn it is. The word lists are English; punctuation serves the rest."""

import re
from difflib import SequenceMatcher

FINISHED_WAIT = 0.5
UNSURE_WAIT = 0.9
UNFINISHED_WAIT = 1.8
WAKE_LIKENESS = 0.8
ECHO_SHARE = 0.75

_WORD = re.compile(r"\w+(?:['’]\w+)?")
_SOUND_LABEL = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*")
_FILLER = re.compile(r"m+h*m+|h+m+|u+h*m+|u+h+|huh|a+h+|o+h+|e+r+m*|ahem|ugh|cough(?:s|ing)?")
_ASSENT = re.compile(r"(?:(?:yes|yeah|yep|yup|ok|okay|right|alright|all right|sure|i see|got it|aha) ?)*")
# Whisper ends a fragment with a full stop too, and writes a last "to" as "too" or "two".
_DANGLING = re.compile(
    r"a|an|the|my|your|our|their|and|or|but|because|if|than|to|too|two|2|of|for|from|with|without|into|in"
    r"|at|about|as|by|called|named|saying|says|is|are|was|um+|uh+|er+m?"
)
_GREETINGS = ("hey", "hi", "hello", "ok", "okay")


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _meant(text: str) -> list[str]:
    return [word for word in words(_SOUND_LABEL.sub(" ", text)) if not _FILLER.fullmatch(word)]


def is_noise(text: str) -> bool:
    """Nothing but a cough, a hum or the like."""
    return not _meant(text)


def is_backchannel(text: str) -> bool:
    """What a listener says to show that they are listening."""
    return bool(_ASSENT.fullmatch(" ".join(_meant(text))))


def patience(text: str) -> float:
    """How long a silence after these words may last before it ends the utterance."""
    ending = text.rstrip(" \"'”’»)")
    if is_noise(text) or ending.endswith(("?", "？", "؟")):
        return FINISHED_WAIT
    if ending.endswith(("...", "…", ",", "，", "、", ":", "-", "—")) or _DANGLING.fullmatch(words(text)[-1]):
        return UNFINISHED_WAIT
    return FINISHED_WAIT if ending.endswith((".", "!", "。", "！", "।")) else UNSURE_WAIT


def repeats(text: str, played: str) -> bool:
    """Whether `text` is little more than runs of words out of `played`."""
    heard = words(text)
    runs = SequenceMatcher(None, heard, words(played), autojunk=False).get_matching_blocks()
    shared = sum(run.size for run in runs if run.size >= min(2, len(heard)))
    return bool(heard) and shared >= ECHO_SHARE * len(heard)


def _as_sounds(text: str) -> str:
    """Evens out spellings such as "Voicebox" and "voice books"."""
    return re.sub(r"(.)\1+", r"\1", "".join(words(text)).replace("x", "ks").replace("ck", "k"))


def after_wake_phrase(text: str, phrase: str, *, any_sentence: bool = False) -> str | None:
    """What follows the wake phrase at the start, however Whisper spaced or spelled it, or None."""
    starts = [0, *(stop.end() for stop in re.finditer(r"[.!?。！？]", text) if any_sentence)]
    wanted = _as_sounds(phrase)
    for start in starts if wanted else ():
        found = list(_WORD.finditer(text, start))
        greeted = bool(found) and found[0].group().casefold() in _GREETINGS
        likeness, end = 0.0, 0
        for first in range(1 + greeted):
            for word in found[first : first + len(words(phrase)) + 2]:
                said = _as_sounds(text[found[first].start() : word.end()])
                ratio = SequenceMatcher(None, said, wanted).ratio()
                if ratio > likeness and len(said) >= WAKE_LIKENESS * len(wanted):
                    likeness, end = ratio, word.end()
        if likeness >= WAKE_LIKENESS:
            return text[end:].lstrip(" ,.!?:;-—…，。、！？")
    return None
