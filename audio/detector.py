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
BEGINS, GOES_ON = 0.5, 0.35  # probabilities
GATE_HOLD = frames_in(0.4)
RUN_UP = frames_in(0.16)
FORGET_AFTER = frames_in(5)  # Silero grows deaf over a long stretch of noise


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
        self._recent: deque[Samples] = deque(maxlen=RUN_UP)
        self._quiet_for: int = 0
        self.reset()

    def reset(self) -> None:
        self._recent.clear()
        self._open_for = 0
        self._forget()

    def is_speech(self, frame: Samples) -> bool:
        passes = bool(self._gate.is_speech(to_pcm16(frame), RATE))
        if self.silero is None:
            return passes
        self._recent.append(frame)
        if passes and (not self._open_for or self._quiet_for > FORGET_AFTER):
            self._forget()
            self._confirm(np.concatenate(self._recent))
        elif self._open_for:
            self._confirm(frame)
        self._open_for = GATE_HOLD if passes or self._speech else max(0, self._open_for - 1)
        self._quiet_for = 0 if self._speech else self._quiet_for + 1
        return self._speech

    def _forget(self) -> None:
        self._hidden = self._cell = np.zeros((1, 1, 128), np.float32)
        self._unread = silence(CONTEXT)
        self._speech = False
        self._quiet_for = 0

    def _confirm(self, samples: Samples) -> None:
        self._unread = np.concatenate([self._unread, samples])
        while len(self._unread) >= CONTEXT + WINDOW:
            inputs = {"input": self._unread[None, : CONTEXT + WINDOW], "h": self._hidden, "c": self._cell}
            probability, self._hidden, self._cell = self.silero.run(None, inputs)
            self._speech = probability.item() >= (GOES_ON if self._speech else BEGINS)
            self._unread = self._unread[WINDOW:]
