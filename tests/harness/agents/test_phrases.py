import pytest

from tests.harness.agents.bench import AgentBench


@pytest.fixture
async def bench(tmp_path):
    async with AgentBench(tmp_path) as bench:
        yield bench


@pytest.mark.parametrize(
    ("words", "harness", "task"),
    [
        ("Ask Claude to fix the failing test.", "claude", "fix the failing test"),
        ("Ask Cloud Code to add a link to the README", "claude", "add a link to the README"),
        ("Can you ask Open Code to rename utils.py to tools.py?", "opencode", "rename utils.py to tools.py"),
        ("Ask Pie to write the docs.", "pi", "write the docs"),
        ("Tell codecs to update the tests", "codex", "update the tests"),
        ("Ask Gemini CLI, to tidy up", "gemini", "tidy up"),
    ],
)
def test_asking_an_agent_is_a_phrase(bench, words, harness, task):
    match = bench.session.registry.phrases.match(words)
    assert (match.target, match.arguments) == ("delegate", {"harness": harness, "task": task})


@pytest.mark.parametrize(
    "words",
    [
        "Ask Maria to call me",
        "Use a smaller font",
        "How is it going?",
        "Tell it also to sing",
        "Ask Claude to do that",
        "Resume",
    ],
)
def test_other_words_go_to_the_model(bench, words):
    assert bench.session.registry.phrases.match(words) is None


@pytest.mark.parametrize(
    ("words", "matches"),
    [
        ("Have Claude look at the build", True),
        ("Hand this over to Gemini", True),
        ("Could a coding agent do that?", True),
        ("Has that job finished yet?", True),
        ("Get the job done by Friday", False),
        ("Get pi to 10 digits", False),
        ("Who was Claude Monet?", False),
        ("How is the job search going?", False),
        ("Find a travel agent and a pie recipe", False),
    ],
)
def test_the_domain_comes_only_when_called_for(bench, words, matches):
    assert ("agents" in bench.session.toolbox.matching(words)) == matches


async def test_listing_and_choosing_by_voice(bench, programs, monkeypatch):
    monkeypatch.setattr("voicebox_desktop.harness.agents.inventory.PROBE_SECONDS", 30)
    programs.script("codex", "echo 1.0.0")
    programs.script("aider", "echo 1.0.0")
    assert await bench.say("Use Codex.") == "Codex CLI is now the active harness."
    assert (
        await bench.say("Which agents do I have?")
        == "You have Codex CLI and Aider. Codex CLI is the active one."
    )
    assert "absent" in await bench.say("Use Gemini")
    assert not bench.model.requests
