"""Voicebox's recogniser against stock faster-whisper, interleaved, with the same weights and threads.

python -m benchmarks.recognition FOLDER [--limit N] [--model NAME] [--vocabulary TERM ...]
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np
from faster_whisper import WhisperModel

from benchmarks import recordings
from benchmarks.recordings import Recording
from voicebox_desktop.app.paths import Paths
from voicebox_desktop.models import catalogue
from voicebox_desktop.models.threads import budget
from voicebox_desktop.models.weights import Weights
from voicebox_desktop.models.whisper import load_recogniser

COLUMNS = (
    "set",
    "recogniser",
    "median ms",
    "p95 ms",
    "speed-up",
    "CPU ms",
    "recall",
    "looped",
    "full window",
)


@dataclass
class Trial:
    transcribe: Callable[[np.ndarray], str]
    transcripts: list[str] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)
    work: list[float] = field(default_factory=list)

    def hear(self, samples: np.ndarray) -> None:
        wall, cpu = time.perf_counter(), time.process_time()
        self.transcripts.append(self.transcribe(samples))
        self.waits.append(1000 * (time.perf_counter() - wall))
        self.work.append(1000 * (time.process_time() - cpu))

    def figures(self, clips: list[Recording], baseline: "Trial") -> list[str]:
        return [
            f"{median(self.waits):.0f}",
            f"{np.percentile(self.waits, 95):.0f}",
            f"{median(baseline.waits) / median(self.waits):.1f}",
            f"{median(self.work):.0f}",
            f"{recordings.phrase_recall(clips, self.transcripts):.3f}",
            str(sum(map(recordings.is_looped, self.transcripts))),
        ]


def stock_recogniser(weights: Weights, name: str) -> Callable[[np.ndarray], str]:
    found = catalogue.whisper(name)
    folder = found if isinstance(found, Path) else weights.ensure(found)
    model = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=budget().whisper)

    def transcribe(samples: np.ndarray) -> str:
        segments, _ = model.transcribe(samples, "en", beam_size=1, temperature=0)
        return "".join(segment.text for segment in segments).strip()

    transcribe(np.zeros(recordings.RATE, np.float32))  # warm
    return transcribe


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="laid out as benchmarks/recordings.py describes")
    parser.add_argument("--limit", type=int, help="recordings in each set")
    parser.add_argument("--model", default=catalogue.DEFAULT_WHISPER)
    parser.add_argument("--vocabulary", nargs="*", default=[], help="given to Voicebox alone")
    args = parser.parse_args()
    try:
        clean = recordings.commands(args.folder, args.limit)
        noisy = recordings.with_noise(clean, args.folder)
    except OSError as error:
        sys.exit(f"Cannot read the recordings: {error}")
    sets = {"clean": clean, "kitchen, 10 dB": noisy, "digits": recordings.digits(args.folder, args.limit)}

    weights = Weights(Paths.find().models)
    recogniser = load_recogniser(weights, args.model, language="en")
    baseline = stock_recogniser(weights, args.model)
    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for name, clips in sets.items():
        if not clips:
            continue
        stock = Trial(baseline)
        ours = Trial(lambda samples: recogniser.transcribe(samples, vocabulary=args.vocabulary))
        before = recogniser.full_windows
        for index, clip in enumerate(clips):
            for trial in (stock, ours) if index % 2 else (ours, stock):
                trial.hear(clip.samples)
        full_windows = f"{recogniser.full_windows - before} of {len(clips)}"
        print_row(name, "stock", *stock.figures(clips, stock), "always")
        print_row(name, "Voicebox", *ours.figures(clips, stock), full_windows)


if __name__ == "__main__":
    main()
