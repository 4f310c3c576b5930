"""Launching, `voicebox ctl`, and what an idle Voicebox costs, as a real process under Xvfb and PulseAudio.

python -m benchmarks.footprint [--against COMMAND]
"""

import argparse
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from Xlib import X
from Xlib import display as xlib

from benchmarks.rig import isolated
from benchmarks.room import HISS, RATE
from tests.support import speech
from tests.support.command import RunningApp
from tests.support.desktop import Display, SoundServer
from tests.support.model_server import ModelServer
from tests.support.waiting import wait_until

VOICEBOX = str(Path(sys.executable).with_name("voicebox"))
EMPTY_WINDOW = "from PySide6.QtWidgets import *; a = QApplication([]); w = QWidget(); w.show(); a.exec()"
MICROPHONE_LINGERS_SECONDS = 35


def time_to_window(screen: Display, argv: list[str], press: bool = False) -> tuple[float, float]:
    """Until a window is mapped, and until the hotkey, held from then on, has opened the microphone."""
    connection = xlib.Display(screen.name)
    connection.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
    connection.sync()
    began = time.monotonic()
    with subprocess.Popen(argv, stderr=subprocess.DEVNULL) as process:
        while connection.next_event().type != X.MapNotify:
            pass
        shown = time.monotonic()
        while press and not recording_now():
            screen.xdotool("keyup", "ctrl+alt+space", "keydown", "ctrl+alt+space", "sleep", 0.05)
        recording = time.monotonic()
        screen.xdotool("keyup", "ctrl+alt+space")
        process.terminate()
    connection.close()
    return shown - began, recording - began


def recording_now() -> bool:
    streams = subprocess.run(["pactl", "list", "short", "source-outputs"], capture_output=True, text=True)
    return "protocol-native" in streams.stdout


def seconds_to_run(*argv: str) -> float:
    began = time.monotonic()
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def settle(app: RunningApp, sound: SoundServer, scratch: Path) -> None:
    """One spoken turn, and the wait until the microphone has closed."""
    app.post("press")
    wait_until(lambda: app.status()["audio"]["in"]["received"])
    sound.play(speech.write_wav(scratch / "said.wav", speech.spoken("How are you today?")))
    app.post("release")
    wait_until(lambda: app.status()["audio"]["out"]["delivered"])
    time.sleep(MICROPHONE_LINGERS_SECONDS)


def load(app: RunningApp, seconds: float) -> str:
    processes = [psutil.Process(app.process.pid), *psutil.Process(app.process.pid).children(recursive=True)]
    before = sum(sum(process.cpu_times()[:2]) for process in processes)
    time.sleep(seconds)
    used = sum(sum(process.cpu_times()[:2]) for process in processes) - before
    memory = sum(process.memory_info().rss for process in processes)
    return f"{100 * used / seconds:.1f}% of a core, {memory / 1e6:.0f} MB"


def compare(label: str, ours: list[float], baseline_label: str, baseline: list[float]) -> None:
    ratio = median(ours) / median(baseline)
    print(f"{label}: {1000 * median(ours):.0f} ms, {ratio:.2f} times {baseline_label}", flush=True)


def measure(screen: Display, sound: SoundServer, scratch: Path, rounds: int, idle: float) -> None:
    speech.recogniser(), speech.synthesiser()
    pairs = [
        (
            time_to_window(screen, [VOICEBOX], press=True),
            time_to_window(screen, [sys.executable, "-c", EMPTY_WINDOW]),
        )
        for _ in range(rounds)
    ]
    empty = [baseline[0] for _, baseline in pairs]
    compare("launch to the window", [ours[0] for ours, _ in pairs], "an empty Qt window", empty)
    compare("launch to recording", [ours[1] for ours, _ in pairs], "an empty Qt window", empty)

    with RunningApp() as app:
        settle(app, sound, scratch)
        print(f"idle, push-to-talk: {load(app, idle)}", flush=True)
        runs = [
            (seconds_to_run(VOICEBOX, "ctl", "status"), seconds_to_run(sys.executable, "-c", ""))
            for _ in range(20)
        ]
        compare("voicebox ctl status", [run[0] for run in runs], "starting Python", [run[1] for run in runs])

        app.post("turns", text="hands-free on")
        hiss = np.random.default_rng(0).normal(0, 4 * HISS, round(RATE * (idle + 5)))
        with subprocess.Popen(["paplay", "--device=room", speech.write_wav(scratch / "quiet.wav", hiss)]):
            time.sleep(4)
            print(f"idle, hands-free in a quiet room: {load(app, idle)}")


def against(other: str, screen: Display, sound: SoundServer, scratch: Path, rounds: int, idle: float) -> None:
    """Beside another release's `voicebox` command, each with a home of its own and a settings file."""
    homes = {VOICEBOX: scratch / "ours", other: scratch / "theirs"}
    launches, controls = {command: [] for command in homes}, {command: [] for command in homes}
    for home in homes.values():
        home.mkdir()
        (home / "settings.toml").write_text("[speech]\nspeed = 1.1\n")
    for command in [*homes] * (rounds + 1):
        os.environ["VOICEBOX_HOME"] = str(homes[command])
        launches[command].append(time_to_window(screen, [command])[0])
    compare("launch to the window", launches[VOICEBOX][1:], "the other's", launches[other][1:])
    for command, home in homes.items():
        os.environ["VOICEBOX_HOME"] = str(home)
        with RunningApp(command=[command]) as app:
            settle(app, sound, scratch)
            print(f"idle, {command}: {load(app, idle)}", flush=True)
            for each in [*homes] * 20:
                controls[each].append(seconds_to_run(each, "ctl", "status"))
    compare("voicebox ctl status", controls[VOICEBOX], "the other's", controls[other])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--idle", type=float, default=20, help="seconds for each idle measurement")
    parser.add_argument("--against", metavar="COMMAND", help="another release's voicebox command")
    args = parser.parse_args()
    with (
        ModelServer(lambda request: "Very well, thank you.") as model,
        isolated(VOICEBOX_LLM_URL=model.url) as scratch,
        Display() as screen,
        SoundServer() as sound,
    ):
        os.environ.update(screen.env | sound.env)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Nobody's launch compiles the source each time.
        run = partial(against, args.against) if args.against else measure
        run(screen, sound, scratch, args.rounds, args.idle)


if __name__ == "__main__":
    main()
