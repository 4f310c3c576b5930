"""The figures and times in a reply, in digits or words. It shares no code with what it judges."""

import re
from collections.abc import Iterator

ROUNDING = 0.02
"""How far a rounded figure may be from the true one."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}

_WORD = rf"(?:{'|'.join([*_VALUES, *_SCALES])})\b"
_AFTER_SCALE = "|".join(f"(?<={scale})" for scale in _SCALES)
_WHOLE = rf"\b{_WORD}(?:(?:(?:{_AFTER_SCALE}),?(?: and)?)?[ -]{_WORD})*"
_IN_WORDS = re.compile(rf"({_WHOLE})(?: point((?: {_WORD})+))?")
_SIGN = r"(?:minus |negative |(?<![\w)])[-−])"
_IN_DIGITS = re.compile(rf"({_SIGN})?[$£€]?(\d+(?:,\d{{3}})*)(?:\.(\d+))?")
_CHANGE = re.compile(r"(\d+) (?:dollars?|pounds?|euros?) and (\d\d?)(?: cents?| pence)")
_TIME = re.compile(r"\b(\d\d?)(?:[:. ](\d\d))?(?: o'clock)? ?(?:([ap])\.?m\b|in the (\w+)|at (night))?")


def in_digits(text: str) -> str:
    text = _IN_WORDS.sub(_digits, text.lower())
    text = re.sub(r"(\d) and a half", r"\1.5", text)
    return _CHANGE.sub(lambda match: f"{match[1]}.{int(match[2]):02}", text)


def _digits(match: re.Match[str]) -> str:
    numbers, total, group = [], 0, 0
    for word in re.findall(_WORD, match[1]):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif group % 100 and (group % 10 or group % 100 < 20 or _VALUES[word] > 9):  # "six thirty"
            numbers.append(total + group)
            total, group = 0, _VALUES[word]
        else:
            group += _VALUES[word]
    decimals = "".join(str(_VALUES.get(word, "")) for word in (match[2] or "").split())
    return " ".join(map(str, [*numbers, total + group])) + f".{decimals}" * bool(decimals)


def gives(text: str, expected: float) -> bool:
    """Whether the text has this figure, exactly or sensibly rounded."""
    for sign, whole, decimals in _IN_DIGITS.findall(in_digits(text)):
        value = float(f"{'-' * bool(sign)}{whole.replace(',', '')}.{decimals}0")
        half_step = 0.5001 * 10 ** -len(decimals)
        if abs(value - expected) <= max(min(half_step, ROUNDING * abs(expected)), 1e-5 * abs(expected)):
            return True
    return False


def times(text: str) -> Iterator[int]:
    """Each minute of the day that the text may name."""
    text = re.sub(
        r" oh (\d)\b", r" 0\1", in_digits(text).replace("noon", "12 pm").replace("after12 pm", "pm")
    )
    for hour, minute, letter, part, night in _TIME.findall(text.replace("midnight", "12 am")):
        halves = {"a": [0], "p": [12], "morning": [0], "pm": [12], "evening": [12]}.get(letter or part)
        if halves or minute or night:
            hours = [int(hour)] if int(hour) > 12 else [int(hour) % 12 + half for half in halves or (0, 12)]
            yield from (60 * each + int(minute or 0) for each in hours)
