"""The words that bring each built-in group of tools into a request.

A miss costs one call of `enable_toolbox`, and a false match costs tokens at once, so patterns are narrow.
`benchmarks/toolbox.py` scores them.
"""

from ..registry import Domain
from ..session import Session

_FILES = r"(?:files?|folders?|documents?|notes|workspace|repo|repository|codebase|project)"
_SUFFIX = r"\w(?:\.| dot )(?:txt|md|csv|tsv|json|log|py|js|ts|html|pdf|png|jpe?g|bak|tmp|zip|ya?ml|toml)\b"
_SITE = r"\w(?:\.| dot )(?:com|org|net|gov|edu|io|co(?:\.| dot )\w\w)\b"
_CODE = r"(?:code|script|function|class|module|component|readme|config|unit test)"
_TABLE = r"\b(?:csv|tsv|c s v|spreadsheet)\b"
_SUMS = (
    r"\b(?:total|sum|add up|average|mean|median|count|how many|how much|most|least|highest|lowest|biggest"
    r"|largest|cheapest|top|group|filter|sort|rows|columns|per|query)\b"
)
_DELETE = r"\b(?:delete|remove|erase|trash|bin|wipe|get rid of|throw (?:away|out)|clear out|clean (?:up|out))"
_RUN = r"(?:re-?run|run|execute|kick off|launch)"
_WEATHER = r"(?:weather|forecast)"
# Where an order begins: "run the tests" is one, and "I went for a run" is not.
_ORDER = r"(?:^|[.,;:!?] |\b(?:please|you|you can|and|then|now|just|to|let's) )"
# Such words make a request local, however much else in it sounds like the web.
NOT_LOCAL = (
    rf"(?s)^(?!.*(?:\b(?:my|this|that|the|our) (?:\w+ )?{_FILES}\b|\b(?:my|this|that|the|our|an?) "
    rf"(?:(?!post |zip |area )\w+ )?{_CODE}\b|{_SUFFIX})).*"
)
_A_FEW_WORDS = r"(?:(?!from |in |of )[\w'-]+ ){0,4}"

FILES = Domain(
    "files",
    "search, delete, query CSV",
    (
        rf"\b(?:search|look through|look in|go through|scan|grep) (?:\w+ ){{0,3}}{_FILES}\b",
        rf"\b(?:search|find|look for|locate|anywhere|anything|somewhere)\b.{{0,60}}"
        rf"\b(?:in|across|through) (?:\w+ ){{1,3}}{_FILES}\b",
        r"\b(?:find|locate|look for|lost|where(?:'s| is| are)) (?:[\w']+ ){0,3}(?:files?|documents?|note)\b",
        r"\b(?:is there|are there|do I have|have I got) (?:an?|any) (?:\w+ )?(?:file|document|note)s?\b",
        rf"\b(?:which|what|any)(?: of)?(?: my| the| these)? {_FILES} (?:\w+ ){{0,2}}"
        r"(?:mention|contain|ha[sv]|talk|use|import|refer|define|about)",
        r"\bfind (?:every|all the) (?:place|mention|use|reference|occurrence)s? (?:where|of|to)\b",
        r"\bwhere did I (?:save|write)\b",
        rf"{_DELETE} {_A_FEW_WORDS}(?:files?\b|[\w/.-]*{_SUFFIX})",
        rf"{_TABLE}.{{0,80}}{_SUMS}|{_SUMS}.{{0,80}}{_TABLE}",
    ),
)

SHELL = Domain(
    "shell",
    "run commands",
    (
        rf"{_ORDER}(?:{_RUN}|start|restart) (?:[\w'-]+ ){{0,3}}"
        r"(?:commands?|scripts?|tests?|build|linter|formatter|migrations?|program|server|container)\b",
        rf"{_ORDER}{_RUN} (?:`|\./|[\w/-]+(?:\.| dot )(?:py|sh|js)\b|(?:it|that|this|them)\b(?! by| past))",
        rf"{_ORDER}{_RUN} (?:ls|make|python3?|node|git|df|du|ps|cat|echo|grep|curl|ruff|mypy)\b",
        r"\b(?:in|from|using|use) (?:the|a|my) (?:terminal|shell|command line)\b",
        rf"(?:{_ORDER}|\b(?:run|do|does|do a|with|the) )"
        r"(?:git (?:status|log|diff|add|commit|push|pull|clone|checkout|stash|init)"
        r"|(?:npm|pip|cargo|yarn|pnpm|uv|docker|brew|apt) (?:install|run|test|build|ps|update)"
        r"|pytest|ffmpeg)\b",
        rf"{_ORDER}(?:commit|push) (?:\w+ ){{0,2}}(?:changes|branch|commits?|everything)\b",
        r"\b(?:what|which|new|git) branch\b(?! of)|\buncommitted\b",
        rf"{_ORDER}(?:compile|unzip|zip|install (?:\w+ ){{0,2}}(?:dependencies|packages?|requirements))\b",
        r"\b(?:code|project|it|tests) (?:still )?(?:compiles?|builds|pass|passing)\b",
        rf"{_ORDER}(?:rename|move) (?:\w+ ){{0,3}}(?:files?\b|folder\b|[\w/-]*{_SUFFIX})",
        r"\bdisk space\b|\b(?:which|what) process(?:es)? (?:is|are)\b|\bkill (?:\w+ ){1,2}process\b",
    ),
)

WEB = Domain(
    "web",
    "search, read pages",
    (
        r"\b(?:search|check|browse) (?:the )?(?:web|internet|online)\b(?! (?:folder|app|server|module))",
        r"\b(?:do|run) an? (?:\w+ )?(?:web|internet|online|google) search\b",
        r"\b(?:fetch|read|summari[sz]e|download|visit|check|get|what(?:'s| is| does)) "
        r"(?:[\w']+ ){0,5}https?://",
        rf"{_ORDER}google (?!(?:is|was|has|docs|drive|sheets|chrome)\b)",
        *(
            NOT_LOCAL + pattern
            for pattern in (
                r"\b(?:search|look|find|check|research|see)\b.{0,60}"
                r"\b(?:online|on (?:the )?(?:web|internet|wikipedia))\b",
                rf"(?:https?://|\bwww\.|{_SITE})(?!.*\bbrowser\b)",
                rf"{_ORDER}look (?:\w+ )?up\b",
                rf"\b(?:(?:what|how)(?:'s| is| will)|check|get|give me) (?:the|\w+'s) {_WEATHER}\b",
                rf"\b{_WEATHER} (?:in|for|like|forecast|today|tomorrow|this)\b",
                r"\b(?:going to|will it|is it) (?:rain|snow)|\bneed an umbrella\b",
                r"\b(?:latest|today's|any|recent|the) (?:\w+ )?(?:news|headlines)\b|\bthe latest on\b",
                r"\b(?:exchange rate|(?:stock|share|current) price|latest (?:\w+ )?(?:version|release) of)\b",
                r"\b(?:opening (?:hours|times)|(?:open|close) (?:today|tonight|tomorrow)|near me)\b",
                r"\b(?:who won|score|price|cost|worth|flights?|trains?)\b.{0,40}"
                r"\b(?:last night|yesterday|right now|at the moment|(?:this|next) weekend)\b",
            )
        ),
    ),
)

DESKTOP = Domain(
    "desktop",
    "clipboard, open, time, timers",
    (
        r"\b(?:my|the|to) clip ?board\b|\bI(?: just| have|'ve)? copied\b|\bso (?:that )?I can paste\b",
        rf"{_ORDER}open (?:[\w'-]+ ){{0,4}}(?:files?|folder|link|pdf|spreadsheet|website|document|photo)\b",
        rf"{_ORDER}open (?:up )?(?:\w+ )?(?:https?://|[\w/.-]*(?:{_SUFFIX}|{_SITE}))",
        r"\b(?:open|up|show)\b.{0,60}\bin (?:my|the|a) (?:default |web )?(?:browser|editor)\b",
        r"\b(?:set|start|cancel|stop|snooze|need|give me|put) (?:[\w'-]+ ){0,5}"
        r"(?:timer|alarm|reminder|countdown)s?\b",
        r"\b(?:my|any|on the|what|which) (?:(?:\w+ )?timer|alarm)s?\b|\b(?:my|any|the|that|what) "
        r"(?:\w+ )?reminders?\b",
        r"\bremind me\b(?! (?:what|how|who|why|where|which|again|of)\b)|\bwake me\b|\blet me forget\b",
        r"\b(?:tell me|let me know|(?:ping|nudge|alert|buzz|time) me|a shout) (?:in|after|when|for) "
        r"(?:[\w-]+ ){1,3}(?:minutes?|hours?)\b",
        r"\bwhat time (?:is it|it is)\b",
        r"\bwhat(?:'s| is) the (?:current )?time\b(?! (?:complexity|signature|difference))",
    ),
)

MEMORY = Domain(
    "memory",
    "remember, recall, past chats",
    (
        rf"{_ORDER}(?<!to )(?:remember|memori[sz]e|(?:keep|bear) in mind|don't forget)[,:]? (?!to\b)",
        r"\bfor (?:future reference|next time)\b|\bfrom now on\b|\b(?:to|in|from) your memory\b",
        r"\b(?:do|did|can) you (?:still )?(?:remember|recall)\b|\b(?:asked|told|want) you to remember\b",
        rf"{_ORDER}forget (?:that \w|what I|everything|my|about my|the fact)",
        r"\b(?:did|have) (?:I|we) (?:ever |already )?(?:tell you|told you|say|mention|decide|discuss|talk)",
        r"\b(?:we|I) (?:talked|spoke|chatted) about\b|\bwe (?:discussed|decided|agreed)\b|\bI told you\b",
        r"\byou (?:said|told me|suggested|recommended|gave me)\b.{0,40}\b(?:yesterday|last|other day|ago)\b",
        r"\b(?:past|previous|earlier|last|old|our|yesterday's) (?:conversations?|chats?)\b",
        r"\bwhat do you know about me\b",
    ),
)


def register(session: Session) -> None:
    for domain in (FILES, SHELL, WEB, DESKTOP, MEMORY):
        session.registry.add_domain(domain)
