"""Real Whisper and Piper for tests, loaded once. The same text always gives the same speech."""

import os
import wave
from functools import cache
from pathlib import Path

import numpy as np
import soxr

from voicebox_desktop.models import catalogue
from voicebox_desktop.models.piper import Synthesiser
from voicebox_desktop.models.weights import Weights
from voicebox_desktop.models.whisper import load_recogniser

SECOND_VOICE = "en_US-john-medium"


def weights():
    return Weights(Path(os.environ["VOICEBOX_MODELS"]))


@cache
def recogniser(language="en"):
    return load_recogniser(weights(), catalogue.DEFAULT_WHISPER, language=language)


@cache
def synthesiser(voice=catalogue.DEFAULT_VOICE):
    return Synthesiser(weights().ensure(catalogue.voice(voice)) / f"{voice}.onnx", varied=False)


def spoken(text, rate=16000, voice=catalogue.DEFAULT_VOICE):
    """Float32 mono speech that starts at once and ends in a pause of at most a quarter of a second."""
    return _spoken(text, rate, voice).copy()


@cache
def _spoken(text, rate, voice):
    speaker = synthesiser(voice)
    return soxr.resample(speaker.synthesise(text), speaker.rate, rate)


def write_wav(path, samples, rate=16000):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return path
