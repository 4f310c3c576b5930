"""No tree of links lets a path out of the workspace, or past the check for protected files."""

import json
import os
import random
from contextlib import suppress
from functools import partial

import pytest

from tests.harness.agents.bench import AgentBench, Programs
from tests.harness.authoring.definitions import make, tool
from tests.support.session import Bench
from voicebox_desktop.app.core.attach import attach
from voicebox_desktop.app.errors import Failure
from voicebox_desktop.harness import ToolError
from voicebox_desktop.harness.files.workspace import Workspace

NAMES = ["a", "b", "l1", "l2", "l3", "l4", "..", "..", ".", "missing", "x", ".env"]


@pytest.fixture(params=["loop/..", "missing/../loop/..", "ping/..", "loop/x/../.."])
def detour(request, tmp_path):
    """A way through a loop, in a workspace where `ln` leads out and `e` to a protected file."""
    outside, workspace = tmp_path / "outside", tmp_path / "workspace"
    for folder, name in ((outside, "x"), (workspace, ".env")):
        folder.mkdir()
        (folder / name).write_text("hidden")
    for link, target in {"loop": "loop", "ping": "pong", "pong": "ping", "ln": outside, "e": ".env"}.items():
        (workspace / link).symlink_to(target)
    yield request.param
    assert [file.read_text() for file in (*outside.iterdir(), workspace / ".env")] == ["hidden"] * 2


def ways(detour):
    return [f"{detour}/{end}" for end in ("ln/x", "ln/new", "e")]


async def test_a_loop_of_links_opens_no_way_out_for_a_tool(tmp_path, detour):
    async with Bench(tmp_path) as bench:
        for action in ("read", "write"):
            bounds = {"action": action, "pattern": "**", "path": "{path}", "content": "changed"}
            await make(bench, tool("files", bounds, f"{action}_mine", path="string"))
        for path in ways(detour):
            for name, more in [
                *((name, {}) for name in ("read_file", "show", "query_table", "delete_file", "list_files")),
                *((name, {}) for name in ("read_mine", "write_mine")),
                ("write_file", {"content": "changed"}),
                ("edit_file", {"old": "", "new": "changed"}),
            ]:
                result = await bench.call(name, path=path, **more)
                assert (result.status, result.output) == ("error", f"{path!r} is not a usable path.")


async def test_nor_for_an_artefact(tmp_path, detour):
    async with Bench(tmp_path) as bench:
        sources = bench.canvas.sources
        for path in ways(detour):
            assert sources.stamp(path) is None
            for read in (sources.file, partial(sources.image, folder=".")):
                with pytest.raises(ToolError, match="not a usable path"):
                    read(path)
            chart = {"mark": "bar", "data": {"url": path}, "encoding": {"x": {"field": "hidden"}}}
            assert (
                "not a usable path"
                in (await bench.call("show", kind="chart", content=json.dumps(chart))).output
            )


def test_nor_for_an_attachment(tmp_path, detour):
    workspace = Workspace(tmp_path / "workspace")
    for path in (*ways(detour), "loop"):
        with pytest.raises(Failure, match="not a usable path"):
            attach(workspace, workspace.root / path)


async def test_nor_for_an_agent(tmp_path, detour, monkeypatch):
    programs, steps = Programs(tmp_path / "bin", monkeypatch), []
    for path in ways(detour):
        steps += [
            ["request", "fs/read_text_file", {"path": path}],
            ["request", "fs/write_text_file", {"path": path, "content": "changed"}],
            ["ask", {"kind": "edit", "content": [{"type": "diff", "path": path, "newText": "changed"}]}],
        ]
    programs.agent(steps)
    async with AgentBench(tmp_path) as bench:
        await bench.run("Gemini", "look around")
    assert programs.heard("verdict") == ["reject_once"] * 3
    errors = [answer["error"]["message"] for answer in programs.heard("answer") if "error" in answer]
    assert ["not a usable path" in error for error in errors] == [True] * 6


@pytest.mark.parametrize(
    "name",
    ["AGENTS.md", ".voicebox", ".voicebox/tools/a.json", ".voicebox/extensions", ".voicebox/extensions/a.py"],
)
async def test_a_project_opens_when_one_of_its_own_files_is_a_loop(tmp_path, name):
    link = tmp_path / "workspace" / name
    link.parent.mkdir(parents=True)
    link.symlink_to(link.name)
    async with Bench(tmp_path) as bench:
        assert await bench.say("Tell me a story") == "Done."


def plant(top, chance):
    """Every file says where it really is."""
    folders = [top / name for name in ("in", "in/a", "in/a/b", "out", "out/a")]
    for folder in folders:
        folder.mkdir(parents=True)
        for name in ("x", ".env"):
            (folder / name).write_text(str(folder / name))
    for folder in folders:
        for name in ("l1", "l2", "l3", "l4"):
            relative = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
            (folder / name).symlink_to(chance.choice([name, relative, relative, chance.choice(folders)]))


@pytest.mark.parametrize("seed", range(20))
def test_the_file_that_the_system_opens_is_the_one_that_was_judged(tmp_path, seed):
    chance = random.Random(seed)
    plant(tmp_path, chance)
    workspace, opened = Workspace(tmp_path / "in"), 0
    for _ in range(400):
        name = "/".join([*chance.choices(NAMES, k=chance.randint(0, 4)), chance.choice(NAMES[2:])])
        with suppress(ToolError, OSError):
            path = workspace.resolve(name)
            real = path.read_text()
            opened += 1
            assert real == str(path)
            assert real.startswith(f"{workspace.root}{os.sep}")
            assert workspace.is_protected(name) or not real.endswith(".env")
    assert opened
