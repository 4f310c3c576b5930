"""`voicebox transcribe`: one line of text for each recording."""

import argparse
import sys
from pathlib import Path

from ...audio.files import AudioFileError
from .common import printable, run_async
from .progress import ProgressPrinter
from .sound import Sound


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="WAV, FLAC, MP3, M4A or Ogg")


def run(args: argparse.Namespace) -> int:
    with ProgressPrinter() as progress:
        return run_async(_transcribe(Sound(progress), args.files))


async def _transcribe(sound: Sound, files: list[Path]) -> int:
    status = 0
    async with sound.transcriber() as transcriber:
        for file in files:
            try:
                text = await transcriber.transcribe(file, vocabulary=sound.settings.speech.vocabulary)
            except AudioFileError as error:
                if len(files) == 1:
                    raise
                # The others are still done, and an empty line keeps each on its own row.
                print(f"voicebox: {error}", file=sys.stderr)
                text, status = "", 1
            print(printable(text), flush=True)
    return status
