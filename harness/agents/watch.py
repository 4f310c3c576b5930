"""The limits on an agent's time, silence and output."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ..text import count
from .known import AgentError


@dataclass(frozen=True)
class Limits:
    time: float = 3600
    silence: float = 300
    output: int = 10_000_000


class Watch:
    """Time that the agent spends waiting for the person counts against no limit."""

    def __init__(self, name: str, limits: Limits) -> None:
        self._name = name
        self._changed = asyncio.Event()
        self._waits = 0
        self._waiting_since = 0.0
        self.restart(limits)

    def restart(self, limits: Limits) -> None:
        self._limits = limits
        self._began = self._last_heard = time.monotonic()
        self._output = 0

    @property
    def flooded(self) -> bool:
        return self._output > self._limits.output

    def heard(self, size: int, *, progress: bool = True) -> None:
        self._output += size
        if progress:
            self._last_heard = time.monotonic()
        if self.flooded:
            self._changed.set()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        if not self._waits:
            self._waiting_since = time.monotonic()
        self._waits += 1
        try:
            yield
        finally:
            self._waits -= 1
            if not self._waits:
                self._last_heard = time.monotonic()
                self._began += self._last_heard - self._waiting_since
                self._changed.set()

    async def breach(self) -> AgentError:
        """Returns when a limit is passed."""
        while not self.flooded:
            self._changed.clear()
            limits, now = self._limits, time.monotonic()
            time_left, silence_left = self._began + limits.time - now, self._last_heard + limits.silence - now
            if not self._waits and time_left <= 0:
                return self._stopped(
                    "time_limit", f"worked for {_span(limits.time)}", "Give it a smaller task"
                )
            if not self._waits and silence_left <= 0:
                remedy = "Check its login and its connection"
                return self._stopped("silence_limit", f"said nothing for {_span(limits.silence)}", remedy)
            with suppress(TimeoutError):
                async with asyncio.timeout(None if self._waits else min(time_left, silence_left)):
                    await self._changed.wait()
        return self._stopped(
            "output_limit", f"printed over {self._limits.output:,} bytes", "Give it a smaller task"
        )

    def _stopped(self, setting: str, reason: str, remedy: str) -> AgentError:
        text = (
            f"{self._name} {reason}, so I stopped it. {remedy}, or raise `agents.{setting}` in the settings."
        )
        return AgentError(setting, text)


def _span(seconds: float) -> str:
    return count(round(seconds / 60), "minute") if seconds >= 120 else f"{seconds:g} seconds"
