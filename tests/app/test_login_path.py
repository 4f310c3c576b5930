import os
import shutil

import pytest

from voicebox_desktop.app.system import login_path
from voicebox_desktop.app.system.login_path import add_login_path
from voicebox_desktop.harness.process.children import run


@pytest.fixture(autouse=True)
def path(monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"])  # so that it is put back
    return os.environ["PATH"]


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def bashrc(home, monkeypatch):
    """A bash that reads these lines only as an interactive login shell, and not the machine's profile."""
    program(home / "shell", f'#!/bin/sh\n[ "$1" = -l ] && shift && exec bash --rcfile {home}/rc "$@"\n')
    monkeypatch.setenv("SHELL", str(home / "shell"))
    monkeypatch.setattr(login_path, "PATIENCE", 120)
    return (home / "rc").write_text


async def test_an_agent_and_its_node_are_found_through_a_chatty_shell(home, bashrc, path):
    program(home / "n v m/node", "#!/bin/sh\necho the right node\n")
    program(home / "n v m/some-agent", "#!/usr/bin/env node\n")
    bashrc('printf "Welcome \\377 PATH=/no"; read answer; sleep 600 &\nPATH="$HOME/n v m:.:$PATH"\n')
    assert not shutil.which("some-agent")
    await add_login_path()
    assert os.get_exec_path() == [str(home / "n v m"), path]
    assert (await run(["some-agent"], timeout=120, max_output=100)).output == "the right node\n"


async def test_a_shell_that_hangs_changes_nothing(bashrc, path, monkeypatch):
    bashrc("PATH=/elsewhere:$PATH; exec sleep 600")
    monkeypatch.setattr(login_path, "PATIENCE", 0.2)
    await add_login_path()
    assert os.environ["PATH"] == path


@pytest.mark.parametrize("shell", ["false", "/no/such/shell"])
async def test_a_broken_shell_changes_nothing(shell, path, monkeypatch):
    monkeypatch.setenv("SHELL", shell)
    await add_login_path()
    assert os.environ["PATH"] == path
