"""What people say about lists. A list's mention is taken out first, and leaves a mark: "add milk to §"."""

import re
from typing import NamedTuple

MAX_CHARACTERS = 600

_NAME_WORD = (
    r"(?!(?:to|on|in|from|off|of|onto|into|my|the|our|an?|and|is|are|it|that|with|for|please"
    r"|what|which|me)\b)[\w'-]+"
)
_NAME = rf"{_NAME_WORD}(?: {_NAME_WORD}){{0,2}}(?: to (?:watch|read|visit|try|see|get|bring|invite|pack))?"
_USUAL_NAMES = {
    r"\b(?:list of (?:\w+ )?(?:things|stuff|tasks|chores) "
    r"(?:(?:i have |i need )?to (?:do|complete|accomplish))"
    r"|(?:things )?to[ -]?do'?s? list|(?<=my )to[ -]?do'?s?$)": "todo list",
    r"\b(?:list of (?:things|stuff) to buy|(?<=my )to[ -]buy list|shopping (?:cart|basket))": "shopping list",
    r"\b(wish|watch|check)list\b": r"\1 list",
}
_MENTION = re.compile(
    r"(?:\b(?:my|the|our|this|that|an?(?: new)?|new) |(?<=\bto )|(?<=\bon )|(?<=\bfrom )"
    r"|(?<=\boff )|(?<=\bin )"
    r"|\b(?=(?:shopping|grocery|todo) list))(?:(?:current|whole|entire|complete|full) "
    rf")?(?P<before>{_NAME} )?list\b(?:'s)?"
    r"(?:,? (?:of|for|called|named|titled) "
    rf"(?:the |my )?(?!today|tomorrow|this |now|me\b|later|next )(?P<after>{_NAME}))?",
    re.IGNORECASE,
)
_NOT_OURS = re.compile(
    r"(?i)\b(?:reminders?|alarms?|timers?|play|songs?|music|contacts?|mailing|e-?mail|wait(?:ing)?|block(?:ed)?"
    r"|files|tools|ingredients|transactions|meetings|events)$"
)
_BY_NAME_ALONE = re.compile(
    r"\b(?P<at>to|on|onto|in|from|off(?: of)?) "
    r"(?P<name>(?:my|the|our) [\w'-]+(?: [\w'-]+)?|[\w/-]+\.(?:txt|md))"
    r"(?=$| and |,)",
    re.IGNORECASE,
)

_ADD = (
    r"(?:add|append|put|pop|stick|throw|chuck|place|include|insert|list|enter|(?:write|jot|note)(?: down)?)"
)
_TAKE = r"(?:remove|delete|erase|take|drop|nix|scrap|scratch|strike|knock|get rid of|cancel|clear|wipe)"
_TICK = r"(?:tick|check|cross|mark)"
_ONTO = r"(?:down )?(?:on ?to|on|to|into|in)"
_OFF = r"(?:off of|off from|off|from|out of|of|on|in)"
_DONE = r"(?:as )?(?:done|complete|completed|finished|bought)"
_ITEMS = r"(?P<items>[^§]+?)"
_AT_LIST = r"(?:on|to|in|for|from|update|open|go to) §[,:]? (?:and |please |can you |i need you to )*"
_AFTERTHOUGHT = (
    r"(?:,? (?:for )?(?:today|tomorrow|this week|now|later|too|as well|again|instead|please))*"
    r"(?:(?:[,.;] ?|,? (?=(?:be)?cause|as |since|unless|if |so ))(?!and |then )[^§]*)?"
)
_FORMS = {
    "add": (
        rf"{_ADD} {_ITEMS} {_ONTO} §{_AFTERTHOUGHT}",
        rf"(?:{_AT_LIST}{_ADD}|{_ADD} {_ONTO} §[,:]?|update § with) {_ITEMS}(?: {_ONTO} it)?",
        rf"(?:make sure(?: that)?|(?:i|we)(?:'d| would)? (?:need|want|like))(?! to) {_ITEMS}"
        rf"(?: is| are| gets?| to be)?(?: put| added)? {_ONTO} §{_AFTERTHOUGHT}",
        rf"{_ITEMS} (?:needs? to|should|must|has to|have to|can) (?:be|go)(?: put| added)? {_ONTO} §",
        rf"§ needs {_ITEMS}(?: on it| added)?",
        rf"(?:do (?:i|we) have|is there|is|are) {_ITEMS}(?: listed| already)? (?:on|in) §.*\b(?:add|put)\b.*",
    ),
    "clear": (
        r"(?:clear|empty|wipe|erase|delete|remove|reset|blank)(?: out)? §(?: out| clean| completely)?",
        rf"{_TAKE}(?: off| out)? "
        r"(?:everything|(?:all(?: of)?(?: the)?|the|every) (?:items?|things|tasks|entries)|all)"
        rf"(?: that's| that is)? {_OFF} §",
        r"make § (?:empty|blank)",
    ),
    "tick": (
        rf"{_TICK}(?: off| out)? {_ITEMS} (?:{_DONE} (?:on|in)|off (?:on|in)|off of|off|from) "
        rf"§{_AFTERTHOUGHT}",
        rf"{_TICK} (?:off|out) {_ITEMS} (?:on|in) §{_AFTERTHOUGHT}",
        rf"(?:tick|mark) {_ITEMS} (?:on|in) §(?: {_DONE})?",
        rf"{_AT_LIST}{_TICK}(?: off| out)? {_ITEMS}(?: off| {_DONE})?",
    ),
    "remove": (
        rf"{_TAKE}(?: off| out)? {_ITEMS} {_OFF} §{_AFTERTHOUGHT}",
        rf"{_AT_LIST}{_TAKE}(?: off)? {_ITEMS}(?: off)?(?: {_OFF} it)?",
        rf"(?:i|we) (?:don't|do not|no longer) (?:need|want) (?:to )?{_ITEMS} on §(?: any ?more)?",
        rf"{_ITEMS} (?:can|should|needs? to) (?:come|go|be taken|be removed) {_OFF} §",
    ),
    "start": (
        rf"(?:start|create|make|begin|set up|(?:i|we) need)(?: me| us)? §"
        rf"(?:(?:,? (?:with|containing|and (?:add|put))|:) {_ITEMS}(?: (?:on|in|to) it)?)?",
    ),
    "ask": (
        r"(?:(?:check|look|see|tell me|let me know|know|find out)(?: to see)? (?:if|whether) "
        r"(?:i (?:have|put|added) )?"
        r"|(?:did|have) (?:i|we|you)(?: already)?(?: remember to)? (?:put|add|added|include|write|got) "
        r"|do (?:i|we)(?: already| still)? have |(?:is|are)(?: there)? )"
        rf"{_ITEMS}(?: is| are)?(?: already| still| currently| listed| written)* (?:on|in|to) "
        rf"§(?: \w+){{0,2}}",
        r"does §(?: already| still)? (?:have|include|contain) "
        rf"{_ITEMS}(?: (?:written |listed )?(?:on|in) it| yet| right now)?",
        r"(?:check|look at|search) § (?:for|(?:to see |and see )?if) "
        rf"{_ITEMS}(?: (?:is|are) (?:on it|there|listed))?",
    ),
}
_WITHOUT_A_LIST = {
    "ask": (
        r"what(?:'s| is| else is)(?: left)? on (?:it|there)(?: now| so far)?",
        r"read it(?: back| out)(?: to me)?",
    ),
    "add": (
        rf"{_ADD} {_ITEMS} {_ONTO} (?:it|there){_AFTERTHOUGHT}",
        rf"add {_ITEMS}(?: instead| too| as well)?",
    ),
    "tick": (
        rf"{_TICK} (?:off|out) {_ITEMS}",
        rf"{_TICK} {_ITEMS} (?:off(?: it)?|out|{_DONE})",
        rf"tick {_ITEMS}",
    ),
    "remove": (
        rf"(?:take|knock|scratch) {_ITEMS} off(?: it| again)?",
        rf"(?:remove|delete|take off|scratch|drop) {_ITEMS}(?: from it| again)?",
    ),
}
_POINTS_BACK = re.compile(r"(?i)(?:it|that|this|them|those|these|some|more|one|that one|some more)")
_REASON = re.compile(
    r"(?:(?:i|we)(?:'m|'re|'ve| am| are| have)?(?: just| all| nearly| almost| already| also| still)*"
    r" (?:(?:r[au]n |running )?(?:out of|low on)|(?:have|got) no"
    r"|(?:no longer|don't|do not) (?:need|want|have)(?: to)?"
    r"|(?:need|have|got) to(?: (?=buy|get))?|need|finished|done|did|bought|got|picked up)?) "
    r"?(?P<thing>[^,.;]+?)(?: any ?more| now| already)?"
    r"(?:[,.;]|,? (?:so|and))(?: so)?(?: "
    r"(?:please|(?:can|could|will|would) you|you can|just|go ahead and))* (?P<order>.+)",
    re.IGNORECASE,
)
_NO_ITEM = re.compile(
    r"(?i)^(?:(?:an?|the|this|some|new|another) )*(?:items?|things?|something|anything|stuff|entry|tasks?)$"
)
_NEEDS_THOUGHT = re.compile(
    r"(?i)\b(?:ingredients|everything|whatever|all (?:the|of|my)|things (?:i|we|for|that)|what|ideas"
    r"|the (?:items|rest|same))\b"
    r"|\b(?:and|then) (?:add|put|remove|delete|take off|set|remind)\b"
)
_LOOKING = re.compile(
    r"(?i)(?:what|which|how many|how long|read|show|display|list|tell|give|go (?:over|through)"
    r"|run through|hear|see|know"
    r"|check|open|(?:pull|bring) up|recite|repeat|review|let me|can i|may i|remind me (?:what|of)|inform"
    r"|is there any"
    r"|do (?:i|we) have|have (?:i|we) got|did (?:i|we) make|anything|look|i need § read|§)"
)
_CHANGING = re.compile(
    r"(?i)\b(?:add|remove|delete|sort|send|e-?mail|share|print|copy|translate|should|cost|cook|recipe"
    r"|make with|and then|(?:we|you) put)\b"
)
_UNNAMED_LOOKS = {
    "shopping": r"what (?:else )?do (?:i|we) (?:still )?(?:need|have) to "
    r"(?:buy|get|pick up|shop for|go shopping for)"
    r"(?: (?:at|from) the \w+(?: store)?| today)?|what (?:groceries|shopping) do (?:i|we) need",
    "todo": r"(?:know |tell me )?what (?:else )?(?:do i|have i|i) (?:still )?(?:need|have|got)(?: left)? "
    r"to do(?: today)?"
    r"|what(?:'s| is) left to do|what are my (?:tasks|chores|to-?dos)(?: for today| today)?",
}
_ALL_LISTS = re.compile(
    r"(?i)(?:what|which|how many|tell|show|read|list|name|display|do i have)\b.*\blists\b[^.]*"
)


class Said(NamedTuple):
    action: str
    name: str | None
    """Empty for "the list", and None where no list is spoken of."""
    items: str = ""
    by_name_alone: bool = False
    """Nothing says that the name is a list's."""
    to_buy: bool = False


def mention(words: str) -> tuple[str, str] | None:
    """The list's name, and the words with a mark in its place."""
    for spoken, usual in _USUAL_NAMES.items():
        words = re.sub(spoken, usual, words, flags=re.IGNORECASE)
    if not (found := _MENTION.search(words)):
        return None
    before, after = (found["before"] or "").strip(), found["after"] or ""
    name = f"{after} {before}" if found[0].lower().count(" for ") and before else after or before
    return (
        None if _NOT_OURS.search(name) else (name.strip(), f"{words[: found.start()]}§{words[found.end() :]}")
    )


def understand(words: str) -> Said | None:
    if len(words) > MAX_CHARACTERS or "§" in words:
        return None
    words = re.sub(
        r"(?i)^(?:i|we) (?:need|want) to (?=\w+ .*\blist$)(?=add|put|take|remove|delete|cross)", "", words
    )
    reason = _REASON.fullmatch(words)
    if reason and (said := _order(reason["order"])) and _POINTS_BACK.fullmatch(said.items):
        thing = reason["thing"] if said.name == "todo" else re.sub(r"(?i)^(?:buy|get) ", "", reason["thing"])
        return said._replace(items=thing, to_buy=bool(re.search(r"(?i)\b(?:out of|low on|buy) ", words)))
    said = _order(words) or (_order(reason["order"]) if reason else None)
    if said and (_POINTS_BACK.fullmatch(said.items) or _NEEDS_THOUGHT.search(said.items)):
        return None
    return said._replace(items="") if said and _NO_ITEM.match(said.items) else said


def _order(words: str) -> Said | None:
    if _ALL_LISTS.fullmatch(words) and not _CHANGING.search(words):
        return Said("name", "")
    for name, looks in _UNNAMED_LOOKS.items():
        if re.fullmatch(looks, words, re.IGNORECASE):
            return Said("ask", name, by_name_alone=True)
    if found := mention(words):
        name, rest = found
        if said := _match(_FORMS, rest, name):
            return said
        if _LOOKING.match(rest) and not _CHANGING.search(re.sub(r"(?i)did \w+ add", "", rest)):
            return Said("ask", name)
        return _match(
            {"add": (r"(?P<items>(?!no |not |nothing)(?:[\w-]+,? ){1,4}?)(?:goes )?(?:on|onto) §",)},
            rest,
            name,
        )
    if (alone := _BY_NAME_ALONE.search(words)) and not _NOT_OURS.search(alone["name"]):
        rest = f"{words[: alone.start('name')]}§{words[alone.end() :]}"
        said = _match(_FORMS, rest, alone["name"])
        if not said and re.fullmatch(r"(?i)what(?:'s| is) (?:left )?on §", rest):
            said = Said("ask", alone["name"])
        return said and said._replace(by_name_alone=True)
    return _match(_WITHOUT_A_LIST, words, None)


def _match(forms: dict[str, tuple[str, ...]], words: str, name: str | None) -> Said | None:
    for action, patterns in forms.items():
        for pattern in patterns:
            if found := re.fullmatch(pattern, words, re.IGNORECASE):
                return Said(action, name, (found.groupdict().get("items") or "").strip(" ,"))
    return None
