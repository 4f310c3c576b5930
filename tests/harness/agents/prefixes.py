"""Installs pinned coding agents into lasting prefixes of the tests' own. No other agent is ever run."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

PACKAGES = {
    "gemini": ["@google/gemini-cli@0.72.0"],
    "pi": ["@earendil-works/pi-coding-agent@1.10.0", "pi-acp@0.0.34", "node@22.22.0"],
    "claude": ["@anthropic-ai/claude-code@2.1.358", "@agentclientprotocol/claude-agent-acp@0.101.0"],
    "codex": ["@openai/codex@0.177.3", "@agentclientprotocol/codex-acp@2.13.0"],
    "opencode": ["opencode-ai@1.19.5"],
    "aider": ["aider-chat==0.86.2"],
}


def installed(agent):
    """The folder of the agent's programs, installed on first use beside the tests' weights."""
    packages = PACKAGES[agent]
    cache = Path(os.environ["VOICEBOX_MODELS"]).with_name("voicebox-test-agents")
    prefix = cache / f"{agent}-{hashlib.sha256(' '.join(packages).encode()).hexdigest()[:8]}"
    prefix.mkdir(parents=True, exist_ok=True)
    if agent == "aider":
        uv = [sys.executable, "-m", "uv", "--system-certs", "--quiet"]
        programs = prefix / "venv/bin"
        commands = [
            [*uv, "venv", "--clear", "--python", sys.executable, prefix / "venv"],
            [*uv, "pip", "install", "--python", programs / "python", *packages],
        ]
    else:
        programs = prefix / "node_modules/.bin"
        commands = [["npm", "install", "--prefix", prefix, "--no-audit", "--no-fund", *packages]]
    with FileLock(prefix / "lock"):
        if not (prefix / "complete").exists():
            for command in commands:
                done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
                assert done.returncode == 0, f"{agent} could not be installed:\n{done.stderr[-3000:]}"
            (prefix / "complete").touch()
    return programs
