"""The settings: their shape and defaults, and the environment's overrides."""

import os
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from .checking import WrongSetting, between, build, filled, regular_expression, web_address
from .chord import Chord
from .file import SettingsError, SettingsFile

__all__ = [
    "AgentSettings",
    "AudioSettings",
    "DesktopSettings",
    "DomainSettings",
    "McpServerSettings",
    "ModelSettings",
    "Provider",
    "Settings",
    "SettingsError",
    "SpeechSettings",
    "Theme",
    "WebSettings",
    "load_settings",
    "overridden",
    "update_settings",
]

WEEK = 7 * 24 * 3600
OVERRIDES = {
    "speech.whisper": "VOICEBOX_STT_MODEL",
    "model.url": "VOICEBOX_LLM_URL",
    "model.name": "VOICEBOX_LLM_MODEL",
}


def _language(code: str) -> None:
    if not re.fullmatch(r"auto|[a-z]{2,3}", code):
        raise ValueError(f"{code!r} is not a language code such as 'en' or 'de', nor 'auto'")


Theme = Literal["system", "light", "dark"]
Provider = Literal[
    "embedded",
    "ollama",
    "llamacpp",
    "lmstudio",
    "vllm",
    "openai",
    "gemini",
    "openrouter",
    "anthropic",
    "custom",
    "agent",
]
Address = Annotated[str, web_address]
Patterns = tuple[Annotated[str, filled, regular_expression], ...]


@dataclass(frozen=True)
class SpeechSettings:
    language: Annotated[str, _language] = "en"
    whisper: Annotated[str, filled] = "base"
    voice: Annotated[str, filled] = "en_US-ljspeech-medium"
    speed: Annotated[float, between(0.25, 4)] = 1.0
    vocabulary: tuple[str, ...] = ()
    speak_typed: bool = False


@dataclass(frozen=True)
class AudioSettings:
    input: str = ""
    output: str = ""
    keep_open: bool = False
    hands_free: bool = False
    wake_phrase: Annotated[str, filled] = "Voicebox"


@dataclass(frozen=True)
class DesktopSettings:
    theme: Theme = "system"
    hotkey: Annotated[str, Chord.parse] = "Ctrl+Alt+Space"
    start_at_login: bool = False


@dataclass(frozen=True)
class ModelSettings:
    provider: Provider = "embedded"
    name: str = ""
    url: Address = ""
    window: Annotated[int, between(0, 100_000_000)] = 0
    steps: Annotated[int, between(1, 1000)] = 25


@dataclass(frozen=True)
class WebSettings:
    searxng: Address = ""
    allow_hosts: tuple[Annotated[str, filled], ...] = ()


@dataclass(frozen=True)
class AgentSettings:
    active: str = ""
    time_limit: Annotated[float, between(0.1, WEEK)] = 3600
    silence_limit: Annotated[float, between(0.1, WEEK)] = 300
    output_limit: Annotated[int, between(1, 10**10)] = 10_000_000
    pass_env: tuple[str, ...] = ()
    provider_before: Provider = "embedded"  # what leaving direct mode goes back to


@dataclass(frozen=True)
class DomainSettings:
    description: str = ""
    tools: tuple[str, ...] = ()
    patterns: Patterns = ()


@dataclass(frozen=True)
class McpServerSettings:
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    url: Address = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    description: str = ""
    patterns: Patterns = ()
    # Entries copied from other programs have it; `command` or `url` already says as much.
    type: Literal["", "stdio", "http", "streamable-http"] = ""


def _one_transport(server: McpServerSettings) -> None:
    if bool(server.command) == bool(server.url):
        raise ValueError("needs either a command or a url")


@dataclass(frozen=True)
class Settings:
    speech: SpeechSettings = SpeechSettings()
    audio: AudioSettings = AudioSettings()
    desktop: DesktopSettings = DesktopSettings()
    model: ModelSettings = ModelSettings()
    web: WebSettings = WebSettings()
    agents: AgentSettings = AgentSettings()
    domains: Mapping[str, DomainSettings] = field(default_factory=dict)
    mcp_servers: Mapping[str, Annotated[McpServerSettings, _one_transport]] = field(
        default_factory=dict, metadata={"key": "mcpServers"}
    )


def overridden() -> dict[str, str]:
    """The keys that the environment decides at present, with their values."""
    values = {key: value for key, name in OVERRIDES.items() if (value := os.environ.get(name, "").strip())}
    if "model.url" in values:
        values["model.provider"] = "custom"
    return values


def load_settings(path: Path) -> Settings:
    """The file's settings under the environment's. A missing file gives the defaults."""
    return _settings(SettingsFile.read(path))


_updating = threading.Lock()


def update_settings(path: Path, changes: Mapping[Any, object]) -> Settings:
    """Change some keys, leave the rest of the file as it is, and return the new settings.

    A key is `"speech.voice"`, or a tuple where a name holds a dot: `("mcpServers", "my.notes")`.
    None removes it. Nothing is written if the file has a mistake, or would get one.
    """
    from_environment = overridden()
    edits = {}
    for key, value in changes.items():
        if key not in from_environment or from_environment[key] != value:
            edits[tuple(key.split(".") if isinstance(key, str) else key)] = value
    with _updating:
        before = SettingsFile.read(path)
        _settings(before)
        after = before.edited(edits)
        settings = _settings(after)
        if after != before:
            after.write()
    return settings


def _settings(file: SettingsFile) -> Settings:
    table = file.parse()
    try:
        settings: Settings = build(Settings, table)
    except WrongSetting as error:
        raise SettingsError(f"{file.path}: {error}") from error
    for key, value in overridden().items():
        section, name = key.split(".")
        table.setdefault(section, {})[name] = value
        try:
            settings = build(Settings, table)
        except WrongSetting as error:
            raise SettingsError(f"{OVERRIDES[key]}: {error.problem}") from error
    return settings
