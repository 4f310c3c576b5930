import pytest

from benchmarks import toolbox as benchmark


@pytest.fixture
async def session(tmp_path):
    (tmp_path / "workspace").mkdir()
    async with benchmark.crowded_session(tmp_path / "workspace") as session:
        yield session


async def test_a_lean_request_is_small_among_a_hundred_tools(session, tmp_path):
    lean, whole = benchmark.request_sizes(session, tmp_path / "hub")
    assert len(benchmark.every_tool(session)) == 100
    assert lean <= 900
    assert lean <= whole * 0.1


async def test_the_matcher_meets_its_targets_on_the_tuning_prompts(session):
    score = await benchmark.score_matcher(session, "tuning")
    assert score.prompts >= 100
    assert score.precision >= 0.9, score.needless
    assert score.recall >= 0.8, score.missed
    assert score.leaks == []


async def test_the_matcher_meets_its_targets_on_prompts_that_it_was_not_tuned_on(session):
    score = await benchmark.score_matcher(session, "held-out")
    assert score.precision >= 0.9, score.needless
    assert score.recall >= 0.8, score.missed
    assert score.leaks == []
