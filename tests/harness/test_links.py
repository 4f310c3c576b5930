"""No tree of links lets a path out of the workspace, or past the check for protected files."""

import os
import random
from contextlib import suppress

import pytest

from tests.support.session import Bench
from voicebox_desktop.harness import ToolError
from voicebox_desktop.harness.files.workspace import Workspace

NAMES = ["a", "b", "l1", "l2", "l3", "l4", "..", "..", ".", "missing", "x", ".env"]


@pytest.mark.parametrize("detour", ["loop/..", "missing/../loop/..", "ping/..", "loop/x/../.."])
async def test_a_loop_of_links_opens_no_way_out(tmp_path, detour):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "x").write_text("hidden")
    async with Bench(tmp_path) as bench:
        (bench.workspace / ".env").write_text("hidden")
        for link, target in {
            "loop": "loop",
            "ping": "pong",
            "pong": "ping",
            "ln": outside,
            "e": ".env",
        }.items():
            (bench.workspace / link).symlink_to(target)
        for path in (f"{detour}/ln/x", f"{detour}/ln/new", f"{detour}/e"):
            for tool, more in [
                ("read_file", {}),
                ("show", {}),
                ("query_table", {}),
                ("write_file", {"content": "changed"}),
                ("edit_file", {"old": "", "new": "changed"}),
                ("delete_file", {}),
            ]:
                result = await bench.call(tool, path=path, **more)
                assert (result.status, result.output) == ("error", f"{path!r} is not a usable path.")
        assert (await bench.call("list_files", path=f"{detour}/ln")).status == "error"
        assert [file.read_text() for file in (*outside.iterdir(), bench.workspace / ".env")] == ["hidden"] * 2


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
