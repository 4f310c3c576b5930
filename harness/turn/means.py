"""What one turn works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ...models.messages import ChatModel, ChatRequest
from ..events import Emit
from ..registry import Registry
from ..store.log import Log
from .briefing import Briefing
from .router import Router
from .toolbox import Toolbox


@dataclass(frozen=True)
class Means:
    model: ChatModel
    log: Log
    registry: Registry
    toolbox: Toolbox
    router: Router
    briefing: Briefing
    emit: Emit
    opening: Callable[[], ChatRequest]
    """How a request to this model starts, just now."""
    catch_up: Callable[[], Awaitable[None]]
    """Waits for what earlier steps set going. Awaited before a request is built."""
    measure: Callable[[], Awaitable[None]] | None
    """Finds out the model's real window."""
