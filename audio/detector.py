"""Tells speech from other sound: webrtcvad is the cheap gate, and Silero confirms."""

import functools
import importlib.util
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import webrtcvad

from .samples import RATE, Samples, frames_in, silence, to_pcm16

WINDOW, CONTEXT = 512, 64  # what Silero reads at a time, and how much of the window before
BEGINS, GOES_ON, EXPECTED = 0.4, 0.3, 0.25  # probabilities
GATE_HOLD = frames_in(0.4)
RUN_UP = frames_in(0.16)  # what Silero is shown of the sound before the gate opened


@functools.cache
def load_silero() -> Any:
    """Blocks. Takes the model that ships in faster-whisper, without importing that package."""
    import onnxruntime

    package = importlib.util.find_spec("faster_whisper")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("faster-whisper is not installed")
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 4
    model = Path(package.origin).parent / "assets" / "silero_vad_v6.onnx"
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])


class Detector:
    """Until it is given `silero` the gate decides alone, so that recording need not wait for a model."""

    def __init__(self, silero: Any = None) -> None:
        self.silero = silero
        self._gate = webrtcvad.Vad(1)
        self._skipped: deque[Samples] = deque(maxlen=RUN_UP)
        self.reset()

    def reset(self) -> None:
        """Silero learns the room as it listens. Starting afresh makes it keener, on noise as well."""
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._unread = silence(CONTEXT)
        self._skipped.clear()
        self._open_for = 0
        self._speech = False

    def is_speech(self, frame: Samples, *, expected: bool = False) -> bool:
        """Less evidence is needed when speech is `expected`, as with the key down."""
        passes = bool(self._gate.is_speech(to_pcm16(frame), RATE))
        if self.silero is None:
            return passes
        self._open_for = GATE_HOLD if passes or self._speech else max(0, self._open_for - 1)
        self._skipped.append(frame)
        if self._open_for:
            self._unread = np.concatenate([self._unread, *self._skipped])
            self._skipped.clear()
            while len(self._unread) >= CONTEXT + WINDOW:
                needed = EXPECTED if expected else GOES_ON if self._speech else BEGINS
                self._speech = self._next_probability() >= needed
        return self._speech

    def _next_probability(self) -> float:
        inputs = {"input": self._unread[None, : CONTEXT + WINDOW], "h": self._hidden, "c": self._cell}
        probability, self._hidden, self._cell = self.silero.run(None, inputs)
        self._unread = self._unread[WINDOW:]
        return float(probability.item())
