"""Choosing a server: connecting by preset, trying the connection, and finding the local ones."""

import asyncio
import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass

from ..messages import ChatRequest, Message, ModelError, ToolSpec
from .anthropic_messages import Anthropic
from .openai_compatible import OpenAICompatible
from .presets import ANTHROPIC, LOCAL, PRESETS
from .served import Key, ServedModel

ADDRESSES_VARIABLE = "VOICEBOX_LOCAL_SERVERS"
_TRIAL = ChatRequest(
    "Reply with one word.",
    (Message("user", "Say ready."),),
    # With a tool, so that a model that cannot take any fails here and not in conversation.
    (ToolSpec("get_time", "Tell the time.", {}),),
)


@dataclass(frozen=True)
class LocalServer:
    provider: str
    url: str
    models: tuple[str, ...]


def connect(provider: str, url: str = "", name: str = "", key: Key = "", window: int = 0) -> ServedModel:
    """The model for a preset. Nothing is imported or sent until it is used."""
    preset = PRESETS[provider]
    if preset is ANTHROPIC:
        return Anthropic(url or preset.url, name, key, window)
    return OpenAICompatible(url or preset.url, name, key, window, preset=preset)


async def list_models(provider: str, url: str = "", key: str = "") -> list[str]:
    """Raises `ModelError`."""
    async with contextlib.aclosing(connect(provider, url, key=key)) as model:
        return await model.models()


async def check_connection(provider: str, url: str = "", name: str = "", key: str = "") -> str:
    """Ask for one word, and return a sentence on what answered. Raises `ModelError`."""
    async with contextlib.aclosing(connect(provider, url, name, key)) as model:
        async for _ in model.stream(_TRIAL):
            pass
        return f"{model.name} answered. Its window is {model.window:,} tokens."


def local_addresses() -> dict[str, str]:
    """Where to look, by provider: the usual ports, unless the environment has `provider=url,…`."""
    if ADDRESSES_VARIABLE not in os.environ:
        return {preset.id: preset.url for preset in LOCAL}
    pairs = (pair.strip().partition("=") for pair in os.environ[ADDRESSES_VARIABLE].split(","))
    return {provider: url for provider, _, url in pairs if provider in PRESETS and url}


async def detect_local_servers(addresses: Mapping[str, str] | None = None) -> list[LocalServer]:
    """The servers that answer with at least one model. No key is sent."""

    async def probe(provider: str, url: str) -> LocalServer:
        try:
            return LocalServer(provider, url, tuple(await list_models(provider, url)))
        except ModelError:
            return LocalServer(provider, url, ())

    addresses = local_addresses() if addresses is None else addresses
    servers = await asyncio.gather(*(probe(provider, url) for provider, url in addresses.items()))
    return [server for server in servers if server.models]
