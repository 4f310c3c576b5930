"""The private desktop that other tests stand on."""

import os
import shutil
import subprocess
import sys
import wave

import numpy as np
import pytest

from tests.support.desktop import RATE, Display, SoundServer
from tests.support.waiting import wait_until

PASS_THROUGH = """
import sys, sounddevice

def copy(heard, played, *_):
    played[:] = heard

with sounddevice.RawStream(channels=1, dtype="int16", latency=0.2, callback=copy):
    print(flush=True)
    sys.stdin.read()
"""


def test_tests_see_no_agent_display_or_key():
    assert not any(map(shutil.which, ["claude", "codex", "gemini", "opencode", "aider", "pi"]))
    assert not [name for name in os.environ if name.endswith(("API_KEY", "LLM_KEY", "WAYLAND_DISPLAY"))]


def test_waiting_in_vain_fails():
    with pytest.raises(AssertionError, match="Godot"):
        wait_until(lambda: False, timeout=0, what="Godot")


def test_the_display_takes_input_and_gives_screenshots(tmp_path):
    with Display(size=(320, 200)) as display:
        assert display.xdotool("mousemove", 12, 34, "getmouselocation").startswith("x:12 y:34")
        assert display.screenshot(tmp_path / "screen.png").read_bytes().startswith(b"\x89PNG")


def test_sound_passes_from_microphone_to_speaker_after_a_restart(tmp_path):
    with wave.open(str(tmp_path / "tone.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.sin(np.arange(RATE) * 2 * np.pi * 440 / RATE) * 9000).astype("<i2").tobytes())
    with SoundServer() as sound:
        sound.restart()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(
            [sys.executable, "-c", PASS_THROUGH], env=os.environ | sound.env, **pipes
        ) as app:
            assert app.stdout.readline()
            with sound.record(tmp_path / "heard.wav"):
                sound.play(tmp_path / "tone.wav")
    with wave.open(str(tmp_path / "heard.wav")) as file:
        heard = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    assert np.abs(np.fft.rfft(heard)).argmax() * RATE / len(heard) == pytest.approx(440, abs=20)
