"""The words that bring each built-in group of tools into a request.

A miss costs one call of `enable_toolbox`, and a false match costs tokens at once, so patterns are narrow.
"""

import re

from ..registry import Domain
from ..session import Session

_FILE = r"(?:files?|folders?|documents?|notes|workspace|repo|repository|codebase|project)"
_NAMED_FILE = (
    r"\w(?:\.| dot )(?:txt|md|csv|tsv|json|log|py|js|ts|html|pdf|png|jpe?g|bak|tmp|zip|ya?ml|toml)\b"
)
_TABLE = r"\b(?:csv|tsv|c s v|spreadsheet)\b"
_SUMS = (
    r"\b(?:total|sum|average|mean|median|count|how many|how much|most|least|highest|lowest|biggest|largest"
    r"|top|group|filter|sort|rows|columns|per|query)\b"
)
# Where an order begins: "run the tests" is one, and "I went for a run" is not.
_ORDER = r"(?:^|[.,;:!?] |\b(?:please|you|and|then|now|just|to|let's) )"
# Such words make a request local, however much else in it sounds like the web.
_NOT_LOCAL = (
    rf"(?s)^(?!.*(?:\b(?:my|this|the|our) (?:{_FILE}|code|script|function|readme|config)\b|{_NAMED_FILE})).*"
)

FILES = Domain(
    "files",
    "search, delete, query CSV",
    (
        rf"\b(?:search|look through|look in|grep) (?:\w+ ){{0,3}}{_FILE}\b",
        rf"\b(?:search|find|look for|locate)\b.{{0,60}}\b(?:in|across|through) (?:\w+ ){{1,3}}{_FILE}\b",
        r"\b(?:find|locate|where(?:'s| is| are)) (?:\w+ ){0,3}(?:files?|documents?)\b",
        rf"\b(?:which|what|any)(?: of)?(?: my| the)? {_FILE} (?:\w+ )?"
        r"(?:mention|contain|ha[sv]|talk|use|import)",
        r"\bfind (?:every|all the) (?:place|mention|use|reference|occurrence)s? (?:where|of|to)\b",
        r"\b(?:delete|remove|erase|trash|get rid of) (?:(?!from |in |of )[\w'-]+ ){0,4}files?\b",
        rf"\b(?:delete|remove|erase|trash|get rid of) (?:(?!from |in |of )\w+ ){{0,3}}[\w/.-]*{_NAMED_FILE}",
        rf"{_TABLE}.{{0,80}}{_SUMS}|{_SUMS}.{{0,80}}{_TABLE}",
    ),
)

SHELL = Domain(
    "shell",
    "run commands",
    (
        rf"{_ORDER}(?:re-?)?(?:run|execute) (?:[\w'-]+ ){{0,3}}"
        r"(?:commands?|scripts?|tests?|build|linter|program)\b",
        rf"{_ORDER}(?:run|execute) (?:`|\./|(?:ls|make|python3?|node|git|df|du|ps|cat|echo|grep|curl)\b)",
        rf"{_ORDER}(?:re-?)?(?:run|execute) (?:it|that|this|them)\b(?! (?:by|past)\b)",
        rf"{_ORDER}(?:run|execute) [\w/-]+(?:\.| dot )(?:py|sh|js)\b",
        r"\b(?:in|from|using|use) (?:the|a|my) (?:terminal|shell|command line)\b",
        rf"(?:{_ORDER}|\b(?:run|do|does|do a|with|the) )"
        r"(?:git (?:status|log|diff|add|commit|push|pull|clone|checkout|stash|init)"
        r"|(?:npm|pip|cargo|yarn|pnpm|uv|docker|brew|apt) (?:install|run|test|build|ps|update)"
        r"|pytest|ffmpeg)\b",
        rf"{_ORDER}(?:commit|push) (?:\w+ ){{0,2}}(?:changes|branch|commits?)\b",
        rf"{_ORDER}(?:compile|unzip|zip up|install the (?:dependencies|packages|requirements))\b",
        rf"{_ORDER}(?:rename|move) (?:\w+ ){{0,3}}(?:files?\b|folder\b|[\w/-]*{_NAMED_FILE})",
        r"\b(?:disk space|(?:which|what) process(?:es)? (?:is|are))\b",
    ),
)

WEB = Domain(
    "web",
    "search, read pages",
    (
        r"\b(?:search|check|browse) (?:the )?(?:web|internet|online)\b(?! (?:folder|app|server|module))",
        r"\b(?:do|run) an? (?:\w+ )?(?:web|internet|online|google) search\b",
        r"\b(?:search|look|find|check|research)\b.{0,60}"
        r"\b(?:online|on (?:the )?(?:web|internet|wikipedia))\W*$",
        rf"{_ORDER}google (?!(?:is|was|has|docs|drive|sheets|chrome)\b)",
        r"\b(?:fetch|read|summari[sz]e|download|visit|check|get|what(?:'s| is| does)) "
        r"(?:[\w']+ ){0,5}https?://",
        rf"{_NOT_LOCAL}(?:https?://|\bwww\.|\w(?:\.| dot )(?:com|org|gov|edu)\b)(?!.*\bbrowser\b)",
        rf"{_NOT_LOCAL}\b(?:what(?:'s| is| will) the (?:weather|forecast)"
        r"|weather (?:in|for|like|forecast|today|tomorrow)|(?:going to|will it) (?:rain|snow))\b",
        rf"{_NOT_LOCAL}\b(?:(?:latest|today's|any|recent) (?:news|headlines)|in the news|exchange rate"
        r"|(?:stock|share|current) price|latest (?:stable )?(?:version|release) of|opening hours)\b",
        rf"{_NOT_LOCAL}\bwho won\b.{{0,40}}\b(?:last night|yesterday|today|this (?:week|year))\b",
        rf"{_NOT_LOCAL}{_ORDER}look up\b",
    ),
)

DESKTOP = Domain(
    "desktop",
    "clipboard, open, time, timers",
    (
        r"\b(?:my|the|to) clip ?board\b|\bI (?:just |have |'ve )?copied\b",
        rf"{_ORDER}open (?:up )?(?:[\w'-]+ ){{0,3}}(?:files?|folder|link|pdf|spreadsheet|website|document)\b",
        rf"{_ORDER}open (?:up )?(?:\w+ )?(?:https?://|[\w/.-]*(?:{_NAMED_FILE}|\w(?:\.| dot )(?:com|org)\b))",
        r"\bopen\b.{0,60}\bin (?:my|the|a) (?:default |web )?(?:browser|editor)\b",
        r"\b(?:set|start|cancel|stop|snooze|need|give me|put) (?:[\w'-]+ ){0,5}"
        r"(?:timer|alarm|reminder|countdown)s?\b",
        r"\b(?:my|any|on the|what|which) (?:(?:\w+ )?(?:timer|reminder)|alarm)s?\b",
        r"\bremind me\b(?! (?:what|how|who|why|where|which|again|of)\b)|\bwake me\b",
        r"\b(?:tell me|let me know|ping me|nudge me|alert me) (?:in|after|when) (?:[\w-]+ ){1,3}"
        r"(?:minutes?|hours?)\b",
        r"\bwhat time is it\b",
        r"\bwhat(?:'s| is) the (?:current )?time\b(?! (?:complexity|signature|difference))",
    ),
)

MEMORY = Domain(
    "memory",
    "remember, recall, past chats",
    (
        rf"{_ORDER}(?<!to )(?:remember|memori[sz]e|keep in mind|don't forget)[,:]? (?!to\b)",
        r"\b(?:do|did|can) you (?:still )?(?:remember|recall)\b|\b(?:asked|told|want) you to remember\b",
        rf"{_ORDER}forget (?:that \w|what I|everything|my|about my|the fact)",
        r"\b(?:did|have) (?:I|we) (?:ever |already )?"
        r"(?:tell you|told you|say|mention|decide|discuss|talk|agree)",
        r"\b(?:we|I) (?:talked|spoke|chatted) about\b|\bwe (?:discussed|decided)\b|\bI told you\b",
        r"\b(?:past|previous|earlier|last|old|our|yesterday's) (?:conversations?|chats?)\b",
        r"\bwhat do you know about me\b",
    ),
)


def naming(service: str) -> str:
    """A pattern for words that name a service, unless they are about a local file."""
    name = r"[\W_]?".join(re.findall(r"[^\W_]+", service)) or re.escape(service)
    return rf"{_NOT_LOCAL}\b{name}\b"


def register(session: Session) -> None:
    for domain in (FILES, SHELL, WEB, DESKTOP, MEMORY):
        session.registry.add_domain(domain)
