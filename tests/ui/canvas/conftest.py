import pytest

from tests.support.canvas import Easel


@pytest.fixture
def easel(tmp_path, link, loop):
    with Easel(tmp_path, link, loop) as easel:
        easel.canvas.pages.broker.time_limit = 60
        yield easel
