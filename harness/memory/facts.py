"""What a fact's wording shows: whom it is about, and whether it takes an older one's place."""

import re

from ..files.naming import stems
from ..text import keywords

_OWN = re.compile(
    r"(?i)\b(?:i|me|my|mine|myself|our|birthday|anniversary|allergic|allergy)\b|^(?:the )?user\b"
)
_LOCAL = re.compile(r"(?i)\b(?:project|workspace|folder|repo|repository|codebase|branch|here)\b")
_NOW = re.compile(r"(?i)\b(?:now|currently|these days|from now on|today|just|actually|new|instead)\b")
_NEGATION = re.compile(r"(?i)\b(?:do not|does not|don't|doesn't|no longer|not|any ?more|never)\b|n't\b")
_STATEMENT = re.compile(
    r"(?P<subject>.+?)(?:'s(?= (?:in|on|at|under|called)\b)| is| are| was| has (?:moved|changed) to) "
    r"(?P<value>.+)"
)
_ONE_VALUED = re.compile(
    r"\b(?:code|number|password|pin|name|colou?r|size|address|birthday|anniversary|type|space|spot|dentist|doctor|boss"
    r"|manager|landlord|e-?mail|deadline|date|day|time|weight|age|room|car|plate|combination)$|\bfavou?rite\b"
)
_PLACE = r"(?:in|on|at|under|behind|by|near|inside|outside|next to)"
_ONLY_ONE = {
    "parked": r"\b(?:i|we)(?:'ve| have|'m| am)? (?:parked|left (?:the|my) car)\b"
    rf"|\bcar is (?:parked|{_PLACE})\b",
    "live": r"\b(?:i|we)(?:'ve| have)? (?:live (?:in|at|on)|moved to)\b",
    "work": r"\bi work (?:at|for|in)\b",
    "drive": r"\bi drive an?\b",
    "age": r"\bi(?:'m| am) \d+(?: years old)?$",
    "weigh": r"\bi weigh\b",
}
_PUT = re.compile(
    rf"\bi(?:'ve| have)? (?:put|left|keep|hid|moved) (?P<subject>.+?) (?P<value>(?:{_PLACE}|to) .+)"
)


def is_about_the_person(fact: str) -> bool:
    return bool(_OWN.search(fact)) and not _LOCAL.search(fact)


def replaces(new: str, old: str) -> bool:
    """Whether both cannot be true. In doubt both are kept: a sister may be a nurse and also be tall."""
    one, other = _plain(new), _plain(old)
    if _roots(_NEGATION.sub("", one)) == _roots(_NEGATION.sub("", other)):
        return new != old
    if any(re.search(form, one) and re.search(form, other) for form in _ONLY_ONE.values()):
        return True
    first, second = (_PUT.search(fact) or _STATEMENT.fullmatch(fact) for fact in (one, other))
    if first and second and _roots(first["subject"]) == _roots(second["subject"]) != set():
        return (
            bool(_ONE_VALUED.search(first["subject"]))
            or _sort(first["value"]) == _sort(second["value"]) != ""
        )
    # The same words up to their last figure: "the train leaves at 7:40".
    start, other_start = (re.sub(r"(?<=\w) \S*\d\S*(?: [ap]\.?m\.?)?$", " #", fact) for fact in (one, other))
    return start == other_start and not re.search(r"\b(?:like|love|have|own|visited|in|on) #$", start)


def _plain(fact: str) -> str:
    return " ".join(_NOW.sub("", fact.lower().replace("’", "'")).split()).strip(" ,.")


def _roots(words: str) -> set[str]:
    return set(stems(" ".join(keywords(words))))


def _sort(value: str) -> str:
    sorts = {"place": rf"(?:{_PLACE}|to)\b", "name": r"(?:called|named)\b", "figure": r"(?:number )?\S*\d"}
    return next((sort for sort, start in sorts.items() if re.match(start, value)), "")
