"""Choosing the chat model, and following the weights that the settings call for."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...audio.events import AudioNotice
from ...harness.agents.events import HarnessRow
from ...harness.agents.known import AGENTS, PI_ADAPTER
from ...harness.events import Failed, Notice
from ...models import catalogue
from ...models.chat import servers
from ...models.chat.presets import PRESETS
from ...models.embedded import catalogue as embedded
from ...models.weights import Entry, Weights, WeightsError
from ...ui.events import Download
from ...ui.preference_commands import Fetchable, ModelChoice, Need, Provider
from ..core.agents import DIRECT
from ..core.assistant import Assistant
from ..core.embedded import PROGRESS_NAME as CHAT
from ..errors import Failure
from ..paths import Paths
from ..settings.checking import web_address
from ..settings.secrets import Secrets
from ..voice.front import VoiceFront
from ..voice.speech_models import RECOGNISER, SYNTHESISER

EMBEDDED = "embedded"
_AGENT_PRIVACY = (
    "Your words as text go to the agent and to its maker's service, and it runs with your full rights. "
    "Audio stays here."
)
_FAILURES = {"no_recogniser": RECOGNISER, "no_voice": SYNTHESISER, "weights": CHAT, "cancelled": CHAT}


def providers(paths: Paths) -> list[Provider]:
    def key_origin(provider: str) -> str:
        with suppress(Failure):  # A damaged file is named when a key is used or saved.
            return Secrets(paths.keys).origin(provider)
        return ""

    return [
        Provider(EMBEDDED, "embedded", "Embedded", embedded.PRIVACY),
        Provider(DIRECT, "agent", "Coding agent", _AGENT_PRIVACY),
        *(
            Provider(p.id, "hosted" if p.hosted else "local", p.label, p.privacy, p.url, key_origin(p.id))
            for p in PRESETS.values()
        ),
    ]


def chat_models(weights: Weights) -> list[Fetchable]:
    default = embedded.chat_model("", weights)
    assert isinstance(default, Entry)
    fell_back = weights.source(default) in embedded.FALLBACK.sources
    label = (embedded.FALLBACK if fell_back else embedded.recommended()).label
    return [
        Fetchable("", f"Automatic ({label})", default.size, weights.installed(default)),
        *(Fetchable(e.name, e.label, e.size, weights.installed(e)) for e in embedded.ENTRIES),
    ]


class Models:
    """Make it before the app starts, so that it sees every download."""

    def __init__(self, assistant: Assistant, voice: VoiceFront) -> None:
        self._assistant = assistant
        self._voice = voice
        self._secrets = Secrets(assistant.paths.keys)
        self._progress: dict[str, Download] = {}
        self._stops: dict[str, tuple[str, bool, str]] = {}
        """Which weights stopped, whether the user paused them, and why."""
        assistant.hub.add(self._on_event)

    async def needs(self) -> list[Need]:
        return [self._need(name, wanted) for name, wanted in self._wanted().items()]

    async def pause_download(self, name: str) -> None:
        if name == CHAT:
            self._assistant.chat.cancel_download()
        else:
            self._voice.models.cancel_download(name)
            self._stop(name, paused=True)  # On a stalled connection, its thread would be long in saying so.

    async def resume_download(self, name: str) -> None:
        self._stops.pop(name, None)
        self._progress[name] = Download(name, "Starting…")
        if name == CHAT:
            self._assistant.warm_model()
        elif name == RECOGNISER:
            self._voice.sound.reload(load_recogniser=self._voice.models.load_recogniser)
        else:
            self._voice.sound.reload(load_synthesiser=self._voice.models.load_synthesiser)

    async def local_servers(self) -> Mapping[str, tuple[str, Sequence[str]]]:
        return {found.provider: (found.url, found.models) for found in await servers.detect_local_servers()}

    async def agents(self) -> Sequence[HarnessRow]:
        rows = await self._assistant.agents.inventory.survey(patient=True)
        return [row for row in rows if AGENTS[row.id].speaks_acp and row.id != PI_ADAPTER]

    async def list_models(self, choice: ModelChoice) -> list[str]:
        return await servers.list_models(choice.provider, _address(choice), await self._key(choice))

    async def test(self, choice: ModelChoice) -> str:
        url = _address(choice)
        return await servers.check_connection(choice.provider, url, choice.name, await self._key(choice))

    async def use(self, choice: ModelChoice) -> None:
        if choice.provider == DIRECT:
            if not choice.name:
                raise Failure("Choose a coding agent that is installed.")
            await self._assistant.agents.choose(choice.name)
            await self._assistant.agents.set_direct(True)
            return
        url = ""
        if choice.provider == EMBEDDED:
            await asyncio.to_thread(embedded.chat_model, choice.name, self._assistant.weights)
        else:
            url, preset = _address(choice), PRESETS[choice.provider]
            if choice.key:
                await asyncio.to_thread(self._secrets.set, choice.provider, choice.key)
            elif preset.hosted and not await asyncio.to_thread(self._secrets.origin, choice.provider):
                raise Failure(f"{preset.label} needs a key.")
        changes: dict[str, object] = {
            "model.provider": choice.provider,
            "model.name": choice.name or None,
            "model.url": url or None,
            "agents.provider_before": None,
        }
        if choice.provider != self._assistant.settings.current.model.provider:
            changes["model.window"] = None  # It was the other provider's.
        await self._assistant.settings.change(changes)
        if choice.key:
            self._assistant.renew_model()

    async def forget_key(self, provider: str) -> None:
        await asyncio.to_thread(self._secrets.set, provider, "")
        if provider == self._assistant.settings.current.model.provider:
            self._assistant.renew_model()

    async def _key(self, choice: ModelChoice) -> str:
        return choice.key or await asyncio.to_thread(self._secrets.get, choice.provider)

    def _wanted(self) -> dict[str, str]:
        settings = self._assistant.settings.current
        wanted = {RECOGNISER: settings.speech.whisper, SYNTHESISER: settings.speech.voice}
        return wanted | ({CHAT: settings.model.name} if settings.model.provider == EMBEDDED else {})

    def _need(self, name: str, wanted: str) -> Need:
        weights = self._assistant.weights
        finders: dict[str, Callable[[str], Entry | Path]] = {
            RECOGNISER: catalogue.whisper,
            SYNTHESISER: catalogue.voice,
            CHAT: lambda model: embedded.chat_model(model, weights),
        }
        try:
            entry = finders[name](wanted)
        except WeightsError as error:
            return Need(name, 0, "failed", problem=str(error))
        size, progress = 0 if isinstance(entry, Path) else entry.size, self._progress.get(name)
        present = isinstance(entry, Path) or weights.installed(entry)
        if progress and not progress.finished and (progress.total or not present):
            return Need(name, size, "working", progress)
        if present:
            return Need(name, size, "ready")
        stopped, paused, problem = self._stops.get(name, (None, False, ""))
        if stopped == wanted:
            return Need(name, size, "paused" if paused else "failed", problem=problem)
        return Need(name, size, "working" if progress else "missing")

    def _on_event(self, event: object) -> None:
        if isinstance(event, Download):
            self._progress[event.name] = event
        elif isinstance(event, AudioNotice | Notice | Failed) and (name := _FAILURES.get(event.code)):
            paused = event.code == "cancelled" or self._voice.models.cancelled(name)
            self._stop(name, event.text, paused=paused)

    def _stop(self, name: str, problem: str = "", *, paused: bool) -> None:
        self._stops[name] = self._wanted().get(name, ""), paused, problem
        self._progress.pop(name, None)


def _address(choice: ModelChoice) -> str:
    """Empty for the preset's own."""
    preset, url = PRESETS[choice.provider], choice.url.strip()
    if not (url or preset.url):
        raise Failure("Enter the server's address, such as http://127.0.0.1:8080/v1.")
    try:
        web_address(url)
    except ValueError as error:
        raise Failure("That is no address. It has to start with http:// or https://.") from error
    return "" if url == preset.url else url
