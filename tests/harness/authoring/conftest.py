import pytest

from tests.support.session import Bench


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, extensions=tmp_path / "extensions") as bench:
        yield bench
