"""What a tool is, what it is given and what it gives back."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..models.messages import ToolCall
from .events import Ran, Status

Kind = Literal[
    "delete", "shell", "net", "protected", "desktop", "register", "persist", "delegate", "mcp", "write"
]


class ToolError(Exception):
    """A failure that the model can act on. Its message becomes the result."""


@dataclass(frozen=True)
class Need:
    """Something that a call may do only with approval, in the host's words."""

    kind: Kind
    action: str
    """Completes "May I …?", and is short enough to be spoken."""
    scope: str | None = None
    """What "always" grants: one host, command line or tool. None offers no "always"."""
    details: tuple[str, ...] = ()
    warning: str = ""
    composed: bool = True
    """False when the target did not come from the model, so untrusted text cannot have chosen it."""
    insist: bool = False
    """Ask even when the user said it in a spoken phrase."""


@dataclass(frozen=True)
class Caller:
    kind: Literal["model", "user", "api", "job", "client"]
    """`user` is a phrase or a click; `api` is a phrase that some program sent."""
    name: str = "Voicebox"
    grants: set[tuple[str, str]] = field(default_factory=set, compare=False)
    """A job's own (kind, scope) grants, which end with it."""
    spoken: bool = False
    """The arguments are a recogniser's spelling of what was said."""
    through: str = ""
    """The authored tool that makes this call for the caller."""
    covered: frozenset[Kind] = frozenset()
    """The kinds of need that were settled when that tool's bounds were approved."""

    @property
    def in_conversation(self) -> bool:
        return self.kind not in ("job", "client")


MODEL = Caller("model")
USER = Caller("user")


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Mapping[str, Any]
    caller: Caller
    conversation: int
    batch: tuple[ToolCall, ...] = ()
    """Every call of the same reply, this one included."""


@dataclass(frozen=True)
class Result:
    output: str
    status: Status = "ok"
    ran: Ran = "yes"
    label: str = ""
    """One quiet line for the conversation, such as "Wrote shopping.md"."""
    spoken: str = ""
    """The reply when a phrase made the call. The output, if empty."""
    untrusted: bool = False
    """The output holds text from the web, a page, a server or another agent."""
    change: int | None = None
    images: tuple[bytes, ...] = ()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]
    run: Callable[[Call], Awaitable[str | Result] | str | Result]
    """A plain function runs on a worker thread."""
    domain: str | None = None
    """None is always on."""
    read_only: bool = False
    runs_on: Literal["desktop", "sandbox", "page", "server", "agent"] = "desktop"
    needs: Callable[[Call], Sequence[Need]] | None = None
    """What this call must be allowed first. It has no effects, and may raise `ToolError`."""
    label: str = ""
    """What the call sets out to do, with `{argument}` slots."""
    snippet: str = ""
    guidelines: tuple[str, ...] = ()
    prepare: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """Reshapes the arguments before they are checked."""
    hidden: bool = False
    """For phrases and buttons only: no model sees or calls it."""
    origin: str = "built in"
    """Set by the host: "authored" for a tool made from a definition, or which extension added it."""
    lent: bool = False
    """A hidden tool that is meant for jobs and MCP clients."""

    def describe(self, arguments: Mapping[str, Any]) -> str:
        template = self.label or self.name.replace("__", ": ").replace("_", " ").capitalize()
        filled = re.sub(r"\{(\w+)\}", lambda slot: str(arguments.get(slot[1], ""))[:80], template)
        return " ".join(filled.split())


def parameters(*optional: str, **properties: str | Mapping[str, Any]) -> dict[str, Any]:
    """An object schema. A property is a type name or a schema, and is required unless named in `optional`."""
    return {
        "type": "object",
        "properties": {name: {"type": p} if isinstance(p, str) else p for name, p in properties.items()},
        "required": [name for name in properties if name not in optional],
    }
