"""Authoring through the real command, with each step a new process."""

import json
import os
from contextlib import suppress

import psutil

from tests.harness.authoring.definitions import LOG_RUN, RUNS, code
from tests.support.command import COMMAND, ask, of_type, voicebox
from tests.support.model_server import Call, ModelServer
from tests.support.waiting import wait_until
from voicebox_desktop.harness.process.tree import identify


def calculating(process):
    return process.name().startswith("monty") and process.cpu_times().user > 0.1


def listed(name):
    return next(
        (tool for tool in json.loads(voicebox("tools", "--json").stdout) if tool["name"] == name), None
    )


def test_a_tracker_made_in_one_run_answers_its_phrase_in_the_next():
    with ModelServer() as server:
        env = {"VOICEBOX_LLM_URL": server.url, "VOICEBOX_LLM_MODEL": "scripted"}
        server.reply(Call("create_collection", **RUNS), Call("create_tool", **LOG_RUN))
        server.say("Ready.")
        ask("Start tracking my runs", "--allow", "register", env=env)
        assert voicebox("tools", "keep", "log_run").returncode == 0
        requests = len(server.requests)
        events = ask("Log a five kilometre run.", env=env)
        assert of_type(events, "reply")[0]["text"] == "Logged 5 kilometres."
        assert len(server.requests) == requests
    tool = listed("log_run")
    assert (tool["scope"], tool["uses"]) == ("project", 1)
    assert tool["bounds"] == ["It can add records to the collection runs."]


def test_import_approve_export_and_remove(tmp_path):
    file = tmp_path / "tool.json"
    file.write_text(json.dumps(code("6 * 7") | {"phrases": ["the answer"]}))
    assert "voicebox tools approve helper" in voicebox("tools", "import", file).stdout
    unasked = voicebox("tools", "approve", "helper")
    assert (unasked.returncode, "--yes" in unasked.stderr) == (1, True)
    assert "It can only calculate." in voicebox("tools", "approve", "helper", "--yes").stdout
    answered = voicebox("ask", "the answer")
    assert (answered.returncode, answered.stdout) == (0, "42\n")
    assert json.loads(voicebox("tools", "export", "helper").stdout)["bounds"]["code"] == "6 * 7"
    assert voicebox("tools", "remove", "helper").returncode == 0
    gone = voicebox("tools", "remove", "helper")
    assert (gone.returncode, gone.stderr) == (1, "voicebox: There is no tool called helper.\n")


def test_a_sandbox_worker_in_an_endless_step_ends_when_voicebox_is_killed():
    with ModelServer() as server:
        server.reply(Call("create_tool", **code("3 ** 10**8")), Call("helper"))
        env = os.environ | {"VOICEBOX_LLM_URL": server.url, "VOICEBOX_LLM_MODEL": "scripted"}
        app = psutil.Popen([*COMMAND, "ask", "Calculate", "--allow", "register"], env=env)
        try:
            (worker,) = wait_until(lambda: [child for child in app.children() if calculating(child)])
            worker.suspend()  # So that it cannot end by finishing.
        finally:
            app.kill()
            app.wait()
    try:
        wait_until(lambda: identify(worker.pid) is None)
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
