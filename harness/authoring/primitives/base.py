"""What every primitive has in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from ...canvas.stage import Canvas
from ...session import Session
from ...tool import Call, Kind, Need, Result, ToolError
from ..templates import Arguments, slots

if TYPE_CHECKING:
    from ..sandbox import Sandbox


@dataclass(frozen=True)
class Context:
    session: Session
    call: Call
    sandbox: "Sandbox"
    canvas: Canvas


@dataclass(frozen=True)
class Done:
    result: Result
    value: Any = None
    """What code gets back. The result's output, if None."""


class Primitive(ABC):
    """One bounded thing to do. The constructor raises `ToolError` for bad bounds, saying how to mend them."""

    KEYS: ClassVar[tuple[str, ...]]
    EXAMPLE: ClassVar[str]

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        self.bounds = {key: value for key, value in bounds.items() if value is not None}
        self.read_only = False
        self.covers: set[Kind] = set()
        """What a built-in tool would ask for at each call, and the approval of these bounds settles."""
        if unknown := [key for key in self.bounds if key not in self.KEYS]:
            raise self.refusal(f"These bounds have no {unknown[0]!r}, only {', '.join(self.KEYS)}.")

    @property
    def slots(self) -> set[str]:
        return slots(self.bounds)

    @abstractmethod
    def reach(self) -> list[str]:
        """What it can touch. Each line completes "It can …"."""

    def check_parameters(self, names: list[str]) -> None:  # noqa: B027 (most take any)
        """Raises `ToolError` if it could not work with parameters of these names."""

    def check(self, session: Session) -> None:  # noqa: B027 (most have nothing to check)
        """Raises `ToolError` if it should not be registered in this session."""

    def needs(self, session: Session, arguments: Arguments) -> list[Need]:
        """What no registration can stand in for."""
        return []

    @abstractmethod
    async def run(self, context: Context, arguments: Arguments) -> Done: ...

    def refusal(self, reason: str) -> ToolError:
        return ToolError(f"{reason} Example bounds: {self.EXAMPLE}")

    def text(self, key: str, default: str | None = None) -> str:
        value = self.bounds.get(key, default)
        if not isinstance(value, str) or not (value or default == ""):
            raise self.refusal(f"bounds.{key} must be a text.")
        return value

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        value = str(self.bounds.get(key, default)).lower()
        if value not in choices:
            raise self.refusal(f"bounds.{key} must be one of {', '.join(choices)}.")
        return value

    def mapping(self, key: str) -> dict[str, Any]:
        value = self.bounds.get(key, {})
        if not isinstance(value, dict):
            raise self.refusal(f"bounds.{key} must be an object.")
        return value

    def texts(self, key: str) -> list[str]:
        value = self.bounds.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self.refusal(f"bounds.{key} must be a list of texts.")
        return value
