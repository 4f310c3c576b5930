"""The command line, as scripts use it."""

import json
import subprocess
import wave

import numpy as np
import pytest

from tests.support import speech
from tests.support.command import COMMAND, PATIENCE, ask, balanced, of_type, voicebox
from tests.support.model_server import Call, ModelServer
from voicebox_desktop.audio.files import read_audio


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as model:
        monkeypatch.setenv("VOICEBOX_LLM_URL", model.url)
        yield model


def recording(path, text):
    return speech.write_wav(path, speech.spoken(text, 44_100, speech.SECOND_VOICE), 44_100)


def test_a_recording_is_heard_done_and_answered_in_a_file(model, tmp_path):
    said = recording(tmp_path / "in.wav", "Write down my plan for the weekend.")
    model.call("write_file", path="plan.md", content="# Plan")
    model.say("Your plan is on the canvas.")
    events = ask("--audio", said, "--out", tmp_path / "out.wav", "--workspace", tmp_path)

    kinds = [event["type"] for event in events]
    assert (kinds[:2], sorted(kinds[2:-2]), kinds[-2:]) == (
        ["transcript", "tool_call"],
        ["artefact", "tool_result"],
        ["reply", "done"],
    )
    assert "plan for the weekend" in events[0]["text"]
    assert (tmp_path / "plan.md").read_text() == "# Plan"
    assert "your plan is on the" in speech.recogniser().transcribe(read_audio(tmp_path / "out.wav")).lower()
    done = events[-1]
    assert done["outcome"] == "done"
    assert balanced(done["audio"])
    assert done["audio"]["in"]["delivered"] > 16_000
    with wave.open(str(tmp_path / "out.wav")) as out:
        assert done["audio"]["out"]["delivered"] == out.getnframes()


def test_standard_input_past_the_limit_is_refused_before_its_end():
    with subprocess.Popen([*COMMAND, "ask", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as asking:
        asking.stdin.write(b"word " * 161_000)
        asking.stdin.flush()
        assert asking.wait(PATIENCE) == 1
        assert b"over the limit of 200,000 characters" in asking.stderr.read()


def test_silence_makes_no_request(model, tmp_path):
    events = ask("--audio", speech.write_wav(tmp_path / "quiet.wav", np.zeros(32_000)))
    assert events[-1]["outcome"] == "no_speech"
    assert events[-1]["audio"]["in"]["received"] == 32_000
    assert not model.requests


def test_continue_carries_the_conversation_and_history_finds_it(model):
    for reply in ("Hello, Ada.", "You are Ada.", "Who?"):
        model.say(reply)
    assert voicebox("ask", "I am Ada").stdout == "Hello, Ada.\n"
    voicebox("ask", "--continue", "-", input="Who am I?")
    voicebox("ask", "Who am I?")
    assert [len(request["messages"]) for request in model.requests] == [2, 4, 2]
    found = json.loads(voicebox("history", "ada", "--json").stdout)
    assert [message["text"] for message in found] == ["I am Ada", "Hello, Ada.", "You are Ada."]


def test_what_needs_approval_is_denied_by_policy_unless_allowed(model, tmp_path):
    (tmp_path / "old.txt").write_text("x")
    for flags, status in (((), "denied"), (("--allow", "delete"), "ok")):
        model.reply(Call("delete_file", path="old.txt"))
        model.say("Well.")
        (result,) = of_type(ask("Tidy up", "--workspace", tmp_path, *flags), "tool_result")
        assert result["status"] == status
        assert (
            ("--allow delete" in result["output"]) == (tmp_path / "old.txt").exists() == (status == "denied")
        )
    audit = json.loads(voicebox("audit", "--json").stdout)
    assert [entry["result"] for entry in audit] == ["denied", "denied", "allowed", "ok"]


def test_a_phrase_needs_no_model_and_no_weights(tmp_path):
    env = {"VOICEBOX_MODELS": str(tmp_path / "none")}
    assert "Garden" in voicebox("ask", "Create a project called Garden", env=env).stdout
    assert (
        voicebox("ask", "Create a file called seeds.txt with beans", env=env).stdout
        == "I created seeds.txt.\n"
    )
    assert json.loads(voicebox("history", "--json").stdout)[0]["project"] == "Garden"
    assert not list((tmp_path / "none").glob("**/*"))


def test_a_model_failure_is_one_line_and_the_events_still_end_with_done(model):
    model.fail(401)
    failed = voicebox("ask", "--json", "Hello")
    assert failed.returncode == 1
    assert len(failed.stderr.splitlines()) == 1
    assert [json.loads(line)["type"] for line in failed.stdout.splitlines()] == ["error", "done"]


def test_transcribe_keeps_one_line_for_each_file(tmp_path):
    assert voicebox("say", "Good morning to you all.", "--out", tmp_path / "a.wav").returncode == 0
    speech.write_wav(tmp_path / "b.wav", np.zeros(8000))
    (tmp_path / "c.wav").write_text("not sound")
    done = voicebox("transcribe", *(tmp_path / name for name in ("c.wav", "b.wav", "a.wav")))
    assert done.returncode == 1
    assert done.stdout.lower().startswith("\n\ngood morning")
    (complaint,) = done.stderr.splitlines()
    assert "c.wav" in complaint


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ((), 1, "voicebox ask"),
        (("ask",), 2, "TEXT or --audio"),
        (("ask", "hi", "--allow", "everything"), 2, "invalid choice"),
        (("ask", "hi", "--workspace", "/no/such/folder"), 1, "not a folder"),
        (("ctl", "status"), 1, "not running"),
        (("ctl", "send"), 2, "needs a text"),
        (("grants", "--revoke", "7"), 1, "no grant 7"),
    ],
)
def test_mistakes_name_their_cause(arguments, status, words):
    done = voicebox(*arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_arguments_that_only_python_reads_run_nothing_and_spoil_no_later_turn(model):
    model.reply(
        "Half \ud800", Call("write_file", path="a.txt", content="\ud800"), Call("show", title=float("nan"))
    )
    model.say("Sorry.")
    assert [result["ran"] for result in of_type(ask("Go"), "tool_result")] == ["no", "no"]
    model.say("Hello.")
    assert voicebox("ask", "--continue", "Hi").stdout == "Hello.\n"
