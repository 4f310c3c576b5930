"""A folder of recordings, and how transcripts of them are scored.

commands/*.flac          spoken commands
commands/phrases.json    for each file name, the phrases that it contains
digits/D_*.wav           the spoken digit D
kitchen.flac             noise
"""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from faster_whisper import decode_audio
from faster_whisper.vad import VadOptions, get_speech_timestamps
from unicode_rbnf import RbnfEngine

RATE = 16_000
MARGIN_MS = 200  # of the silence around the speech is kept
NUMBERS = RbnfEngine.for_language("en")


@dataclass(frozen=True)
class Recording:
    name: str
    samples: np.ndarray
    phrases: tuple[str, ...]


def commands(folder: Path, limit: int | None = None) -> list[Recording]:
    """Each is trimmed to its speech and `MARGIN_MS` on either side."""
    labels = json.loads((folder / "commands" / "phrases.json").read_text())
    return [
        Recording(name, _trimmed(read(folder / "commands" / name)), tuple(labels[name]))
        for name in sorted(labels)[:limit]
    ]


def digits(folder: Path, limit: int | None = None) -> list[Recording]:
    files = sorted((folder / "digits").glob("*.wav"), key=lambda file: (file.name[1:], file.name))
    return [Recording(file.name, read(file), (file.name[0],)) for file in files[:limit]]


def with_noise(recordings: list[Recording], folder: Path, decibels: float = 10) -> list[Recording]:
    """The recordings with a stretch of kitchen noise mixed in, `decibels` below each."""
    kitchen, random = read(folder / "kitchen.flac"), np.random.default_rng(0)
    mixed = []
    for recording in recordings:
        speech = recording.samples
        start = random.integers(len(kitchen) - len(speech))
        noise = kitchen[start : start + len(speech)]
        gain = speech.std() / noise.std() / 10 ** (decibels / 20)
        mixed.append(replace(recording, samples=(speech + gain * noise).astype(np.float32)))
    return mixed


def read(path: Path) -> np.ndarray:
    return decode_audio(str(path), RATE)


def words(text: str) -> list[str]:
    """Lower case, with no punctuation, numbers spelled out and one spelling of "ounce"."""
    text = re.sub(r"\d{1,9}", lambda number: f" {NUMBERS.format_number(int(number[0])).text} ", text.lower())
    found = re.findall(r"\w+", text.replace("'", ""))
    return ["ounce" if word in ("oz", "ounces") else word for word in found]


def phrase_recall(recordings: list[Recording], transcripts: list[str]) -> float:
    found = [
        f" {' '.join(words(phrase))} " in f" {' '.join(words(transcript))} "
        for recording, transcript in zip(recordings, transcripts, strict=True)
        for phrase in recording.phrases
    ]
    return sum(found) / len(found)


def is_looped(transcript: str) -> bool:
    """A word three times running, or a longer run of words twice."""
    return bool(re.search(r"\b(\w+ )\1\1|\b((?:\w+ ){3,})\2", " ".join(words(transcript)) + " "))


def _trimmed(samples: np.ndarray) -> np.ndarray:
    spans = get_speech_timestamps(samples, VadOptions(speech_pad_ms=MARGIN_MS, min_silence_duration_ms=300))
    return samples[spans[0]["start"] : spans[-1]["end"]] if spans else samples
