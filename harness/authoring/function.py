"""Finding the function in a model's reply. It is parsed here, and never run here."""

import ast
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..tool import ToolError, parameters

MAX_REPLY_CHARACTERS = 20_000

_TYPES = {"int": "integer", "float": "number", "str": "string", "bool": "boolean", "list": "array"}
_SAMPLES = {"integer": 12, "number": 12, "string": "banana", "boolean": True}


@dataclass(frozen=True)
class Function:
    name: str
    source: str
    """It, with the imports, constants and other functions around it."""
    parameters: dict[str, Any]
    trial: dict[str, Any]
    """Arguments to try it with."""

    @property
    def tool_name(self) -> str:
        words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name).lower())
        return "_".join(words)[:60].strip("_") or "calculate_it"

    @property
    def call(self) -> str:
        return f"{self.name}({', '.join(f'{name}={name}' for name in self.parameters['properties'])})"


def read_function(reply: str) -> Function:
    """Raises `ToolError`, in words that the model can act on."""
    module = _parsed(reply[:MAX_REPLY_CHARACTERS])
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    functions.pop("main", None)
    called = {name for name, node in functions.items() for name in _names(node) - {name}}
    outermost = [node for name, node in functions.items() if name not in called]
    if not outermost:
        raise ToolError("There was no function.")
    function = outermost[-1]
    if "input" in {node.func.id for node in _calls(function) if isinstance(node.func, ast.Name)}:
        raise ToolError("It must take arguments, and not call input().")
    arguments = function.args.args
    defaults = _literals(
        arguments[len(arguments) - len(function.args.defaults) :], function.args.defaults, {}
    )
    example = _example(module, function)
    properties = {a.arg: _schema(a.annotation, (defaults | example).get(a.arg)) for a in arguments}
    for name, value in defaults.items():
        properties[name] |= {} if value is None else {"default": value}
    trial = {name: (defaults | example).get(name, _sample(schema)) for name, schema in properties.items()}
    for node in (child for each in functions.values() for child in ast.walk(each)):
        if isinstance(node, ast.arg):  # The hints have served, and small models import them wrongly.
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns = None
    # Only constants that the functions use: the rest is the model's own demonstration.
    free = (
        {name for node in functions.values() for name in _names(node)} - properties.keys() - functions.keys()
    )
    kept = [
        node
        for node in module.body
        if (isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "module", "") != "typing")
        or node in functions.values()
        or (
            isinstance(node, ast.Assign | ast.AnnAssign)
            and _names(node) & free
            and not _names(node) & functions.keys()
        )
    ]
    return Function(
        function.name, "\n".join(map(ast.unparse, kept)), parameters(*defaults, **properties), trial
    )


def _parsed(reply: str) -> ast.Module:
    blocks = re.findall(r"```[\w ]*\n(.*?)(?:```|\Z)", reply, re.DOTALL)
    try:
        return ast.parse(next((block for block in blocks if "def " in block), reply))
    except SyntaxError as error:
        raise ToolError(f"The code has a syntax error on line {error.lineno}: {error.msg}.") from None
    except (RecursionError, MemoryError, ValueError):
        raise ToolError("The code cannot be parsed.") from None


def _names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _calls(node: ast.AST) -> list[ast.Call]:
    return [child for child in ast.walk(node) if isinstance(child, ast.Call)]


def _example(module: ast.Module, function: ast.FunctionDef) -> dict[str, Any]:
    """The arguments of the model's own call of it, as far as they are plain values."""
    outside = [node for node in module.body if node is not function]
    assigned = [child for node in outside for child in ast.walk(node) if isinstance(child, ast.Assign)]
    variables = {ast.unparse(node.targets[0]): node.value for node in reversed(assigned)}
    for call in (call for node in outside for call in _calls(node)):
        if ast.unparse(call.func) == function.name:
            named = [ast.arg(keyword.arg or "") for keyword in call.keywords]
            values = [*call.args, *(keyword.value for keyword in call.keywords)]
            return _literals([*function.args.args[: len(call.args)], *named], values, variables)
    return {}


def _literals(names: list[ast.arg], values: list[ast.expr], variables: dict[str, ast.expr]) -> dict[str, Any]:
    found = {}
    for name, value in zip(names, values, strict=False):
        with suppress(ValueError, TypeError):
            literal = ast.literal_eval(variables.get(ast.unparse(value), value))
            found[name.arg] = json.loads(json.dumps(literal, allow_nan=False))
    return found


def _schema(annotation: ast.expr | None, example: Any) -> dict[str, Any]:
    hinted = (
        [_TYPES[word] for word in re.findall(r"\w+", ast.unparse(annotation).lower()) if word in _TYPES]
        if annotation
        else []
    )
    kind, *inner = hinted or [_TYPES.get(type(example).__name__, "string").replace("integer", "number")]
    if kind != "array":
        return {"type": "number" if "number" in inner else kind}
    first = example[0] if isinstance(example, list) and example else 0
    return {
        "type": "array",
        "items": {"type": inner[0]} if inner[:1] not in ([], ["array"]) else _schema(None, first),
    }


def _sample(schema: dict[str, Any]) -> Any:
    return [_sample(schema["items"])] * 2 if schema["type"] == "array" else _SAMPLES[schema["type"]]
