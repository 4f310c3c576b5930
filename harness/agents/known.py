"""The agents that Voicebox knows, and how each one differs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ..tool import ToolError


class AgentError(ToolError):
    """Why an agent could not do its work, and the remedy. Fit to be spoken."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(text)
        self.code = code


@dataclass(frozen=True)
class Adapter:
    """A separate program that speaks ACP for an agent."""

    program: str
    package: str
    selector: str
    """The variable that makes it run the user's agent, not one of its own."""


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    heard_as: str
    """The ways in which its name gets transcribed, as a pattern over lower-case letters."""
    install: str
    login: str
    key: str = ""
    """The variable that it would take an API key from."""
    override: str = ""
    adapter: Adapter | None = None
    acp_arguments: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    """Among other things, what makes it ask before it acts."""
    asking_mode: str = ""
    """The session mode in which it asks."""
    lent_title: str = ""
    """How it titles a call to a lent tool, if it does not name the server. The group is the tool."""
    notices: str = ""
    """Messages of the program's own that arrive as if its model had written them."""
    leaves_commands: bool = False
    """A command runs on after its turn is cancelled, until the agent itself ends."""

    @property
    def speaks_acp(self) -> bool:
        return bool(self.adapter or self.acp_arguments)

    @property
    def warning(self) -> str:
        rights = f"{self.name} runs with your full rights."
        return rights if self.speaks_acp else f"{rights} It never asks before it changes a file."


LENT_SERVER = "voicebox"
PI_ADAPTER = "pi-acp"

_PI = Agent(
    "pi",
    "Pi",
    "pie?|pye?|pai",
    "npm install -g @earendil-works/pi-coding-agent",
    "Run pi in a terminal and use /login.",
    override="VOICEBOX_ACP_PI",
    adapter=Adapter(PI_ADAPTER, PI_ADAPTER, "VOICEBOX_PI_PROGRAM"),
    lent_title=rf"mcp__{LENT_SERVER}__(\w+)",
    notices=r"Retrying\b.*\.\.\.|Retry finished, .*|Context nearing limit, .*|Automatic compaction .*",
)
AGENTS = {
    agent.id: agent
    for agent in (
        _PI,
        Agent(
            PI_ADAPTER,
            "Pi ACP",
            "pie?acp",
            f"npm install -g {PI_ADAPTER}",
            _PI.login,
            override="VOICEBOX_ACP_ADAPTER",
        ),
        Agent(
            "claude",
            "Claude Code",
            "(claude?|cloud|clod|claw(e?d)?|klaud)(code|cote|coat)?",
            "npm install -g @anthropic-ai/claude-code",
            "Run claude in a terminal and use /login.",
            key="ANTHROPIC_API_KEY",
            override="VOICEBOX_CLAUDE_CLI",
            adapter=Adapter(
                "claude-agent-acp", "@agentclientprotocol/claude-agent-acp", "CLAUDE_CODE_EXECUTABLE"
            ),
            asking_mode="default",
            lent_title=rf"mcp__{LENT_SERVER}__(\w+)",
        ),
        Agent(
            "codex",
            "Codex CLI",
            "([ck]odex|codecs|codax|codeex)(cli)?",
            "npm install -g @openai/codex",
            "Run codex login in a terminal.",
            key="CODEX_API_KEY",
            adapter=Adapter("codex-acp", "@agentclientprotocol/codex-acp", "CODEX_PATH"),
            environment={"INITIAL_AGENT_MODE": "read-only"},
            notices=r"Warning: Model metadata for .*|\*Conversation interrupted\*",
            leaves_commands=True,
        ),
        Agent(
            "gemini",
            "Gemini CLI",
            "([gj]emini|geminy|jiminy)(cli)?",
            "npm install -g @google/gemini-cli",
            "Run gemini in a terminal and sign in.",
            key="GEMINI_API_KEY",
            acp_arguments=("--acp", "--approval-mode", "default"),
            environment={"GEMINI_CLI_NO_RELAUNCH": "true"},  # halves its start-up
            notices=r"\[MODE_UPDATE\] \w+",
        ),
        Agent(
            "opencode",
            "OpenCode",
            "opencode|opencoat",
            "npm install -g opencode-ai",
            "Run opencode auth login in a terminal.",
            acp_arguments=("acp",),
            environment={"OPENCODE_PERMISSION": '{"*":"ask"}'},
            lent_title=rf"{LENT_SERVER}_(\w+)",
        ),
        Agent(
            "aider",
            "Aider",
            "aid[aeo]r|[ae]ider|ader|ayder",
            "pipx install aider-chat",
            "Put a model and its key in Aider's configuration, or name the key in agents.pass_env.",
        ),
    )
}
VOCABULARY = ("Claude", "Codex", "Gemini", "OpenCode", "Aider", "Pi")


def worker(harness: str) -> Agent:
    """The agent that a harness starts."""
    return _PI if harness == PI_ADAPTER else AGENTS[harness]


def named(words: str) -> Agent | None:
    """The agent that an id, a name or its transcription stands for."""
    letters = re.sub(r"[\W_]", "", words.casefold())
    return next((agent for agent in AGENTS.values() if re.fullmatch(agent.heard_as, letters)), None)
