"""Interrupting a reply, and dictating for five minutes.

python -m benchmarks.talking FOLDER [--rounds N] [--minutes M]
"""

import argparse
import asyncio
import itertools
import time
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import recordings
from benchmarks.recordings import MARGIN_MS, Recording
from benchmarks.replies import replies
from benchmarks.rig import Rig, isolated, running, until
from benchmarks.room import BLOCK_SECONDS, RATE
from tests.support import speech
from tests.support.model_server import ModelServer
from voicebox_desktop.harness.events import UserSaid

SHORT_DICTATION_SECONDS = 10


async def time_to_silence(rig: Rig, text: str, interruption: np.ndarray | None) -> float:
    """From the key press, or from the first speech sample, to the end of the last block that was played."""
    await rig.start_afresh()
    asked = time.monotonic()
    rig.app.voice.sound.say(text)
    await rig.first_sound(asked)
    await asyncio.sleep(2.5)
    if interruption is None:
        began = time.monotonic()
        rig.app.voice.sound.press()
    else:
        began = rig.room.utter(interruption) + MARGIN_MS / 1000
    await asyncio.sleep(1.5)
    silent = rig.room.sounded[-1] + BLOCK_SECONDS
    await asyncio.sleep(0 if interruption is None else len(interruption) / RATE + 2)
    await rig.window.abort()
    return max(0.0, silent - began)


async def dictate(rig: Rig, clips: list[Recording], seconds: float) -> tuple[float, list[Recording], str]:
    """The wait from the last speech sample to the transcript, the clips read, and the transcript."""
    read: list[Recording] = []
    for clip in itertools.cycle(clips):
        if sum(len(each.samples) for each in read) >= seconds * RATE:
            break
        read.append(clip)
    await rig.start_afresh()
    ended = await rig.talk(np.concatenate([clip.samples for clip in read]))
    await until(lambda: any(isinstance(event, UserSaid) for _, event in rig.events))
    at, said = rig.first(UserSaid, ended)
    return at - ended, read, said.text


def sentences_kept(read: list[Recording], transcript: str) -> int:
    """A sentence counts when most of the words heard in it alone are in their place in the transcript."""
    sentences = [recordings.words(speech.recogniser().transcribe(clip.samples)) for clip in read]
    expected = [word for sentence in sentences for word in sentence]
    owners = [index for index, sentence in enumerate(sentences) for _ in sentence]
    runs = SequenceMatcher(None, expected, recordings.words(transcript), autojunk=False).get_matching_blocks()
    found = Counter(owner for run in runs for owner in owners[run.a : run.a + run.size])
    return sum(found[index] > len(sentence) / 2 for index, sentence in enumerate(sentences))


async def measure(clips: list[Recording], rounds: int, minutes: float) -> None:
    sentences = replies()
    async with running() as rig:
        await rig.first_sound(await rig.talk(clips[0].samples))
        for label, hands_free in (("key press to silence", False), ("speech onset to pause", True)):
            await rig.window.set_hands_free(hands_free)
            waits = [
                await time_to_silence(
                    rig, " ".join(itertools.islice(sentences, 4)), c.samples if hands_free else None
                )
                for c in clips[:rounds]
            ]
            print(
                f"{label}: median {1000 * median(waits):.0f} ms, worst {1000 * max(waits):.0f} ms of {rounds}"
            )
        await rig.window.set_hands_free(False)
        short = [(await dictate(rig, clips[start:], SHORT_DICTATION_SECONDS))[0] for start in (0, 10, 20)]
        wait, read, transcript = await dictate(rig, clips, minutes * 60)
        kept, ratio = sentences_kept(read, transcript), wait / median(short)
        print(f"{minutes:g} minutes of dictation: {kept} of {len(read)} sentences kept")
        print(f"wait after it: {1000 * wait:.0f} ms, {ratio:.2f} times a {SHORT_DICTATION_SECONDS} s one's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="laid out as benchmarks/recordings.py describes")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--minutes", type=float, default=5)
    args = parser.parse_args()
    clips = recordings.commands(args.folder)
    with ModelServer(lambda request: "Noted.") as model, isolated(VOICEBOX_LLM_URL=model.url):
        asyncio.run(measure(clips, args.rounds, args.minutes))


if __name__ == "__main__":
    main()
