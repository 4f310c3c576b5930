"""Aider has no ACP, so each turn is one run of its command line. It never asks."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from subprocess import DEVNULL

from .worker import Assignment, Running, empty_turn, failure, first_of, not_logged_in

_OPTIONS = (
    "--yes-always --no-pretty --no-fancy-input --no-check-update --no-analytics --no-detect-urls "
    "--no-suggest-shell-commands --no-show-model-warnings --no-show-release-notes --no-auto-commits "
    "--no-dirty-commits --no-gitignore --no-auto-lint --no-auto-test --restore-chat-history"
)
# From here on it would open a browser and wait there for a login.
_NO_KEY = b"no API keys were provided"
_APPLIED = re.compile(r"^Applied edit to (.+?)\s*$", re.MULTILINE)
_ERROR = re.compile(r"^(?:litellm\.\w+: |The LLM did not conform).*", re.MULTILINE)
_EDIT_BLOCK = re.compile(r"(?:^\S+\n)?^(`{3,}).*?^\1[ \t]*$", re.MULTILINE | re.DOTALL)


@asynccontextmanager
async def open_aider(assignment: Assignment) -> AsyncIterator["Aider"]:
    with tempfile.TemporaryDirectory(prefix="voicebox-aider-", ignore_cleanup_errors=True) as folder:
        yield Aider(assignment, Path(folder))


class Aider:
    def __init__(self, assignment: Assignment, folder: Path) -> None:
        self._assignment = assignment
        self._folder = folder

    async def prompt(self, text: str) -> None:
        agent, progress = self._assignment.agent, self._assignment.progress
        progress.begin_turn()
        (self._folder / "message").write_text(text, "utf-8", "replace")
        (self._folder / "llm-history").write_bytes(b"")
        output = await self._run()
        edited = _APPLIED.findall(output)
        for name in edited:
            action = progress.action(str(len(progress.steps)))
            action.title, action.state = f"Edit {name}", "done"
            progress.report(action)
        reply = self._last_reply()
        progress.say(_EDIT_BLOCK.sub("", reply).strip())
        # It exits with 0 whatever its model answered.
        if not edited and (errors := _ERROR.findall(output)) and (not reply or "conform" in errors[-1]):
            raise failure(agent, "failed", errors[-1])
        if progress.empty:
            raise empty_turn(agent)

    async def _run(self) -> str:
        assignment, launch = self._assignment, self._assignment.launch
        argv = [*launch.argv, *_OPTIONS.split()]
        for name in ("message", "llm-history", "chat-history", "input-history"):
            argv += [f"--{name}-file", str(self._folder / name)]
        root = assignment.session.workspace.root
        if not any((folder / ".git").exists() for folder in (root, *root.parents)):
            argv.append("--no-git")  # or it would say yes to making a repository
        # It says yes to opening its documentation, too.
        environment = {**launch.environment, "BROWSER": "true", "PYTHONUNBUFFERED": "1", "COLUMNS": "1000"}
        output, keyless = bytearray(), asyncio.Event()

        def receive(chunk: bytes) -> None:
            output.extend(chunk)
            if _NO_KEY in output[-len(chunk) - len(_NO_KEY) :]:
                keyless.set()

        running = await Running.start(
            assignment, replace(launch, argv=tuple(argv), environment=environment), receive, DEVNULL
        )
        try:
            endings = asyncio.create_task(running.child.exited()), asyncio.create_task(keyless.wait())
            await running.within_limits(first_of(*endings))
        finally:
            await running.end()
        if keyless.is_set():
            raise not_logged_in(assignment.agent)
        if await running.child.exited():
            raise await running.crash()
        return output.decode(errors="replace")

    def _last_reply(self) -> str:
        history = (self._folder / "llm-history").read_text("utf-8", "replace")
        _, *replies = re.split(r"^LLM RESPONSE .*\n", history, flags=re.MULTILINE)
        lines = replies[-1].splitlines() if replies else []
        return "\n".join(
            line.removeprefix("ASSISTANT ") for line in lines if line.startswith("ASSISTANT ")
        ).strip()
