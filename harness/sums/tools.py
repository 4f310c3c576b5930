"""The tools that do arithmetic and convert units."""

from ..registry import Domain
from ..session import Session
from ..tool import Arguments, Hearing, Tool, parameters
from . import questions, units

SUMS = Domain(
    "sums and units",
    patterns=(
        r"\d ?(?:%|percent) (?:of|off|tip)\b|\b(?:square root|divided by|multiplied by|to the power)\b",
        r"\d (?:times|plus|minus|[x*×÷]) \d|\bconvert \d"
        r"|\b(?:in|to) (?:celsius|fahrenheit|kilo\w+|miles|grams)\b",
    ),
)


def _settle_conversion(arguments: Arguments, _: str) -> Arguments:
    """A small model fills every blank, if need be with the unit that it has just used."""
    amount = arguments.get("amount", "").lower().split()
    is_real = {
        "to": arguments.get("to", "").lower() not in amount,
        "rate": any(map(str.isdigit, arguments.get("rate", ""))),
    }
    return {name: value for name, value in arguments.items() if is_real.get(name, True)}


def register(session: Session) -> None:
    session.registry.add_domain(SUMS)
    text = {"type": "string", "maxLength": 100}
    for tool in (
        Tool(
            "calculate",
            'Exact arithmetic, in signs or words: "(2+3)^2", "15% tip on $80 split 3 ways".',
            parameters(expression="string"),
            lambda call: questions.answer(call.arguments["expression"]),
            SUMS.name,
            read_only=True,
            label="Work out {expression}",
            hearing=Hearing(
                questions.read_sum,
                questions.amend_sum,
                {"expression": "What is the sum?"},
                sample=("What's 12% of 50?", {"expression": "12% of 50"}),
                everyday=True,
            ),
        ),
        Tool(
            "convert_units",
            'Convert an amount like "5 miles" or "2 cups of flour". Money needs a rate.',
            parameters("rate", amount=text, to=text, rate=text),
            lambda call: units.convert(
                call.arguments["amount"], call.arguments["to"], call.arguments.get("rate", "")
            ),
            SUMS.name,
            read_only=True,
            label="Convert {amount} to {to}",
            hearing=Hearing(
                units.read_conversion,
                units.amend_conversion,
                {"amount": "What shall I convert?", "to": "To which unit?"},
                settle=_settle_conversion,
                everyday=True,
            ),
        ),
    ):
        session.registry.add_tool(tool)
