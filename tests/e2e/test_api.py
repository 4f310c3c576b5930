"""`voicebox serve`, its local API and `voicebox ctl`."""

import http.client
import json
import os
from pathlib import Path

import pytest

from tests.support.command import RunningApp, balanced, voicebox
from tests.support.model_server import ModelServer
from tests.support.waiting import PATIENCE, wait_until
from voicebox_desktop.app.api.guard import MAX_BODY_BYTES


@pytest.fixture
def model():
    with ModelServer() as model:
        yield model


@pytest.fixture
def app(model):
    with RunningApp("serve", env={"VOICEBOX_LLM_URL": model.url}) as app:
        yield app


def send(app, method, path, body=None, **headers):
    door = json.loads(app.runtime.read_text())
    connection = http.client.HTTPConnection("127.0.0.1", door["port"], timeout=PATIENCE)
    connection.request(method, path, body, {"Authorization": f"Bearer {door['token']}", **headers})
    return connection.getresponse()


def listen(app):
    response = send(app, "GET", "/api/events")
    response.readline()
    return (json.loads(line[6:]) for line in response if line.startswith(b"data: "))


def until(events, kind):
    return next(event for event in events if event["type"] == kind)


def test_only_a_local_program_with_the_token_gets_in(app):
    assert app.runtime.stat().st_mode & 0o077 == 0
    assert send(app, "GET", "/api/status").status == 200
    for status, headers in (
        (401, {"Authorization": ""}),
        (401, {"Authorization": "Bearer wrong"}),
        (403, {"Host": "rebound.example"}),
        (403, {"Origin": "http://page.example"}),
        (403, {"Origin": "null"}),
        (413, {"Content-Length": str(MAX_BODY_BYTES + 1)}),
    ):
        assert send(app, "POST", "/api/quit", **headers).status == status
    for body in (b"", b"[]", b'{"text": 3}', b"\xff", json.dumps({"text": "x" * 300_000})):
        refused = send(app, "POST", "/api/turns", body)
        assert refused.status == 400
        assert json.load(refused)["error"]


def test_ctl_sends_aborts_and_reports(app, model):
    events, held = listen(app), model.hold("Thinking about it. ")
    assert voicebox("ctl", "send", "Ponder", "this").returncode == 0
    assert held.reached.wait(PATIENCE)
    status = json.loads(voicebox("ctl", "status").stdout)
    assert status["state"] == "thinking"
    assert balanced(status["audio"])
    voicebox("ctl", "abort")
    assert until(events, "done")["outcome"] == "aborted"
    assert app.status()["state"] == "idle"
    assert "already running" in voicebox("serve").stderr

    (app.workspace / "a.txt").write_text("x")
    app.post("turns", text="delete a.txt")
    assert "--allow delete" in until(events, "tool_result")["output"]
    assert voicebox("ctl", "quit").returncode == 0
    assert until(events, "quitting")
    assert app.process.wait(PATIENCE) == 0
    assert not app.runtime.exists()


def test_a_launch_after_a_kill_reopens_the_conversation_with_nothing_lost(model):
    env = {"VOICEBOX_LLM_URL": model.url}
    with RunningApp("serve", env=env) as app:
        events = listen(app)
        app.post("turns", text="Create a project called Garden")
        until(events, "reply")
        model.say("Tulips, in autumn.")
        app.post("turns", text="What shall I plant?")
        until(events, "done")
        app.kill()
    with RunningApp("serve", env=env) as app:
        assert app.status()["project"] == "Garden"
        model.say("Ten.")
        app.post("turns", text="How many?")
        model.wait_for_requests(2)
        assert [m["content"].splitlines()[-1] for m in model.requests[1]["messages"][1:]] == [
            "What shall I plant?",
            "Tulips, in autumn.",
            "How many?",
        ]


def test_an_edit_of_the_settings_file_applies_without_a_restart(model):
    file = Path(os.environ["VOICEBOX_HOME"], "settings.toml")
    file.parent.mkdir(exist_ok=True)
    file.write_text(f'[model]\nprovider = "custom"\nurl = "{model.url}"\nname = "first"\n')
    with RunningApp("serve") as app:
        events = listen(app)
        file.write_text(file.read_text() + "steps = 'many'\n")
        assert "model.steps" in until(events, "notice")["text"]
        file.write_text(file.read_text().replace("first", "second").replace("'many'", "3"))
        wait_until(lambda: app.status()["model"] == "second")
