"""`voicebox say`: speak a text, aloud or into a file."""

import argparse
from pathlib import Path

from .common import run_async
from .progress import ProgressPrinter
from .sound import Sound


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT")
    parser.add_argument("--out", type=Path, metavar="WAV", help="write the speech here instead of playing it")


def run(args: argparse.Namespace) -> int:
    with ProgressPrinter() as progress:
        run_async(_say(Sound(progress), " ".join(args.text), args.out))
    return 0


async def _say(sound: Sound, text: str, out: Path | None) -> None:
    async with sound.speaker(play=out is None, wav=out) as speaker:
        await speaker.say(text).played()
