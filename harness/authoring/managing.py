"""Listing and removing authored tools by voice, and hearing which one is meant."""

import re
from functools import partial

from ..text import count, spoken_list
from ..tool import Arguments, Call, Choices, Hearing, Need, Result, Tool, parameters
from .shelf import Shelf
from .trackers.form import form_of
from .trackers.topics import roots, topic_of

TOOLS_SPOKEN = 8

_TOOL = r"(?:tool|tracker|converter|counter|calculator)"
_KEEP = re.compile(
    r"(?:i want to )?(?:keep|save|(?:hang|hold) on to) "
    r"(?P<tool>.+?)(?: for (?:later|good|next time|this project)"
    r"| permanently|(?P<everywhere> everywhere| (?:for|in) (?:every|all(?: of)?(?: my)?) projects?))?",
    re.IGNORECASE,
)
_REMOVE = re.compile(
    r"(?:remove|delete|get rid of|throw away|uninstall|scrap|drop|erase|forget) (?P<tool>.+)"
    r"|i don't (?:need|want) (?!to )(?P<unwanted>.+?) any ?more",
    re.IGNORECASE,
)
_STOP_TRACKING = re.compile(
    r"(?:(?:stop|quit) (?:tracking|logging|recording|keeping track of)|i don't want to (?:track|log))"
    r" (?:my |the |our )?(.+?)(?: any ?more)?",
    re.IGNORECASE,
)
_LATEST = re.compile(
    rf"(?:that|this|the|your)(?: new| last)? {_TOOL}(?: (?:that )?(?:you|we) (?:just )?\w+)?", re.IGNORECASE
)
_NAMED = re.compile(
    rf"(?:the|my|that) (?:tool (?:called |named |for |that |to )?(.+)|(.+) {_TOOL})|(\w+_\w+)", re.IGNORECASE
)
_LIST = re.compile(
    r"(?:what|which|how many)(?: custom| own)? tools (?:have|did) (?:you|we|i) "
    r"(?:made?|buil[dt]|created?|written"
    r"|write|kept|keep)(?: for me| so far)?"
    r"|(?:list|name|tell me|what are) my(?: own| custom| saved| kept)? tools"
    r"|have you made any tools|what (?:custom|own) tools do i have",
    re.IGNORECASE,
)


def tools(shelf: Shelf) -> tuple[Tool, ...]:
    return (
        Tool(
            "find_tools",
            "Search the tools made earlier, and load those found. An exact name gives its definition.",
            parameters("query", query="string"),
            partial(_find, shelf),
            "authoring",
            read_only=True,
            label="Look for a tool: {query}",
            hearing=Hearing(lambda words: {} if _LIST.fullmatch(words) else None),
        ),
        Tool(
            "remove_tool",
            "Remove a tool made earlier. Its records stay.",
            parameters(name="string"),
            partial(_remove, shelf),
            "authoring",
            needs=partial(_removal, shelf),
            label="Remove {name}",
            hearing=Hearing(partial(_read_remove, shelf), choices=partial(_names, shelf)),
        ),
    )


def keeping_heard(shelf: Shelf) -> Hearing:
    def read(words: str) -> Arguments | None:
        if (found := _KEEP.fullmatch(words)) is None:
            return None
        name = (
            shelf.newest() if found["tool"] == "it" and found["everywhere"] else _meant(shelf, found["tool"])
        )
        return {"name": name, "scope": "everywhere" if found["everywhere"] else "project"} if name else None

    return Hearing(read, choices=partial(_names, shelf))


def _names(shelf: Shelf, words: str) -> Choices:
    names = list(dict.fromkeys(filter(None, [*shelf.find(words, at_least=1), shelf.newest(), *shelf.tools])))
    return {"name": names, "also": names}


def _meant(shelf: Shelf, words: str) -> str | None:
    """The one tool that "that tool" or "the vowel counter" stands for."""
    if _LATEST.fullmatch(words):
        return shelf.newest() or (next(iter(shelf.tools)) if len(shelf.tools) == 1 else None)
    found = _NAMED.fullmatch(words)
    said = "".join(filter(None, found.groups())) if found else ""
    if said in shelf.tools:
        return said
    wanted = set(roots(said)) - set(roots("the a"))
    fitting = [
        name
        for name, tool in shelf.tools.items()
        if wanted and wanted <= set(roots(f"{name} {tool.definition.description}"))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _read_remove(shelf: Shelf, words: str) -> Arguments | None:
    name = None
    if found := _REMOVE.fullmatch(words):
        name = _meant(shelf, found["tool"] or found["unwanted"])
    elif found := _STOP_TRACKING.fullmatch(words):
        forms = shelf.forms.values()
        subject = topic.collection if (topic := topic_of(found[1])) else found[1]
        name = next((f.definition.name for f in forms if roots(f.records.collection) == roots(subject)), None)
    return {"name": name} if name else None


async def _find(shelf: Shelf, call: Call) -> Result:
    query = call.arguments.get("query", "").strip()
    tool = shelf.tools.get(query)
    if tool and shelf.state(tool) == "active":
        shelf.bring([query])
        return Result(tool.text, spoken=f"{query.replace('_', ' ')}: {tool.definition.description}")
    names = shelf.find(query, at_least=1) if query else sorted(shelf.tools)
    if not names:
        return Result("No tool made earlier matches." if query else "I haven't made any tools here yet.")
    said = [name.replace("_", " ") for name in names[:TOOLS_SPOKEN]] + ["more"] * (len(names) > TOOLS_SPOKEN)
    spoken = f"I found {count(len(names), 'tool')}: {spoken_list(said)}."
    if not query:
        return Result(", ".join(names), spoken=spoken)
    shelf.bring(names)
    found = "\n".join(f"{name}: {shelf.tools[name].definition.description}" for name in names)
    return Result(f"Now available:\n{found}", spoken=spoken)


def _removal(shelf: Shelf, call: Call) -> list[Need]:
    return [Need("delete", f"remove the tool {shelf.named(call.arguments['name']).name}")]


async def _remove(shelf: Shelf, call: Call) -> Result:
    tool = shelf.named(call.arguments["name"])
    shelf.remove(tool)
    stays = " Its entries stay." * bool(form_of(tool.definition))
    return Result(f"I removed the tool {tool.name.replace('_', ' ')}.{stays}", label=f"Removed {tool.name}")
