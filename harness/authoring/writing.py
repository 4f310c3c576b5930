"""`make_tool`: the model writes one function, and code makes a tool of it and tries that."""

import re
from functools import partial
from typing import Any

from ...models.messages import ModelError
from ..phrases.sentences import partings
from ..text import as_text
from ..tool import Arguments, Call, Hearing, Result, Tool, ToolError, parameters
from .creating import install, new_definition, registration
from .definition import Definition
from .function import Function, read_function
from .shelf import Shelf

MAX_PURPOSE_CHARACTERS = 500
SPOKEN_CHARACTERS = 60

_TASK = (
    "Write one short Python function for this task: {purpose}\n"
    "Give it as few arguments as it needs, with type hints, and return the result. No docstring or comments. "
    "End with one example call."
)
_AGAIN = "{task}\nThis attempt failed:\n{code}\n{error}\nWrite it another way."
_NEEDS_THE_WORLD = re.compile(
    r"\b(?:e-?mails? (?:me|to)|sends?|downloads?|fetch(?:es)?|scrapes?|web ?(?:site|page)s?|internet"
    r"|online|weather"
    r"|news|exchange rates?|(?:stock|share|bitcoin) prices?"
    r"|(?:my|a|the) (?:files?|folders?|calendar|inbox|e-?mails"
    r"|lights|photos)|plays? music|translates? .*(?:french|spanish|german|italian|chinese|japanese))\b",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"(?:(?:make|create|build|write|add|give|code|program|design|set up|put together|knock up|code up)"
    r"(?: me| us| yourself)?|(?:i|we)(?:'d| would)? (?:need|want|like)|can i (?:have|get))"
    r" (?:an?|another)(?: (?:new|little|small|simple|quick|python))* (?P<kind>(?:[\w-]+ ){0,3}?)"
    r"(?:tool(?! ?(?:bar|tip|box|kit|chain|shed|list))|(?P<device>converter|calculator))"
    r"(?:,? (?:that|which|to|for|so (?:that )?(?:i|you) can)(?: can| will)? (?P<purpose>.+)"
    r"|(?P<rest> (?:called|named|from) .+))?",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"(?:track|log|record|keep)(?:s|ing|ging)?\b", re.IGNORECASE)


def make_tool(shelf: Shelf) -> Tool:
    return Tool(
        "make_tool",
        "Write, try and add a simple tool that only calculates.",
        parameters(purpose="string"),
        partial(_make, shelf),
        "authoring",
        label="Write a tool: {purpose}",
        hearing=Hearing(_read, asks={"purpose": "What should the tool do?"}),
    )


def _read(words: str) -> Arguments | None:
    found = _REQUEST.fullmatch(words) if len(words) <= MAX_PURPOSE_CHARACTERS else None
    if found is None or _TRACKING.match(found["purpose"] or "") or partings(words):
        return None
    kind = found["kind"] + (found["device"] or "")
    if found["device"] and not (found["kind"] or found["purpose"] or found["rest"]):
        return None  # A calculator to look at, rather.
    purpose = " ".join(f"{kind} {found['purpose'] or found['rest'] or ''}".split())
    return {"purpose": purpose} if purpose else {}


async def _make(shelf: Shelf, call: Call) -> Result:
    purpose = " ".join(call.arguments["purpose"].split()).rstrip(".")
    if not 0 < len(purpose) <= MAX_PURPOSE_CHARACTERS:
        raise ToolError(f"Say what the tool should do, in at most {MAX_PURPOSE_CHARACTERS} characters.")
    if _NEEDS_THE_WORLD.search(purpose):
        raise ToolError("A tool that I write this way can only calculate. It cannot reach files or the web.")
    function, value = await _working_function(shelf, purpose)
    definition = _definition(shelf, function, purpose, value)
    trial = f"for {' and '.join(map(_brief, function.trial.values()))} " * bool(function.trial)
    answer = await shelf.sandbox.run(definition.data["bounds"]["code"], function.trial, (), _no_call)
    action = f"add the tool {definition.name}, which {trial}gives {_brief(answer)}"
    decision = await shelf.session.gate.decide(call, registration(shelf, definition, action))
    if not decision.allowed:
        return Result(decision.reason, decision.refusal, "no")
    install(shelf, definition, call)
    spoken = f"The tool {definition.name.replace('_', ' ')} is ready."
    return Result(
        f"{definition.name} is ready to call.", label=f"Made the tool {definition.name}", spoken=spoken
    )


async def _working_function(shelf: Shelf, purpose: str) -> tuple[Function, Any]:
    """The function and what it gave. A failure is shown to the model once."""
    task = prompt = _TASK.format(purpose=purpose)
    for _ in range(2):
        try:
            code = await shelf.session.compose(prompt)
        except ModelError as error:
            raise ToolError(f"I made no tool, as the model failed: {error}") from error
        try:
            function = read_function(code)
            code = function.source
            value = await shelf.sandbox.run(f"{code}\n{function.call}", function.trial, (), _no_call)
            if value == "":
                raise ToolError("The function returned nothing.")
            given = list(function.trial.values())
            if any(each is False for each in given) and not isinstance(value, bool) and value in given:
                raise ToolError("With its switch off it returned its argument. Leave the switch out.")
            return function, value
        except ToolError as error:
            problem = str(error)
            prompt = _AGAIN.format(task=task, code=code[:800], error=problem)
    raise ToolError(f"I tried twice and could not write a tool that works, so I made none. {problem}")


def _definition(shelf: Shelf, function: Function, purpose: str, value: Any) -> Definition:
    name = function.tool_name
    if name in shelf.tools:
        raise ToolError(f"There is already a tool called {name}. Use it, or remove it first.")
    sample = " and ".join(map(_brief, function.trial.values()))
    data = {
        "name": f"own_{name}" if name in shelf.session.registry.tools else name,
        "description": f"{purpose[0].upper()}{purpose[1:]}.",
        "parameters": function.parameters,
        "primitive": "python",
        "bounds": {"code": f"{function.source}\n{_speakable(function.call, value)}"},
        "examples": [f"{name.replace('_', ' ')} {sample}".strip(), f"try it on {sample}", "use it for that"],
        "reply": "{result}",
    }
    return new_definition(shelf, data, shelf.folders.fields_of)


def _speakable(call: str, value: Any) -> str:
    """The last line of the code, by the type of what the function gave."""
    match value:
        case bool():
            return f'"Yes" if {call} else "No"'
        case float():
            return f"round({call}, 4)"
        case list():
            return f'", ".join(str(item) for item in {call}) or "None"'
        case dict():
            return f'", ".join(f"{{key}} {{item}}" for key, item in {call}.items()) or "None"'
    return call


def _brief(value: Any) -> str:
    text = " ".join(as_text(value).split())
    return text if len(text) <= SPOKEN_CHARACTERS else f"{text[:SPOKEN_CHARACTERS]}…"


async def _no_call(name: str, arguments: Arguments) -> None:
    raise ToolError(f"There is no {name}.")
