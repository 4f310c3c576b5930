"""Numbers as they are dictated."""

import re
from fractions import Fraction

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_BELOW_HUNDRED = {word: value for value, word in enumerate(_SMALL.split())}
for _index, _ten in enumerate(_TENS.split(), start=2):
    _BELOW_HUNDRED[_ten] = _index * 10
    _BELOW_HUNDRED |= {
        f"{_ten} {unit}": _index * 10 + n for n, unit in enumerate(_SMALL.split()[1:10], start=1)
    }
_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
PLACES = {word: place for place, word in enumerate(_ORDINALS.split(), 1)}
PLACES |= {f"twenty {word}": 20 + place for word, place in list(PLACES.items())[:9]}
PLACES |= {"thirtieth": 30, "thirty first": 31, "hundredth": 100, "thousandth": 1000}
_PARTS = {"half": 2, "halve": 2, "quarter": 4} | {word: n for word, n in PLACES.items() if n > 2}
_GLYPHS = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅛": "1/8"}


def parse_number(text: str) -> int | float | None:
    """ "5", "1,200", "2.5", "twenty-five", "two and a half", "three point one": the value, else None."""
    text = text.strip().lower()
    if re.fullmatch(r"-?(?:\d{1,15}|\d{1,3}(?:,\d{3}){1,4})(?:\.\d+)?", text):
        digits = text.replace(",", "")
        return float(digits) if "." in digits else int(digits)
    text = text.replace("-", " ")
    if text in ("half", "half a", "half an", "a half"):
        return 0.5
    if text.endswith(" and a half"):
        whole = parse_number(text.removesuffix(" and a half"))
        return None if whole is None else whole + 0.5
    whole_words, point, decimals = f" {text}".partition(" point ")
    whole = 0 if point and whole_words.strip() in ("", "oh", "nought") else _whole(whole_words)
    if whole is None or not point:
        return whole
    places = _decimal_places(decimals)
    return float(f"{whole}.{places}") if places else None


def parse_ordinal(text: str) -> int | None:
    """ "3rd" or "twenty first"."""
    digits = re.fullmatch(r"(\d{1,4})(?:st|nd|rd|th)", text)
    return int(digits[1]) if digits else PLACES.get(text.replace("-", " "))


def parse_exact(text: str) -> Fraction | None:
    """What `parse_number` reads, and also "two thirds", "1 3/4", "2.5 million" and "a dozen"."""
    text = re.sub("|".join(_GLYPHS), lambda glyph: f" {_GLYPHS[glyph[0]]}", text.lower()).strip()
    if re.fullmatch(r"-?(?:\d{1,30}|\d{0,30}\.\d{1,30})", text):
        return Fraction(text)
    if (number := parse_number(text)) is not None:
        return Fraction(str(number))
    if scaled := re.fullmatch(rf"(.+?)(?: an?)? ({'|'.join(_SCALES)}|dozen)", text):
        many = 1 if scaled[1] == "a" else None if "and" in scaled[1].split()[:-2] else parse_exact(scaled[1])
        return None if many is None else Fraction(many * _SCALES.get(scaled[2], 12))
    if mixed := re.fullmatch(r"(.+) and (.+)|(\d+) +(\d+/\d+)", text):
        whole, part = _whole(mixed[1] or mixed[3]), _fraction(mixed[2] or mixed[4])
        return None if whole is None or part is None else whole + part
    return _fraction(text)


def _fraction(text: str) -> Fraction | None:
    if written := re.fullmatch(r"(\d{1,15})/([1-9]\d{0,14})", text):
        return Fraction(int(written[1]), int(written[2]))
    many, _, part = text.replace("-", " ").rpartition(" ")
    above = 1 if many in ("a", "an") or (not many and part in ("half", "quarter")) else _whole(many)
    below = _PARTS.get(part if above == 1 else part.removesuffix("s"))
    # "Twenty fifth" is a place in a row, and "twenty fifths" a fraction.
    return Fraction(above, below) if above and below and (above == 1 or part.endswith("s")) else None


def _decimal_places(words: str) -> str | None:
    """Said digit by digit or in pairs: "one four", "twenty five", "oh five"."""
    groups = re.findall(rf"(?:{_TENS.replace(' ', '|')}) (?:{'|'.join(_SMALL.split()[1:10])})\b|\S+", words)
    places = ["0" if g in ("oh", "o", "nought") else g if g.isdecimal() else _whole(g) for g in groups]
    return None if None in places else "".join(map(str, places))


def _whole(words: str) -> int | None:
    words = words.strip().removeprefix("and ")
    if words.isdecimal() and len(words) <= 15:
        return int(words)
    for name, scale in _SCALES.items():
        before, found, after = words.partition(name)
        if found:
            many = 1 if before.strip() in ("", "a") else _whole(before)
            rest = _whole(after) if after else 0
            return None if many is None or rest is None or rest >= scale else many * scale + rest
    return _BELOW_HUNDRED.get(words)
