"""Launch and a turn with years of history, against an empty home, in the real process with its window.

python -m benchmarks.scale [--rounds N]
"""

import argparse
import asyncio
import os
import random
import shutil
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import psutil
from Xlib import X
from Xlib import display as xlib

from benchmarks.authoring import call, definition
from benchmarks.rig import isolated
from tests.support.command import RunningApp
from tests.support.desktop import Display
from tests.support.events import Events
from tests.support.model_server import Call, ModelServer
from tests.support.waiting import wait_until
from voicebox_desktop.app.cli.headless import headless
from voicebox_desktop.harness.canvas.store import ArtefactStore, Draft
from voicebox_desktop.harness.session import Session
from voicebox_desktop.harness.store.history import History
from voicebox_desktop.harness.store.log import Log
from voicebox_desktop.harness.tool import Result
from voicebox_desktop.models.messages import Message, ToolCall

CONVERSATIONS, MESSAGES_EACH, ARTEFACTS, TOOLS = 1000, 100, 1000, 200
TURNS = 10
TARGET = 1.2
WORDS = "plan garden budget report train Tuesday chart notes coffee meeting draft list weather the a for and"


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS.split(), k=words))


def add_conversation(session: Session, chance: random.Random) -> None:
    log = Log(session.db, History(session.db).start(session.project))
    for number in range(MESSAGES_EACH // 2):
        log.add_user(prose(chance, 10))
        calls = (ToolCall(f"call_{number}", "list_files", {}),) if number % 5 == 0 else ()
        for row in log.finish_reply(log.add_reply(), Message("assistant", prose(chance, 30), calls)):
            log.finish_call(row, Result(prose(chance, 20)))


async def fill() -> None:
    """The newest conversation, which a launch reopens, is as long as the others."""
    chance = random.Random(0)
    async with headless(None, ["register", "persist"]) as assistant:
        session = assistant.session
        session.open()
        for number in range(TOOLS):
            await call(session, "create_tool", definition(number))
            await call(session, "keep_tool", {"name": definition(number)["name"]})
        artefacts = ArtefactStore(session.db, session.project.id)
        with session.db.transaction():
            for number in range(ARTEFACTS):
                title, content = f"Report {number}", prose(chance, 300).encode()
                artefacts.put(Draft("content", f"markdown {title}", title, "markdown", content))
            for _ in range(CONVERSATIONS):
                add_conversation(session, chance)


def respond(request: dict) -> list:
    return ["There are none."] if request["messages"][-1]["role"] == "tool" else [Call("list_files")]


class Launch(RunningApp):
    """Notes when its window was mapped."""

    def __init__(self, screen: Display, home: Path) -> None:
        super().__init__(env=screen.env | {"VOICEBOX_HOME": str(home)})
        self.connection = xlib.Display(screen.name)
        self.connection.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
        self.connection.sync()
        self.shown = 0.0

    def status(self) -> dict:
        while not self.shown and self.connection.pending_events():
            if self.connection.next_event().type == X.MapNotify:
                self.shown = time.monotonic()
                self.connection.close()
        return super().status()


def cpu_seconds(app: RunningApp) -> float:
    return sum(psutil.Process(app.process.pid).cpu_times()[:2])


def wait_for_rest(app: RunningApp) -> None:
    def resting() -> bool:
        before = cpu_seconds(app)
        time.sleep(0.5)
        return cpu_seconds(app) - before < 0.02

    wait_until(resting, what="the app to rest")


def turn_seconds(events: Events) -> float:
    began = time.monotonic()
    turn = events.turn("What is in the folder just now?")
    assert [event["outcome"] for event in turn if event["type"] == "done"] == ["done"]
    return events.arrivals["done"] - began


def later_turns(events: Events, name: str) -> dict[str, float]:
    wait_for_rest(events.app)
    before, turns = cpu_seconds(events.app), []
    for _ in range(TURNS):
        turns.append(turn_seconds(events))
        time.sleep(0.2)  # for the window to draw it
    return {name: median(turns), f"{name}, CPU": (cpu_seconds(events.app) - before) / TURNS}


def measure(screen: Display, home: Path) -> dict[str, float]:
    launch, began = Launch(screen, home), time.monotonic()
    with launch as app:
        figures = {"launch, to the API": time.monotonic() - began, "launch, to the window": app.shown - began}
        wait_for_rest(app)
        figures["launch, CPU until at rest"] = cpu_seconds(app)
        events = Events(app)
        figures["the first turn, resumed"] = turn_seconds(events)
        # Here only one side has a long conversation to send and to scroll; after it, neither has.
        figures |= later_turns(events, "a turn, resumed")
        events.turn("New conversation", until="reply")
        return figures | later_turns(events, "a turn, new conversation")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with ModelServer(respond) as model, isolated(VOICEBOX_LLM_URL=model.url) as scratch, Display() as screen:
        home, kept = Path(os.environ["VOICEBOX_HOME"]), scratch / "kept"
        kept.mkdir()
        for side in ("empty", "full"):
            if side == "full":
                asyncio.run(fill())
            with RunningApp(env=screen.env):
                pass
            home.rename(kept / side)
        for _ in range(args.rounds):
            for side in ("empty", "full"):
                shutil.copytree(kept / side, home)
                for name, seconds in measure(screen, home).items():
                    figures[name][side].append(seconds)
                shutil.rmtree(home)
    print(f"{CONVERSATIONS * MESSAGES_EACH:,} messages, {ARTEFACTS:,} artefacts, {TOOLS} kept tools")
    print(f"{'median':32}{'empty':>10}{'full':>10}   ratio (target {TARGET})")
    for name, sides in figures.items():
        empty, full = median(sides["empty"]), median(sides["full"])
        print(f"{name:32}{1000 * empty:7.0f} ms{1000 * full:7.0f} ms   {full / empty:.2f}")


if __name__ == "__main__":
    main()
