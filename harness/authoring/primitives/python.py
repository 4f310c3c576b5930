"""Code that runs in the sandbox, and reaches out only through the bounded primitives that it names."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from keyword import iskeyword
from typing import Any

from ...session import Session
from ...text import as_text
from ...tool import Result, ToolError
from ..sandbox import Stop
from ..templates import Arguments, with_clock
from .base import Context, Done, Primitive
from .bounded import BOUNDED

MAX_USES = 12
MAX_CALLS = 200
_NO_VALUE = "The code gave nothing. Its result is its last line, which has to be an expression."


class Python(Primitive):
    KEYS = ("code", "uses")
    EXAMPLE = (
        '{"code":"sum(r[\'km\'] for r in runs())","uses":[{"name":"runs","primitive":"records",'
        '"bounds":{"collection":"runs","action":"query"}}]}'
    )

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self._code = self.text("code")
        self._uses: dict[str, Primitive] = {}
        uses = self.bounds.get("uses", [])
        if not isinstance(uses, list) or len(uses) > MAX_USES:
            raise self.refusal(f"bounds.uses must be a list of at most {MAX_USES}.")
        for use in uses:
            self._add_use(use)
        self.read_only = all(use.read_only for use in self._uses.values())
        self.covers = {kind for use in self._uses.values() for kind in use.covers}

    @property
    def slots(self) -> set[str]:
        return set()  # The slots of a use are filled by the code.

    def reach(self) -> list[str]:
        lines = dict.fromkeys(line for use in self._uses.values() for line in use.reach())
        return [*lines, "calculate in a sandbox, with no other access"] if lines else ["only calculate"]

    def check_parameters(self, names: list[str]) -> None:
        if taken := [name for name in names if iskeyword(name) or name in self._uses]:
            raise ToolError(f"{taken[0]} is a Python keyword or a use's name. Rename that parameter.")

    def check(self, session: Session) -> None:
        try:
            ast.parse(self._code)  # Parsed here, and never run here.
        except SyntaxError as error:
            raise ToolError(f"The code has a syntax error on line {error.lineno}: {error.msg}.") from None
        except (RecursionError, MemoryError, ValueError):
            raise ToolError("The code cannot be parsed. Write it more plainly.") from None
        for use in self._uses.values():
            use.check(session)

    async def run(self, context: Context, arguments: Arguments) -> Done:
        calls = _Calls(context, self._uses)
        try:
            result = Result(as_text(await context.sandbox.run(self._code, arguments, self._uses, calls.make)))
        except ToolError as error:
            result = Result(str(error), "error")
        except Stop:
            result = replace(calls.results[-1], label="")
        made = calls.results
        changes = [inner.change for inner in made if inner.change is not None]
        if changes and result.ran == "no":
            result = replace(result, ran="yes", output=f"{result.output} Its earlier changes were made.")
        return Done(
            replace(
                result,
                output=result.output or ("Done." if made else _NO_VALUE),
                untrusted=any(inner.untrusted for inner in made),
                change=context.session.changes.join(changes),
            )
        )

    def _add_use(self, use: Any) -> None:
        if not isinstance(use, dict) or str(use.get("primitive")) not in BOUNDED:
            raise self.refusal(f"Each of bounds.uses needs a name, bounds and one of {', '.join(BOUNDED)}.")
        name, bounds = use.get("name"), use.get("bounds")
        if not isinstance(name, str) or not name.isidentifier() or name in self._uses:
            raise self.refusal("Each of bounds.uses needs a name of its own, by which the code calls it.")
        if not isinstance(bounds, dict):
            raise self.refusal(f"The use {name} needs bounds.")
        self._uses[name] = BOUNDED[use["primitive"]](bounds)


class _Calls:
    """The calls that one run of the code makes. Each is decided and audited by the gate."""

    def __init__(self, context: Context, uses: Mapping[str, Primitive]) -> None:
        self._context = context
        self._uses = uses
        self.results: list[Result] = []

    async def make(self, name: str, given: Arguments) -> Any:
        if len(self.results) >= MAX_CALLS:
            self.results.append(Result(f"The code went over its limit of {MAX_CALLS} calls.", "error"))
            raise Stop
        done = await self._through_gate(name, given)
        self.results.append(done.result)
        if done.result.status == "error":
            raise ToolError(done.result.output)
        if done.result.status != "ok":
            raise Stop  # Code must not be able to catch a refusal or a silence and call it success.
        return done.result.output if done.value is None else done.value

    async def _through_gate(self, name: str, given: Arguments) -> Done:
        session, use, arguments = self._context.session, self._uses[name], with_clock(given)
        outer = self._context.call
        caller = replace(outer.caller, through=outer.name)
        call = replace(outer, name=f"{outer.name}.{name}", arguments=given, caller=caller)
        try:
            decision = await session.gate.decide(call, use.needs(session, arguments))
            if decision.allowed:
                done = await use.run(self._context, arguments)
            else:
                done = Done(Result(decision.reason, decision.refusal, "no"))
        except (ToolError, OSError) as error:
            done = Done(Result(str(error), "error"))
        result = done.result
        session.gate.record_outcome(
            call, result.status, result.label if result.status == "ok" else result.output
        )
        return done
