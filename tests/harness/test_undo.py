"""What undo keeps, what it says, and what it does when it cannot take something back."""

import hashlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.session import Bench, Person
from voicebox_desktop.harness import ToolError
from voicebox_desktop.harness.files import undo
from voicebox_desktop.harness.files.edits import Edit, unpacked

contents = st.none() | st.text("ab", max_size=8).map(str.encode)


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, asker=Person(otherwise="once")) as bench:
        yield bench


@given(contents, contents)
def test_what_is_kept_of_an_edit_gives_back_the_old_file(before, after):
    assert unpacked(*Edit("a", before, after, None).packed(), after) == before


async def test_small_edits_of_a_large_file_make_small_undo_steps(bench):
    file = bench.workspace / "diary.txt"
    file.write_text(start := "a quiet day\n" * 20_000)
    for number in range(4):
        await bench.call("edit_file", path="diary.txt", old="", new=f"day {number}")
    assert bench.db.rows("SELECT total(length(before) + length(data)) FROM changes")[0][0] < 2000
    for _ in range(4):
        await bench.say("undo")
    assert file.read_text() == start


async def test_the_oldest_changes_give_way_at_the_limit_of_bytes(bench, monkeypatch):
    monkeypatch.setattr(undo, "KEPT_BYTES", 25_000)
    changes = []
    for name in "abc":
        (bench.workspace / name).write_bytes(random.randbytes(10_000))
        changes.append((await bench.call("delete_file", path=name)).change)
    with pytest.raises(ToolError, match="too old"):
        await bench.session.changes.undo(changes[0])
    assert [await bench.say("undo") for _ in range(3)] == [
        "I put c back as it was.",
        "I put b back as it was.",
        "There is nothing to undo.",
    ]


async def test_a_refusal_is_remembered_by_the_next_process(tmp_path):
    async with Bench(tmp_path) as bench:
        await bench.call("write_file", path="older.txt", content="one")
        newer = (await bench.call("write_file", path="newer.txt", content="two")).change
        (bench.workspace / "newer.txt").write_text("mine")
        assert await bench.say("undo") == (
            "newer.txt has changed since, so I left it as it is. "
            "Say undo again to take back the change before it."
        )
    async with Bench(tmp_path) as bench:
        assert await bench.say("undo") == "I removed older.txt again."
        (bench.workspace / "newer.txt").write_text("two")
        assert await bench.session.changes.undo(newer) == "I removed newer.txt again."


async def test_undo_does_not_reach_past_commands_without_saying_so(bench):
    await bench.call("write_file", path="a.txt", content="one")
    for name in "bc":
        await bench.call("run_command", command=f"echo x > {name}.txt")
    assert (await bench.say("undo")).startswith("I cannot undo the command")
    assert (bench.workspace / "a.txt").exists()
    assert await bench.say("undo") == "I removed a.txt again."


async def test_of_changes_made_together_each_is_undone_or_named(bench):
    made = [(await bench.call("write_file", path=name, content="one")).change for name in "abc"]
    bench.session.changes.join(made)
    (bench.workspace / "b").write_text("mine")
    assert await bench.say("undo") == (
        "I removed c again. I removed a again. b has changed since, so I left it as it is."
    )
    assert await bench.say("undo") == "There is nothing to undo."


async def test_a_kind_of_change_that_nothing_reverts_does_not_block_the_rest(bench):
    await bench.call("write_file", path="a.txt", content="one")
    bench.session.changes.record("lamps", {})
    assert "cannot undo a change of lamps" in await bench.say("undo")
    assert await bench.say("undo") == "I removed a.txt again."


async def test_a_step_of_the_first_release_is_undone(bench):
    (bench.workspace / "a.txt").write_bytes(b"new")
    facts = {"path": "a.txt", "after": hashlib.sha256(b"new").hexdigest(), "mode": 0o644}
    bench.session.changes.record("file", facts, b"old")
    assert await bench.say("undo") == "I put a.txt back as it was."
    assert (bench.workspace / "a.txt").read_bytes() == b"old"
