"""Many turns with random interruptions, in the real process with its window, under Xvfb and PulseAudio.

python -m benchmarks.soak [--turns N] [--seed N]
"""

import argparse
import random
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.rig import isolated
from tests.support import speech
from tests.support.command import RunningApp, balanced
from tests.support.desktop import Display, SoundServer
from tests.support.events import Events
from tests.support.model_server import Call, Hold, ModelServer
from tests.support.waiting import wait_until

KINDS = {"typed": 70, "phrase": 25, "spoken": 5}
INTERRUPTIONS = {"none": 60, "press": 10, "hush": 10, "steer": 10, "abort": 10}
SAMPLES = 40
# What the last quarter may exceed the second by. The first is spent loading models and filling caches.
ALLOWED_GROWTH = {"memory (MB)": 60, "threads": 4, "file handles": 4}
SPOKEN = ("What time is it?", "Tell me more.", "List my files.")


def phrase(chance: random.Random, number: int) -> str:
    return chance.choice(
        [f"Take a note that number {number} came up", "What time is it?", "List my files", "Undo that"]
    )


def script(chance: random.Random, number: int) -> list[Call]:
    """The calls that the model makes in one turn."""
    rows = "\n".join(f"{day},{number * day % 17}" for day in range(20))
    kind, content = chance.choice(
        [
            ("markdown", f"# Plan {number}\n\n- one\n- two"),
            ("code", f"print({number})"),
            ("table", f"day,count\n{rows}"),
            (
                "svg",
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle r="{number}"/></svg>',
            ),
            ("html", f"<button>Turn {number}</button>"),
        ]
    )
    return chance.choice(
        [
            [],
            [Call("list_files")],
            [Call("read_file", path="draft.txt"), Call("write_file", path="draft.txt", content=str(number))],
            [Call("show", title=f"Result {chance.randrange(100)}", kind=kind, content=content)],
        ]
    )


def pick(chance: random.Random, weights: dict[str, int]) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]


class Soak:
    def __init__(
        self, app: RunningApp, sound: SoundServer, model: ModelServer, recordings: list[Path]
    ) -> None:
        self.app, self.sound, self.model, self.recordings = app, sound, model, recordings
        self.events = Events(app)
        self.counts: Counter[str] = Counter()
        self.calls: list[Call] = []
        self.hold = Hold()
        model.respond = self.respond

    def respond(self, request: dict) -> list:
        self.model.requests.clear()
        calls, self.calls = self.calls, []
        return calls or ["Done. ", self.hold, "That is all."]

    def state(self) -> str:
        status = self.app.status()
        assert balanced(status["audio"]), f"the ledger is out of balance: {status['audio']}"
        return status["state"]

    def turn(self, chance: random.Random, number: int) -> None:
        kind, interruption = pick(chance, KINDS), pick(chance, INTERRUPTIONS)
        self.counts.update([kind, interruption])
        self.calls, self.hold, since = script(chance, number), Hold(), len(self.events.seen)
        if kind == "spoken":
            self.speak(chance.choice(self.recordings))
        else:
            self.app.post("turns", text=phrase(chance, number) if kind == "phrase" else f"Request {number}.")
        if interruption != "none":
            time.sleep(chance.uniform(0, 0.3))
            self.interrupt(interruption, chance)
        self.hold.release()
        if (kind, interruption) != ("spoken", "abort"):  # which may discard the words before any turn
            self.events.wait("done", since=since)
        wait_until(lambda: self.state() in ("idle", "speaking"), what="the end of the turn")

    def speak(self, recording: Path) -> None:
        before = self.app.post("press")["audio"]["in"]["received"]
        wait_until(lambda: self.app.status()["audio"]["in"]["received"] > before, what="the microphone")
        self.sound.play(recording)
        self.app.post("release")

    def interrupt(self, how: str, chance: random.Random) -> None:
        if how == "steer":
            self.app.post("turns", text="Actually, make it shorter.")
        else:
            self.app.post(how)
        self.state()
        if how == "press":
            time.sleep(chance.uniform(0.4, 0.6))  # a shorter one is a tap, which keeps listening
            self.app.post("release")

    def sample(self) -> tuple[float, int, int]:
        """Of the app and its children, at rest."""
        self.app.post("hush")
        wait_until(lambda: self.state() == "idle", what="rest")
        wait_until(lambda: not self.app.status()["audio"]["out"]["pending"], what="an empty playout")
        main, figures = psutil.Process(self.app.process.pid), []
        for process in (main, *main.children(recursive=True)):
            with suppress(psutil.Error):
                figures.append((process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()))
        return tuple(map(sum, zip(*figures, strict=True)))


def report(soak: Soak, samples: list[tuple[float, int, int]]) -> list[str]:
    """Print the results, and return the failures."""
    events = soak.events
    print(", ".join(f"{soak.counts[name]} {name}" for name in KINDS))
    print("interruptions:", ", ".join(f"{soak.counts[name]} {name}" for name in INTERRUPTIONS))
    outcomes = Counter(event["outcome"] for event in events.of("done"))
    print("outcomes:", ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    print(", ".join(f"{len(events.of(kind))} {kind}s" for kind in ("transcript", "tool_call", "artefact")))
    failures = [f"error: {text}" for text in {event["text"] for event in events.of("error")}]
    if len(events.of("tool_call")) != len(events.of("tool_result")):
        failures.append("not every call had exactly one result")
    print(f"{'median by quarter':18}" + "".join(f"{quarter:8}" for quarter in range(1, 5)))
    for (name, allowed), values in zip(ALLOWED_GROWTH.items(), zip(*samples, strict=True), strict=True):
        quarters = [median(values[len(values) * n // 4 : len(values) * (n + 1) // 4]) for n in range(4)]
        print(f"{name:18}" + "".join(f"{value:8.0f}" for value in quarters))
        if quarters[3] - quarters[1] > allowed:
            failures.append(f"{name} grew by more than {allowed}")
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.turns < SAMPLES:
        parser.error(f"--turns must be at least {SAMPLES}")
    chance, samples = random.Random(args.seed), []
    with isolated() as scratch, Display() as screen, SoundServer() as sound, ModelServer() as model:
        speech.recogniser(), speech.synthesiser()  # fetches the weights, so that the app need not
        recordings = [
            speech.write_wav(scratch / f"{number}.wav", speech.spoken(words, voice=speech.SECOND_VOICE))
            for number, words in enumerate(SPOKEN)
        ]
        app = RunningApp(env=screen.env | sound.env | {"VOICEBOX_LLM_URL": model.url})
        (app.home / "settings.toml").write_text("[speech]\nspeak_typed = true\n")
        with app:
            soak = Soak(app, sound, model, recordings)
            for number in range(1, args.turns + 1):
                soak.turn(chance, number)
                if number % (args.turns // SAMPLES) == 0:
                    samples.append(soak.sample())
            failures = report(soak, samples)
    if failures:
        raise SystemExit("\n".join(failures))
    print(f"{args.turns} turns: no hang, and the ledger balanced at every look")


if __name__ == "__main__":
    main()
