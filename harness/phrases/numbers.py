"""Numbers as they are dictated."""

import re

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
_SCALES = (("million", 1_000_000), ("thousand", 1000), ("hundred", 100))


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
    whole_words, point, decimals = text.partition(" point ")
    whole = _whole(whole_words)
    if whole is None or not point:
        return whole
    places = [_whole(word) for word in decimals.split()]
    return None if None in places else float(f"{whole}.{''.join(map(str, places))}")


def _whole(words: str) -> int | None:
    words = words.strip().removeprefix("and ")
    if words.isdecimal() and len(words) <= 15:
        return int(words)
    for name, scale in _SCALES:
        before, found, after = words.partition(name)
        if found:
            many = 1 if before.strip() in ("", "a") else _whole(before)
            rest = _whole(after) if after else 0
            return None if many is None or rest is None or rest >= scale else many * scale + rest
    return _BELOW_HUNDRED.get(words)
