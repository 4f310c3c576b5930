"""Any server that speaks OpenAI's chat completions."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..messages import ChatRequest, Message, ModelError, TextDelta, Waiting
from .openai_format import CompletionReply, encode_messages, encode_tool
from .presets import CUSTOM, OLLAMA, Preset
from .served import Key, ServedModel

if TYPE_CHECKING:
    import httpx2


class OpenAICompatible(ServedModel):
    def __init__(
        self,
        url: str,
        name: str = "",
        key: Key = "",
        window: int = 0,
        *,
        preset: Preset = CUSTOM,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """`options` are further fields for each request, for a server that is known to take them."""
        super().__init__(url, name, key, window, preset)
        self._options = options or {}
        self._tells_window_once_loaded = False

    async def stream(self, request: ChatRequest) -> AsyncGenerator[TextDelta | Waiting | Message, None]:
        async with contextlib.aclosing(super().stream(request)) as stream:
            async for item in stream:
                if isinstance(item, Message) and self._tells_window_once_loaded:
                    self._tells_window_once_loaded = False
                    await self._ask_local_server()
                yield item

    def _load_sdk(self, http: "httpx2.AsyncClient") -> None:
        import openai

        # The real key is added to each request as it leaves.
        sdk = openai.AsyncOpenAI(base_url=self.url, api_key="unused", http_client=http, max_retries=0)
        self._completions = sdk.chat.completions

    async def _send(self, request: ChatRequest) -> "httpx2.Response":
        tools = {"tools": [encode_tool(tool) for tool in request.tools]} if request.tools else {}
        stream = await self._completions.create(
            model=self.name,
            messages=[],
            stream=True,
            # The SDK walks through its typed arguments, which is slow for a long conversation.
            extra_body={"messages": encode_messages(request, self.name), **tools, **self._fields(request)},
        )
        return stream.response

    def _fields(self, request: ChatRequest) -> Mapping[str, Any]:
        return self._options

    def _new_reply(self) -> CompletionReply:
        return CompletionReply(self.name)

    async def _read_limits(self, listed: dict[str, Any]) -> None:
        self._window = self._window or _size(listed, "max_model_len", "context_length", "context_window")
        if not self._window and not self._preset.hosted:
            await self._ask_local_server()
            self._tells_window_once_loaded = not self._window and self._preset.window == OLLAMA.window

    async def _ask_local_server(self) -> None:
        """llama.cpp, Ollama and LM Studio each tell the size in use on a page of their own."""
        paths = ("/props", "/api/ps", "/api/v0/models")
        llamacpp, ollama, lmstudio = await asyncio.gather(*map(self._optional_page, paths))
        self._window = (
            _size(llamacpp.get("default_generation_settings"), "n_ctx")
            or _size(self._own_entry(ollama.get("models"), "name"), "context_length")
            or _size(self._own_entry(lmstudio.get("data"), "id"), "loaded_context_length")
        )
        if "models" in ollama:
            self._preset = replace(self._preset, window=OLLAMA.window)

    async def _optional_page(self, path: str) -> dict[str, Any]:
        try:
            page = await self.fetch_json(self.url.removesuffix("/v1") + path)
        except ModelError:
            return {}
        return page if isinstance(page, dict) else {}

    def _own_entry(self, entries: object, field: str) -> object:
        names = (self.name, f"{self.name}:latest")
        found = entries if isinstance(entries, list) else ()
        return next((entry for entry in found if isinstance(entry, dict) and entry.get(field) in names), None)


def _size(entry: object, *fields: str) -> int:
    values = map(entry.get, fields) if isinstance(entry, dict) else ()
    return next((value for value in values if isinstance(value, int) and value > 0), 0)
