"""One pass of Whisper over one window of sound.

Whisper was trained on 30 s windows, and encoding one is most of its cost. A fitted window encodes only the
speech and a margin. On that alone the decoder loops, so the rest is filled with the states of silence, which
are computed once.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .threads import budget

Floats = NDArray[np.float32]
States: TypeAlias = ctranslate2.StorageView

RATE = 16_000
FULL_WINDOW = 3000  # spectrogram frames of 10 ms; the encoder gives one state for every two
MARGIN = 200  # frames
SMALLEST_WINDOW = 500  # in less, a single word is apt to be written twice
LEAD_IN = RATE // 2  # Whisper mishears a word that starts at the very first sample
SPECTRUM_RANGE = 2.0  # silence lies this far below a spectrogram's peak
USUAL_SILENCE = -0.6
SILENCE_STRIDE = 4  # every token attends to every state, and a quarter of the silent ones do as well as all
SMALL_MODEL_BYTES = 200_000_000  # `base` and below, of which a second copy costs little
MOST_TOKENS = 224
BEAMS = 2  # a second costs little, as decoding waits on memory, and wins back what the fitted window loses
SPECTRUM_SIZE, SPECTRUM_STEP = 400, 160  # samples


@dataclass(frozen=True)
class Guess:
    tokens: list[int]
    score: float
    """The mean log probability of a token."""
    finished: bool
    """False if it ran into the limit on tokens."""


class Engine:
    def __init__(self, folder: Path, device: str, cache: Path | None) -> None:
        threads = budget()
        self._model = self._decoder = _load(folder, device, threads.whisper)
        weighs_little = (folder / "model.bin").stat().st_size < SMALL_MODEL_BYTES
        if device == "cpu" and weighs_little and threads.whisper_decoder != threads.whisper:
            # The number of threads is fixed for each copy of a model.
            self._decoder = _load(folder, device, threads.whisper_decoder)
        self.on_gpu = device != "cpu"
        self.multilingual: bool = self._model.is_multilingual
        self._mel_filters = FeatureExtractor(self._model.n_mels).mel_filters
        # On a GPU the full window costs next to nothing.
        self._silence = None if self.on_gpu else self._silent_states(cache)

    def encode(self, samples: Floats, *, fitted: bool) -> States:
        features = self._spectrogram(np.pad(samples, (LEAD_IN, SPECTRUM_SIZE)))
        frames = features.shape[1]
        rest = self._silence if fitted else None
        window = FULL_WINDOW if rest is None else max((frames + MARGIN) // 2 * 2, SMALLEST_WINDOW)
        silence = features.max() - SPECTRUM_RANGE
        features = np.maximum(features, silence)
        states = self._encode(np.pad(features, ((0, 0), (0, window - frames)), constant_values=silence))
        if rest is None:
            return states
        return _view(np.concatenate([np.asarray(states)[0], rest[window // 2 :][::-SILENCE_STRIDE][::-1]]))

    def languages(self, states: States) -> dict[str, float]:
        return {token.strip("<|>"): chance for token, chance in self._model.detect_language(states)[0]}

    def decode(self, states: States, prompt: list[int], limit: int, *, ban_repeats: bool = False) -> Guess:
        limit = min(limit, MOST_TOKENS, 2 * MOST_TOKENS - len(prompt))
        (result,) = self._decoder.generate(
            states,
            [prompt],
            beam_size=BEAMS,
            max_length=limit + max(limit, len(prompt)),  # it writes half of this at most, less the prompt
            no_repeat_ngram_size=2 if ban_repeats else 0,
            return_scores=True,
        )
        tokens = result.sequences_ids[0]
        return Guess(tokens, result.scores[0], len(tokens) < limit)

    def _spectrogram(self, samples: Floats) -> Floats:
        frames = sliding_window_view(samples, SPECTRUM_SIZE)[::SPECTRUM_STEP]
        power = np.abs(np.fft.rfft(frames * np.hanning(SPECTRUM_SIZE + 1)[:-1].astype(np.float32))) ** 2
        # Not a matrix product: that wakes BLAS's threads, which then spin on the cores that Whisper needs.
        mel: Floats = np.einsum("mf,tf->mt", self._mel_filters, power)
        return np.asarray(np.log10(np.maximum(mel, 1e-10)) / 4 + 1, np.float32)

    def _encode(self, features: Floats) -> States:
        return self._model.encode(_view(features))

    def _silent_states(self, cache: Path | None) -> Floats:
        if cache:
            with suppress(OSError, ValueError, EOFError):
                return np.asarray(np.load(cache), np.float32)
        silence = np.full((self._model.n_mels, FULL_WINDOW), USUAL_SILENCE, np.float32)
        states: Floats = np.array(self._encode(silence))[0]
        if cache:
            with suppress(OSError):  # a read-only or full disk only makes the next start slower
                unfinished = cache.with_suffix(f".{os.getpid()}.npy")
                np.save(unfinished, states)
                unfinished.replace(cache)
        return states


def _load(folder: Path, device: str, threads: int) -> Any:
    compute_type = "int8" if device == "cpu" else "auto"
    return ctranslate2.models.Whisper(str(folder), device, compute_type=compute_type, intra_threads=threads)


def _view(array: Floats) -> States:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array[None], np.float32))
