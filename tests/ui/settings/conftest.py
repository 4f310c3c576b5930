from functools import partial

import pytest

from tests.harness.agents.bench import Programs
from tests.support.hub import Hub
from tests.support.model_server import ModelServer
from tests.ui.settings.desk import Desk
from voicebox_desktop.models.embedded.catalogue import recommended
from voicebox_desktop.models.weights import Weights


@pytest.fixture
def hub():
    """It has the chat model, which stops half way, and nothing else."""
    with Hub() as hub:
        source = recommended().sources[0]
        hub.chat_file = f"{source.repo}/{source.files[0]}"
        hub.files[hub.chat_file] = bytes(4_000_000)
        hub.flowing.clear()
        yield hub


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def programs(tmp_path, monkeypatch):
    return Programs(tmp_path / "bin", monkeypatch)


@pytest.fixture
def desk(link, loop, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("VOICEBOX_MODELS", str(tmp_path / "weights"))
    monkeypatch.setattr("voicebox_desktop.app.core.assistant.Weights", partial(Weights, endpoint=hub.url))
    desk = Desk(link, loop)
    yield desk
    desk.stop()
