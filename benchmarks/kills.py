"""kill -9 at random moments: the database opens, nothing acknowledged is lost, and no child survives.

python -m benchmarks.kills [--kills N] [--seed N]
"""

import argparse
import ctypes
import os
import random
import subprocess
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.rig import isolated
from tests.support.command import COMMAND, RunningApp
from tests.support.desktop import Display
from tests.support.events import Events
from tests.support.model_server import Call, ModelServer
from tests.support.waiting import wait_until
from voicebox_desktop.app.paths import Paths
from voicebox_desktop.harness.store.authority import Grants
from voicebox_desktop.harness.store.database import Database
from voicebox_desktop.harness.store.projects import ProjectStore

MOMENTS = {"in start-up": 25, "in a first start-up": 10, "in a turn": 25, "in a command": 40}
WINDOW_SHARE = 0.25
PR_SET_CHILD_SUBREAPER = 36
# One grandchild stays in the process group, and one leaves it.
LONG_COMMAND = "sleep 120 & setsid sleep 120 & touch started; wait"
SURVIVAL_SECONDS = 20


def respond(request: dict) -> list:
    last = request["messages"][-1]
    words = last["content"].rpartition("\n")[2]
    if last["role"] == "tool":
        return ["Written: ", words]
    if words.startswith("Build"):
        return [Call("run_command", command=LONG_COMMAND)]
    return [Call("write_file", path=f"{words.split()[-1]}.txt", content="whole\n" * 1000)]


class Trial:
    def __init__(self, chance: random.Random, screen: Display) -> None:
        self.chance, self.screen, self.paths = chance, screen, Paths.find().create()
        self.messages: set[str] = set()
        self.results: list[str] = []
        self.files: set[str] = set()
        self.orphans = 0
        self.paths.first_workspace.mkdir(parents=True)
        with closing(Database(self.paths.database)) as db:
            Grants(db).add(ProjectStore(db).at(self.paths.first_workspace), "shell", LONG_COMMAND)
        began = time.monotonic()
        with RunningApp():
            self.launch_seconds = time.monotonic() - began

    def kill_in_start_up(self, front: list[str], new_home: Path | None = None) -> None:
        env = os.environ | ({"VOICEBOX_HOME": str(new_home)} if new_home else {})
        database = new_home / "data/history.db" if new_home else self.paths.database
        with subprocess.Popen([*COMMAND, *front], env=env) as process:
            try:
                wait_until(database.exists, what="the database")
                # A new database is killed while its tables are being made.
                time.sleep(self.chance.uniform(0, 0.03 if new_home else self.launch_seconds))
                assert process.poll() is None, "the app ended by itself"
            finally:
                process.kill()
        open_intact(database).close()

    def kill_in_turn(self, front: list[str], number: int, *, command: bool) -> None:
        started = self.paths.first_workspace / "started"
        started.unlink(missing_ok=True)
        with RunningApp(*front) as app:
            events = Events(app)
            sent = [f"Take a note that {number} is kept", f"Draft file{number}a"]
            for words in sent:
                events.turn(words)
            sent.append(f"Build {number}" if command else f"Draft file{number}b")
            app.post("turns", text=sent[-1])
            if command and self.chance.random() < 0.7:  # else the kill races with starting the command
                wait_until(started.exists, what="the command's children")
            time.sleep(self.chance.uniform(0, 0.1))
            self.orphans += len(psutil.Process(app.process.pid).children(recursive=True))
            app.kill()
        events.reader.join(SURVIVAL_SECONDS)
        assert not events.of("error"), events.of("error")
        self.messages |= {*sent, *(event["text"] for event in events.of("reply"))}
        calls = {event["id"]: event for event in events.of("tool_call")}
        for result in events.of("tool_result"):
            assert result["status"] == "ok", result
            self.results.append(result["id"])
            self.files.add(calls[result["id"]]["arguments"]["path"])

    def check_nothing_is_lost(self) -> None:
        with closing(open_intact(self.paths.database)) as db:
            lost = self.messages - {text for (text,) in db.rows("SELECT text FROM messages")}
            lost |= set(self.results) - {
                c for (c,) in db.rows("SELECT call_id FROM calls WHERE status = 'ok'")
            }
        workspace = self.paths.first_workspace
        lost |= self.files - {file.name for file in workspace.iterdir()}
        notes = (workspace / "notes.md").read_text() if self.files else ""
        for words in self.messages:
            if words.startswith("Take a note") and f"- {words.partition('that ')[2]}" not in notes:
                lost.add(words)
        assert not lost, f"lost: {lost}"
        for file in workspace.glob("file*.txt"):
            assert file.read_text() == "whole\n" * 1000, f"{file.name} is half written"

    def check_no_child_survives(self) -> None:
        try:
            wait_until(lambda: not self._survivors(), SURVIVAL_SECONDS, "the app's children to end")
        finally:
            for process in self._survivors():
                print("survived:", process.cmdline())
                process.kill()

    def _survivors(self) -> list[psutil.Process]:
        ours = psutil.Process().children(recursive=True)
        for process in ours:
            with suppress(ChildProcessError):
                os.waitpid(process.pid, os.WNOHANG)
        return [process for process in ours if process.pid != self.screen.server.pid and process.is_running()]


def open_intact(path: Path) -> Database:
    db = Database(path)
    assert not list(path.parent.glob("*.damaged-*")), "the database was set aside as damaged"
    assert db.rows("PRAGMA integrity_check")[0][0] == "ok"
    return db


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    # Orphans then become our children, so none can hide.
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    chance = random.Random(args.seed)
    moments = chance.choices(list(MOMENTS), list(MOMENTS.values()), k=args.kills)
    with ModelServer(respond) as model, isolated(VOICEBOX_LLM_URL=model.url) as scratch, Display() as screen:
        os.environ.update(screen.env)
        trial = Trial(chance, screen)
        for number, moment in enumerate(moments):
            front = [] if chance.random() < WINDOW_SHARE else ["serve"]
            if moment.endswith("start-up"):
                trial.kill_in_start_up(front, scratch / f"new{number}" if "first" in moment else None)
            else:
                trial.kill_in_turn(front, number, command=moment == "in a command")
            trial.check_no_child_survives()
            trial.check_nothing_is_lost()
            model.requests.clear()
        with RunningApp("serve"), closing(Database(trial.paths.database)) as db:
            assert not db.rows("SELECT 1 FROM calls WHERE status IS NULL"), "a call has no result"
            interrupted = len(db.rows("SELECT 1 FROM calls WHERE status != 'ok'"))
    for moment, count in Counter(moments).most_common():
        print(f"{count:5} kills {moment}")
    print(f"{len(trial.messages):5} acknowledged messages and {len(trial.results)} results, none lost")
    print(f"{interrupted:5} calls cut short, each with a result after the next launch")
    print(f"{trial.orphans:5} child processes at the kills, none left")


if __name__ == "__main__":
    main()
