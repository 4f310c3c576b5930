"""The real embedded model: end of speech to first sound, and playback while it writes.

python -m benchmarks.embedded
"""

import asyncio
import shutil
import time
from itertools import pairwise
from statistics import median

import numpy as np

from benchmarks.recordings import MARGIN_MS
from benchmarks.rig import Rig, isolated, running, until
from benchmarks.room import BLOCK_SECONDS, RATE
from tests.support import speech
from voicebox_desktop.app.core.embedded import PREFIX_FOLDER
from voicebox_desktop.app.paths import Paths
from voicebox_desktop.harness.events import ReplyEnded, TurnEnded
from voicebox_desktop.ui.events import Download

QUESTIONS = (
    "What is the capital of France?",
    "How many legs does a spider have?",
    "Who wrote Hamlet?",
    "What is the largest ocean?",
    "Which planet is closest to the sun?",
)
LONG_QUESTION = "Explain in three sentences why the sky is blue."


def recording(text: str) -> np.ndarray:
    samples = speech.spoken(text, voice=speech.SECOND_VOICE)
    return np.pad(samples[: np.flatnonzero(np.abs(samples) > 0.01)[-1]], RATE * MARGIN_MS // 1000)


async def ask(rig: Rig, samples: np.ndarray) -> tuple[float, list[float]]:
    """The wait for the first sound, and the silences inside the reply."""
    ended = await rig.talk(samples)
    wait = await rig.first_sound(ended) - ended
    await until(lambda: any(at > ended and isinstance(event, TurnEnded) for at, event in rig.events))
    await rig.app.voice.sound.gap()
    gaps = (
        later - earlier - BLOCK_SECONDS for earlier, later in pairwise(rig.room.sounded) if earlier > ended
    )
    print(f"  {wait:.2f} s: {rig.first(ReplyEnded, ended)[1].text}")
    return wait, [gap for gap in gaps if gap > 2 * BLOCK_SECONDS]


async def measure() -> None:
    clips, long = [recording(text) for text in QUESTIONS], recording(LONG_QUESTION)
    shutil.rmtree(Paths.find().models / PREFIX_FOLDER, ignore_errors=True)
    for label in ("first launch", "later launch"):
        launched = time.monotonic()
        async with running() as rig:
            print(f"{label}, asked at once: {(await ask(rig, clips[0]))[0]:.1f} s")
            ready = next(at for at, e in rig.events if isinstance(e, Download) and "ready" in e.label)
            print(f"{label}: {rig.app.assistant.model_label} ready after {ready - launched:.1f} s")
            if label == "later launch":
                warm = [await ask(rig, clip) for clip in clips[1:]]
                print(f"warm: median {median(wait for wait, _ in warm):.2f} s")
                pauses = [*(gap for _, gaps in warm for gap in gaps), *(await ask(rig, long))[1], 0]
                print(
                    f"underruns inside a clause: {rig.app.voice.sound.underruns}; pauses between clauses: "
                    f"median {1000 * median(pauses):.0f} ms, longest {1000 * max(pauses):.0f} ms"
                )


if __name__ == "__main__":
    with isolated():
        asyncio.run(measure())
