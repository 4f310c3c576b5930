"""Hearing a fact to remember, a question about one, or that one is to be forgotten."""

import re
from collections.abc import Mapping
from typing import Any

from ..phrases.asking import is_question
from ..phrases.numbers import parse_number
from ..tool import Arguments
from ..tools.literal import one_request

_POINTS_BACK = re.compile(
    r"(?!(?:today|tonight|tomorrow|yesterday|now|sometimes|\w+ly|if|when\w*|after|before) )"
    r"[a-z]+ (?:we|you|I|when|where|from)\b"
)
_CUE = (
    r"(?:remember|memori[sz]e|don't forget|(?:keep|bear) in mind|make a mental note|commit to memory"
    r"|for (?:future reference|the record|your information)|fyi|so you know|you should know|know)"
)
_TOLD = re.compile(
    rf"{_CUE}(?: this| for (?:me|later|next time))*(?:[,:]| that)* (?!to )(?P<fact>.+)"
    rf"|(?P<first>.+?)[.,;] (?:so |please )?{_CUE}(?: that| this| it)?(?: for (?:me|later|next time))?",
    re.IGNORECASE,
)
_SAYS_SOMETHING = re.compile(r"(?i)^(?:i|we)\b|\b(?:is|are|was|has|have|\w{3,}s|go|need|like|take)\b .")
_NAMING = re.compile(
    r"(?:(?:stop calling|don't call) me \w+(?:[,.;]| and)+ )?(?:from now on,? )?(?:always )?"
    r"(?:(?:you (?:can|may|should) |only |just )?(?:call me|start calling me"
    r"|address me as|refer to me as)"
    r"|my name(?:'s| is)|(?:change|set|update|save) my name (?:to|as)"
    r"|(?:i (?:prefer to |want to )?)?(?:go by|be called))"
    r" (?P<name>(?!an? |at |in |on |back|when|later|tomorrow|if |by |that|this"
    r"|some|what|my )[^\W\d][\w'-]*(?: [^\W\d][\w'-]*){0,2}?)"
    r"(?: from now on| instead| now)?",
    re.IGNORECASE,
)
_OWN_NAME = re.compile(
    r"(?i)(?:what|which|who am i|do you (?:know|remember|have)|say|tell me|know|how)\b"
    r"(?=.*\b(?:my (?:first )?name|call(?:ing)? me|refer to me|address me|name .*for me|am i called"
    r"|know me (?:as|by))\b|$)"
    r"(?!.*\b(?:mean|spell|origin|change|in \w+ish)).*"
)
_ALL = re.compile(
    r"(?i)(?:what|tell me what|tell me everything|list everything)(?: facts| things| else)?(?: do| have)? "
    r"(?:you (?:know|remember|remembered|stored)|i told you)(?: about me| so far)?"
)
_FORGETTING = re.compile(
    r"(?:you can )?(?:forget|stop remembering|(?:you )?(?:don't|no) need to remember)(?: about| that"
    r"| what i (?:said|told you) about)?"
    r" (?P<about>.+?)(?: now| any ?more)?"
    r"|(?:delete|erase|remove|wipe|clear|drop) "
    r"(?:(?:what you (?:know|remember)|the (?:fact|memory)) (?:about|that) (?P<known>.+)"
    r"|(?P<held>.+) from (?:your )?memory|your memory)",
    re.IGNORECASE,
)


def fact_slot(slots: dict[str, Any]) -> Mapping[str, Any] | None:
    """ "Remember that time we went to Paris" tells nothing."""
    return None if _POINTS_BACK.match(slots["fact"]) else one_request(slots)


def own_fact_slot(slots: dict[str, Any]) -> Mapping[str, Any] | None:
    """ "Remember my locker is 12" tells something, whereas "remember my locker?" asks."""
    tells = {"is", "are"} & set(slots["fact"].split()[1:-1])
    return one_request({"fact": f"my {slots['fact']}"}) if tells else None


def read_fact(words: str) -> Arguments | None:
    if naming := _NAMING.fullmatch(words):
        return {"fact": f"my name is {naming['name']}"}
    told = _TOLD.fullmatch(words)
    fact = (told["fact"] or told["first"]) if told else ""
    return fact_slot({"fact": fact}) if _SAYS_SOMETHING.search(fact) and not is_question(fact) else None


def whole_fact(arguments: Arguments, words: str) -> Arguments:
    """A small model copies too little: "43", for a shoe size."""
    told = _TOLD.fullmatch(words)
    return {"fact": (told["fact"] or told["first"]) if told else words} if "fact" in arguments else {}


def amend_fact(last: Arguments, fragment: str) -> Arguments | None:
    """The answer to "what shall I remember?", another fact, or another figure in the last."""
    fact = last.get("fact", "")
    if not fact or re.match(r"(?i)(?:that|my) \w+ \w", fragment):
        return {"fact": re.sub(r"(?i)^that ", "", fragment)}
    figures, number = re.findall(r"\d+", fact), parse_number(fragment.rpartition(" ")[2])
    return (
        {"fact": fact.replace(figures[0], str(number))} if len(figures) == 1 and number is not None else None
    )


def asks_for_all(words: str) -> bool:
    return bool(_ALL.fullmatch(words))


def asks_for_name(words: str) -> bool:
    return bool(_OWN_NAME.fullmatch(words)) and (" " in words)


def states_a_fact(words: str) -> bool:
    return bool(
        re.match(r"(?i)(?:my|our) [\w' -]+?(?: is| are|'s(?= called| named)) \S", words)
    ) and not is_question(words)


def wants_a_fact(words: str) -> bool:
    """False where advice is wanted, which a fact only bears on: "what should I cook"."""
    return not re.search(
        r"(?i)\b(?:should|could|would|can i|recommend|suggest|why|how (?:do|can|to) i?|good)\b", words
    )


def to_forget(words: str) -> str | None:
    """Empty for everything."""
    if not (said := _FORGETTING.fullmatch(words)):
        return None
    about = said["about"] or said["known"] or said["held"] or ""
    is_all = re.fullmatch(
        r"(?i)(?:everything|all)(?: you (?:know|remember)| i(?:'ve| have)? told you)?(?: about me)?|me", about
    )
    return "" if is_all else about
