"""For each real agent: how to point it at a scripted model, and what its tools are called."""

import json
from pathlib import Path

from tests.harness.agents.agent_models import Use

KEY = "dummy-key"


def point_at(agent, url):
    """Write its configuration into the test's HOME, and return the variables that it needs."""
    match agent:
        case "gemini":
            return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY, "GEMINI_MODEL": "gemini-2.5-flash"}
        case "claude":
            quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "ENABLE_TOOL_SEARCH": "false"}
            return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, **quiet}
        case "codex":
            provider = f'name = "test"\nbase_url = "{url}/v1"\nwire_api = "responses"\nenv_key = "TEST_KEY"'
            _write(
                ".codex/config.toml",
                f'model = "scripted"\nmodel_provider = "test"\n[model_providers.test]\n{provider}',
            )
            return {"TEST_KEY": KEY}
        case "pi":
            provider = {
                "baseUrl": f"{url}/v1",
                "api": "openai-completions",
                "apiKey": KEY,
                "models": [{"id": "scripted"}],
            }
            _write(".pi/agent/models.json", json.dumps({"providers": {"test": provider}}))
            _write(
                ".pi/agent/settings.json", json.dumps({"defaultProvider": "test", "defaultModel": "scripted"})
            )
            return {"PI_OFFLINE": "1"}
        case "opencode":
            options = {"baseURL": f"{url}/v1", "apiKey": KEY}
            provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
            configuration = json.dumps({"model": "test/scripted", "provider": {"test": provider}})
            return {"OPENCODE_CONFIG_CONTENT": configuration, "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        case "aider":
            model = {"AIDER_MODEL": "openai/scripted", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
            return {"OPENAI_API_BASE": f"{url}/v1", "OPENAI_API_KEY": KEY, **model}


def write(agent, path, content):
    if agent == "codex":
        return patch(agent, f"*** Add File: {path}\n+{content}")
    name, key = {
        "gemini": ("write_file", "file_path"),
        "claude": ("Write", "file_path"),
        "pi": ("write", "path"),
        "opencode": ("write", "filePath"),
    }[agent]
    return Use(name, {key: str(path), "content": f"{content}\n"})


def patch(agent, changes):
    text = f"*** Begin Patch\n{changes}\n*** End Patch"
    if agent == "codex":
        return command(agent, f"apply_patch <<'END'\n{text}\nEND")
    return Use("apply_patch", {"patchText": text})


def command(agent, line):
    if agent == "codex":
        return Use(
            "exec_command", {"cmd": line, "sandbox_permissions": "require_escalated", "justification": "Test"}
        )
    name = {"gemini": "run_shell_command", "claude": "Bash"}.get(agent, "bash")
    return Use(name, {"command": line} if agent == "pi" else {"command": line, "description": "Test"})


def lent(agent, tool, **arguments):
    if agent == "codex":
        return Use(tool, arguments, {"namespace": "mcp__voicebox"})
    prefix = {"gemini": "mcp_voicebox_", "opencode": "voicebox_"}.get(agent, "mcp__voicebox__")
    return Use(prefix + tool, arguments)


def _write(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
