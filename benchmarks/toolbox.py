"""What deferred tool loading saves, and how well the user's words pick the domains.

Voicebox's own tools are joined by stand-ins for MCP servers, up to 100 in all. Tokens are those of the
instructions and the tools' JSON as an OpenAI-compatible server is sent them, by SmolLM2's tokenizer.
"""

import asyncio
import itertools
import json
import os
import tempfile
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.support.session import ScriptedModel
from voicebox_desktop.app.cli.headless import headless
from voicebox_desktop.harness.mcp.entry import name_pattern
from voicebox_desktop.harness.registry import Domain
from voicebox_desktop.harness.session import Session
from voicebox_desktop.harness.tool import Tool, parameters
from voicebox_desktop.models.chat.openai_format import encode_tool
from voicebox_desktop.models.messages import ToolSpec

TOOLS = 100
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT_SETS = ("tuning", "held-out")
SERVERS = {
    "github": ("issue", "pull_request", "branch", "release", "gist"),
    "slack": ("message", "channel", "reaction", "bookmark", "thread"),
    "jira": ("ticket", "sprint", "comment", "epic", "board"),
}


@dataclass
class Score:
    """Counted in pairs of a prompt and a domain."""

    prompts: int = 0
    right: int = 0
    needless: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    local: int = 0
    leaks: list[str] = field(default_factory=list)
    """Local prompts that were offered a tool of the web or of a server."""

    @property
    def precision(self) -> float:
        return self.right / (self.right + len(self.needless))

    @property
    def recall(self) -> float:
        return self.right / (self.right + len(self.missed))


@asynccontextmanager
async def crowded_session(folder: Path) -> AsyncIterator[Session]:
    """A session as the app makes it. No model is loaded and no tool runs."""
    async with headless(folder, ()) as assistant:
        session = assistant.session
        session.configure(session.options, ScriptedModel())  # A small model is never sent the tools.
        session.open()
        for server in SERVERS:
            pattern = name_pattern(server, ambiguous=False)
            session.registry.add_domain(Domain(server, "MCP server", (pattern,)))
        for tool in itertools.islice(stand_ins(), TOOLS - len(every_tool(session))):
            session.registry.add_tool(tool)
        yield session


def stand_ins() -> Iterable[Tool]:
    """Terser than most real servers' tools, so the saving is not flattered."""
    for verb in ("get", "list", "create", "update", "delete", "search"):
        for server, nouns in SERVERS.items():
            for noun in nouns:
                schema = parameters(
                    "fields",
                    id={"type": "string", "description": f"The {noun}'s identifier."},
                    fields={"type": "object", "description": "Values to set or to filter by."},
                )
                description = f"{verb.capitalize()} a {noun} in the user's {server} account."
                yield Tool(f"{server}__{verb}_{noun}", description, schema, str, server, runs_on="server")


def every_tool(session: Session) -> list[Tool]:
    return [tool for tool in session.registry.tools.values() if not tool.hidden]


def request_sizes(session: Session, cache: Path) -> tuple[int, int]:
    """The tokens of a lean request, and of one with the same instructions and every tool."""
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json", cache_dir=cache))
    lean = session.lean_request()

    def size(tools: Iterable[ToolSpec]) -> int:
        schemas = (json.dumps(encode_tool(tool), ensure_ascii=False) for tool in tools)
        return len(tokenizer.encode("\n".join([lean.instructions, *schemas])))

    return size(lean.tools), size(ToolSpec(t.name, t.description, t.parameters) for t in every_tool(session))


def labelled_prompts(name: str) -> Iterable[tuple[str, set[str]]]:
    labels: set[str] = set()
    for line in (Path(__file__).with_name("prompts") / f"toolbox-{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            labels = set(line.strip("[]").split())
        elif line and not line.startswith("#"):
            yield line, labels


async def score_matcher(session: Session, name: str) -> Score:
    score, toolbox = Score(), session.toolbox
    for prompt, labels in labelled_prompts(name):
        wanted, matched = labels - {"local"}, set(toolbox.matching(prompt))
        score.prompts += 1
        score.right += len(wanted & matched)
        score.needless += [f"{domain}: {prompt}" for domain in sorted(matched - wanted)]
        score.missed += [f"{domain}: {prompt}" for domain in sorted(wanted - matched)]
        if "local" in labels:
            score.local += 1
            await toolbox.prepare_for(prompt)
            if any(tool.domain == "web" or tool.runs_on == "server" for tool in toolbox.offered()):
                score.leaks.append(prompt)
            toolbox.end_run()
    return score


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VOICEBOX_HOME"] = str(Path(folder, "home"))  # The user's history stays untouched.
        async with crowded_session(Path(folder)) as session:
            lean, whole = request_sizes(session, Path(folder, "hub"))
            print(f"All {len(every_tool(session))} tools: {whole} tokens.")
            print(f"A lean request: {lean} tokens, {1 - lean / whole:.1%} smaller.")
            for name in PROMPT_SETS:
                score = await score_matcher(session, name)
                print(
                    f"\n{score.prompts} {name} prompts: precision {score.precision:.3f}, "
                    f"recall {score.recall:.3f}; {len(score.leaks)} of {score.local} local ones "
                    "brought web or MCP tools."
                )
                for kind, mistakes in (("needless", score.needless), ("missed", score.missed)):
                    for mistake in mistakes:
                        print(f"  {kind} {mistake}")


if __name__ == "__main__":
    asyncio.run(main())
