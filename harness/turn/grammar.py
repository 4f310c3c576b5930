"""A small model's calls: written `name("first", 2)`, under a grammar that lets it invent nothing."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..phrases.numbers import parse_number
from ..tool import Arguments, Choices, Tool

MOST_ARGUMENTS = 6
MOST_CHOICES = 60
COPIED_WORDS = 120
NUMBER_WORDS = 5

_NOT_SAID = '""'
_WORD = re.compile(r"[^\s\"“”,;:!?]+(?:[,:]\d[^\s\"“”,;:!?]*)*")
_SHARED_RULES = r"""
talk ::= [^a-z<`({\[ \n] [^\x00]*
text ::= "\"" ([^"\\\x00-\x1f] | "\\" ["\\nt])* "\""
figure ::= "-"? ("0" | [1-9] [0-9]{0,14}) ("." [0-9]{1,10})?
json ::= text | figure | "true" | "false" | array | object
array ::= "[" (json (", " json)*)? "]"
object ::= "{" (text ": " json (", " text ": " json)*)? "}"
"""


def argument_names(tool: Tool) -> list[str]:
    """Those that a small model is asked for, in order: all that are required, and the first of the rest."""
    required = tool.parameters.get("required", ())
    names = list(tool.parameters.get("properties", {}))
    optional = [name for name in names if name not in required][: max(MOST_ARGUMENTS - len(required), 0)]
    return [name for name in names if name in required or name in optional]


def signature(tool: Tool) -> str:
    return f"{tool.name}({', '.join(argument_names(tool))})"


def write_call(tool: Tool, arguments: Arguments) -> str:
    values = [_json(arguments.get(name, "")) for name in argument_names(tool)]
    while values and values[-1] == _NOT_SAID:
        values.pop()
    return f"{tool.name}({', '.join(values)})"


def read_call(tool: Tool, text: str) -> Arguments:
    """Raises `ValueError` for a call that was cut off."""
    values = json.loads(f"[{text.strip().removeprefix(f'{tool.name}(').removesuffix(')')}]")
    return {name: value for name, value in zip(argument_names(tool), values, strict=False) if value != ""}


def grammar(words: str, tools: Iterable[tuple[Tool, Choices]], earlier: Arguments, *, talk: bool) -> str:
    """One call of one of these tools, or else plain words if `talk`. `earlier` values may be used again."""
    calls = [_call(tool, choices, earlier) for tool, choices in tools]
    rules = [f"root ::= {_either([*calls, *['talk'] * talk])}", *_copying_rules(words)]
    return "\n".join(rules) + _SHARED_RULES


def _call(tool: Tool, choices: Choices, earlier: Arguments) -> str:
    rest = ""
    for position, name in reversed(list(enumerate(argument_names(tool)))):
        schema = tool.parameters["properties"][name]
        again = [_literal(_json(earlier[name]))] if name in earlier else []
        value = _value(schema, choices.get(name), composed=name in tool.hearing.composed)
        rest = f"({_literal(', ') * bool(position)} {_either([*value, *again, _literal(_NOT_SAID)])} {rest})?"
    return f"{_literal(tool.name + '(')} {rest} {_literal(')')}"


def _value(schema: Any, choices: Sequence[str] | None, *, composed: bool) -> list[str]:
    schema = schema if isinstance(schema, Mapping) else {}
    if (listed := choices if choices is not None else schema.get("enum")) is not None:
        one = [_literal(_json(choice)) for choice in listed[:MOST_CHOICES]]
        return [_array_of(one)] if one and schema.get("type") == "array" else one
    match schema.get("type"):
        case "string":
            return ["text" if composed else "copied"]
        case "number" | "integer":
            return ["figure" if composed else "number"]
        case "boolean":
            return ['"true"', '"false"']
        case "array":
            return [_array_of(_value(schema.get("items"), None, composed=composed))]
        case "object":
            return ["object"]
        case _:
            return ["json"] if composed else ["copied", "number"]


def _copying_rules(words: str) -> list[str]:
    """`copied` is any run of the person's words, and `number` is any number among them."""
    plain = re.sub(r"[\s\x00-\x1f]+", " ", words)
    found = [(word.start(), word.start() + len(word[0].rstrip(".") or ".")) for word in _WORD.finditer(plain)]
    if not 0 < len(found) <= COPIED_WORDS:
        return ["copied ::= text", "number ::= figure"]
    rules = [f'copied ::= "\\"" {_either([f"from{index}" for index in range(len(found))])} "\\""']
    numbers: list[str] = []
    for index, (start, end) in enumerate(found):
        word = plain[start:end]
        rule = f"from{index} ::= {_either([_quoted(form) for form in (word, word[:1].lower() + word[1:])])}"
        if index + 1 < len(found):
            rule += f" ({_quoted(plain[end : found[index + 1][0]])} from{index + 1})?"
        rules.append(rule)
        runs = [plain[start:last] for _, last in found[index : index + NUMBER_WORDS]]
        values = map(parse_number, (*runs, *re.findall(r"\d[\d,]*(?:\.\d+)?", word)))
        numbers += [_literal(_json(value)) for value in values if value is not None]
    return [*rules, f"number ::= {_either(numbers or [_literal(_NOT_SAID)])}"]


def _array_of(items: list[str]) -> str:
    return f'"[" {_either(items)} (", " {_either(items)}){{0,20}} "]"'


def _either(options: Sequence[str]) -> str:
    return f"({' | '.join(dict.fromkeys(options))})"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _literal(text: str) -> str:
    return _json(text)  # JSON's escapes are the grammar's too.


def _quoted(text: str) -> str:
    """The text as it stands inside a string of the call."""
    return _literal(_json(text)[1:-1])
