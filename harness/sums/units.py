"""Converting between units, by the names that people use. Pint knows their sizes."""

import re
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from ..phrases.numbers import parse_exact
from ..phrases.runs import runs, strangers, vocabulary, words_of
from ..tool import Arguments, ToolError
from .arithmetic import spoken_number

# Pint's name, then the one to say, then any others. "metre" also stands for "meter", and each for its plural.
_NAMES = """
millimeter: millimetre, mm | centimeter: centimetre, cm | decimeter: decimetre | meter: metre, m
kilometer: kilometre, km | micrometer: micrometre, micron | nanometer: nanometre | inch: inch | foot: foot, ft
yard: yard, yd | mile: mile, mi | nautical_mile: nautical mile | furlong: furlong | light_year: light year
milligram: milligram, mg | microgram: microgram | gram: gram, g, gramme | kilogram: kilogram, kg, kilo
ounce: ounce, oz | pound: pound, lb | stone: stone | metric_ton: tonne, metric ton | ton: US ton, ton
milliliter: millilitre, ml, cc | centiliter: centilitre, cl | deciliter: decilitre, dl | liter: litre, l
teaspoon: teaspoon, tsp, tea spoon | tablespoon: tablespoon, tbsp, table spoon | cup: cup, US cup
fluid_ounce: fluid ounce, fl oz | pint: US pint, pint | quart: quart, qt | gallon: US gallon, gallon, gal
imperial_pint: imperial pint, UK pint, British pint | imperial_gallon: imperial gallon, UK gallon
meter**3: cubic metre | foot**3: cubic foot | inch**3: cubic inch | yard**3: cubic yard
meter**2: square metre, sq m | foot**2: square foot, sq ft | inch**2: square inch | yard**2: square yard
centimeter**2: square centimetre | kilometer**2: square kilometre | mile**2: square mile
international_acre: acre | hectare: hectare
degC: degree Celsius, celsius, centigrade, c, degree c, degree centigrade
degF: degree Fahrenheit, fahrenheit, f, degree f | kelvin: kelvin, degree kelvin
millisecond: millisecond, ms | second: second, sec | minute: minute, min | hour: hour, hr | day: day
week: week | fortnight: fortnight | common_month: month | common_year: year
mph: mile per hour, mph, mile an hour
kph: kilometre per hour, kph, km/h, kmh, km per hour, kilometre an hour
mps: metre per second, m/s | knot: knot
bit: bit | byte: byte | kilobyte: kilobyte, kb | megabyte: megabyte, mb | gigabyte: gigabyte, gb, gig
terabyte: terabyte, tb | mebibyte: mebibyte, mib | gibibyte: gibibyte, gib
joule: joule | kilojoule: kilojoule, kj | kilocalorie: kilocalorie, kcal, calorie | kWh: kilowatt hour, kwh
watt: watt | kilowatt: kilowatt, kw | horsepower: horsepower, hp
bar: bar | psi: psi | pascal: pascal | kilopascal: kilopascal, kpa | atmosphere: atmosphere
radian: radian | degree: degree
"""
_GRAMS_IN_A_CUP = {
    "water": 237, "milk": 245, "cream": 238, "flour": 125, "sugar": 200, "brown sugar": 220,
    "icing sugar": 120, "powdered sugar": 120, "butter": 227, "oil": 218, "honey": 340, "rice": 185,
    "oats": 90,
}  # fmt: skip
_CURRENCY = re.compile(
    r"(?i)[$£€¥]|\b(?:dollars?|euros?|yen|yuan|rupees?|pesos?|francs?|kron\w+|sterling|quid|usd|eur|gbp)\b"
)
_SMALLER = {"foot": "inch", "stone": "pound", "pound": "ounce", "hour": "minute", "minute": "second"}
_SPANS = {
    "millisecond",
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "fortnight",
    "common_month",
    "common_year",
}
_AROUND = vocabulary(
    "§ how many much what what's whats are there in into as convert converted converting "
    "conversion change turn",
    "express equal equals equivalent make makes up do does go goes come comes fit hold holds number "
    "amount total",
    "between and from far long tall heavy hot cold big fast weigh help understand way proper "
    "that per if have",
    "measure out work calculate find get translate",
)
_AT_A_RATE = re.compile(
    r"(?i)(?:convert |what's |what is |how much is )?(.+) (?:to|in|into) (\w+),? at (?:a rate of )?(.+)"
)


class Unit(NamedTuple):
    pint: str
    name: str


class Measure(NamedTuple):
    many: Fraction | None
    unit: Unit
    words: str


def convert(amount: str, to: str, rate: str = "") -> str:
    if rate or _CURRENCY.search(f"{amount} {to}"):
        return _exchange(amount, to, rate)
    (given, rest), (wanted, _) = _measures(amount), _measures(to)
    food = _food(f"{amount} {to}")
    if not given or not wanted or strangers(rest.replace(food, ""), _AROUND):
        raise ToolError(f"I do not know “{to if given and not wanted else amount}” as a measure.")
    target, start = wanted[0].unit, given[0].unit
    if start.pint == "degree" and target.pint in ("degC", "degF"):
        start = _unit("f" if target.pint == "degC" else "c") or start
    start, target = _poured(start, target, food), _poured(target, start, food)
    parts = [(Fraction(1) if each.many is None else each.many, each.unit) for each in given]
    parts[0] = parts[0][0], start
    value = sum((_converted(many, unit, target, food) for many, unit in parts), Fraction())
    result = _counted(value, target)
    if len(wanted) == 2 and _SMALLER.get(target.pint) == wanted[1].unit.pint:
        size = _converted(Fraction(1), target, wanted[1].unit, "")
        whole, left = divmod(round(value * size, 1), size)
        result = (
            f"{'about ' * (whole + left / size != value)}{_counted(Fraction(whole), target)} "
            f"{_counted(left, wanted[1].unit)}"
        )
    elif len(wanted) == 2:
        result += f", or {_counted(_converted(value, target, wanted[1].unit, food), wanted[1].unit)}"
    if food and _is_volume(start) != _is_volume(target):
        result = f"about {result.removeprefix('about ')}"
    said = " ".join(_counted(many, unit, 6) for many, unit in parts).replace("about ", "")
    return f"{said}{f' of {food}' * bool(food)} is {result}."


def read_conversion(words: str) -> Arguments | None:
    if (money := _AT_A_RATE.fullmatch(words)) and _CURRENCY.search(words) and parse_exact(money[3]):
        return {"amount": money[1], "to": money[2], "rate": money[3]}
    measures, rest = _measures(words)
    food = _food(rest)
    if len(measures) < 2 or strangers(rest.replace(food, ""), _AROUND):
        return None
    # What is wanted follows "how many", or else has no number before it.
    asked = re.search(r"(?:how many|how much|number of|amount of) §(?: and §)?", rest)
    places = range(rest[: asked.start()].count("§"), rest[: asked.end()].count("§")) if asked else None
    wanted = (
        [measures[at] for at in places] if places else [each for each in measures[1:] if each.many is None]
    )
    if not places and measures[0].many is None and measures[-1].many is not None:
        wanted = measures[:1]
    given = [each for each in measures if not any(each is other for other in wanted)]
    if not wanted or not given or any(each.many is not None for each in wanted) or len(wanted) > 2:
        return None
    if len(given) > 1 and [_SMALLER.get(given[0].unit.pint)] != [each.unit.pint for each in given[1:]]:
        return None
    units = {each.unit.pint for each in measures}
    if len(units) < 2 or ("kilocalorie" in units and not units & {"joule", "kilojoule", "kWh"}):
        return None
    if units & _SPANS and not units <= _SPANS:  # "How many miles in a day" asks something else.
        return None
    amount = " ".join(each.words for each in given) + f" of {food}" * bool(food)
    return {"amount": amount, "to": " and ".join(each.words for each in wanted)}


def amend_conversion(last: Arguments, fragment: str) -> Arguments | None:
    """ "In miles", "ten kilos" or "twelve"."""
    given, _ = _measures(str(last.get("amount", "")))
    if given and _signed(fragment) is not None:
        food = _food(str(last["amount"]))
        return {**last, "amount": f"{fragment} {given[0].unit.name}{f' of {food}' * bool(food)}"}
    measures, rest = _measures(fragment)
    if food := _food(rest):
        amount = " ".join(each.words for each in measures or given)
        return (
            None if strangers(rest.replace(food, ""), _AROUND) else {**last, "amount": f"{amount} of {food}"}
        )
    if not measures or strangers(rest, _AROUND) or len({each.many is None for each in measures}) > 1:
        return None
    if measures[0].many is None:
        return {**last, "to": " and ".join(each.words for each in measures)}
    return {**last, "amount": " ".join(each.words for each in measures)}


def _measures(text: str) -> tuple[list[Measure], str]:
    """Each unit with the number before it, and the other words with a mark in their place."""
    text = re.sub(r"(\d)' ?(\d+)\"?", r"\1 feet \2 inches", text).replace("°", " degrees ")
    words = words_of(re.sub(r"(?<=\d)-?(?=[a-z])|(?<=[a-z])-", " ", text.lower()))
    found: list[Measure] = []
    rest: list[str] = []
    done = 0
    for run in runs(words, _unit):
        starts = range(done, run.start)
        start = next((at for at in starts if _signed(" ".join(words[at : run.start])) is not None), run.start)
        unit, many = _unit(" ".join(words[run])), _signed(" ".join(words[start : run.start]))
        assert unit
        found.append(Measure(many, unit, " ".join(words[start : run.stop])))
        rest, done = [*rest, *words[done:start], "§"], run.stop
        following = words[done : done + 2]
        smaller = parse_exact(following[0]) if following and many else None
        implied = _unit(_SMALLER.get(unit.pint, ""))
        if smaller and implied and not _unit("".join(following[1:])):  # "5 foot 9".
            found.append(Measure(smaller, implied, f"{following[0]} {_plural(implied.name)}"))
            rest, done = [*rest, "§"], done + 1
    return found, " ".join([*rest, *words[done:]])


def _signed(words: str) -> Fraction | None:
    number, is_negative = re.subn(r"^(?:minus|negative) ", "", words)
    if number in ("a", "an"):
        return Fraction(1)
    value = None if number.startswith("and ") else parse_exact(re.sub(r"(?: of)?(?: an?)?$", "", number))
    return -value if value and is_negative else value


def _unit(words: str) -> Unit | None:
    return _units().get(words.replace("meter", "metre").replace("liter", "litre"))


@cache
def _units() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for entry in re.split(r" \| |\n", _NAMES.strip()):
        pint, _, listed = entry.partition(": ")
        names = listed.split(", ")
        units |= {form.lower(): Unit(pint, names[0]) for name in names for form in (name, _plural(name))}
    return units


def _plural(name: str) -> str:
    if name in ("psi", "horsepower"):
        return name
    if "foot" in name:
        return name.replace("foot", "feet")
    if leading := re.fullmatch(r"(\w+)( (?:per|an) .+)|(degree)( .+)", name):
        return f"{leading[1] or leading[3]}s{leading[2] or leading[4]}"
    return f"{name}{'es' if name.endswith('ch') else 's'}"


def _counted(value: Fraction, unit: Unit, places: int = 2) -> str:
    number = spoken_number(value, places if abs(value) >= 1 else places + 1)
    return f"{number} {unit.name if number.removeprefix('about ') == '1' else _plural(unit.name)}"


def _food(words: str) -> str:
    return max(
        (food for food in _GRAMS_IN_A_CUP if re.search(rf"\b{food}\b", words.lower())), key=len, default=""
    )


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    registry: Any = UnitRegistry(non_int_type=Fraction)
    registry.define("common_month = common_year / 12")
    registry.define("international_acre = 43560 * foot ** 2")
    return registry


def _is_volume(unit: Unit) -> bool:
    return bool(_registry().Quantity(1, unit.pint).check("[volume]"))


def _poured(unit: Unit, other: Unit, food: str) -> Unit:
    """Beside a cup, an ounce of nothing in particular is a fluid ounce."""
    is_fluid = unit.pint == "ounce" and _is_volume(other) and food in ("", "water", "milk", "cream", "oil")
    return Unit("fluid_ounce", "fluid ounce") if is_fluid else unit


def _converted(many: Fraction, start: Unit, target: Unit, food: str) -> Fraction:
    registry = _registry()
    quantity, wanted = registry.Quantity(many, start.pint), registry.Quantity(1, target.pint)
    if _is_volume(start) != _is_volume(target) and (quantity.check("[mass]") or wanted.check("[mass]")):
        if not food:
            raise ToolError("That depends on what is measured. Name it, such as flour, sugar or water.")
        density = registry.Quantity(Fraction(_GRAMS_IN_A_CUP[food]), "gram / cup")
        quantity = quantity * density if _is_volume(start) else quantity / density
    if not quantity.is_compatible_with(wanted):
        raise ToolError(f"I cannot convert {_plural(start.name)} to {_plural(target.name)}.")
    return Fraction(quantity.to(target.pint).magnitude)


def _exchange(amount: str, to: str, rate: str) -> str:
    if not (factor := parse_exact(rate)):
        raise ToolError("I do not have exchange rates. Give me the rate, as in “40 dollars to euros at 0.9”.")
    words = words_of(re.sub("[$£€¥]", " ", amount))
    if len(numbers := runs(words, parse_exact)) != 1:
        raise ToolError(f"I need an amount of money, not “{amount}”.")
    value = (parse_exact(" ".join(words[numbers[0]])) or 0) * factor
    return f"At that rate, {amount} is {spoken_number(Fraction(value), 2)} {to}."
