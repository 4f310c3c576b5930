"""How an authored tool is asked for, all worked out from its definition."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from ..phrases.book import Phrase
from ..records.days import names_a_time, take_moment
from ..tool import Hearing
from .calculating import Calculation
from .definition import Definition, slot_kind
from .primitives.python import Python
from .spoken import sayings
from .templates import CLOCK_SLOTS, slots
from .trackers.form import Form
from .trackers.reading import Reader, runs_on
from .trackers.topics import topic_of

MAX_EXAMPLES = 9


def examples(definition: Definition, form: Form | None) -> list[str]:
    """Its own come first. The rest let a definition that has none be found as well."""
    topic = topic_of(form.records.collection) if form else None
    found = [*definition.examples, *(topic.examples if topic else ()), *islice(sayings(definition), 3)]
    found += [definition.name.replace("_", " "), definition.description.partition(". ")[0]]
    return list(dict.fromkeys(found))[:MAX_EXAMPLES]


def hearing(
    definition: Definition, form: Form | None, is_alone: Callable[[], bool], is_newest: Callable[[], bool]
) -> Hearing:
    if form:
        reader = Reader(form, is_alone)
        return Hearing(reader.read, reader.amend, form.asks, settle=reader.settle, everyday=True)
    asks = {
        name: f"What is the {name.replace('_', ' ')}?" for name in definition.parameters.get("required", ())
    }
    if isinstance(definition.primitive, Python) and definition.primitive.read_only:
        calculation = Calculation(definition, is_newest)
        return Hearing(calculation.read, calculation.amend, asks)
    return Hearing(asks=asks)


def phrase(definition: Definition, form: Form | None) -> Phrase:
    """Its phrases, whose free slots take neither a day nor a second request for text."""
    plain = definition.phrase()
    kinds = {name: slot_kind(schema) for name, schema in definition.properties.items()}
    dated = form.day if form else not slots(definition.data["bounds"]).isdisjoint(CLOCK_SLOTS)

    def arguments(heard: dict[str, Any]) -> Mapping[str, Any] | None:
        has_figure = any(kinds[name] == "number" for name in heard)
        looks_back = form.looks_back if form else has_figure
        for name in [name for name in heard if kinds[name] == "text" and not (form and name == form.own_day)]:
            if runs_on(heard[name], has_figure=has_figure):
                return None
            text, when = take_moment(heard[name], only_past=not looks_back) if dated else (heard[name], "")
            text = text.strip(" ,")
            if when and not (form and text and heard[name].startswith(text) and form.day not in heard):
                return None
            if (dated and looks_back and names_a_time(text)) or (
                form and Reader(form, bool).holds_more(text)
            ):
                return None
            heard |= {name: text, form.day: when} if form and when else {}
        return plain.arguments(heard) if plain.arguments else heard

    return replace(plain, arguments=arguments)
