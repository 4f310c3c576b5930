import json
import os
import subprocess

import pytest

from tests.support.hub import Hub

VOICE = "de_DE-thorsten-medium"


@pytest.fixture
def models(tmp_path):
    def run(*arguments):
        environment = os.environ | {"VOICEBOX_MODELS": str(tmp_path), "HF_ENDPOINT": hub.url}
        command = ["voicebox", "models", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    with Hub() as hub:
        model = f"rhasspy/piper-voices/de/de_DE/thorsten/medium/{VOICE}.onnx"
        hub.files = {model: bytes(2_000_000), f"{model}.json": b"{}", "me/chat-GGUF/chat.gguf": b"GGUF"}
        yield run


def named(result, flag):
    return {(row["kind"], row["name"]) for row in json.loads(result.stdout) if row[flag]}


def test_the_list_marks_what_is_in_use(models):
    expected = {
        ("whisper", "base"),
        ("voice", "en_US-ljspeech-medium"),
        ("chat", "default"),
        ("embedder", "minilm"),
    }
    assert named(models("--json"), "in_use") == expected
    assert "not installed, in use" in models().stdout


def test_fetch_list_and_remove(models):
    fetch = models("fetch", VOICE, "me/chat-GGUF/chat.gguf")
    assert fetch.returncode == 0
    assert f"Downloading the voice {VOICE}: 100% of 2 MB" in fetch.stderr
    assert named(models("list", "--json"), "installed") == {
        ("voice", VOICE),
        ("chat", "me/chat-GGUF/chat.gguf"),
    }
    assert models("remove", "me/chat-GGUF/chat.gguf").returncode == 0
    assert named(models("--json"), "installed") == {("voice", VOICE)}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["fetch", "huge"], 1, "no model called “huge”"),
        (["fetch", "tiny"], 1, "refused Whisper tiny"),
        (["remove", "tiny"], 1, "Not installed: tiny"),
        (["remove"], 2, "needs the name"),
    ],
)
def test_a_failure_ends_with_one_clear_line(models, arguments, status, message):
    result = models(*arguments)
    assert result.returncode == status
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
