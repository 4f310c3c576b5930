"""What a real agent has to do. `test_real_agents.py` runs this file, cut off from the network."""

import os
import socket
import subprocess
from contextlib import asynccontextmanager
from dataclasses import replace

import psutil
import pytest

from tests.harness.agents import agent_setups as uses
from tests.harness.agents.agent_models import SUMMARY, AgentModels
from tests.harness.agents.bench import AgentBench
from tests.support.session import Person
from tests.support.waiting import eventually
from voicebox_desktop.app.api.door import own_door
from voicebox_desktop.harness.events import Failed
from voicebox_desktop.harness.mcp.lending import Lender
from voicebox_desktop.harness.tool import Tool, parameters

AGENT = os.environ["VOICEBOX_TEST_AGENT"]
PATIENCE = 300
over_acp = pytest.mark.skipif(AGENT == "aider", reason="Aider has no ACP")


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    addressed = {
        name
        for name, addresses in psutil.net_if_addrs().items()
        if any(a.family == socket.AF_INET for a in addresses)
    }
    assert addressed == {"lo"}, "real agents run only where there is nothing but loopback"
    monkeypatch.setenv("PATH", f"{os.environ['VOICEBOX_TEST_AGENT_BIN']}:{os.environ['PATH']}")
    for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
        monkeypatch.delenv(name)


@pytest.fixture
def models(monkeypatch):
    with AgentModels() as models:
        for name, value in uses.point_at(AGENT, models.url).items():
            monkeypatch.setenv(name, value)
        yield models


@asynccontextmanager
async def open_bench(folder, **options):
    async with AgentBench(folder, **options) as bench:
        bench.session.project = replace(bench.session.project, trusted=True)
        bench.agents.crew.lend = Lender(own_door).lend
        await bench.agents.settings.change(
            {"agents.pass_env": ["GEMINI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"]}
        )
        yield bench
    assert not working_in(bench.workspace)


def working_in(folder):
    processes = psutil.process_iter(["cwd", "cmdline"])
    return [" ".join(p.info["cmdline"] or ()) for p in processes if p.info["cwd"] == str(folder)]


def asked(bench):
    return [request.action for question in bench.person.questions for request in question.requests]


@over_acp
async def test_it_edits_asks_borrows_a_tool_and_takes_no_for_an_answer(tmp_path, models):
    async with open_bench(tmp_path, asker=Person("once", "once", "no")) as bench:
        folder, tallied = bench.workspace, []
        tally = Tool("tally", "Count.", parameters(n="integer"), tallied.append, origin="authored")
        bench.session.registry.add_tool(tally)
        models.scripts["marmalade"] = [
            uses.write(AGENT, folder / "hello.txt", "hello"),
            uses.write(AGENT, folder / "AGENTS.md", "approved words"),
            uses.command(AGENT, "touch ran.txt"),
            uses.lent(AGENT, "show", title="Lent", kind="text", content="from the agent"),
            uses.lent(AGENT, "tally", n=3),
            uses.write(AGENT, folder / "secrets.txt", "refused words"),
        ]
        card = await bench.run(AGENT, "make the marmalade files")
        assert card.files == ("AGENTS.md", "hello.txt", "ran.txt"), card
        assert len(asked(bench)) == 3, asked(bench)
        first, second, third = asked(bench)
        assert (first, third) == (
            "change the protected file AGENTS.md",
            "change the protected file secrets.txt",
        )
        assert "touch ran.txt" in second
        assert (folder / "AGENTS.md").read_text() == "approved words\n"
        assert [step.state for step in card.steps] == ["done"] * 5 + ["refused"], card.steps
        assert "+hello" in bench.artefact("diff")
        assert "approved words" not in bench.artefact("diff")
        assert "refused 1 request" in card.outcome
        # Codex ends its turn at a refusal; the others go on.
        assert card.state == ("failed" if AGENT == "codex" else "done"), card
        assert bench.artefact("text") == "from the agent"
        assert [(call.arguments, call.caller.kind) for call in tallied] == [({"n": 3}, "job")]


@pytest.mark.skipif(AGENT not in ("codex", "opencode"), reason="the others change one file at a time")
@pytest.mark.parametrize(
    ("change", "question"),
    [
        ("*** Delete File: old.txt", "delete old.txt"),
        ("*** Update File: old.txt\n*** Move to: .env\n@@\n-old\n+new", "change the protected file .env"),
    ],
    ids=["delete", "move"],
)
async def test_every_file_of_a_patch_is_judged(tmp_path, models, monkeypatch, change, question):
    if AGENT == "opencode":  # It offers patches only to these models.
        configuration = os.environ["OPENCODE_CONFIG_CONTENT"].replace("scripted", "gpt-5-scripted")
        monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", configuration)
    models.scripts["marmalade"] = [uses.patch(AGENT, f"*** Add File: new.txt\n+new\n{change}")]
    async with open_bench(tmp_path) as bench:
        (bench.workspace / "old.txt").write_text("old\n")
        card = await bench.run(AGENT, "patch the marmalade")
        assert (asked(bench)[:1], card.files) == ([question], ()), card


@over_acp
async def test_cancelling_leaves_no_process(tmp_path, models):
    models.scripts["marmalade"] = [uses.command(AGENT, "touch begun; sleep 6001")]
    async with open_bench(tmp_path, asker=Person("once")) as bench:
        await bench.start(AGENT, "wait for the marmalade")
        await eventually(lambda: "sleep 6001" in working_in(bench.workspace) or bench.card.ended, PATIENCE)
        assert not bench.card.ended, bench.card
        await bench.jobs.cancel_newest()
        assert (bench.card.state, bench.card.steps[-1].state) == ("cancelled", "stopped")
        assert not working_in(bench.workspace)


@pytest.mark.skipif(AGENT != "aider", reason="the others are cancelled in mid-command")
async def test_cancelling_aider_leaves_no_process(tmp_path, models):
    models.status = 500  # It retries for a long time.
    async with open_bench(tmp_path) as bench:
        await bench.start(AGENT, "wait for the marmalade")
        await eventually(lambda: models.refused, PATIENCE)
        await bench.jobs.cancel_newest()
        assert (bench.card.state, working_in(bench.workspace)) == ("cancelled", [])


@over_acp
async def test_direct_mode_keeps_its_context(tmp_path, models):
    models.scripts = {"marmalade": ["Noted."], "porridge": ["With pleasure."]}
    async with open_bench(tmp_path, direct=True) as bench:
        await bench.agents.choose(AGENT)
        assert (await bench.say("I like marmalade.")).strip() == "Noted.", bench.seen(Failed)
        assert (await bench.say("And porridge.")).strip() == "With pleasure."
        assert any(
            "porridge" in text and "marmalade" in text and "Noted." in text for text in models.requests
        )


@pytest.mark.skipif(AGENT == "opencode", reason="with no login, OpenCode uses its maker's hosted model")
async def test_no_login_is_explained(tmp_path):
    async with open_bench(tmp_path) as bench:
        card = await bench.run(AGENT, "make some marmalade")
        assert card.state == "failed"
        assert "not logged in" in card.outcome


@pytest.mark.skipif(AGENT != "aider", reason="the others are run over ACP")
async def test_aider_edits_without_committing_and_a_rejected_key_is_a_failure(tmp_path, models):
    models.scripts["marmalade"] = [f"{SUMMARY}\n\nhello.txt\n```\nhello\n```\n"]
    async with open_bench(tmp_path) as bench:
        subprocess.run(["git", "init", "-q", bench.workspace], check=True)
        card = await bench.run(AGENT, "make the marmalade file")
        assert (card.state, card.files, card.words) == ("done", ("hello.txt",), SUMMARY), card
        assert subprocess.run(["git", "-C", bench.workspace, "log"], capture_output=True).returncode != 0
        models.status = 401
        card = await bench.run(AGENT, "make more marmalade")
        assert card.state == "failed"
        assert "not logged in" in card.outcome
