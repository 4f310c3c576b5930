"""The hotkey as the running app holds it: following the settings, and let go while a new one is recorded."""

import asyncio
from collections.abc import Callable

from ...audio.voice import Voice
from ...ui.events import HotkeyPressed
from ..core.assistant import Assistant
from ..hub import Readied
from ..settings.schema import DesktopSettings
from ..system.hotkey import Hotkey

BINDING_SECONDS = 0.3


class TalkKey:
    """`from_thread(function, *arguments)` runs a function on the asyncio thread."""

    def __init__(self, assistant: Assistant, voice: Voice, from_thread: Callable[..., None]) -> None:
        self.problem = ""
        self._assistant = assistant
        self._voice = voice
        self._hub = assistant.hub
        self._from_thread = from_thread
        self._chord = assistant.settings.current.desktop.hotkey
        self._hotkey: Hotkey | None = None
        assistant.settings.add(self._follow, DesktopSettings)

    def bind(self) -> None:
        if not self._assistant.has_window:
            return
        self.release()
        self.problem = ""
        self._hotkey = Hotkey(
            self._chord,
            lambda: self._from_thread(self._pressed),
            lambda: self._from_thread(self._voice.release),
            lambda reason: self._from_thread(self._failed, reason),
        )
        self._hotkey.start()
        self._hub.emit(Readied())

    async def bound(self) -> None:
        """Waits only briefly: a Wayland desktop may be asking the user about the key."""
        if self._hotkey:
            await asyncio.to_thread(self._hotkey.settled.wait, BINDING_SECONDS)

    def release(self) -> None:
        if self._hotkey:
            self._hotkey.stop()

    def _follow(self, desktop: DesktopSettings) -> None:
        if desktop.hotkey != self._chord:
            self._chord = desktop.hotkey
            self.bind()

    def _pressed(self) -> None:
        self._voice.press()
        self._hub.emit(HotkeyPressed())

    def _failed(self, reason: str) -> None:
        self.problem = reason
        self._hub.notice("hotkey", reason)
        self._hub.emit(Readied())
