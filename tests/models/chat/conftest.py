import pytest

from tests.support.model_server import ModelServer
from voicebox_desktop.models.chat.servers import connect


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
async def client(server):
    """Makes models that talk to `server`, and closes them afterwards."""
    made = []

    def make(provider="custom", **settings):
        made.append(connect(provider, **{"url": server.url, **settings}))
        return made[-1]

    yield make
    for model in made:
        await model.aclose()
