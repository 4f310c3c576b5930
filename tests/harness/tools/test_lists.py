import codecs

import pytest

from tests.support.session import Bench, ScriptedModel
from voicebox_desktop.ui.canvas.invitation import PHRASES


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path, model=ScriptedModel(guided=True)) as bench:
        (bench.workspace / "shopping.txt").write_text("milk\neggs\n")
        (bench.workspace / "To-do.md").write_text("# Jobs\n- [ ] call the vet\n- [x] post the parcel\n")
        yield bench
        assert not bench.model.requests


def text(bench, name="shopping.txt"):
    return (bench.workspace / name).read_text()


@pytest.mark.parametrize(
    ("words", "after"),
    [
        ("Could you pop rice and lentils on the grocery list?", "milk\neggs\nrice\nlentils\n"),
        ("We're out of soap, put it on the shopping list.", "milk\neggs\nsoap\n"),
        ("Add milk to my shopping list", "milk\neggs\n"),
        ("Take the eggs off my shopping list", "milk\n"),
        ("Take figs off my shopping list", "milk\neggs\n"),
        ("Did I put salt on the shopping list?", "milk\neggs\n"),
        ("Is salt on the shopping list? If not, add it.", "milk\neggs\nsalt\n"),
    ],
)
async def test_the_list_is_found_under_the_name_that_is_used(bench, words, after):
    await bench.say(words)
    assert text(bench) == after
    assert sorted(file.name for file in bench.workspace.iterdir()) == ["To-do.md", "shopping.txt"]


async def test_what_is_ticked_off_is_not_read_out(bench):
    assert await bench.say("What's on my to do list?") == "Your to-do list has 1 thing: call the vet."
    await bench.say("Tick off call the vet")
    assert text(bench, "To-do.md") == "# Jobs\n- [x] call the vet\n- [x] post the parcel\n"


async def test_a_follow_up_adds_and_a_correction_replaces(bench):
    for words in ("Put jam on the shopping list", "And bread.", "No, I meant rolls."):
        await bench.say(words)
    assert text(bench) == "milk\neggs\njam\nrolls\n"


async def test_with_several_lists_it_asks_which(bench):
    assert await bench.say("Add stamps to my list") == "Which list?"
    await bench.say("The shopping list.")
    assert text(bench).endswith("stamps\n")


@pytest.mark.parametrize("verdict", ["no", "once"])
async def test_emptying_a_list_takes_approval(bench, verdict):
    bench.person.otherwise = verdict
    await bench.say("Clear my shopping list")
    assert bool(text(bench).strip()) == (verdict == "no")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"milk\r\neggs", b"milk\r\neggs\r\ntea"),
        (codecs.BOM_UTF8 + b"- milk\n- eggs\n", codecs.BOM_UTF8 + b"- milk\n- eggs\n- tea\n"),
        (b"1. milk\n2. eggs\n", b"1. milk\n2. eggs\n3. tea\n"),
        ("café\r\n".encode("utf-16"), "café\r\ntea\r\n".encode("utf-16")),
    ],
)
async def test_a_list_keeps_the_form_that_it_was_saved_in(bench, before, after):
    file = bench.workspace / "shopping.txt"
    file.write_bytes(before)
    await bench.say("Put tea on my shopping list")
    assert file.read_bytes().rstrip(b"\r\n") == after.rstrip(b"\r\n")
    await bench.say("Undo that")
    assert file.read_bytes() == before


async def test_what_has_run_out_goes_on_the_shopping_list(bench):
    await bench.say("We've run out of flour, stick it on the list")
    assert text(bench).endswith("flour\n")


async def test_every_suggestion_for_a_small_model_needs_none(bench):
    bench.person.otherwise = "once"
    (bench.workspace / "shopping.txt").unlink()
    for _, words in PHRASES:
        await bench.say(words)
    assert [result.status for result in bench.results] == ["ok"] * len(PHRASES)


async def test_it_is_the_list_that_was_just_changed(bench):
    await bench.say("Put jam on the shopping list")
    assert "milk, eggs and jam" in await bench.say("What's on it now?")
