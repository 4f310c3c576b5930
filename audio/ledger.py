"""Counts every sample that comes in or goes out, and what became of it."""

import threading
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from .events import LedgerChanged, Tally
from .samples import RATE

USUAL_VOICE_RATE = 22_050


class Drop(StrEnum):
    IDLE = "idle"  # the microphone was open, and nobody was talking to us
    SILENCE = "silence"
    ECHO = "echo"
    DISCARDED = "discarded"
    HUSHED = "hushed"
    BACKLOG = "backlog"
    FAILED = "failed"  # no speaker, a voice that broke, or a file that could not be written


LOSSES = frozenset({Drop.BACKLOG, Drop.FAILED})


class Account:
    """One direction. What is pending is measured in the buffers, so a leak shows as an imbalance."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.received = 0
        self.delivered = 0
        self.lost = False
        self.lock = threading.Lock()  # held by a device thread while it takes and counts
        self._dropped: Counter[str] = Counter()
        self._buffers: list[Callable[[], int]] = []

    def watch(self, held: Callable[[], int]) -> None:
        self._buffers.append(held)

    def drop(self, count: int, reason: Drop) -> None:
        if count:
            self._dropped[reason.value] += count
            self.lost |= reason in LOSSES

    def tally(self) -> Tally:
        with self.lock:
            pending = sum(held() for held in self._buffers)
            return Tally(self.rate, self.received, self.delivered, pending, dict(self._dropped))


class Ledger:
    def __init__(self) -> None:
        self.inbound = Account(RATE)
        self.outbound = Account(USUAL_VOICE_RATE)

    def snapshot(self) -> LedgerChanged:
        lost = self.inbound.lost or self.outbound.lost
        return LedgerChanged(self.inbound.tally(), self.outbound.tally(), lost)
