"""The built wheel, installed outside the checkout and used by somebody who is not root."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest

from tests.support import speech
from tests.support.command import RunningApp
from tests.support.desk import Desk
from tests.support.desktop import Display, SoundServer
from tests.support.isolation import home_variables
from tests.support.model_server import ModelServer
from voicebox_desktop.models import catalogue

ROOT = Path(__file__).parents[2]
PACKAGES = ("app", "audio", "harness", "models", "ui")
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
PAGE = "<script>document.write('rolled ' + 6 * 7)</script>"


def uv(*arguments):
    cache = Path(os.environ["VOICEBOX_MODELS"]).with_name("voicebox-test-packages")
    env = {"UV_CACHE_DIR": str(cache), "UV_PYTHON_DOWNLOADS": "never"} | os.environ
    done = subprocess.run([sys.executable, "-m", "uv", *arguments], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def folder():
    with tempfile.TemporaryDirectory(prefix="installed-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


@pytest.fixture(scope="module")
def source(folder):
    """A copy, because a build leaves files behind and takes up those of the build before."""
    ignore = shutil.ignore_patterns(".*", "build", "dist", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, folder / "source", ignore=ignore)


@pytest.fixture(scope="module")
def wheel(source, folder):
    uv("build", "--python", sys.executable, "--out-dir", folder, source)
    (built,) = folder.glob("*.whl")
    return built


def choose_user():
    """An interpreter, and the options that run it as somebody else if we are root."""
    for python in (sys.executable, "/usr/bin/python3") if os.geteuid() == 0 else ():
        trial = ["/bin/sh", "-c", '"$0" -c "import tomllib"', os.path.realpath(python)]
        if subprocess.run(trial, capture_output=True, cwd="/", **NOBODY).returncode == 0:
            return os.path.realpath(python), NOBODY
    return sys.executable, {}


def furnish_home(root, user):
    env, weights = home_variables(root), speech.weights()
    for entry in (catalogue.whisper(catalogue.DEFAULT_WHISPER), catalogue.voice(catalogue.DEFAULT_VOICE)):
        fetched = weights.ensure(entry)
        shutil.copytree(fetched, root / "models" / fetched.relative_to(weights.folder))
    for path in (root, *root.rglob("*")) if user else ():
        os.chown(path, user["user"], user["group"])
    return env | {"VOICEBOX_MODELS": str(root / "models")}


def test_the_wheel_holds_every_file_of_the_five_packages_and_nothing_else(wheel, source):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for package in PACKAGES for path in (source / package).rglob("*") if path.is_file())
    assert packed == {f"voicebox_desktop/{path.relative_to(source)}" for path in files}
    assert "voicebox_desktop/harness/store/migrations/001_history.sql" in packed


@pytest.mark.timeout(1800)  # the first run downloads every dependency
def test_once_installed_the_window_opens_and_a_spoken_turn_shows_a_page(wheel, folder, tmp_path):
    python, user = choose_user()
    environment = folder / "environment"
    uv("venv", "--python", python, environment)
    pinned = ["--constraint", ROOT / "constraints.txt", "--only-binary", ":all:"]
    uv("pip", "install", "--python", environment, *pinned, wheel)

    with Display() as screen, SoundServer() as sound, ModelServer() as model:
        env = furnish_home(folder / "person", user) | screen.env | sound.env
        env |= {"VOICEBOX_LLM_URL": model.url, "PATH": str(environment / "bin")}
        with RunningApp(env=env, command=[environment / "bin/voicebox"], cwd=env["HOME"], **user) as app:
            assert screen.xdotool("search", "--sync", "--onlyvisible", "--name", "Voicebox")
            model.call("show", title="Dice", kind="html", content=PAGE)
            model.call("page_text")
            model.say("The dice are ready.")
            assert "ready" in Desk(screen, sound, model, app, tmp_path).exchange("Please roll the dice.")
            assert model.requests[-1]["messages"][-1]["content"] == "rolled 42"

            process = psutil.Process(app.process.pid)
            commands = [" ".join(child.cmdline()) for child in process.children(recursive=True)]
            engine = [command for command in commands if "QtWebEngineProcess" in command]
            assert engine
            assert any("--no-sandbox" in command for command in engine) == (process.uids().real == 0)
