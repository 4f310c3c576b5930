import pytest

from tests.support.session import Bench
from voicebox_desktop.harness.events import Notice
from voicebox_desktop.harness.store.projects import ProjectStore

DICE = """
from voicebox_desktop.harness import Domain, Phrase, Tool

def register(registry):
    schema = {"type": "object", "properties": {"sides": {"type": "integer"}}}
    def add_coin(call):
        registry.add_tool(Tool("flip", "Flip.", {"type": "object"}, lambda call: "Heads."))
        return f"It has {call.arguments['sides']} sides."
    registry.add_domain(Domain("games", patterns=("dice",)))
    whole = lambda arguments: {"sides": int(arguments["sides"])}
    registry.add_tool(Tool("roll", "Roll.", schema, add_coin, domain="games", prepare=whole))
    registry.add_phrase("roll", Phrase(["roll a {sides} sided die"]))
"""


def write(folder, name, source):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(source)
    return folder


async def test_an_extension_adds_tools_domains_phrases_and_hooks_at_load_or_later(tmp_path):
    async with Bench(tmp_path, extensions=write(tmp_path / "mine", "dice.py", DICE)) as bench:
        assert await bench.say("Roll a 6-sided die.") == "It has 6 sides."
        await bench.say("I like dice")
        assert {"roll", "flip"} <= set(bench.model.offered())
        assert {t.origin for t in bench.tools.tools() if t.name == "flip"} == {"extension dice.py"}


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def register(", "SyntaxError"),
        ("import sys\nsys.exit(1)", "SystemExit on line 2"),
        ("x = 1", "register(registry)"),
        (DICE + "    registry.remove_tool('read_file')\n    1 / 0\n", "ZeroDivisionError on line 14"),
        (DICE.replace('Tool("roll"', 'Tool("show"'), "already a tool called show"),
    ],
)
async def test_a_broken_extension_is_reported_and_leaves_no_trace(tmp_path, source, reason):
    folder = write(tmp_path / "mine", "broken.py", source)
    write(folder, "sound.py", DICE.replace("roll", "throw").replace("games", "play"))
    async with Bench(tmp_path, extensions=folder) as bench:
        (notice,) = bench.seen(Notice)
        assert "broken.py" in notice.text
        assert reason in notice.text
        registry = bench.session.registry
        assert {"roll", "throw", "read_file"} & set(registry.tools) == {"throw", "read_file"}
        assert "games" not in registry.domains
        assert registry.phrases.match("roll a 6 sided die") is None


async def test_a_projects_extensions_wait_for_trust(tmp_path):
    write(tmp_path / "workspace/.voicebox/extensions", "dice.py", DICE)
    async with Bench(tmp_path) as bench:
        assert "roll" not in bench.session.registry.tools
        ProjectStore(bench.db).set_trusted(bench.session.project, True)
    async with Bench(tmp_path) as bench:
        assert "roll" in bench.session.registry.tools


async def test_an_installed_entry_point_loads_and_its_source_is_protected(tmp_path, monkeypatch):
    site = write(tmp_path / "workspace/src", "dice_plugin.py", DICE)
    record = write(site / "dice-1.dist-info", "METADATA", "Name: dice\nVersion: 1\n")
    write(record, "entry_points.txt", "[voicebox.extensions]\ndice = dice_plugin:register\n")
    monkeypatch.syspath_prepend(site)
    async with Bench(tmp_path) as bench:
        assert "roll" in bench.session.registry.tools
        assert (await bench.call("edit_file", path="src/dice_plugin.py", old="", new="1")).status == "denied"


@pytest.mark.parametrize("path", ["mine/new.py", ".voicebox/extensions/new.py", "linked/new.py"])
async def test_the_model_needs_approval_to_write_where_extensions_load_from(tmp_path, path):
    workspace = tmp_path / "workspace"
    for folder in (".voicebox", "linked"):
        (workspace / folder).mkdir(parents=True)
    (workspace / ".voicebox/extensions").symlink_to(workspace / "linked")
    async with Bench(tmp_path, extensions=workspace / "mine") as bench:
        assert (await bench.call("write_file", path=path, content="1")).status == "denied"
        assert (await bench.call("write_file", path="elsewhere.py", content="1")).status == "ok"


async def test_a_faulty_hook_is_reported_and_neither_ends_the_turn_nor_prints(tmp_path, capsys):
    (tmp_path / "faulty.py").write_text(
        "from voicebox_desktop.harness import Domain\n"
        "print('loading')\n"
        "def register(registry):\n"
        "    registry.add_domain(Domain('d', '', ('hello',), load=lambda: 1 / 0, select=lambda _: 1 / 0))\n"
    )
    async with Bench(tmp_path, extensions=tmp_path) as bench:
        assert await bench.say("hello") == "Done."
        assert ["faulty.py failed" in notice.text for notice in bench.seen(Notice)] == [True, True]
    assert capsys.readouterr().out == ""
