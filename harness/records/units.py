"""Figures and their units, as people say them in an entry."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..phrases.numbers import parse_number
from ..phrases.times import parse_duration
from ..tool import ToolError

ANY = "any"
"""The measure of a field that takes whatever unit it is first given."""

_LONGEST_FIGURE = 9
_WORD = re.compile(r"[$€£]|(?<![\w.])-?\d+(?:[.,:]\d+)*(?!\d*(?:st|nd|rd|th)\b)|[^\W_]+(?:'\w+)?|[^\s-]")
_COUNTS = {"a": 1, "an": 1, "another": 1, "a couple of": 2, "a quarter of a": 0.25, "a dozen": 12}
_TIMES = {"once": 1, "twice": 2}


@dataclass(frozen=True)
class Unit:
    name: str
    singular: str
    measure: str
    size: float | None
    """None where there is no fixed rate, as for a bottle or a currency."""
    spellings: tuple[str, ...]

    def said(self, value: float) -> str:
        return f"{figure(value)} {self.singular if value == 1 else self.name}"


_SIZES: dict[str, dict[str, float | None]] = {
    "distance": {
        "kilometres kilometre kilometers kilometer km kms k": 1000,
        "metres metre meters meter m": 1,
        "centimetres centimetre centimeters centimeter cm": 0.01,
        "miles mile mi": 1609.344,
        "yards yard": 0.9144,
        "inches inch": 0.0254,
        "lengths length laps lap": None,
    },
    "weight": {
        "kilograms kilogram kilos kilo kg kgs": 1000,
        "grams gram g": 1,
        "milligrams milligram mg": 0.001,
        "pounds pound lbs lb": 453.59237,
        "ounces ounce oz": 28.349523,
        "stone stone stones": 6350.29318,
    },
    "volume": {
        "litres litre liters liter l": 1000,
        "millilitres millilitre milliliters milliliter ml mls": 1,
        "glasses glass": 250,
        "cups cup mugs mug": 250,
        "ounces ounce oz": 29.57353,
        "pints pint": None,
        "gallons gallon": None,
        "bottles bottle": None,
    },
    "duration": {
        "hours hour hrs hr h": 3600,
        "minutes minute mins min": 60,
        "seconds second secs sec": 1,
    },
    "money": dict.fromkeys(
        (
            "euros euro eur €",
            "dollars dollar bucks usd $",
            "pounds pound quid gbp £",
            "yen yen",
            "rupees rupee",
        )
    ),
    "energy": {"calories calorie kcal cal cals": 1},
}
_UNITS = [
    Unit(names.split()[0], names.split()[1], measure, size, tuple(names.split()))
    for measure, sizes in _SIZES.items()
    for names, size in sizes.items()
]
_MEASURES = {measure: measure for measure in ("distance", "weight", "volume", "duration")}
_MEASURES |= {"amount": "money", "price": "money", "cost": "money", "quantity": ANY, "dose": ANY}


@dataclass(frozen=True)
class Quantity:
    value: float
    unit: str
    """As it was said, in lower case. Empty if none was."""
    start: int
    end: int
    article: bool = False
    """It is only an "a", which counts something or nothing, by what follows."""


def unit_named(word: str, measure: str = ANY) -> Unit | None:
    """The measure settles whether pounds are money."""
    word = word.strip().lower()
    return next((unit for unit in _UNITS if word in unit.spellings and measure in (ANY, unit.measure)), None)


def unit_of(field: str) -> Unit | None:
    """The unit in a field's name: km, or distance_km."""
    first, last = field.lower().split("_")[0], field.lower().split("_")[-1]
    unit = unit_named(last, measure_of(first) or ANY) if len(last) > 1 or last != first else None
    return unit if last not in ("length", "min", "second", "glass") or first == "duration" else None


def measure_of(field: str) -> str:
    """What a field of this name measures, in whichever unit. Empty for a plain number."""
    return _MEASURES.get(field.lower(), "")


def converted(value: float, said: str, wanted: str, measure: str = ANY) -> float:
    """Raises `ToolError` where there is no fixed rate."""
    pairs = [(unit_named(said, m), unit_named(wanted, m)) for m in _SIZES if measure in (ANY, m)]
    for source, target in pairs:
        if source and source is target:
            return value
        if source and target and source.size and target.size:
            exact = value * source.size / target.size
            return round(exact, 2 if abs(exact) >= 0.1 else 6)
    if said.lower().removesuffix("s") == wanted.lower().removesuffix("s"):
        return value
    raise ToolError(f"That is kept in {wanted}, and I can't turn {said} into those. Say it in {wanted}.")


def figure(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").rstrip(".") if abs(value) >= 10_000 else f"{value:g}"


def quantities(text: str) -> Iterator[Quantity]:
    """Every figure in the text, with its unit: "5K", "$12.50", "a glass", "an hour and a half"."""
    words = list(_WORD.finditer(text))
    plain = [word[0].lower() for word in words]
    at = 0
    while at < len(words):
        if found := _quantity(plain[at : at + _LONGEST_FIGURE]):
            size, value, unit = found
            article = not unit and plain[at] in _COUNTS and size == 1
            yield Quantity(value, unit, words[at].start(), words[at + size - 1].end(), article)
        at += found[0] if found else 1


def _quantity(words: list[str]) -> tuple[int, float, str] | None:
    """How many of the words the figure at their start takes, its value and its unit."""
    if words[0] in ("$", "€", "£"):
        number = _number(words[1:])
        return number and (number[0] + 1, number[1], words[0])
    if words[0] in _TIMES:
        return 1, _TIMES[words[0]], ""
    if (number := _number(words)) is None:
        return None
    size, value = number
    if words[size : size + 1] == ["more"]:
        size += 1
    if size == len(words) or (unit := unit_named(words[size])) is None:
        return size, value, ""
    said, rest = words[size], words[size + 1 :]
    if unit.measure == "duration" and unit.size:
        for end in range(len(words), size + 1, -1):
            if words[end - 1] != "and" and (seconds := parse_duration(" ".join(words[:end]))):
                return end, round(seconds / unit.size, 2), said
    if rest[:3] == ["and", "a", "half"]:
        return size + 4, value + 0.5, said
    # "12 stone 4" and "3 euros 50" end in a smaller unit that is seldom said.
    parts = 14 if unit.name == "stone" else 100 if unit_named(said, "money") else 0
    if parts and (small := _number(rest)) and rest[0] not in _COUNTS and 0 < small[1] < parts:
        named = rest[small[0] : small[0] + 1] in (["pounds"], ["lb"], ["lbs"], ["cents"], ["pence"])
        return size + 1 + small[0] + named, round(value + small[1] / parts, 2), said
    return size + 1, value, said


def _number(words: list[str]) -> tuple[int, float] | None:
    for size in range(len(words), 0, -1):
        said = " ".join(words[:size])
        if words[0] != "and" and (value := _COUNTS.get(said, parse_number(said))) is not None:
            return size, value
    return None
