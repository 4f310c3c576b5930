"""`start_tracker`: a collection and the tool that fills it, from one sentence."""

import re
from dataclasses import replace
from functools import partial

from ...events import CollectionChanged
from ...phrases.asking import bare
from ...phrases.sentences import partings
from ...records.days import take_moment
from ...records.store import Collections
from ...records.units import quantities
from ...text import spoken_list
from ...tool import Arguments, Call, Hearing, Need, Result, Tool, ToolError, parameters
from ..creating import install, new_definition, registration
from ..definition import Definition
from ..shelf import Shelf
from .design import Design, design
from .form import Form, form_of
from .reading import Reader
from .topics import TOPICS, roots, topic_of

MAX_REQUEST_CHARACTERS = 400

_WISH = (
    r"(?:(?:i|we)(?:'d| would)? (?:really )?(?:want|need|like|love|have) (?:to |a way to )|i wanna "
    r"|help me (?:to )?"
    r"|i'm going to |from (?:now on|today),? |(?:give me|make) a way to )*"
)
_BOOK = r"(?:tracker|log|logbook|diary|journal|tally)"
_MAKE = (
    r"(?:(?:make|create|build|set up|start|begin|keep|give|add)(?: me| us| keeping)?|set me up with"
    r"|(?:i|we)(?:'d| would)? (?:need|want|like)|can i (?:have|get)) an?(?: new| simple| little)?"
)
_STARTS = tuple(
    re.compile(_WISH + form, re.IGNORECASE)
    for form in (
        r"(?:start|begin) (?:to )?(?:track(?:ing)?|log(?:ging)?|monitoring) (?P<subject>.+)",
        r"(?:start|begin) (?:recording|counting|writing down) (?P<subject>(?:my|our|how|what|when) .+)",
        r"(?:(?:start|begin) )?keep(?:ing)? (?:a )?(?:running |daily )?(?:track|count|tabs|record|log|tally) "
        r"(?:of|on) (?P<subject>.+)",
        r"(?:track|monitor) (?P<subject>(?:my|our|how|what|when|the \w+ (?:i|we))\b.+)",
        r"(?<=to )(?:log|record|track) (?P<subject>\D+)",
        rf"{_MAKE} (?:{_BOOK}|database|table to track|tool (?:to|that|for) (?:track|log)\w*)"
        r"(?: to track| for tracking| for| of)? (?!file|entry|in |to |called )(?P<subject>.+)",
        rf"{_MAKE} (?:{_BOOK}|collection) (?:called|named|for) (?P<subject>.+)",
        rf"{_MAKE} habit tracker for (?P<subject>.+)",
        rf"{_MAKE} (?P<subject>(?:[\w'-]+ ){{1,3}}){_BOOK}(?P<fields>(?:[,:]| with| in| that"
        r"| including) .+)?",
        rf"{_MAKE} tracker",
    )
)
_FIRST_ENTRY = re.compile(
    r"(?:[.;,]| and|, and) "
    r"(?=(?:(?:today|yesterday),? )?(?:i|i've|i'm|log|today's)\b|my \w+ (?:is|was)\b)|\. ",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"\b(?:parcel|package|order|flight|delivery|shipment|phone|location|screen|voice|audio|video|git|file|bus"
    r"|train|cpu|memory|server|prices? of|stocks?)s?\b|^(?:it|that|this|them|time)$"
    r"|^(?:in|on|out|off|into)\b",
    re.IGNORECASE,
)
_LOG = re.compile(r"(?:log|record) (?!in\b|on\b|out\b|off\b|into\b|me\b|of\b|base\b)(.+)", re.IGNORECASE)
_LOGGED_THING = re.compile(
    r"(?:(?:that )?i (?:did|had) )?(?:(?:my|an?|the|some) )?(?:\| ?(?:of )?)?(?P<thing>[^\W\d][\w' -]*?)"
    r"(?: (?:as|of|at|is|was|for) \|)?"
)


def start_tracker(shelf: Shelf) -> Tool:
    return Tool(
        "start_tracker",
        "Start a log of something: makes its collection and the tool that adds entries.",
        parameters(
            "entry",
            subject={"type": "string", "description": 'Like "my runs" or "books, with title and rating"'},
            entry={"type": "string", "description": "A first entry, in the user's words"},
        ),
        partial(_start, shelf),
        "authoring",
        needs=partial(_needs, shelf),
        label="Track {subject}",
        hearing=Hearing(partial(_read, shelf), asks={"subject": "What would you like to track?"}),
    )


def _read(shelf: Shelf, words: str) -> Arguments | None:
    if len(words) > MAX_REQUEST_CHARACTERS:
        return None
    request, *entry = _FIRST_ENTRY.split(words, maxsplit=1)
    if found := next(filter(None, (start.fullmatch(request) for start in _STARTS)), None):
        said = "".join(filter(None, map(found.groupdict().get, ("subject", "fields")))).strip()
        if _ELSEWHERE.search(said) or partings(request):
            return None
        return {"subject": said, "entry": "".join(entry)} if entry else {"subject": said} if said else {}
    subject = _logged_subject(words)
    # Where the tracker is there, words that its own reader has passed over are for a model.
    return {"subject": subject, "entry": words} if subject and not _existing(shelf, design(subject)) else None


def _logged_subject(words: str) -> str:
    """What "log a five kilometre run" or "log 20 sit-ups" would need a tracker of."""
    if (order := _LOG.fullmatch(words)) is None or _ELSEWHERE.search(order[1]) or partings(words):
        return ""
    rest = " ".join(take_moment(order[1])[0].lower().split())
    figures = [found for found in quantities(rest) if not found.article]
    if not figures and not words.lower().startswith("log"):
        return ""
    for found in reversed(figures):
        rest = f"{rest[: found.start]}|{rest[found.end :]}"
    plain = _LOGGED_THING.fullmatch(rest)
    if plain and len(plain["thing"].split()) <= 2 and not topic_of(plain["thing"].split()[0]):
        return plain["thing"] + "s" * bool(re.match(r"an? \w.*[^s]$", rest))
    said = set(roots(rest))
    topics = [topic for topic in TOPICS if set(roots(topic.noun)) <= said]
    topics = topics or [topic for topic in TOPICS if topic.roots & said]
    return topics[0].collection.replace("_", " ") if topics else ""


def _existing(shelf: Shelf, wanted: Design) -> Form | None:
    forms = (form_of(tool.definition) for tool in shelf.tools.values())
    name = wanted.topic.collection
    return next((form for form in forms if form and _same(form.records.collection, name)), None)


def _same(one: str, other: str) -> bool:
    return roots(one) == roots(other) or (topic_of(one) is not None and topic_of(one) == topic_of(other))


def _planned(shelf: Shelf, call: Call) -> tuple[Definition, bool]:
    """The tracker's tool, and whether it is new."""
    wanted = design(call.arguments["subject"][:MAX_REQUEST_CHARACTERS])
    if form := _existing(shelf, wanted):
        if shelf.state(shelf.tools[form.definition.name]) != "active":
            raise ToolError(f"There is a tracker for that, {form.definition.name}, but it is off. See Tools.")
        return form.definition, False
    collections = Collections(shelf.session.db, shelf.session.project)
    if name := next((name for name in collections.names() if _same(name, wanted.topic.collection)), None):
        wanted = replace(wanted, topic=replace(wanted.topic, collection=name))
        wanted = wanted.fitted_to(collections.named(name).fields)
    return new_definition(shelf, wanted.definition(), shelf.folders.fields_of), True


def _needs(shelf: Shelf, call: Call) -> list[Need]:
    definition, is_new = _planned(shelf, call)
    bounds = definition.data["bounds"]
    fields = [name.replace("_", " ") for name in bounds["fields"] if name not in ("unit", "note")]
    action = f"start a tracker for {bounds['collection'].replace('_', ' ')}, with {spoken_list(fields)}"
    return registration(shelf, definition, action) if is_new else []


async def _start(shelf: Shelf, call: Call) -> Result:
    session = shelf.session
    definition, is_new = _planned(shelf, call)
    form = form_of(definition)
    assert form is not None
    title = form.records.collection.replace("_", " ")
    said = f"I'm {'now' if is_new else 'already'} tracking your {title}."
    if is_new:
        Collections(session.db, session.project).create(form.records.collection, form.records.fields)
        session.emit(CollectionChanged(form.records.collection))
        install(shelf, definition, call)
        shelf.used.add(definition.name)  # A tracker is for other days, so keeping it is offered at once.
    shelf.bring([definition.name])
    ready = f"{definition.name} adds entries."
    label = f"Started tracking {title}" * is_new
    words = bare(call.arguments.get("entry", ""))
    entry = Reader(form, lambda: True).read(words, meant=True) if words else None
    if entry is None or not form.asks.keys() <= entry.keys():
        example = next(iter(definition.examples), "")
        said += " I haven't logged anything yet." * bool(words)
        said += f" To add to it, say something like “{example}”." * bool(example)
        return Result(f"{said} {ready}", label=label, spoken=said)
    added = await session.call(definition.name, entry, call.caller, call.conversation)
    spoken = f"{said * is_new} {added.spoken or added.output}".strip()
    return Result(
        f"{said} {ready} {added.output}", added.status, label=label, spoken=spoken, change=added.change
    )
