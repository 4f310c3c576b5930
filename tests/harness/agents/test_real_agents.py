"""Runs `with_real_agent.py` for each pinned agent, in a network namespace that has loopback alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.agents.prefixes import PACKAGES, installed

ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
OLDEST_NODE = 20


def obstacle():
    if missing := [name for name in ("unshare", "ip", "node", "npm") if not shutil.which(name)]:
        return f"{', '.join(missing)} not installed"
    trial = subprocess.run([*ISOLATED, "true"], capture_output=True, text=True)
    if trial.returncode:
        return f"no network namespace can be made: {trial.stderr.strip()}"
    node = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout.strip()
    return f"Node {node} is older than {OLDEST_NODE}" if int(node[1:].split(".")[0]) < OLDEST_NODE else None


@pytest.mark.timeout(1800)
@pytest.mark.parametrize(
    "agent",
    [pytest.param(name, marks=() if name == "gemini" else pytest.mark.all_agents) for name in PACKAGES],
)
def test_a_real_agent_works_for_voicebox(agent, tmp_path):
    if reason := obstacle():
        pytest.skip(reason)
    environment = {
        **os.environ,
        "VOICEBOX_TEST_AGENT": agent,
        "VOICEBOX_TEST_AGENT_BIN": str(installed(agent)),
    }
    scenarios = Path(__file__).with_name("with_real_agent.py")
    options = [
        "-v",
        "--tb=short",
        "--timeout=600",
        "-p",
        "no:cacheprovider",
        f"--basetemp={tmp_path / 'inner'}",
    ]
    done = subprocess.run([*ISOLATED, sys.executable, "-m", "pytest", *options, scenarios], env=environment)
    assert done.returncode == 0
