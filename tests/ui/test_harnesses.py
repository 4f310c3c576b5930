import json

import pytest
from PySide6.QtWidgets import QCheckBox

from tests.harness.agents.bench import Programs, make_agents
from tests.support.qt import buttons, click, texts, until
from voicebox_desktop.ui.dialogs.harnesses import HarnessesDialog


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setattr("voicebox_desktop.harness.agents.inventory.PROBE_SECONDS", 60)
    return Programs(tmp_path / "bin", monkeypatch)


def opened(link):
    dialog = HarnessesDialog(None, link, make_agents(link.post))
    dialog.show()
    return dialog


def settled(dialog):
    until(lambda: buttons(dialog, "Refresh")[0].isEnabled())
    return dialog


def test_it_opens_at_once_and_fills_in_as_probes_end(link, programs, tmp_path):
    programs.script("claude", "echo '2.1.0 (Claude Code)'")
    programs.script("aider", f"until [ -e {tmp_path}/go ]; do sleep 0.02; done; cat {tmp_path}/go")
    dialog = opened(link)
    until(lambda: "2.1.0" in texts(dialog))
    assert "npm install -g @agentclientprotocol/claude-agent-acp" in texts(dialog)
    assert not buttons(dialog, "Use Aider")[0].isEnabled()
    (tmp_path / "version").write_text("aider 0.86.2")
    (tmp_path / "version").rename(tmp_path / "go")
    assert "0.86.2" in texts(settled(dialog))
    (tmp_path / "go").write_text("aider 0.87.0")
    click(dialog, "Refresh")
    assert "0.87.0" in texts(settled(dialog))
    assert str(tmp_path) not in texts(dialog)


def test_it_switches_the_harness_and_direct_mode_or_says_why_not(link, programs):
    programs.agent()
    programs.script("codex", "exit 1")
    dialog = settled(opened(link))
    direct = dialog.findChild(QCheckBox)
    direct.click()
    until(lambda: "Say which to use" in dialog.status.text())
    assert not direct.isChecked()
    click(dialog, "Use Codex CLI")
    until(lambda: "unrunnable" in dialog.status.text())
    click(dialog, "Use Gemini CLI")
    until(lambda: buttons(dialog, "Stop using Gemini CLI"))
    direct.click()
    until(lambda: make_agents().inventory.direct)
    assert make_agents().inventory.active == "gemini"


def test_a_catalogue_is_shown_literally(link, tmp_path, monkeypatch):
    tools = [{"name": "patch", "description": "<img src=x> &amp;"}]
    (tmp_path / "tools.json").write_text(
        json.dumps({"codex": {"source": "<b>Us</b>", "scope": "All", "tools": tools}})
    )
    monkeypatch.setenv("VOICEBOX_HARNESS_TOOLS", str(tmp_path / "tools.json"))
    dialog = settled(opened(link))
    click(dialog, "Tools of Codex CLI")
    assert "Source: <b>Us</b>" in texts(dialog)
    assert "patch: <img src=x> &amp;" in texts(dialog)
