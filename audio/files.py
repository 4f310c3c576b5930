"""Sound in files."""

import contextlib
import itertools
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from .samples import RATE, Samples, silence, to_pcm16

if TYPE_CHECKING:
    from av.container import InputContainer

LONGEST_FILE_HOURS = 3
_PADDING_SECONDS = 1  # Encoders add a little.
# Playlists and the like are left out, since they would make the decoder open other files or addresses.
CONTAINERS = "wav,w64,flac,mp3,mov,ogg,matroska,aac,aiff,caf,au,amr,asf"


class AudioFileError(Exception):
    """One line that names the file and the cause."""

    fit_to_show = True


def read_audio(path: str | Path) -> Samples:
    """Blocks. Decodes a local file to mono at 16 kHz."""
    import av

    try:
        with Path(path).open("rb") as file:
            if not file.peek(1):
                raise ValueError("the file is empty")
            if file.seekable():
                _measure(file)
                file.seek(0)
            return _decode(file)
    except av.FFmpegError as error:
        raise AudioFileError(f"Cannot read {path}: it is not a sound file, or it is damaged.") from error
    except OSError as error:
        raise AudioFileError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise AudioFileError(f"Cannot read {path}: {error}.") from error


@contextlib.contextmanager
def _opened(file: BinaryIO) -> Iterator["InputContainer"]:
    import av

    with av.open(file, "r", options={"format_whitelist": CONTAINERS}, metadata_errors="ignore") as container:
        if not container.streams.audio:
            raise ValueError("it has no sound track")
        yield container


def _measure(file: BinaryIO) -> None:
    """By its packets, without decoding them. The length in a header may be missing, or a guess."""
    with _opened(file) as container:
        ticks, tick = 0, float(container.streams.audio[0].time_base or 0)
        for packet in container.demux(audio=0):
            ticks += packet.duration or 0
            _check_length(ticks * tick)


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_FILE_HOURS * 3600 + _PADDING_SECONDS:
        raise ValueError(f"it is longer than {LONGEST_FILE_HOURS} hours")


def _decode(file: BinaryIO) -> Samples:
    import av

    blocks, length = [silence(0)], 0
    with _opened(file) as container:
        # Channels are mixed here, since FFmpeg will not mix a layout that it does not know.
        resampler = av.AudioResampler(format="flt", rate=RATE)
        for frame in itertools.chain(container.decode(audio=0), [None]):
            for block in resampler.resample(frame):
                blocks.append(block.to_ndarray().reshape(block.samples, -1).mean(axis=1, dtype=np.float32))
                length += block.samples
            _check_length(length / RATE)
    return np.nan_to_num(np.concatenate(blocks), copy=False, posinf=1, neginf=-1)


class WavFile:
    """A 16-bit mono WAV that is whole after every write. It takes the rate of the first sound."""

    def __init__(self, path: Path, rate: int) -> None:
        self._path = path
        try:
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise self._failure(error) from error
        self._wave = wave.Wave_write(self._file)
        self._wave.setparams((1, 2, rate, 0, "NONE", ""))

    def write(self, samples: Samples, rate: int) -> None:
        try:
            if not self._wave.getnframes():
                self._wave.setframerate(rate)
            self._wave.writeframes(to_pcm16(samples))
        except OSError as error:
            raise self._failure(error) from error

    def close(self) -> None:
        with self._file, contextlib.suppress(OSError):  # a write has reported it already
            self._wave.close()

    def _failure(self, error: OSError) -> AudioFileError:
        return AudioFileError(f"Cannot write {self._path}: {error.strerror}.")
