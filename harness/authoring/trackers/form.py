"""What an entry consists of, worked out from the definition of a tool that adds records."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...records.units import ANY, Unit, measure_of, unit_named, unit_of
from ..definition import Definition, slot_kind
from ..finder import COMMON_WORDS
from ..primitives.records import Records
from ..templates import CLOCK_SLOTS, slots
from .topics import roots, topic_of

WHEN = "when"
UNIT = "unit"
ALSO = "also"
"""Holds the further entries of one sentence."""

_NOTES = ("note", "notes", "comment", "comments", "remark", "remarks")
_DAYS = ("date", "day", "when", "time", "timestamp", "datetime")
_BOOKKEEPING = re.compile("creat|added|updated")
_LOGGING = re.compile(r"\W*(?:log|record|track|i)(?![a-z])", re.IGNORECASE)
_NO_SUBJECT = frozenset(roots("log record track tracker add entry note new list"))


@dataclass(frozen=True)
class Blank:
    """A parameter that words can fill."""

    name: str
    kind: Any
    """ "number", "text" or the choices."""
    required: bool
    question: str
    unit: Unit | None
    """The unit that it is always in."""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").lower()

    @property
    def measure(self) -> str:
        return self.unit.measure if self.unit else measure_of(self.name)


class Form:
    def __init__(self, definition: Definition, records: Records) -> None:
        self.definition = definition
        self.records = records
        values = records.values or {name: f"{{{name}}}" for name in definition.properties}
        dating = {
            slot
            for field, value in values.items()
            if records.fields.get(field) in ("date", "datetime") or field in _DAYS
            for slot in slots(value)
            if not _BOOKKEEPING.search(field)
        }
        own_days = sorted(dating & definition.properties.keys())
        skipped = (*own_days, *[UNIT] * bool(records.measured))
        self.blanks = [_blank(definition, name) for name in definition.properties if name not in skipped]
        self.figures = [blank for blank in self.blanks if blank.kind == "number"]
        self.texts = [blank for blank in self.blanks if blank.kind == "text" and blank.name not in _NOTES]
        self.note = next((b for b in self.blanks if b.kind == "text" and b.name in _NOTES), None)
        self.main = [f for f in self.figures if f.required or f.question or f is self.blanks[0]]
        """The figures that a number is taken for when nothing says what it is."""
        self.looks_back = bool(self.figures) or any(
            map(_LOGGING.match, (definition.name, *definition.templates))
        )
        """Its entries are of things done, so "on Friday" is the last one."""
        self.own_day = own_days[0] if own_days else ""
        clocked = not dating.isdisjoint(CLOCK_SLOTS) and WHEN not in definition.properties
        self.day = self.own_day or WHEN * clocked
        """The argument that says when, if one can."""
        fixed = [f for f in self.main[:1] if f.unit and UNIT not in definition.properties]
        self.measured = next((f for f in self.figures if f.name == records.measured), next(iter(fixed), None))
        """The figure that the argument `unit` goes with."""
        self.readable = not own_days[1:] and (not own_days or (self.own_day in _DAYS and self.looks_back))

    @property
    def parameters(self) -> dict[str, Any]:
        """The definition's own, and those that every entry may have."""
        more = {UNIT: {"type": "string", "description": "As said"}} if self.measured else {}
        if self.day and not self.own_day:
            more[WHEN] = {"type": "string", "description": "As said, if not today"}
        schema = {
            key: value for key, value in self.definition.parameters.items() if key != "additionalProperties"
        }
        own = self.definition.properties
        return schema | {"properties": {**own, **{name: more[name] for name in more if name not in own}}}

    @property
    def asks(self) -> Mapping[str, str]:
        return {
            blank.name: blank.question or _question(blank)
            for blank in self.blanks
            if blank.question or blank.required
        }

    def subject(self) -> tuple[set[str], set[str]]:
        """The roots of the words that mark an entry as this tool's, and of all that may stand beside them."""
        definition, collection = self.definition, self.records.collection
        named = [root for root in roots(collection) if root not in _NO_SUBJECT]
        topic = topic_of(" ".join(named) and re.sub(r"_(?:log|tracker|list|entries)$", "", collection))
        phrased = re.findall(r"[^\W_]+", re.sub(r"\{\w+\}", " ", " ".join(definition.templates)).lower())
        spoken = {root for word in phrased if word not in COMMON_WORDS | _NO_SUBJECT for root in roots(word)}
        units = {root for word in phrased if unit_named(word) for root in roots(word)}
        cues = {*named[:1], *(topic.roots if topic else ()), *(spoken - units - _NO_SUBJECT - {*named})}
        return cues, {*cues, *named, *roots(definition.name), *roots(definition.description)} - units


def form_of(definition: Definition) -> Form | None:
    primitive = definition.primitive
    adds = isinstance(primitive, Records) and primitive.action == "add" and ALSO not in definition.properties
    return Form(definition, primitive) if adds and isinstance(primitive, Records) else None


def _blank(definition: Definition, name: str) -> Blank:
    schema = definition.properties[name]
    description = str(schema.get("description", ""))
    required = name in definition.parameters.get("required", ())
    blank = Blank(name, slot_kind(schema), required, description * description.endswith("?"), None)
    if blank.kind != "number":
        return blank
    # A definition shows its unit in the name, after the slot in what is said, or in a description.
    wordings = " ".join([*definition.templates, definition.data.get("reply", "")])
    beside = re.findall(rf"([$€£])\{{{name}\}}|\{{{name}\}}[ (\[]*([^\W\d]+)", wordings)
    hints = [*map("".join, beside), *re.findall(r"\bin (\w+)", f"{description} {definition.description}")[:1]]
    units = (
        unit_named(hint, blank.measure or ANY) for hint in hints[: None if blank.measure else len(beside)]
    )
    return replace(blank, unit=unit_of(name) or next(filter(None, units), None))


def _question(blank: Blank) -> str:
    return f"How many {blank.unit.name}?" if blank.unit else f"What is the {blank.label}?"
