"""Coding agents on the command line and in the local API."""

import json
import subprocess

import httpx2
import pytest
from starlette.applications import Starlette

from tests.harness.agents.bench import Programs, make_agents
from voicebox_desktop.app.api.harnesses import harness_routes
from voicebox_desktop.app.cli import main

CATALOGUE = {"source": "Us", "scope": "Patching", "tools": [{"name": "patch", "description": "Edits\x1b[2J"}]}
CODEX = {
    "id": "codex",
    "name": "Codex CLI",
    "status": "present",
    "version": "0.177.3",
    "why": None,
    "active": True,
    "toolCatalogue": {"status": "declared", **CATALOGUE},
}


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    monkeypatch.setattr("voicebox_desktop.harness.agents.inventory.PROBE_SECONDS", 60)
    monkeypatch.setattr("voicebox_desktop.app.cli.common.start_logging", lambda _: None)
    Programs(tmp_path / "bin", monkeypatch).script("codex", "echo codex-cli 0.177.3")
    (tmp_path / "tools.json").write_text(json.dumps({"codex": CATALOGUE}))
    monkeypatch.setenv("VOICEBOX_HARNESS_TOOLS", str(tmp_path / "tools.json"))


def test_the_command_lists_and_chooses(capsys, tmp_path):
    assert main(["harnesses", "--use", "codex"]) == 0
    table = capsys.readouterr().out
    assert all(words in table for words in ("0.177.3", "Active.", "codex-acp", "Patching"))
    assert "\x1b" not in table
    assert main(["harnesses", "--use", "gemini"]) == 1
    assert "Gemini CLI is absent" in capsys.readouterr().err
    assert main(["harnesses", "--json", "--refresh"]) == 0
    printed = capsys.readouterr().out
    listing = json.loads(printed)
    assert (listing["active"], listing["harnesses"][3]) == ("codex", CODEX)
    assert [row["id"] for row in listing["harnesses"]] == [
        "pi",
        "pi-acp",
        "claude",
        "codex",
        "gemini",
        "opencode",
        "aider",
    ]
    assert set(listing["harnesses"][0]["toolCatalogue"]) == {"status", "why"}
    assert str(tmp_path) not in table + printed


async def test_the_api_lists_and_chooses():
    transport = httpx2.ASGITransport(Starlette(routes=harness_routes(make_agents().inventory)))
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
        active = "/api/harnesses/active"
        assert (await client.get(active)).json() == {"id": None}
        assert (await client.put(active, json={"id": "codex"})).json() == {"id": "codex"}
        assert (await client.get("/api/harnesses")).json()["harnesses"][3] == CODEX
        for body, status in (
            ('{"id": "aider"}', 409),
            ('{"id": "vim"}', 409),
            ('{"id": 1}', 400),
            ("{}", 400),
            ("{", 400),
        ):
            assert (await client.put(active, content=body)).status_code == status
        assert (await client.get(active)).json() == {"id": "codex"}
        assert (await client.put(active, json={"id": None})).json() == {"id": None}


def test_ask_waits_for_its_job(tmp_path, monkeypatch):
    test = {"kind": "execute", "rawInput": {"command": "make test"}}
    Programs(tmp_path / "agent", monkeypatch).agent([["ask", test, "touch fixed.txt"], ["say", "It passes."]])
    ask = ["voicebox", "ask", "Ask Gemini to fix the failing test", "--workspace", ".", "--allow", "shell"]
    done = subprocess.run(ask, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Gemini CLI has finished. It passes." in done.stdout
    assert (tmp_path / "fixed.txt").exists()
