"""The agent. What `__all__` names is Voicebox's whole public Python API."""

from ..models.messages import ChatModel, ChatRequest, Message, ModelError, TextDelta, ToolCall
from .library import Harness
from .phrases.book import Phrase
from .registry import Domain, Registry
from .tool import Call, Need, Result, Tool, ToolError

__all__ = [
    "Call",
    "ChatModel",
    "ChatRequest",
    "Domain",
    "Harness",
    "Message",
    "ModelError",
    "Need",
    "Phrase",
    "Registry",
    "Result",
    "TextDelta",
    "Tool",
    "ToolCall",
    "ToolError",
]
