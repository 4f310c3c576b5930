"""Reading a yes or a no from what a person said. Anything unclear is neither."""

import re

from ..events import Answer

_YES = (
    r"yes|yeah|yep|yup|sure|okay|ok|o k|all ?right|go ahead|go for it|please do|approved?|"
    r"allow(?: it| that)?(?: once)?|that'?s fine|fine|of course"
)
_ALWAYS = r"(?:allow )?always(?: allow(?: it| that| this)?)?(?: for this (?:job|project))?"
_POLITE = r"please|thanks|thank you"
_NO = r"no|nope|nah|deny|denied|not now|(?:don'?t|do not)(?: do (?:it|that))?(?=\W*$)"
# "No problem" and its kin agree or shrug; they neither refuse nor approve.
_NOT_A_REFUSAL = r"problem|worries|idea|doubt|one\b"


def read_answer(words: str, action: str = "do it") -> Answer | None:
    """The answer to "May I `action`?". A refusal carries whatever followed the "no", to steer the turn."""
    words = words.replace("’", "'").strip()
    plain = " ".join(re.findall(r"[\w']+", words.lower()))
    # "Keep it" agrees to keeping a tool, and is the opposite of agreeing to a deletion.
    yes = rf"{_YES}|(?:and )?(?:do|{re.escape(action.partition(' ')[0])}) (?:it|that|them)"
    agreeing = rf"(?:(?:{yes}|{_POLITE}) )*"
    if not words.endswith("?"):
        if re.fullmatch(rf"{agreeing}(?:{_ALWAYS})(?: (?:{_POLITE}))*", plain):
            return Answer("always")
        if re.fullmatch(rf"{agreeing}(?:{yes})(?: (?:{_POLITE}))*", plain):
            return Answer("once")
    if re.fullmatch(rf"{agreeing}(?:keep|leave) (?:it|that|them)(?: alone)?", plain):
        return Answer("no")
    refusal = re.match(rf"(?:\W*(?:{_NO})\b(?! (?:{_NOT_A_REFUSAL})))+[\s,.;:!—–-]*", words, re.IGNORECASE)
    if refusal is None:
        return None
    rest = words[refusal.end() :]
    return Answer("no", "" if re.fullmatch(rf"(?:{_POLITE})?\W*", rest, re.IGNORECASE) else rest)
