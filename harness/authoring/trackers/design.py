"""A tracker's definition, assembled from what the person said that they want to track."""

import re
from dataclasses import dataclass, replace
from typing import Any
from unicodedata import normalize

from ...records.fields import Fields, collection_name
from ...records.units import measure_of, unit_named, unit_of
from ...tool import ToolError, parameters
from ..finder import COMMON_WORDS
from .form import UNIT
from .topics import TOPICS, Topic, roots, topic_of

MAX_NAMED_FIELDS = 12
NAME_WORDS = 3

_FIELDS_FOLLOW = re.compile(
    r",? (?:along with|with|including|recording|that (?:records|has|stores)|and)\b:?(?: the)?"
    r"(?: (?:fields|columns)(?: for| called)?\b:?)?|[:,]"
)
_HABIT = re.compile(
    r"\b(?:(?:every|each|per|a) (?:day|morning|evening|night|week|month)|daily|weekly|from (?:now on|today)"
    r"|over time|starting today|intake|consumption|levels?|habits?|sessions?|readings)\b"
)
_NO_NAME = COMMON_WORDS | {
    "often",
    "long",
    "far",
    "ve",
    "m",
    "times",
    "number",
    "amount",
    "things",
    "ive",
    "im",
}
_NUMBERS = (
    "rating score stars count number year age reps sets level severity intensity temperature pulse "
    "pages steps "
    "pace speed height waist fat percentage percent systolic diastolic mileage odometer total "
    "points words rate"
)
_SAID_AS = {
    r"when|.*\btime of day|what time|.*\bdate and time": "time",
    r"how long\b.*|duration|length of time|time taken": "minutes",
    r"how far\b.*": "distance",
    r"how much (?:it|they) cost|what (?:it|they) cost|how much i (?:paid|spent)": "cost",
    r"how (?:much|many)\b.*": "quantity",
    r"how bad\b.*": "severity",
    r"how i (?:felt|feel)\b.*": "feeling",
    r"where\b.*": "place",
    r"who\b.*": "person",
    r"what\b.*": "what",
    r"notes|comments?": "note",
    r"day|dates": "date",
}
_SAME_AS = {
    "quantity": ("distance", "volume", "weight", "amount", "steps", "hours"),
    "amount": ("volume", "quantity"),
    "cost": ("amount",),
    "price": ("amount",),
    "minutes": ("hours",),
    "name": ("title",),
}


@dataclass(frozen=True)
class Design:
    topic: Topic
    subject: str
    fields: Fields
    """Those that an entry fills, which leaves out the unit and the date."""
    unit: str

    def fitted_to(self, existing: Fields) -> "Design":
        """For a collection that is there already. It gains no second field for the same thing."""
        own = {name: kind for name, kind in existing.items() if kind in ("number", "integer", "text")}
        own.pop(UNIT, None)
        timed = existing.get("time") == "datetime" if "date" not in existing else False
        return replace(self, fields=own or self.fields, topic=replace(self.topic, timed=timed))

    def definition(self) -> dict[str, Any]:
        topic, fields = self.topic, dict(self.fields)
        measured = next((name for name, kind in fields.items() if kind != "text" and measure_of(name)), "")
        first = next(iter(fields))
        questions = {name: topic.fields.get(name, "") for name in fields}
        if first not in topic.fields:
            questions[first] = f"What is the {first.replace('_', ' ')}?"
        properties: dict[str, Any] = {}
        for name, kind in fields.items():
            question = {"description": questions[name]} if questions[name] else {}
            properties[name] = {"type": "string" if kind == "text" else kind, **question}
            if name == measured:
                properties[UNIT] = {"type": "string", **({"default": self.unit} if self.unit else {})}
        # A distance or a mood can be left out when the entry has something else to say.
        spared = [first] * (first in ("distance", "rating") and len(fields.keys() - {"note"}) > 1)
        required = [name for name in fields if questions[name] and name not in spared]
        day, kind, clock = ("time", "datetime", "{now}") if topic.timed else ("date", "date", "{today}")
        title, noun = topic.collection.replace("_", " "), topic.noun
        slots = " over ".join(f"{{{name}}}" for name in required or [first])
        return {
            "name": f"log_{noun.replace(' ', '_')}",
            "description": f"Add an entry to the log of {self.subject}.",
            "parameters": parameters(*properties.keys() - {*required}, **properties),
            "primitive": "records",
            "bounds": {
                "collection": topic.collection,
                "action": "add",
                "values": {day: clock, **{name: f"{{{name}}}" for name in properties}},
                "fields": {day: kind, **{name: fields.get(name, "text") for name in properties}},
                **({"measured": measured} if measured else {}),
            },
            "phrases": [f"log (a|my|the) {noun} [as|of|called] {slots}"],
            "examples": list(
                dict.fromkeys([*topic.examples, f"log my {noun}", f"add that to my {title} log"])
            ),
            "reply": f"Added to your {title}: {{entry}}.",
        }


def design(request: str) -> Design:
    """From words such as "the books I read, with the title and a rating". Raises `ToolError`."""
    request = " ".join(_HABIT.sub("", request.lower().replace("’", "'")).split())
    unit = ""
    for found in re.finditer(r",? in (\w+)\b", request):
        if known := unit_named(found[1]):
            request, unit = request.replace(found[0], "", 1), known.name
    subject, *listed = _FIELDS_FOLLOW.split(request, maxsplit=1)
    named = _named_fields("".join(listed))
    topic = _topic(subject.strip(), has_fields=bool(named.keys() - {"time", "date", "note"}))
    if "time" in named and "minutes" in topic.fields and not re.search(r"when|what time|of day", request):
        named = {"minutes" if name == "time" else name: kind for name, kind in named.items()}
    topic = replace(topic, timed=topic.timed or "time" in named or subject.startswith("when"))
    wanted = {
        next((same for same in _SAME_AS.get(name, ()) if same in topic.fields), name): kind
        for name, kind in named.items()
        if name not in ("time", "date", "note", "id", "when", "also", "today", "now", "entry", "result", UNIT)
    }
    own = {name: _kind(name) for name, question in topic.fields.items() if question or not wanted}
    fields = own | {name: own.get(name, kind) for name, kind in wanted.items()}
    return Design(topic, subject.strip()[:200], fields | {"note": "text"}, unit)


def _topic(subject: str, *, has_fields: bool) -> Topic:
    thing, _, doing = (part.strip() for part in re.sub(r"\b(?:i|we)\b", "|", subject, count=1).partition("|"))
    things, done = _naming_words(thing), _naming_words(doing)
    if known := topic_of(" ".join(things + done)) or topic_of(" ".join(things)):
        return known
    # "The pages I read" are pages, and "how long I practise the piano" is piano.
    words = things or (done[1:] if done[1:] and not topic_of(" ".join(done[1:])) else done)
    if things and done and things[0] in ("time", "hours", "minutes"):
        words = done[1:] or done
    if not words:
        raise ToolError("I didn't catch what to track. Say, for instance, “start tracking my walks”.")
    name = " ".join(words[:NAME_WORDS])
    plural = name.endswith("s") and not name.endswith(("ss", "us", "is"))
    noun = re.sub(r"ies$", "y", name).removesuffix("s") if plural else name
    examples: tuple[str, ...] = (f"log 2 {name}", f"I did 10 {name}", f"I had a {noun}")
    fields = {"quantity": "How many?" if plural else "How much?" * ("much" in thing)}
    if like := topic_of(words[-1]):
        fields, examples = dict(like.fields), (f"log the {noun}",)
    if re.search(r"\b(?:how long|time|hours|minutes|practi[cs]\w+)\b", subject):
        fields = {"hours" if "hours" in subject else "minutes": "For how long?"}
        examples = (f"log 2 hours of {name}", f"I did {name} for 20 minutes")
    elif re.search(r"\b(?:spen[dt]\w*|pay|paid|costs?)\b", subject):
        fields, examples = (
            {"amount": "How much was it?"},
            (f"I spent 20 euros on {name}", f"log 20 for {name}"),
        )
    elif re.match(r"who|what|which|where", subject):
        fields, examples = {"what": "What shall I put down?"}, (f"log the {noun}",)
    elif not (like or plural or fields["quantity"]):
        examples = (f"log {name}", f"log 30 minutes of {name}", f"my {name} is 12", f"I did {name} today")
    if has_fields and not like and "quantity" in fields:
        fields, examples = {}, (f"log the {noun}",)
    return Topic(collection_name(name), noun, name, fields, examples)


def _naming_words(words: str) -> list[str]:
    plain = re.sub(r"'s\b|'|[ -](?=ups?\b)", "", words)
    return [word for word in re.findall(r"[a-z][a-z0-9]{0,17}", _unaccented(plain)) if word not in _NO_NAME]


def _unaccented(words: str) -> str:

    return normalize("NFKD", words).encode("ascii", "ignore").decode()


def _named_fields(listed: str) -> Fields:
    """From "the title, which is text, and a rating out of five"."""
    fields: Fields = {}
    listed = re.sub(r",? (?:which is|as) (?:an? )?(?:whole )?(text|number)\b", r"=\1", listed)
    for item in re.split(r",|\b(?:and|plus|with)\b", listed):
        said, _, kind = re.sub(r"\bout of \w+|^ *(?:also|the|an?|my|its|their) ", "", item).partition("=")
        name = next((name for form, name in _SAID_AS.items() if re.fullmatch(form, said.strip())), "")
        words = ["time"] if said.strip() == "time" else _naming_words(said)[:NAME_WORDS]
        name = name or "_".join(words)
        another_log = (
            any(roots(name) == roots(topic.collection) for topic in TOPICS) and _kind(name) == "text"
        )
        if name and not (another_log and item.strip().startswith("my ")):
            fields[name] = kind.split()[0] if kind.split()[:1] in (["text"], ["number"]) else _kind(name)
    if len(fields) > MAX_NAMED_FIELDS:
        raise ToolError(f"A tracker takes at most {MAX_NAMED_FIELDS} fields.")
    return fields


def _kind(name: str) -> str:
    last = name.split("_")[-1]
    return "number" if last in _NUMBERS.split() or measure_of(last) or unit_of(name) else "text"
