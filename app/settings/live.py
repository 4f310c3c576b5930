"""Keeps the running app in step with the settings file, whether the dialog or an editor changed it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from ..hub import Hub
from .schema import Settings, SettingsError, load_settings, update_settings

WATCH_SECONDS = 2


class LiveSettings:
    def __init__(self, file: Path, hub: Hub, apply: Callable[[Settings, bool], Awaitable[None]]) -> None:
        self._file = file
        self._hub = hub
        self._apply = apply
        self._seen = self._stamp()
        self._applying = asyncio.Lock()

    async def change(self, changes: Mapping[Any, object], *, new_key: bool = False) -> None:
        """Save and apply. Raises `SettingsError`, and then nothing has changed."""
        async with self._applying:
            settings = await asyncio.to_thread(update_settings, self._file, changes)
            self._seen = self._stamp()
            await self._apply(settings, new_key)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            async with self._applying:
                if (stamp := self._stamp()) != self._seen:
                    self._seen = stamp
                    try:
                        await self._apply(load_settings(self._file), False)
                    except SettingsError as error:
                        self._hub.notice("settings", f"{error} The earlier settings stay in use.")

    def _stamp(self) -> tuple[int, int] | None:
        try:
            status = self._file.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size
