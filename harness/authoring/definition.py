"""A tool as data: read leniently, and refused in words that say how to mend it."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from ..phrases.book import Phrase
from ..records.fields import Fields, collection_name
from ..registry import MAX_NAME_LENGTH
from ..schema import strict_schema_problem
from ..tool import ToolError
from .primitives.base import Primitive
from .primitives.bounded import BOUNDED
from .primitives.python import Python
from .templates import CLOCK_SLOTS, SLOT, slots

MAX_DEFINITION_CHARACTERS = 40_000
MAX_SLOTS = 300
MAX_LIST_ITEMS = 10
PRIMITIVES: dict[str, type[Primitive]] = {**BOUNDED, "python": Python}

_TEXT_LIMITS = {"name": MAX_NAME_LENGTH, "description": 1000, "label": 120, "snippet": 200, "reply": 300}
_LISTS = ("guidelines", "phrases", "examples")
_KEYS = (*_TEXT_LIMITS, "parameters", "primitive", "bounds", *_LISTS)
_ITEM_CHARACTERS = 300

FieldsOf = Callable[[str], Fields | None]


class Definition:
    def __init__(self, data: Mapping[str, Any]) -> None:
        """From data that `parse` has already passed."""
        self.data = data
        self.name: str = data["name"]
        self.description: str = data["description"]
        self.parameters: Mapping[str, Any] = data["parameters"]
        self.properties: Mapping[str, Any] = self.parameters["properties"]
        self.templates: list[str] = data.get("phrases", [])
        self.examples: list[str] = data.get("examples", [])
        self.primitive = PRIMITIVES[data["primitive"]](data["bounds"])

    @property
    def text(self) -> str:
        return json.dumps(self.data)

    @property
    def hash(self) -> str:
        return digest(self.text)

    def as_file(self) -> bytes:
        return f"{json.dumps(self.data, indent=2)}\n".encode()

    def reach(self) -> tuple[str, ...]:
        return tuple(f"It can {line}." for line in self.primitive.reach())

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Each declared parameter and nothing else: as given, else its default, else None."""
        return {name: given.get(name, schema.get("default")) for name, schema in self.properties.items()}

    def phrase(self) -> Phrase:
        def whole_numbers(heard: dict[str, Any]) -> dict[str, Any] | None:
            integers = (
                heard.get(name, 0) for name, p in self.properties.items() if p.get("type") == "integer"
            )
            return None if any(value % 1 for value in integers) else heard

        kinds = {name: slot_kind(schema) for name, schema in self.properties.items()}
        return Phrase(self.templates, {name: kind for name, kind in kinds.items() if kind}, whole_numbers)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def slot_kind(schema: Mapping[str, Any]) -> Any:
    """How a parameter is heard in a phrase, or None if it cannot be spoken."""
    if schema.get("type") in ("number", "integer"):
        return "number"
    if "enum" in schema:
        return tuple(schema["enum"]) if all(isinstance(choice, str) for choice in schema["enum"]) else None
    return "text" if schema.get("type") == "string" else None


def unpacked(given: Mapping[str, Any]) -> dict[str, Any]:
    """Small models send objects as JSON text, one bullet as a bare text, and null for "left out"."""
    data = {key: value for key, value in given.items() if value is not None}
    for key in ("parameters", "bounds", *_LISTS):
        if isinstance(data.get(key), str):
            with suppress(ValueError, RecursionError):
                data[key] = json.loads(data[key])
        if key in _LISTS and isinstance(data.get(key), str):
            data[key] = [data[key]] if data[key] else []
    return data


def parse(given: Any, fields_of: FieldsOf) -> Definition:
    """Raises `ToolError` for whatever can be seen to be wrong without looking at other tools."""
    if not isinstance(given, Mapping):
        raise ToolError("A definition is a JSON object.")
    try:
        text = json.dumps(unpacked(given), allow_nan=False)
        if len(text) > MAX_DEFINITION_CHARACTERS or len(SLOT.findall(text)) > MAX_SLOTS:
            raise ToolError(
                f"A definition holds at most {MAX_DEFINITION_CHARACTERS:,} characters and {MAX_SLOTS} slots."
            )
        definition = Definition(_normalised(json.loads(text), fields_of))
        _check_slots(definition)
    except (RecursionError, ValueError):
        raise ToolError("The definition is nested too deeply, or is not plain JSON.") from None
    for guideline in definition.data.get("guidelines", []):
        if not re.search(rf"\b{definition.name}\b", guideline):
            raise ToolError(
                f"The guideline {guideline!r} does not name its tool. All tools' guidelines are listed flat, "
                f'so "this tool" could be any of them. Write "Use {definition.name} when …".'
            )
    return definition


def _normalised(given: dict[str, Any], fields_of: FieldsOf) -> dict[str, Any]:
    if unknown := [key for key in given if key not in _KEYS]:
        raise ToolError(
            f"A definition has no {unknown[0]!r}, only {', '.join(_KEYS)}. It is data: nothing can reshape "
            "the arguments before they are checked."
        )
    data: dict[str, Any] = {}
    for key, limit in _TEXT_LIMITS.items():
        if key in ("name", "description") or given.get(key):
            data[key] = _line(key, given.get(key), limit)
    if not re.fullmatch(r"(?!.*__)[a-z0-9_]+", given["name"]):
        raise ToolError(f"{given['name']!r} is not a name: use a to z, digits and single underscores.")
    data["parameters"] = _parameters(given.get("parameters", {}))
    data["primitive"] = str(given.get("primitive")).lower()
    if data["primitive"] not in PRIMITIVES:
        raise ToolError(f"primitive must be one of {', '.join(PRIMITIVES)}.")
    data["bounds"] = given.get("bounds")
    if not isinstance(data["bounds"], dict):
        raise ToolError(f"bounds must be an object, such as {PRIMITIVES[data['primitive']].EXAMPLE}")
    uses = data["bounds"].get("uses")
    for step in (data, *(uses if isinstance(uses, list) else ())):
        _note_fields(step, fields_of)
    for key in _LISTS:
        items = given.get(key, [])
        if not isinstance(items, list) or len(items) > MAX_LIST_ITEMS:
            raise ToolError(f"{key} must be a list of at most {MAX_LIST_ITEMS} texts.")
        if items:
            data[key] = [_line(f"Each of {key}", item, _ITEM_CHARACTERS) for item in items]
    return data


def _line(what: str, value: Any, limit: int) -> str:
    if not isinstance(value, str) or not 0 < len(value.strip()) <= limit:
        raise ToolError(f"{what} must be a text of 1 to {limit} characters.")
    return " ".join(value.split())


def _note_fields(step: Any, fields_of: FieldsOf) -> None:
    """With its collection's fields written in, a definition also works in a project that lacks them."""
    bounds = step.get("bounds") if isinstance(step, dict) and step.get("primitive") == "records" else None
    if isinstance(bounds, dict) and isinstance(name := bounds.get("collection"), str):
        bounds.setdefault("fields", fields_of(collection_name(name)))


def _parameters(schema: Any) -> dict[str, Any]:
    if isinstance(schema, dict) and "type" not in schema and not any(key[:1] == "$" for key in schema):
        if "properties" not in schema:  # Just the properties, such as {"km": "number"}.
            properties = {name: {"type": p} if isinstance(p, str) else p for name, p in schema.items()}
            schema = {"properties": properties, "required": list(properties)}
        schema = {"type": "object", **schema}
    if problem := strict_schema_problem(schema):
        raise ToolError(f"{problem}. Model servers reject such a schema.")
    properties = schema.setdefault("properties", {})
    for name in (*properties, *schema.get("required", [])):
        if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) or not isinstance(
            properties.get(name), dict
        ):
            raise ToolError(f"The parameter {name!r} needs a schema, and a name of letters, digits and _.")
    for key, value in _entries(schema):
        _check_keyword(schema, key, value)
    return dict(schema)


def _entries(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _entries(child)


def _check_keyword(schema: Mapping[str, Any], key: str, value: Any) -> None:
    if key in ("$ref", "$dynamicRef"):
        group, _, name = str(value).removeprefix("#/").partition("/")
        if group not in ("$defs", "definitions") or name not in schema.get(group, {}):
            raise ToolError(f"parameters has a {key} to {value!r}. It may only name one of its own $defs.")
    # Patterns are matched by Voicebox itself, with no time limit, so one that can backtrack would hang it.
    patterns = value if key == "patternProperties" else [value] if key == "pattern" else []
    for pattern in (pattern for pattern in patterns if isinstance(pattern, str)):
        bare = re.sub(r"\\.|\[[^\]]*\]", "x", pattern)
        if re.search(r"\)[*+{]", bare) or len(re.findall(r"[*+]|,\d*\}", bare)) > 3 or len(bare) > 60:
            raise ToolError(f"The pattern {pattern!r} could take too long. Use a plainer one, or an enum.")


def _check_slots(definition: Definition) -> None:
    names, primitive, data = list(definition.properties), definition.primitive, definition.data
    for place, used, more in (
        ("bounds", primitive.slots, CLOCK_SLOTS),
        ("label", slots(data.get("label")), ()),
        (
            "reply",
            slots(data.get("reply")),
            (*CLOCK_SLOTS, "result", *["entry"] * (data["bounds"].get("action") == "add")),
        ),
        ("phrases", slots(definition.templates), ()),
    ):
        if unknown := sorted(used - {*names, *more}):
            raise ToolError(
                f"{{{unknown[0]}}} in {place} is not a parameter. Add it to parameters, or use one of: "
                f"{', '.join((*names, *more)) or 'none'}."
            )
    primitive.check_parameters(names)
