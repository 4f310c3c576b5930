"""A microphone and a speaker that run at real speed on threads, and note when each sample passed."""

import threading
import time

import numpy as np

RATE = 16_000
BLOCK_SECONDS = 0.02
HISS = 0.0005  # exact zeros would read as a muted microphone


class Room:
    """Implements the sound system's `Devices`. Times are `time.monotonic()`, as on an event loop."""

    def __init__(self) -> None:
        self.sounded: list[float] = []
        """When the speaker took each block that was not silent."""
        self._sound = (0.0, np.zeros(0, np.float32))
        self._random = np.random.default_rng(0)

    def open(self, kind, name, callback):
        return _Stream(self, kind, callback)

    def utter(self, samples: np.ndarray) -> float:
        """Start a sound in the room, and return when it starts."""
        self._sound = (time.monotonic() + BLOCK_SECONDS, samples)
        return self._sound[0]

    def air(self, until: float) -> np.ndarray:
        """The microphone's block that ends at this time."""
        began, samples = self._sound
        block = self._random.normal(0, HISS, round(RATE * BLOCK_SECONDS)).astype(np.float32)
        start = round((until - began) * RATE) - len(block)
        part = samples[max(0, start) : max(0, start + len(block))]
        block[max(0, -start) :][: len(part)] += part
        return block

    def first_sound_after(self, moment: float) -> float | None:
        return next((at for at in self.sounded if at > moment), None)


class _Stream:
    def __init__(self, room: Room, kind: str, callback) -> None:
        self.rate = RATE if kind == "input" else 22_050
        self._room, self._kind, self._callback = room, kind, callback
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        due = time.monotonic()
        while not self._closed.wait(max(0.0, (due := due + BLOCK_SECONDS) - time.monotonic())):
            if self._kind == "input":
                self._callback(self._room.air(due)[:, None], False)
            else:
                block = np.zeros((round(self.rate * BLOCK_SECONDS), 1), np.float32)
                self._callback(block, False)
                if block.any():
                    self._room.sounded.append(time.monotonic())
