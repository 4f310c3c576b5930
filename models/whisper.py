"""Speech to text with Whisper."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from numpy.typing import NDArray

from . import catalogue
from .threads import budget
from .weights import OnProgress, Weights


class Recogniser:
    def __init__(self, folder: Path, language: str, notice: Callable[[str], None] | None = None) -> None:
        self._model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=budget().whisper)
        self._language = None if language == "auto" else language

    def transcribe(
        self, samples: NDArray[np.float32], *, vocabulary: Sequence[str] = (), context: str = ""
    ) -> str:
        segments, _ = self._model.transcribe(
            samples,
            self._language,
            beam_size=1,
            temperature=0,
            hotwords=", ".join(vocabulary),
            initial_prompt=context or None,
        )
        return "".join(segment.text for segment in segments).strip()


def load_recogniser(
    weights: Weights,
    name: str,
    *,
    language: str,
    progress: OnProgress | None = None,
    cancel: threading.Event | None = None,
    notice: Callable[[str], None] | None = None,
) -> Recogniser:
    model = catalogue.whisper(name)
    folder = model if isinstance(model, Path) else weights.ensure(model, progress, cancel)
    return Recogniser(folder, language, notice)
