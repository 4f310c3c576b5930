"""Words that are said one way and written in several. A template that has one matches them all."""

_UNITS = (
    "km kms k kilometre kilometres kilometer kilometers",
    "m metre metres meter meters",
    "cm centimetre centimetres centimeter centimeters",
    "mi mile miles",
    "kg kgs kilo kilos kilogram kilograms",
    "g gram grams",
    "lb lbs pound pounds",
    "oz ounce ounces",
    "l litre litres liter liters",
    "ml millilitre millilitres milliliter milliliters",
    "kcal calorie calories",
    "h hr hrs hour hours",
    "min mins minute minutes",
    "sec secs second seconds",
)

UNIT = f"(?:{'|'.join(' '.join(_UNITS).split())})"
"""A regular expression for any spelling of any unit."""
SPELLINGS = {word: f"({'|'.join(group.split())})" for group in (*_UNITS, "a an") for word in group.split()}
"""Each word as a template's choice of all its spellings."""
