"""The one format that sound has inside this package: mono float32, from -1 to 1."""

import math

import numpy as np
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

RATE = 16_000  # of everything that is heard
FRAME = 320  # samples that are judged together
FRAME_SECONDS = FRAME / RATE
QUIETEST_DB = -60


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


def silence(count: int) -> Samples:
    return np.zeros(count, np.float32)


def to_pcm16(samples: Samples) -> bytes:
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()


def loudness(samples: Samples) -> float:
    """From 0 to 1 on a decibel scale, as a meter shows it."""
    power = float(np.dot(samples, samples)) / max(len(samples), 1)
    return min(1.0, max(0.0, 1 - 10 * math.log10(power + 1e-12) / QUIETEST_DB))


def resample(samples: Samples, source: int, target: int) -> Samples:
    if source == target:
        return samples
    return np.asarray(soxr.resample(samples, source, target), np.float32)


class Resampler:
    """Turns a stream of blocks at any rate into one at RATE."""

    def __init__(self, source: int) -> None:
        self.source = source
        self._stream = None
        if source != RATE:
            # The better qualities hold samples back for longer, and speech gains nothing from them.
            self._stream = soxr.ResampleStream(source, RATE, 1, quality="LQ")

    def __call__(self, block: Samples) -> Samples:
        return block if self._stream is None else np.asarray(self._stream.resample_chunk(block))
