import builtins
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.desktop import SoundServer
from tests.support.speech import recogniser, spoken, write_wav
from voicebox_desktop.audio.devices import DeviceError, PortAudio
from voicebox_desktop.audio.events import Tally
from voicebox_desktop.audio.files import read_audio
from voicebox_desktop.audio.wording import words

QUESTION = "What is the capital of France?"


class Live:
    def __init__(self, process):
        self._process = process
        self.events = []

    def call(self, *command):
        print(json.dumps(command), file=self._process.stdin, flush=True)

    def expect(self, kind, **fields):
        for line in self._process.stdout:
            self.events.append(event := json.loads(line))
            if event["type"] == kind and fields.items() <= event.items():
                return event
        raise AssertionError(f"the process ended before {kind} {fields}: {self.events}")

    def all(self, kind, field):
        return [event[field] for event in self.events if event["type"] == kind]

    def push_to_talk(self, sound, wav):
        self.call("press")
        self.expect("StateChanged", state="listening", ready=True)
        sound.play(wav)
        self.call("release")
        return self.expect("Heard")["text"]


@contextlib.contextmanager
def live(sound, **options):
    with subprocess.Popen(
        [sys.executable, "-m", "tests.audio.live", json.dumps(options)],
        cwd=Path(__file__).parents[2],
        env=os.environ | sound.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            voice = Live(process)
            assert voice.expect("Started")["microphones"]
            yield voice
            process.stdin.close()
            *_, ledger = map(json.loads, process.stdout)
            assert process.wait() == 0
            for tally in (Tally(**ledger["inbound"]), Tally(**ledger["outbound"])):
                assert tally.balanced
                assert tally.delivered > tally.pending == 0
        finally:
            process.kill()


@pytest.fixture
def sound():
    with SoundServer() as server:
        yield server


@pytest.fixture
def question(tmp_path):
    return write_wav(tmp_path / "question.wav", spoken(QUESTION))


def test_a_round_trip_works_before_and_after_the_sound_server_dies(sound, question, tmp_path):
    with live(sound) as voice:
        assert "capital" in words(voice.push_to_talk(sound, question))
        with sound.record(tmp_path / "reply.wav") as reply:
            voice.call("say", "The weather is **very good** this morning.")
            assert not voice.expect("Played")["cut"]
        assert {"weather", "morning"} <= set(words(recogniser().transcribe(read_audio(reply))))

        sound.kill()
        voice.call("say", "Nobody hears this.")
        assert voice.expect("Played")["failed"]
        assert voice.all("AudioNotice", "code").count("no_speaker") == 1

        sound.restart()
        assert "capital" in words(voice.push_to_talk(sound, question))
        voice.call("say", "Back again.")
        assert not voice.expect("Played")["cut"]


def test_its_own_echo_starts_no_turn_but_a_second_voice_interrupts(sound, tmp_path):
    sound.pactl(
        "load-module",
        "module-loopback",
        "source=speaker.monitor",
        "sink=room",
        "latency_msec=120",
        "adjust_time=0",
    )
    [loopback] = sound.pactl("list", "short", "sink-inputs").splitlines()
    sound.pactl("set-sink-input-volume", loopback.split()[0], "0.25")  # a linear factor: -12 dB
    interruption = write_wav(tmp_path / "interruption.wav", spoken(f"Wait a moment, please. {QUESTION}"))
    with live(sound, hands_free=True, wake_phrase="") as voice:
        voice.expect("StateChanged", ready=True)
        voice.call("set_expecting_answer", True)
        with sound.record(tmp_path / "echo.wav", source="microphone") as echo:
            voice.call("say", "Shall I delete the file? Yes. It holds the notes from the meeting. Say yes.")
            assert not voice.expect("Played")["cut"]
        assert abs(read_audio(echo)).max() > 0.05
        voice.call("say", "This is a long reply, which goes on for quite a while. " * 20)
        voice.expect("StateChanged", state="speaking")
        assert not voice.all("Heard", "text")
        sound.play(interruption)
        assert voice.expect("Played")["cut"]
        assert voice.all("Heard", "hands_free") == [True]


def test_a_missing_portaudio_names_the_package(monkeypatch):
    real_import = builtins.__import__

    def without_portaudio(name, *arguments, **options):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    with pytest.raises(DeviceError, match="libportaudio2"):
        PortAudio().open("input", "", print)
