"""Something fails under the running app: it says so once, and recovers without a restart."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.support import speech
from tests.support.command import COMMAND, RunningApp, balanced, of_type
from tests.support.desktop import SoundServer
from tests.support.events import Events
from tests.support.model_server import BREAK, Call, Hold, ModelServer
from tests.support.waiting import PATIENCE, wait_until
from voicebox_desktop.models.embedded import server
from voicebox_desktop.models.embedded.catalogue import chat_model

SMALL_MODEL = "smollm2-135m"


def complaints(events):
    # A virtual microphone gives exact zeros, which is remarked on.
    return [e for e in events if e["type"] in ("notice", "error") and e["code"] != "microphone_silent"]


def last_reply(events):
    return of_type(events, "reply")[-1]["text"]


def counted(app, side, figure):
    return app.status()["audio"][side][figure]


def start_listening(app):
    before = app.post("press")["audio"]["in"]["received"]
    wait_until(lambda: counted(app, "in", "received") > before + 4000, what="the microphone")


def test_the_sound_server_dies_while_it_speaks_and_while_it_listens(tmp_path):
    speech.recogniser(), speech.synthesiser()
    question = speech.write_wav(
        tmp_path / "said.wav", speech.spoken("Hello there.", voice=speech.SECOND_VOICE)
    )

    def converse(reply):
        """Returns the place in the events at which the reply had begun to sound."""
        model.say(reply)
        played = counted(app, "out", "delivered")
        start_listening(app)
        sound.play(question)
        app.post("release")
        wait_until(lambda: counted(app, "out", "delivered") > played, what="a spoken reply")
        assert "hello" in model.requests[-1]["messages"][-1]["content"].lower()
        return len(events.seen)

    with (
        SoundServer() as sound,
        ModelServer() as model,
        RunningApp("serve", env=sound.env | {"VOICEBOX_LLM_URL": model.url}) as app,
    ):
        events = Events(app)
        since = converse("This is a long answer. " * 20)
        sound.kill()
        wait_until(lambda: app.status()["state"] == "idle", what="the reply to be given up")
        assert "time" in str(events.turn("What time is it?")), "typing still works"
        assert [c["code"] for c in complaints(events.seen[since:])] == ["no_speaker"]

        sound.restart()
        converse("I am back.")
        start_listening(app)
        since = len(events.seen)
        sound.kill()
        wait_until(lambda: app.status()["state"] == "idle", what="the recording to be given up")
        app.post("release")
        sound.restart()
        converse("And again.")
        assert [c["code"] for c in complaints(events.seen[since:])] == ["no_microphone"]
        assert balanced(app.status()["audio"])


def test_the_model_server_dies_in_mid_reply_and_stays_away_for_a_turn():
    with ModelServer() as first, RunningApp("serve", env={"VOICEBOX_LLM_URL": first.url}) as app:
        events = Events(app)
        first.reply("Tulips are best ", BREAK)
        (broken,) = complaints(events.turn("What shall I plant?"))
        assert "broke" in broken["text"]

        first.stop()
        (away,) = complaints(events.turn("Go on."))
        assert "cannot reach the model server" in away["text"]

        with ModelServer(port=first.port) as second:
            second.say("In autumn.")
            turn = events.turn("And when?")
        assert (last_reply(turn), complaints(turn)) == ("In autumn.", [])
        assert "Tulips are best" in str(second.requests[0]["messages"])


def test_the_embedded_model_dies_at_rest_and_in_mid_turn():
    speech.weights().ensure(chat_model(SMALL_MODEL, speech.weights()))
    app = RunningApp("serve")
    (app.home / "settings.toml").write_text(f'[model]\nprovider = "embedded"\nname = "{SMALL_MODEL}"\n')

    def model():
        children = psutil.Process(app.process.pid).children(recursive=True)
        return [child for child in children if child.cmdline()[-1:] == [server.__name__]][-1]

    def answers():
        return of_type(events.turn("Say hello."), "done")[0]["outcome"] == "done"

    with app:
        events = Events(app)
        assert answers()
        model().kill()
        assert "stopped" in events.wait("notice")["text"]
        assert answers()
        assert len(complaints(events.seen)) == 1

        since, doomed = len(events.seen), model()
        doomed.suspend()  # so that it cannot finish first
        app.post("turns", text="Say hello again.")
        wait_until(lambda: app.status()["state"] == "thinking")
        doomed.kill()
        assert events.wait("done", since=since)["outcome"] == "done"
        assert [c["code"] for c in complaints(events.seen[since:])] == ["model_stopped"]


@contextmanager
def on_small_disk(app_env):
    """An app whose home and projects are two small disks in memory, mounted where only that app sees them."""
    home = Path(os.environ["VOICEBOX_HOME"])
    mounting = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    script = (
        'for d in "$0" "$0/projects"; do mkdir -p "$d"; mount -t tmpfs -o size=8m none "$d" || exit; done'
    )
    script += "; echo mounted; exec cat"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*mounting, script, home], **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip("no mount namespace can be made")
        entering = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        command = [*entering, "env", f"VOICEBOX_HOME={home}", *COMMAND]
        seen_from_here = {"VOICEBOX_HOME": f"/proc/{holder.pid}/root{home}"}
        with RunningApp("serve", env=app_env | seen_from_here, command=command) as app:
            yield app


@contextmanager
def filled(folder):
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file:
        file.write(bytes(10_000_000))
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            file.write(b"more")
    yield
    ballast.unlink()


def test_the_disk_fills_under_the_history_a_file_and_the_settings():
    with ModelServer() as model, on_small_disk({"VOICEBOX_LLM_URL": model.url}) as app:
        events, notes, settings = Events(app), app.workspace / "notes.md", app.home / "settings.toml"
        settings.write_text("# mine\n")
        events.turn("Take a note that the first one stays")

        with filled(app.home):
            (history,) = complaints(events.turn("Take a note that this cannot be kept"))
            assert "disk is full" in history["text"]
            refusal = last_reply(events.turn("Hands-free on", until="reply"))
            assert "settings.toml: No space left" in refusal
        assert settings.read_text() == "# mine\n"

        held, since = Hold(), len(events.seen)
        model.reply("Let me see. ", held, Call("list_files"))
        app.post("turns", text="Look around.")
        assert held.reached.wait(PATIENCE)
        with filled(app.home):
            held.release()
            assert events.wait("done", since=since)["outcome"] == "error"
        assert [c["text"] for c in complaints(events.seen[since:])] == [history["text"]]

        with filled(app.workspace):
            turn = events.turn("Take a note that this does not fit")
            assert "No space left" in last_reply(turn)
            assert not complaints(turn)
        assert list(app.workspace.iterdir()) == [notes], "nothing is left half written"

        assert not complaints(events.turn("Take a note that there is room again"))
        assert notes.read_text() == "- the first one stays\n- there is room again\n"
        assert last_reply(events.turn("Hands-free on", until="reply")) == "Hands-free is on."
        assert "# mine" in settings.read_text()


def test_quitting_while_a_model_is_still_at_work_does_not_crash():
    script = """
import numpy, soxr
from voicebox_desktop.app.cli import main
from voicebox_desktop.audio.threads import Worker
def work():
    for _ in range(1_000_000):
        soxr.resample(numpy.zeros(20_000), 16_000, 48_000)
Worker("slow").submit(work)
raise SystemExit(main())
"""
    done = subprocess.run([sys.executable, "-c", script, "grants", "--json"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "[]\n", "")
