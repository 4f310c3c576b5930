"""Sums as people ask them, with money, tips and shares, and the sentence that answers each."""

import re
from contextlib import suppress
from fractions import Fraction

from ..phrases.runs import strangers, vocabulary
from ..tool import Arguments, ToolError
from .arithmetic import NotASum, in_signs, spoken_number, work_out

_OPENING = re.compile(
    r"(?:(?:tell me|give me|let me know|do you know|know|i (?:need|want)|find(?: out)?|calculate"
    r"|compute|solve"
    r"|evaluate|work out|figure out|what(?:'?s| is| are| does| do| would| will)?"
    r"|how (?:much|many)(?: is| does)"
    r"|(?:you|i) get (?:if|when) (?:you|i)|the (?:answer|result|value) (?:to|of|for)|quick(?:ly)?)\b[ ,:]*)*",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?i)(?:[ ,]+(?:is|equals?|equal to|makes?|comes? to|be|what|how much)|[ =?.])+$")
_MONEY = re.compile(r"(?i)[$£€]|\b(?:dollar|buck|euro|pound|quid)s?\b")
_WITH_CENTS = re.compile(
    r"(?i)(\d) (?:dollar|euro|pound)s? (?:and (?=\d\d (?:cents|pence)))?"
    r"(\d\d)\b(?: cents| pence)?(?! ?(?:%|per|ways))"
)
_SYMBOLS = {"dollar": "$", "buck": "$", "euro": "€", "pound": "£", "quid": "£"}
_NUMBER = r"\d+(?:/\d+)?"
_PEOPLE = re.compile(
    rf"(?:between|among|amongst|by|across|into) (?:the )?({_NUMBER})"
    rf"|({_NUMBER}) (?:ways|people|persons|friends|of us)"
)
_BILL_WORDS = vocabulary(
    "what what's whats how much that if and with on there are we our was came comes do does should each per",
    "person people persons friends ways us pay pays owe owes get gets bill check tab dinner lunch meal total",
    "split share shared divide divided evenly equally between among amongst by across into tip "
    "gratuity leave",
    "add + calculate work out % . ? ;",
)
_SHARES = (
    r"(?P<part>.+) is what (?:%|percentage) of (?P<whole>.+)",
    r"(?:%|percentage) of (?P<whole>.+) is (?P<part>.+)",
    r"(?:%|percentage) is (?P<part>.+) of (?P<whole>.+)",
    r"(?P<part>.+) (?:as|in|to) (?:a )?(?:%|percentage)(?: of (?P<whole>.+))?",
)
_EARLIER = re.compile(r"\b(?:that|it|this|the (?:result|answer|total))\b", re.IGNORECASE)


def answer(words: str) -> str:
    """Raises `NotASum`, or another `ToolError` for a sum that has no answer."""
    signs, money = _signs(words), _currency(words)
    if bill := _bill(signs, money):
        return bill
    for form in _SHARES:
        if said := re.fullmatch(form, signs):
            share = work_out(f"( {said['part']} ) / ( {said['whole'] or 1} )")
            return f"That is {spoken_number(share * 100, 2)}%."
    if said := re.fullmatch(rf"is ({_NUMBER}) divisible by ({_NUMBER})", signs):
        rest = work_out(f"{said[1]} mod {said[2]}")
        return f"No, {spoken_number(rest)} is left over." if rest else "Yes, it is."
    value = work_out(signs.removesuffix(" as a decimal"))
    in_parts = re.search(r"\d/\d|(?:third|quarter|fourth|fifth|sixth|eighth)s?\b", words)
    fraction = f"{value}, or " * bool(
        in_parts and not money and 1 < value.denominator <= 100 and abs(value) < 1
    )
    return f"That is {fraction}{_amount(value, money)}."


def read_sum(words: str) -> Arguments | None:
    try:
        # A number alone is no sum, and some with a slash are names.
        if re.fullmatch(rf"(?:- )?{_NUMBER}(?: %)?", _signs(words)) and not re.search(r"\d/\d", words):
            return None
        if re.search(r"\b(?:9/11|24/7|50/50|20/20|7-11)\W*$|\d-\d+-\d|\d/\d+/\d", words):
            return None
        answer(words)
    except NotASum:
        return None
    except ToolError:  # It is a sum, and the tool will say why it has no answer.
        return {"expression": words} if len(words) < 100 else None
    return {"expression": _trimmed(words)}


def amend_sum(last: Arguments, fragment: str) -> Arguments | None:
    """ "Times that by two", "plus five" or "what about 20 percent"."""
    earlier, fragment = str(last.get("expression", "")), _trimmed(fragment)
    with suppress(ToolError):
        percentage = r"(?i)(?:[\d.]+|\w+(?:-\w+)?) ?(?:%|per ?cent)"
        if re.fullmatch(percentage, fragment) and re.search(percentage, earlier):
            return read_sum(re.sub(percentage, fragment, earlier, count=1))
        value = work_out(_signs(earlier))
        money = _currency(earlier)
        result = f"{money}{float(value):.15g}" if Fraction(f"{float(value):.15g}") == value else f"({value})"
        if _EARLIER.search(fragment):
            return read_sum(_EARLIER.sub(result, re.sub(r"(?i)^times\b", "multiply", fragment), count=1))
        if re.match(r"[-+*/^]|add |subtract ", _signs(fragment)):
            return read_sum(
                f"{result} {re.sub('(?i)^add ', 'plus ', re.sub('(?i)^subtract ', 'minus ', fragment))}"
            )
    return None


def _trimmed(words: str) -> str:
    return _CLOSING.sub("", _OPENING.sub("", words.strip(), count=1))


def _signs(words: str) -> str:
    return in_signs(_MONEY.sub(" ", _WITH_CENTS.sub(r"\1.\2", _trimmed(words))))


def _currency(words: str) -> str:
    found = {_SYMBOLS.get(each.lower().removesuffix("s"), each) for each in _MONEY.findall(words)}
    if len(found) > 1:
        raise NotASum
    return "".join(found)


def _bill(signs: str, money: str) -> str | None:
    """A tip, a share of a bill, or both."""
    tip = re.search(rf"({_NUMBER}) %", signs) if re.search(r"\b(?:tip|gratuity)\b", signs) else None
    people = (
        _PEOPLE.search(signs) if re.search(r"\b(?:split|shared?|each|per|between|among)\b", signs) else None
    )
    rest = signs.replace(people[0], "", 1) if people else signs
    rest = rest.replace(tip[0], "", 1) if tip else rest
    others = strangers(rest, _BILL_WORDS)
    if not (tip or people) or len(others) != 1 or not re.fullmatch(_NUMBER, others[0]) or "%" in rest:
        return None
    if "tip" in signs and not tip:
        return None
    total, sentences = Fraction(others[0]), []
    if tip:
        extra = total * Fraction(tip[1]) / 100
        total += extra
        sentences.append(f"The tip is {_amount(extra, money)}, which makes {_amount(total, money)} in all.")
    if people:
        sentences.append(f"That is {_amount(work_out(f'{total} / {people[1] or people[2]}'), money)} each.")
    return " ".join(sentences)


def _amount(value: Fraction, money: str) -> str:
    if not money or not 0.01 <= abs(value) < 10**15:
        return spoken_number(value)
    cents = int(abs(value) * 100 + Fraction(1, 2))
    about, sign = "about " * (cents != abs(value) * 100), "-" * (value < 0)
    return f"{about}{sign}{money}{cents // 100:,}{f'.{cents % 100:02}' * bool(cents % 100)}"
